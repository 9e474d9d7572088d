use crate::support::{Chat, Project, column, old_chain, old_trace};

fn tasks(project: &Project) -> Vec<String> {
    column(&project.json(&["ls"])["sessions"], "task")
}

#[test]
fn deletes_a_session_with_its_records_and_no_others() {
    let project = Project::new();
    let mut chat = Chat::new(&project);
    chat.prompt("doomed prompt");
    let doomed = chat.task("doomed", "gone.py", "a = 1\n");
    chat.stop(1, 1);
    chat.prompt("kept prompt");
    chat.task("kept", "kept.py", "b = 1\n");
    project.run(&["rm", &doomed]).fails(1, "pass --yes");
    project.run(&["rm", &doomed, "nothing", "--yes"]).fails(1, "no session matches");
    project.run(&["rm"]).fails(2, "SESSION");
    assert_eq!(tasks(&project).len(), 2);

    project.out(&["rm", &doomed[..6], "--yes"]);
    assert!(!project.stored().contains("doomed") && project.stored().contains("kept prompt"));
    assert_eq!(tasks(&project), ["Task kept"]);
    assert_eq!(crate::why::owners(&project, "kept.py"), ["kept"]);
    let refusal = chat
        .server
        .borrow_mut()
        .refusal("end_trace", serde_json::json!({ "session_id": doomed, "outcome": "aborted" }));
    assert!(refusal.contains("not a session"), "{refusal}");
}

#[test]
fn deletes_by_age() {
    let project = Project::new();
    project.put_trace(&old_trace("a1b2c3d4", old_chain(1)));
    let mut chat = Chat::new(&project);
    chat.task("new", "a.py", "a = 1\n");
    chat.beside().prompt("only a question");
    chat.beside().write("b.py", "b = 1\n");
    project.out(&["rm", "--older-than", "2026-05-10", "--yes"]);
    project.out(&["rm", "--older-than", "90d", "--yes"]);
    assert_eq!(tasks(&project), ["(no prompt was recorded)", "Task new"]);
    assert!(project.stored().contains("only a question"));
    project.out(&["rm", "--older-than", "0s", "--yes"]);
    assert_eq!((tasks(&project).len(), project.journal()), (0, serde_json::json!([])));
}

#[test]
fn deletes_nothing_outside_the_store() {
    let project = Project::new();
    project.put_trace(&old_trace("a1b2c3d4", old_chain(1)));
    project.write("src/package.json", "{}");
    for path in [
        "src",
        ".",
        ".cursor/traces",
        ".cursor/traces/20260509",
        "",
        ".cursor/traces/cache/changed",
    ] {
        assert_eq!(project.run(&["rm", path, "--yes"]).code, 1, "{path}");
    }
    assert!(project.path("src/package.json").exists() && tasks(&project).len() == 1);
}
