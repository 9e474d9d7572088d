//! `interop` loads the Cypher export into Neo4j, and compares its answers with these.

use serde_json::{Value, json};

use crate::review::{based, work};
use crate::support::{Project, assert_has, column, old_step, old_trace};

/// Every third session has an orphan, and the first `marked` are marked.
fn with_sessions(marked: usize) -> Project {
    let project = Project::new();
    for number in 0..24 {
        let (id, parent) = (format!("{number:08x}"), (number % 3 == 0).then_some("step_099"));
        let mut step = old_step(1, parent, "file_modify", "r");
        step["files_modified"] =
            if number % 2 == 0 { json!(["a.py", "b.py"]) } else { json!(["a.py"]) };
        step["files_read"] = json!(["read.py"]);
        let mut trace = old_trace(&id, vec![step]);
        if number < 6 {
            trace["session"]["cursor_stats"] =
                json!({ "model": "m", "tokens_in": 1000, "tokens_out": 100, "cost_usd": 0.1 });
            (trace["session"]["outcome"], trace["session"]["started_at"]) =
                (json!("aborted"), json!("2026-05-11T00:00:00Z"));
        }
        project.put_trace(&trace);
        if number < marked {
            project.out(&["mark", &id, "--note", "n"]);
        }
    }
    project
}

#[test]
fn counts_files_usage_and_findings() {
    let project = with_sessions(10).with("COLUMNS", "80");
    insta::assert_snapshot!(project.out(&["stats"]));
    let stats = project.json(&["stats", "--since", "2026-05-10"]);
    assert_eq!(
        json!([stats["sessions"], stats["by_week"][0]["name"], stats["by_model"][0]["cost_usd"]]),
        json!([6, "2026-05-11", 0.6])
    );
}

#[test]
fn says_when_there_are_too_few_to_compare() {
    let text = with_sessions(2).out(&["stats"]);
    assert_has(&text, "in 1 of 2 marked sessions, 7 of 22 unmarked Too few to compare");
    assert_eq!(Project::new().json(&["stats"])["sessions"], 0);
}

#[test]
fn a_cypher_export_is_incremental_and_names_its_repository_without_credentials() {
    let project = with_sessions(0);
    for url in
        ["https://me:hunter2@git.example.test/acme/shop.git", "git@git.example.test:acme/shop.git"]
    {
        project.git(&["config", "remote.origin.url", url]);
        assert_has(
            &project.out(&["export", "--format", "cypher"]),
            "['git.example.test/acme/shop#00000017'",
        );
    }
    project.out(&["mark", "00000003", "--note", "n"]);
    let recent = project.out(&["export", "--format", "cypher", "--since", "1h"]);
    assert!(recent.contains("#00000003") && !recent.contains("#00000004"), "{recent}");
    project
        .run(&["export", "--format", "cypher", "--rev", "HEAD"])
        .fails(1, "for the other format");
}

#[test]
fn an_agent_trace_has_the_lines_of_one_revision_with_their_reasons() {
    let project = based();
    let id = work(&project).session;
    std::fs::rename(project.path("retry.py"), project.path("again.py")).unwrap();
    let commit = project.commit("work");
    project.replace("pay.py", "import http\n", "");
    let export = |flags: &[&str]| {
        serde_json::from_str::<Value>(
            &project.out(&[&["export", "--format", "agent-trace"], flags].concat()),
        )
        .unwrap()
    };
    let record = export(&[]);
    assert_eq!(
        json!([record["version"], record["vcs"]]),
        json!(["0.1.0", { "type": "git", "revision": commit }])
    );
    assert!(uuid::Uuid::parse_str(record["id"].as_str().unwrap()).is_ok());
    assert_eq!(column(&record["files"], "path"), ["again.py", "pay.py", "settings.py"]);
    let conversation = json!({ "contributor": { "type": "ai", "model_id": "model-a" }, "ranges": [{ "start_line": 6, "end_line": 6 }] });
    assert_eq!(record["files"][1]["conversations"], json!([conversation]));
    let decision = json!({ "path": "pay.py", "conversation": 0, "session_id": id, "step_id": "step_003", "reason": "The queue is too slow, so retry." });
    assert_eq!(record["metadata"]["dev.cursor-session-tracer"]["decisions"][1], decision);
    assert_eq!(export(&["--rev", "main"])["files"], json!([]));
}
