//! A clone that lacks files gives the full clone's answer, or says what it lacks.

use super::{PAY, on_a_branch, step};
use crate::support::Project;

fn cloned(project: &Project, flag: &str, folder: &str) -> Project {
    let url = format!("file://{}", project.at("../remote").root.display());
    project.git(&["clone", "-q", "-b", "topic", flag, &url, folder]);
    let clone = project.at(folder);
    clone.out(&["pull"]);
    clone
}

#[test]
fn sparse_blobless_and_treeless() {
    let (project, chat) = on_a_branch(&[("lib/a.py", PAY), ("lib/b.py", PAY)]);
    step(&chat, "r", "lib/a.py", "    require_login(user)\n", "");
    chat.end("completed");
    project.replace("lib/b.py", "credit", "debit");
    project.commit("work");
    let remote = project.at("../remote");
    remote.git(&["init", "-q", "--bare", "-b", "main"]);
    remote.git(&["config", "uploadpack.allowFilter", "true"]);
    project.git(&["remote", "add", "origin", "../remote"]);
    project.git(&["push", "-q", "origin", "main", "topic"]);
    project.out(&["push"]);
    let full = cloned(&project, "--progress", "../full").json(&["review", "--diff"]);
    assert_eq!([&full["share"]["observed"], &full["share"]["unrecorded"]], [1, 1]);
    for (number, flag) in ["--sparse", "--filter=blob:none", "--filter=tree:0"].iter().enumerate() {
        assert_eq!(
            cloned(&project, flag, &format!("../{number}")).json(&["review", "--diff"]),
            full,
            "{flag}"
        );
    }

    let cut_off = cloned(&project, "--filter=blob:none", "../cut-off");
    std::fs::remove_dir_all(&remote.root).unwrap();
    cut_off.run(&["review"]).fails(1, "made without --filter");
}
