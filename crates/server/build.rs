//! Takes the two files of Swagger UI that `/docs` needs out of its release archive. The usual crate
//! for this would put five more, of 2.6 MB, into the binary.

use std::error::Error;
use std::fs::File;
use std::io::{self, Cursor};
use std::path::PathBuf;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").ok_or("cargo has set no OUT_DIR")?);
    let mut archive =
        zip::ZipArchive::new(Cursor::new(utoipa_swagger_ui_vendored::SWAGGER_UI_VENDORED))?;
    let top = archive.root_dir(|_| true)?.ok_or("the archive has no top folder")?;
    for name in ["swagger-ui.css", "swagger-ui-bundle.js"] {
        let mut packed = archive.by_name(&format!("{}/dist/{name}", top.display()))?;
        io::copy(&mut packed, &mut File::create(folder.join(name))?)?;
    }
    println!("cargo::rerun-if-changed=build.rs");
    Ok(())
}
