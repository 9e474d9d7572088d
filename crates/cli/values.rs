//! Paths on the command line, which are relative to the working directory.

use std::path::Path;

use tracer_model::paths;
use tracer_store::Workspace;

/// The working directory as a stored path, or the root if it lies outside the workspace.
pub fn working_folder(workspace: &Workspace) -> String {
    let folder =
        std::env::current_dir().map(|folder| workspace.stored_path(&folder.to_string_lossy()));
    folder.ok().filter(|folder| paths::is_inside(folder)).unwrap_or(".".into())
}

/// A path that is relative to the working directory, as git takes them, in its stored form.
pub fn stored_path(workspace: &Workspace, given: &str) -> String {
    let path = paths::tidy(given);
    let in_folder =
        workspace.stored_path(&Path::new(&working_folder(workspace)).join(&path).to_string_lossy());
    // With --root, the working directory may be above the workspace.
    let from_outside =
        std::env::current_dir().ok().map(|folder| folder.join(&path)).filter(|file| file.exists());
    let from_outside = from_outside
        .map(|file| workspace.stored_path(&file.to_string_lossy()))
        .filter(|path| paths::is_inside(path));
    if paths::is_absolute(&path) {
        workspace.stored_path(&path)
    } else {
        from_outside.unwrap_or(in_folder)
    }
}
