//! The images of large files, which lie apart from the records that name them.

use crate::support::{Chat, Project, assert_has};
use crate::why::assert_signed;

const IMAGES: &str = ".cursor/traces/images";

fn with_a_large_file() -> Project {
    let project = Project::new();
    project.write(
        "a.py",
        String::from_iter((0..5000).map(|line| format!("value_{line} = load({line})\n"))),
    );
    project.commit("base");
    project
}

/// A session whose step changes these lines, one edit each.
fn session(project: &Project, reason: &str, lines: std::ops::Range<usize>) -> String {
    let mut chat = Chat::new(project);
    chat.start("t", &[]);
    chat.declare(reason, &["a.py"]);
    lines.for_each(|line| {
        chat.edit("a.py", &format!("value_{line} ="), &format!("by_{reason}_{line} ="))
    });
    chat.end("completed");
    chat.stop(1, 1);
    chat.session
}

fn bytes_in(project: &Project, folder: &str) -> u64 {
    project.files_in(folder).iter().map(|file| file.metadata().unwrap().len()).sum()
}

fn with_a_remote(project: &Project) -> Project {
    project.at("../remote").git(&["init", "-q", "--bare"]);
    project.git(&["remote", "add", "origin", "../remote"]);
    project.git(&["push", "-q", "origin", "main"]);
    project.git(&["clone", "-q", "-b", "main", "../remote", "../clone"]);
    project.at("../clone")
}

#[test]
fn a_later_edit_stores_only_its_difference() {
    let project = with_a_large_file();
    session(&project, "a", 0..1);
    let stored = || bytes_in(&project, IMAGES) + bytes_in(&project, ".cursor/traces/journal");
    let before = stored();
    session(&project, "b", 1..11);
    assert!(stored() - before < 10 * 1500, "{}", stored() - before);
    assert_signed(&project, "a.py");
}

#[test]
fn a_session_outlives_the_one_that_its_images_were_differences_from() {
    let project = with_a_large_file();
    let first = session(&project, "a", 0..3);
    let second = session(&project, "b", 3..6);
    project.out(&["rm", &first, "--yes"]);
    assert_eq!(
        crate::why::owners(&project, "a.py")[..7],
        ["none", "none", "none", "b", "b", "b", "none"]
    );
    project.out(&["rm", &second, "--yes"]);
    assert!(bytes_in(&project, IMAGES) < 10);
}

#[test]
fn a_session_is_shared_with_all_that_it_needs_and_can_be_pushed_again() {
    let project = with_a_large_file();
    let sessions = [session(&project, "a", 0..3), session(&project, "b", 3..6)];
    project.commit("change");
    let clone = with_a_remote(&project);
    for (session, expected) in [(&sessions[1], ["none", "b"]), (&sessions[0], ["a", "b"])] {
        project.out(&["push", session]);
        clone.out(&["pull"]);
        assert_eq!(crate::why::owners(&clone, "a.py")[2..4], expected);
    }
    assert_eq!(project.json(&["push", "--all"])["sent"], serde_json::json!([]));
    assert_eq!(clone.json(&["push", "--all"])["sent"], serde_json::json!([]));
}

#[test]
fn a_lost_image_is_named_and_costs_no_record() {
    let project = with_a_large_file();
    session(&project, "a", 0..2);
    std::fs::remove_dir_all(project.path(IMAGES)).unwrap();
    let why = project.run(&["why", "a.py:1"]);
    assert_has(&why.err, "images");
    assert_eq!(project.json(&["ls", "--file", "a.py"])["total"], 1);
    session(&project, "b", 2..3);
    assert_eq!(crate::why::owners(&project, "a.py")[2], "b");
}
