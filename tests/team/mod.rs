//! Repositories as teams lay them out, what they share, and what it all adds up to.

mod figures;
mod layouts;
mod remotes;
mod storage;

use crate::support::{Chat, Project};

const BASE: &str = "def total(items):\n    return sum(items)\n";
const WITH_FEE: &str = "def total(items):\n    return sum(items)\nFEE = regional_fee(3)\n";

/// Commits these files on main, and starts a branch.
fn begin(project: &Project, paths: &[&str]) {
    project.git(&["init", "-q", "-b", "main"]);
    paths.iter().for_each(|path| project.write(path, BASE));
    project.commit("base");
    project.git(&["switch", "-qc", "topic"]);
}

fn with_files(paths: &[&str]) -> Project {
    let project = Project::without_git();
    begin(&project, paths);
    project
}

/// An editor that was opened on this very folder, wherever the repository's top is.
fn editor_on(folder: &Project) -> Chat {
    folder.out(&["init", "--root", folder.root.to_str().unwrap()]);
    Chat::new(folder)
}

#[track_caller]
fn assert_fee_is_explained(project: &Project, path: &str) {
    let range = &project.json(&["why", &format!("{path}:3")])["ranges"][0];
    assert_eq!([&range["evidence"], &range["reason"]], ["observed", "Add a fee"], "{range}");
}
