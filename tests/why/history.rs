//! Attribution through what git does to commits, with no git hook, daemon or CI step.

use super::{assert_signed, owners_in};
use crate::support::{Chat, Project};

const FILE: &str = "src/größe 认证.py";

fn person(number: usize) -> String {
    format!("person_{number} = load({number})\n")
}

/// A committed file of twelve lines, and a branch to work on.
fn begun() -> Project {
    let project = Project::new();
    project.write(FILE, (0..12).map(person).collect::<String>());
    project.commit("base");
    project.git(&["switch", "-qc", "feature"]);
    project
}

fn add_after(project: &Project, path: &str, line: usize, reason: &str) {
    let added = format!("{}by_{reason}_1 = retry(3)\nby_{reason}_2 = wait(1)\n", person(line));
    Chat::new(project).task(reason, path, &project.read(path).replace(&person(line), &added));
}

fn prune(project: &Project) {
    project.git(&["reflog", "expire", "--expire=now", "--all"]);
    project.git(&["gc", "-q", "--prune=now"]);
}

#[test]
fn uncommitted_committed_amended_and_rebased() {
    let project = begun();
    add_after(&project, FILE, 2, "a");
    assert_signed(&project, FILE);
    project.commit("a");
    assert_signed(&project, FILE);
    add_after(&project, FILE, 5, "b");
    project.git(&["commit", "-qa", "--amend", "-m", "a and b"]);
    assert_signed(&project, FILE);
    project.git(&["switch", "-q", "main"]);
    project.replace(FILE, "person_10", "upstream = 1\nperson_ten");
    project.commit("upstream");
    project.git(&["rebase", "-q", "main", "feature"]);
    prune(&project);
    assert_signed(&project, FILE);
}

#[test]
fn one_commit_of_three_is_cherry_picked() {
    let project = begun();
    let commits = [(1, "a"), (5, "b"), (9, "c")].map(|(line, reason)| {
        add_after(&project, FILE, line, reason);
        project.commit(reason)
    });
    project.git(&["switch", "-q", "main"]);
    project.git(&["cherry-pick", &commits[1]]);
    assert_signed(&project, FILE);
}

#[test]
fn squashed_in_another_clone() {
    let project = begun();
    for (line, reason) in [(1, "a"), (7, "b")] {
        add_after(&project, FILE, line, reason);
        project.commit(reason);
    }
    project.git(&["clone", "-q", "-b", "main", ".", "../server"]);
    let server = project.at("../server");
    server.git(&["merge", "-q", "--squash", "origin/feature"]);
    server.replace(FILE, "person_4", "reviewer");
    let squash = server.commit("squash");
    project.git(&["switch", "-q", "main"]);
    project.git(&["pull", "-q", "../server", "main"]);
    project.git(&["branch", "-qD", "feature"]);
    prune(&project);
    assert_signed(&project, FILE);
    assert_eq!(project.json(&["why", &format!("{FILE}:3")])["ranges"][0]["commit"]["id"], squash);
}

#[test]
fn two_branches_edit_one_file_and_merge() {
    let project = begun();
    for (branch, line, reason) in
        [("feature", 1, "a"), ("main", 7, "b"), ("feature", 4, "c"), ("main", 10, "d")]
    {
        project.git(&["switch", "-q", branch]);
        add_after(&project, FILE, line, reason);
        project.commit(reason);
    }
    project.git(&["merge", "-q", "feature", "-m", "merge"]);
    assert_signed(&project, FILE);
    add_after(&project, FILE, 0, "e");
    assert_signed(&project, FILE);
}

#[test]
fn worktrees_merge_and_are_removed() {
    let project = begun();
    for (folder, line, reason) in [("../left", 1, "a"), (".worktrees/right", 8, "b")] {
        project.git(&["worktree", "add", "-q", folder]);
        let worktree = project.at(folder);
        add_after(&worktree, FILE, line, reason);
        assert_signed(&worktree, FILE);
        worktree.commit(reason);
        project.git(&["worktree", "remove", folder]);
    }
    project.git(&["merge", "-q", "left", "right", "-m", "merge"]);
    assert_signed(&project, FILE);
}

#[test]
fn renamed_before_and_after_the_commit() {
    for commits_first in [false, true] {
        let project = begun();
        add_after(&project, FILE, 2, "a");
        if commits_first {
            project.commit("a");
        }
        std::fs::rename(project.path(FILE), project.path("b.py")).unwrap();
        assert_signed(&project, "b.py");
        project.commit("renamed");
        assert_signed(&project, "b.py");
        add_after(&project, "b.py", 6, "b");
        project.git(&["mv", "b.py", "c.py"]);
        assert_signed(&project, "c.py");
    }
}

#[test]
fn an_agent_renames_by_writing_the_file_anew() {
    for has_history in [true, false] {
        let project = begun();
        if has_history {
            add_after(&project, FILE, 2, "a");
        }
        project.commit("a");
        let mut chat = Chat::new(&project);
        chat.task("move", "new.py", &(project.read(FILE) + "by_move_1 = 1\n"));
        chat.delete(FILE);
        project.git(&["reset", "-q", "--soft", "main"]);
        project.commit("squash");
        prune(&project);
        assert_signed(&project, "new.py");
    }
}

#[test]
fn a_persons_copy_of_the_file_is_not_the_agents() {
    let project = begun();
    add_after(&project, FILE, 2, "a");
    project.write("copy.py", project.read(FILE));
    assert!(super::owners(&project, "copy.py").iter().all(|owner| owner == "none"));
}

#[test]
fn a_revision_is_explained_as_it_was() {
    let project = Project::new();
    let mut chat = Chat::new(&project);
    chat.task("first", "a.py", "limit = 3\nname = 'a'\n");
    project.commit("deployed");
    project.git(&["tag", "v1"]);
    chat.task("second", "a.py", "limit = 5\nname = 'a'\n");
    chat.task("third", "a.py", "limit = 3\nname = 'a'\n");
    assert_eq!(super::owners(&project, "a.py"), ["third", "first"]);
    chat.delete("a.py");
    assert_eq!(
        owners_in(&project.json(&["why", "a.py", "--rev", "v1"])["ranges"]),
        ["first", "first"]
    );
    project.run(&["why", "a.py", "--rev=--output=x"]).fails(1, "git knows no commit called");
    project.run(&["why", "b.py", "--rev", "v1"]).fails(1, "v1 has no file b.py");
}

#[test]
fn a_revision_from_before_the_session_is_not_the_agents() {
    let project = Project::new().with("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z");
    project.write("a.py", "limit = 60\n");
    let old = project.commit("first");
    project.write("a.py", "limit = 30\n");
    project.commit("second");
    Chat::new(&project).task("a", "a.py", "limit = 60\n");
    project.commit("third");
    assert_eq!(
        [&*old, "HEAD"].map(|revision| owners_in(
            &project.json(&["why", "a.py", "--rev", revision])["ranges"]
        )),
        [["none"], ["a"]]
    );
}

#[test]
fn shared_boilerplate_is_not_a_rename() {
    let script = |body: &str| {
        format!("import sys\ndef main():\n    {body}\nif __name__ == '__main__':\n    main()\n")
    };
    let project = Project::new();
    project.write("twin.py", script("print(1)"));
    project.commit("base");
    let mut chat = Chat::new(&project);
    chat.task("scratch", "tmp.py", &script("print(1)"));
    chat.delete("tmp.py");
    project.write("deploy.py", script("deploy(sys.argv)"));
    assert_eq!(
        ["twin.py", "deploy.py"].map(|path| super::owners(&project, path)),
        [["none"; 5]; 2]
    );
}
