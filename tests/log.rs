//! `TRACER_LOG`.

use serde_json::json;

use crate::review::{based, work};
use crate::support::{Chat, Project, assert_has};

#[test]
fn a_command_logs_to_stderr_only_when_asked() {
    let project = based();
    work(&project);
    let (plain, logged) =
        (project.run(&["review"]), project.with("TRACER_LOG", "debug").run(&["review"]));
    assert_eq!((&*plain.err, &plain.out), ("", &logged.out));
    assert_has(&logged.err, "git command=\"rev-parse\" status=0");
}

#[test]
fn the_hook_logs_to_a_bounded_file_that_doctor_names() {
    let project = Project::new();
    let chat = Chat::new(&project.with("TRACER_LOG", "debug"));
    chat.prompt("PRIVATE-TEXT");
    let checks = serde_json::from_str::<serde_json::Value>(&project.run(&["doctor", "--json"]).out)
        .unwrap()["checks"]
        .take();
    let check =
        checks.as_array().unwrap().iter().find(|check| check["name"] == json!("log")).unwrap();
    let file = check["message"].as_str().unwrap().strip_prefix("the hook logs to ").unwrap();
    let log = std::fs::read_to_string(file).unwrap();
    assert_has(&log, "payload host=\"cursor\" event=\"beforeSubmitPrompt\"");
    assert!(!log.contains("PRIVATE-TEXT"));

    std::fs::write(file, "x".repeat(1024 * 1024 + 1)).unwrap();
    chat.prompt("Again");
    assert!(std::fs::metadata(file).unwrap().len() < 10_000);
}
