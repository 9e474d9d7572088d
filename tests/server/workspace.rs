use serde_json::json;

use crate::support::{Project, Server, TRACER, assert_has};

#[test]
fn the_workspace_is_the_first_usable_one() {
    let project = Project::new();
    let [flag, named, hosted] =
        ["../flag", "../named", "../hosted"].map(|folder| project.at(folder));
    let text = |project: &Project| project.root.display().to_string();
    let in_editor =
        project.at("src").with("WORKSPACE_FOLDER_PATHS", &format!("{},/elsewhere", text(&hosted)));
    let with_variable = in_editor.with("TRACER_ROOT", &text(&named));
    let cases = [
        (&with_variable, text(&flag), &flag),
        (&with_variable, "${workspaceFolder}".into(), &named),
        (&in_editor, "/no/such/folder".into(), &hosted),
        (&project.at("src"), String::from("${workspaceFolder}"), &project),
    ];
    for (started_in, root, expected) in cases {
        let id = Server::of(started_in.command(TRACER).args(["mcp", "--root", &root])).begin("t");
        assert_eq!(expected.trace(&id)["session"]["session_id"], id);
    }
    project.run(&["ls", "--root", "/no/such/folder"]).fails(1, "not a folder");
}

#[test]
fn the_home_folder_is_never_used_unasked() {
    let home = Project::without_git().at("../home");
    assert_has(
        &Server::start(&home).refusal("start_trace", json!({ "task_description": "t" })),
        "pass --root or set TRACER_ROOT",
    );
    home.run(&["init"]).fails(1, "--root");
    assert!(home.files_in(".").is_empty());
}

#[test]
fn a_linked_worktree_uses_the_main_store() {
    let project = Project::new();
    project.commit("first");
    project.git(&["worktree", "add", "-q", "../side"]);
    let side = project.at("../side");
    let begun = Server::start(&side).call(
        "start_trace",
        json!({ "task_description": "t", "files_in_scope": [side.path("a.py")] }),
    );
    let session = &project.trace(begun["session_id"].as_str().unwrap())["session"];
    assert_eq!(
        (&session["repo_snapshot"], &session["git"]["branch"]),
        (&json!(["a.py"]), &json!("side"))
    );
    assert!(!side.path(".cursor").exists());
}
