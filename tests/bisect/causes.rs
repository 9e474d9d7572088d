//! What is found.

use serde_json::json;

use super::{SUM_IS_RIGHT, bisect, culprits, project, tidy};
use crate::share::clone;
use crate::support::{Chat, Run, assert_has};

#[test]
fn one_decision_of_a_squash_is_found_in_a_fresh_clone() {
    let author = project();
    author.git(&["init", "-q", "--bare", "-b", "main", "../remote.git"]);
    author.git(&["remote", "add", "origin", author.at("../remote.git").root.to_str().unwrap()]);
    tidy(&author, &[9]).end("completed");
    author.commit("work");
    author.out(&["push"]);
    author.git(&["switch", "-q", "main"]);
    author.commit("before");
    author.git(&["merge", "-q", "--squash", "topic"]);
    let squash = author.commit("Tidy the library");
    author.write("notes.md", "later\n");
    author.commit("after");
    author.git(&["push", "-q", "--tags", "origin", "main"]);
    let on_call = clone(&author, "on-call");
    on_call.out(&["pull"]);

    let answer = bisect(&on_call, &["good"], SUM_IS_RIGHT);
    assert_eq!(culprits(&answer), ["lines lib.sh:19 tidy 9"]);
    assert_eq!(
        json!([answer["commit"], answer["decisions"], answer["complete"]]),
        json!([squash, 16, true])
    );
    assert_eq!(
        answer["culprits"][0]["chain"],
        on_call.json(&["why", "lib.sh:19"])["ranges"][0]["chain"]
    );
    assert!(answer["runs_in_commit"].as_u64().unwrap() <= 2 * 4 + 6);
    let run = on_call.run(&["bisect", "good", "--", "sh", "-c", SUM_IS_RIGHT]);
    assert_has(&run.err, "Run 1 of about");
    assert_has(
        &run.out,
        "Tidy the library (16 decisions, 16 hunks) The command passes with this taken out",
    );
    assert_has(&run.out, "lib.sh:19 -v9=9 +export v9=99 observed: written by step_010");
}

#[test]
fn two_causes_in_uncommitted_work_are_found_patched_and_marked() {
    let project = project();
    tidy(&project, &[3, 12]);
    let answer = bisect(&project, &[], SUM_IS_RIGHT);
    assert_eq!(culprits(&answer), ["lines lib.sh:7 tidy 3", "lines lib.sh:25 tidy 12"]);
    assert_eq!(answer["commit"], json!(null));

    let patch =
        project.out(&["bisect", "--patch", "--mark", "Wrong sum", "--", "sh", "-c", SUM_IS_RIGHT]);
    let marks = &project.json(&["ls"])["sessions"][0]["marks"];
    assert_eq!(crate::support::column(marks, "step_id"), ["step_004", "step_013"]);
    Run::of(project.command("git").arg("apply"), patch.as_bytes()).ok();
    Run::of(project.command("sh").args(["-c", SUM_IS_RIGHT]), b"").ok();
    assert_eq!(project.read("lib.sh").matches("export").count(), 14);
}

#[test]
fn a_removal_a_new_file_a_deletion_and_a_rename_can_be_the_cause() {
    let project = project();
    project.write("old.txt", "kept for callers\n");
    project.write("moved.txt", "one\ntwo\nthree\n");
    project.commit("more");
    let mut chat = Chat::new(&project);
    chat.start("Tidy", &[]);
    chat.declare("remove", &["lib.sh"]);
    chat.edit("lib.sh", "v5=5\n", "");
    chat.declare("add", &["new.txt"]);
    chat.write("new.txt", "new\n");
    chat.declare("delete", &["old.txt"]);
    chat.delete("old.txt");
    chat.declare("rename", &["moved.txt", "here.txt"]);
    chat.run("mv moved.txt here.txt");
    for (script, cause) in [
        (SUM_IS_RIGHT, "removed lib.sh:11 remove"),
        ("! test -e new.txt", "lines new.txt:1 add"),
        ("test -e old.txt", "deleted old.txt:1 delete"),
        ("test -e moved.txt", "renamed here.txt:1 rename"),
    ] {
        assert_eq!(culprits(&bisect(&project, &["HEAD"], script)), [cause]);
    }
}

#[test]
fn a_rename_and_its_caller_are_not_blamed_for_coming_out_only_together() {
    let project = project();
    project.write("app.sh", ". ./lib.sh\nset -u\necho $v0\n");
    project.commit("app");
    let mut chat = Chat::new(&project);
    chat.start("Tidy", &[]);
    for (reason, path, old, new) in [
        ("rename", "lib.sh", "v0=", "first="),
        ("break", "lib.sh", "v5=5", "v5=6"),
        ("follow", "app.sh", "v0", "first"),
    ] {
        chat.declare(reason, &[path]);
        chat.edit(path, old, new);
    }
    assert_eq!(
        culprits(&bisect(&project, &["HEAD"], ". ./app.sh; test $v5 = 5")),
        ["lines lib.sh:11 break"]
    );
}

#[test]
fn a_persons_hunk_is_called_so_with_records_or_without() {
    for has_records in [true, false] {
        let project = project();
        if has_records {
            tidy(&project, &[]);
        }
        project.replace("lib.sh", "v2=2\n", "v2=2 # two\n");
        project.replace("lib.sh", "v7=7\n\n", "v7=7\n\nv7=8\n\n");
        project.commit("work");
        let answer = bisect(&project, &[], SUM_IS_RIGHT);
        let found = &answer["culprits"][0];
        assert_eq!(culprits(&answer).len(), 1);
        assert_eq!(json!([found["evidence"], found["session_id"]]), json!(["none", null]));
        assert!(found["diff"].as_array().unwrap().contains(&json!("+v7=8")));
        let run = project.run(&["bisect", "--mark", "n", "--", "sh", "-c", SUM_IS_RIGHT]);
        assert_has(&run.out, "This is a person's change");
        assert_has(&run.err, "nothing was marked");
    }
}

#[test]
fn a_new_test_is_not_blamed_for_the_fault_that_it_catches() {
    let project = project();
    let chat = tidy(&project, &[4]);
    chat.declare("test it", &["tests/test_sum.sh"]);
    chat.write("tests/test_sum.sh", SUM_IS_RIGHT);
    let script = "for it in tests/*.sh; do test ! -e $it || sh $it || exit; done";
    assert_eq!(culprits(&bisect(&project, &[], script)), ["lines lib.sh:9 tidy 4"]);
}

#[test]
fn the_text_of_a_secrets_file_is_not_shown() {
    let project = project();
    project.write("prod.tfvars", "password = \"PRIVATE-TEXT\"\n");
    let answer = bisect(&project, &[], "! test -e prod.tfvars");
    assert_eq!(answer["culprits"][0]["path"], "prod.tfvars");
    assert!(!answer.to_string().contains("PRIVATE-TEXT"));
}

#[test]
fn a_submodules_new_commit_can_be_the_cause() {
    let (project, library) = (project(), project());
    project.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        "-q",
        library.root.to_str().unwrap(),
        "sub",
    ]);
    let base = project.commit("add it");
    project.replace("sub/lib.sh", "v1=1\n", "v1=2\n");
    project.at("sub").commit("break");
    project.write("notes.md", "harmless\n");
    project.commit("update it");
    let answer = bisect(&project, &[&base], &format!("cd sub; {SUM_IS_RIGHT}"));
    assert_eq!(culprits(&answer), ["submodule sub:1 null"]);
}
