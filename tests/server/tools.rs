use serde_json::{Value, json};

use crate::support::{Project, Server, assert_has, column, old_chain, old_trace, utf16};

fn started() -> (Project, Server, String) {
    let project = Project::new();
    let mut server = Server::start(&project);
    let id = server.begin("Add retries");
    (project, server, id)
}

fn keys(object: &Value) -> Vec<&str> {
    object.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn records_a_session_in_the_originals_shape() {
    let project = Project::new();
    let commit = project.commit("first");
    let mut server = Server::start(&project);
    let scope = ["./src/a.py", &project.path("src/b.py").display().to_string(), r"src\c.py"];
    let begun = server.call("start_trace", json!({ "task_description": "Überprüfe the API clients, all six", "files_in_scope": scope, "adr_id": "ADR-7" }));
    let id = begun["session_id"].as_str().unwrap();
    assert_eq!(server.decide(id, "Because")["step_id"], "step_001");
    let ended = server.call("end_trace", json!({ "session_id": id, "outcome": "Partial", "model": "m", "tokens_in": "1,500", "tokens_out": 0, "cost_usd": "0.25" }));

    let file = ended["trace_file_path"].as_str().unwrap();
    assert!(file.ends_with("_überprüfe_the_api_clients_all.json"), "{file}");
    let trace = project.trace(id);
    assert_eq!(project.read(file), format!("{trace:#}\n"));
    let (session, old) = (&trace["session"], old_trace(id, old_chain(1)));
    assert_eq!(keys(&trace), ["format", "session", "events"]);
    assert_eq!(
        keys(session)[..9],
        [
            "session_id",
            "slug",
            "task",
            "adr_id",
            "started_at",
            "ended_at",
            "outcome",
            "repo_snapshot",
            "cursor_stats"
        ]
    );
    assert_eq!(keys(&trace["events"][0]), keys(&old["events"][0]));
    assert_eq!(session["repo_snapshot"], json!(["src/a.py", "src/b.py", "src/c.py"]));
    assert_eq!(session["git"], json!({ "branch": "main", "commit": commit }));
    assert_eq!(session["outcome"], "partial");
    let stats = json!({ "composer_id": null, "model": "m", "tool_call_count": 1, "tokens_in": 1500, "tokens_out": null, "cost_usd": 0.25 });
    assert_eq!(session["cursor_stats"], stats);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_parent_defaults_to_the_previous_step_and_an_empty_one_is_a_root() {
    let (project, mut server, id) = started();
    server.decide(&id, "first");
    for parent in [json!(null), json!(""), json!("STEP_1"), json!(2), json!("null")] {
        let answer = server.call("append_trace", json!({ "session_id": id, "type": "decision", "reason": "r", "parent_step_id": parent }));
        assert_eq!(answer["warnings"], Value::Null);
    }
    let parents = column(&project.trace(&id)["events"], "parent_step_id");
    assert_eq!(parents, ["null", "step_001", "null", "step_001", "step_002", "step_005"]);
}

#[test]
fn takes_lists_as_models_send_them() {
    let (project, mut server, id) = started();
    let lists = [
        (json!(r#"["a.py", "b.py"]"#), json!(["a.py", "b.py"])),
        (json!("a b.py"), json!(["a b.py"])),
        (json!("['a.py', 'b.py']"), json!(["a.py", "b.py"])),
        (json!("[id].tsx"), json!(["[id].tsx"])),
        (json!([{ "path": "a.py" }, null, ""]), json!(["a.py"])),
        (json!(null), json!([])),
        (json!(""), json!([])),
    ];
    for (number, (given, stored)) in lists.into_iter().enumerate() {
        server.call("append_trace", json!({ "session_id": id.to_uppercase(), "type": "File-Modify", "reason": "r", "files_modified": given }));
        let step = &project.trace(&id)["events"][number];
        assert_eq!((&step["files_modified"], &step["type"]), (&stored, &json!("file_modify")));
    }
}

#[test]
fn a_slip_is_stored_and_warned_of() {
    let (project, mut server, id) = started();
    server.call("end_trace", json!({ "session_id": id, "outcome": "completed" }));
    let slips = json!({ "session_id": id, "type": "ponder", "resaon": "kept", "parent_step_id": "step_404", "file_modified": ["a.py"], "confidence": "high" });
    let warnings = server.call("append_trace", slips)["warnings"].to_string();
    for named in ["ponder", "resaon", "step_404", "file_modified", "confidence", "already ended"] {
        assert_has(&warnings, named);
    }
    let step = &project.trace(&id)["events"][0];
    let stored = json!([
        step["type"],
        step["reason"],
        step["parent_step_id"],
        step["files_modified"],
        step["other_arguments"]
    ]);
    assert_eq!(stored, json!(["ponder", "kept", "step_404", ["a.py"], { "confidence": "high" }]));
}

#[test]
fn a_refusal_names_the_field_and_changes_nothing() {
    let (project, mut server, id) = started();
    let before = project.stored();
    let (long, many) = ("x".repeat(64 * 1024 + 1), vec!["a"; 6000]);
    let appends = [
        (json!({ "reason": " \n" }), "reason is missing or blank; say why"),
        (json!({ "reason": null }), "reason is missing"),
        (json!({ "reason": long }), "reason is past the limit of 64 KiB"),
        (json!({ "notes": long }), "notes is past the limit of 64 KiB"),
        (json!({ "extra": long }), "extra is past the limit of 64 KiB"),
        (json!({ "files_read": many, "files_created": many }), "10,000 paths"),
        (json!({ "session_id": "*" }), "session_id \"*\" is malformed"),
        (json!({ "session_id": format!("../{id}") }), "malformed"),
        (json!({ "session_id": &id[..4] }), "malformed"),
        (
            json!({ "session_id": "00000000" }),
            "is not a session of this workspace; pass the session_id",
        ),
    ];
    for (fault, message) in appends {
        let mut step = json!({ "session_id": id, "type": "decision", "reason": "r" });
        step.as_object_mut().unwrap().extend(fault.as_object().unwrap().clone());
        assert_has(&server.refusal("append_trace", step), message);
    }
    assert_has(
        &server.refusal("end_trace", json!({ "session_id": id, "outcome": "done" })),
        "use one of completed, partial, aborted",
    );
    assert_has(&server.refusal("start_trace", json!({})), "task_description is missing");
    assert_eq!(project.stored(), before);
}

#[test]
fn ids_pass_999_and_stop_at_the_limit_of_steps() {
    let project = Project::new();
    project.put_trace(&old_trace("00000999", old_chain(999)));
    project.put_trace(&old_trace("00020000", old_chain(20_000)));
    let mut server = Server::start(&project);
    assert_eq!(server.decide("00000999", "r")["step_id"], "step_1000");
    assert_has(
        &server.refusal(
            "append_trace",
            json!({ "session_id": "00020000", "type": "decision", "reason": "r" }),
        ),
        "20,000 steps",
    );
}

#[test]
fn carries_on_the_last_file_of_an_old_session_and_keeps_unknown_fields() {
    let project = Project::new();
    let first = project.put_trace(&old_trace("a1b2c3d4", old_chain(3)));
    let mut second = old_trace("a1b2c3d4", old_chain(1));
    (second["team"], second["session"]["ticket"], second["events"][0]["mood"]) =
        (json!("pay"), json!(7), json!(["calm"]));
    project.write(
        ".cursor/traces/20260509/a1b2c3d4/150000_again.json",
        utf16(&format!("{second:#}").replace('\n', "\r\n")),
    );
    let untouched = project.read(&first);

    assert_eq!(Server::start(&project).decide("a1b2c3d4", "more")["step_id"], "step_002");
    let trace = project.trace("a1b2c3d4");
    assert_eq!(
        json!([trace["team"], trace["session"]["ticket"], trace["events"][0]]),
        json!(["pay", 7, second["events"][0]])
    );
    assert_eq!(project.read(&first), untouched);
}

#[test]
fn never_writes_over_a_damaged_or_newer_trace() {
    let (project, mut server, id) = started();
    let file = project.trace_file(&id);
    let whole = std::fs::read_to_string(&file).unwrap();
    for (text, message) in [
        (whole[..80].to_owned(), "not a readable trace"),
        (whole.replace("\"format\": 1", "\"format\": 2"), "upgrade tracer"),
    ] {
        std::fs::write(&file, &text).unwrap();
        assert_has(
            &server.refusal(
                "append_trace",
                json!({ "session_id": id, "type": "decision", "reason": "r" }),
            ),
            message,
        );
        assert_eq!(std::fs::read_to_string(&file).unwrap(), text);
    }
}

#[test]
fn schemas_are_flat_and_short() {
    let (_project, mut server, _) = started();
    assert_eq!(server.hello["serverInfo"]["name"], "cursor-session-tracer");
    let tools = server.request("tools/list", json!({}))["result"]["tools"].take();
    assert_eq!(column(&tools, "name"), ["start_trace", "append_trace", "end_trace", "recall"]);
    assert_eq!(tools[3]["annotations"]["readOnlyHint"], true);
    let text = tools.to_string();
    for forbidden in ["$ref", "anyOf", "oneOf", "allOf", "\"type\":[", "format"] {
        assert!(!text.contains(forbidden), "{forbidden}");
    }
    assert!(text.len() < 3600, "{} bytes", text.len());
}
