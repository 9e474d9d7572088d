use std::path::Path;

use anyhow::Result;
use tracer_server::{Tools, serve_stdio};
use tracer_store::Search;

pub fn run(root: Option<&Path>) -> Result<()> {
    let search = Search::new(root).with_host_folders(&tracer_hosts::project_folders());
    if let Some(mistake) = search.mistake() {
        crate::ui::warn(&format!("{mistake}; it is passed over"));
    }
    Ok(serve_stdio(Tools::new(search.find()))?)
}
