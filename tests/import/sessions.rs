//! An imported chat is a session like any other.

use serde_json::json;

use super::past::*;
use crate::support::{assert_has, column};

#[test]
fn it_is_audited_reviewed_searched_bisected_and_pushed() {
    let chat = Past::begun();
    let project = &chat.project;
    project.git(&["switch", "-qc", "topic"]);
    chat.say("VAT differs by country.");
    chat.append("a.py", FEE);
    chat.shell("pytest | tail -1", "1 failed, 3 passed in 0.1s");
    chat.say("All tests pass.");
    project.commit("fee");
    project.out(&["import"]);

    let kinds = column(&project.json(&["audit"])["findings"], "kind");
    assert!(
        ["failing_at_end", "false_claim"].iter().all(|it| kinds.contains(&it.to_string())),
        "{kinds:?}"
    );
    assert!(!project.out(&["why", "a.py:3"]).contains("no step says so"));
    assert_eq!(project.run(&["review", "--check"]).code, 1);
    assert_has(&project.out(&["render"]), "imported: ");
    assert_has(&project.out(&["search", "VAT"]), "differs by country");
    assert_has(
        &project.out(&["bisect", "main", "--", "git", "grep", "-L", "look_up", "a.py"]),
        "Charge fees by region",
    );

    project.git(&["clone", "-q", "--bare", ".", "../remote.git"]);
    project.git(&["remote", "add", "origin", "../remote.git"]);
    project.out(&["push", "--all"]);
    project.git(&["clone", "-q", "-b", "topic", "../remote.git", "../colleague"]);
    let colleague = project.at("../colleague");
    colleague.out(&["pull"]);
    assert_eq!(imported(&colleague, "a.py"), [3, 4]);
    assert!(!colleague.stored().contains("Charge fees"));
}

#[test]
fn a_subagents_edit_has_its_own_words_and_the_users_request() {
    let chat = Past::begun();
    let (project, helper) = (&chat.project, chat.helper());
    chat.say("I will delegate.");
    helper.prompt("Write the fee");
    helper.say("A table is simplest.");
    helper.append("a.py", FEE);
    chat.tool("Agent", json!({ "description": "Fee" }), json!({ "agentId": "a1" }));
    project.out(&["import"]);
    let range = &project.json(&["why", "a.py:4"])["ranges"][0];
    assert_eq!(
        [&range["prompt"], &range["thought"]],
        ["Charge fees by region", "A table is simplest."]
    );
    assert_eq!((&project.json(&["ls"])["total"], tokens(project)), (&json!(1), json!(428)));
}

#[test]
fn a_subagent_in_the_background_answers_the_request_that_last_started_it() {
    let chat = Past::begun();
    let (project, helper) = (&chat.project, chat.helper());
    chat.tool(
        "Agent",
        json!({ "description": "Fee" }),
        json!({ "agentId": "a1", "isAsync": true }),
    );
    helper.prompt("Write the fee");
    chat.prompt("Meanwhile, give rebates");
    helper.append("a.py", FEE);
    helper.prompt("Now the rebate");
    helper.append("a.py", REBATE);
    project.out(&["import"]);
    let prompt = |place| project.json(&["why", place])["ranges"][0]["prompt"].clone();
    assert_eq!(
        ["a.py:4", "a.py:6"].map(prompt),
        ["Charge fees by region", "Meanwhile, give rebates"]
    );
}

#[test]
fn an_agent_recalls_what_a_past_chat_was_asked() {
    let chat = Past::begun();
    chat.append("a.py", FEE);
    chat.project.out(&["import"]);
    let recalled =
        crate::support::Server::start(&chat.project).call("recall", json!({ "files": ["a.py"] }));
    assert_has(&recalled.to_string(), "Charge fees by region");
}

#[test]
fn tests_that_an_unseen_subagent_may_have_run_are_no_false_claim() {
    let chat = Past::begun();
    chat.append("a.py", FEE);
    chat.tool("Agent", json!({ "description": "Run the tests" }), json!({ "agentId": "a1" }));
    chat.say("All tests pass.");
    chat.project.out(&["import"]);
    assert_eq!(chat.project.run(&["audit", "--check"]).code, 0);
}

#[test]
fn secrets_source_and_output_are_not_stored() {
    let chat = Past::begun();
    let project = &chat.project;
    project.write(".env", "HOST=localhost\n");
    chat.prompt("Use password=hunter2hunter2");
    chat.append("a.py", FEE);
    chat.append(".env", "MAILGUN=swordfish-and-more-letters\n");
    chat.shell("echo marlin >> .env", "printed-output");
    project.out(&["import"]);
    let stored = project.stored();
    for text in ["hunter2", "look_up", "swordfish", "marlin", "printed-output"] {
        assert!(!stored.contains(text), "{text}");
    }
    let journal = project.journal();
    let secret = journal.as_array().unwrap().iter().find(|it| it["path"] == ".env").unwrap();
    assert!(secret["lines"].is_null() && secret["hunks"].is_null(), "{secret}");
}

#[test]
fn the_settings_apply() {
    let chat = Past::begun();
    let project = &chat.project;
    chat.say("VAT differs by country.");
    chat.append("a.py", FEE);
    project.write(".cursor/tracer.json", r#"{ "record": false }"#);
    project.run(&["import"]).fails(1, "nothing was imported");
    project.write(".cursor/tracer.json", r#"{ "prompts": false, "thoughts": false }"#);
    project.out(&["import"]);
    assert_eq!(imported(project, "a.py"), [3, 4]);
    assert!(!project.stored().contains("Charge fees") && !project.stored().contains("VAT"));
}

#[test]
fn a_prompt_typed_during_the_work_is_a_request_and_one_that_was_taken_back_is_none() {
    let chat = Past::begun();
    let project = &chat.project;
    for text in ["Delete the billing module", "ok"] {
        chat.note(json!({ "type": "user", "parentUuid": "p", "message": { "role": "user", "content": text } }));
    }
    chat.append("a.py", FEE);
    chat.note(json!({ "type": "attachment", "attachment": { "type": "queued_command", "prompt": "Add rebates too" } }));
    chat.append("a.py", REBATE);
    project.out(&["import"]);
    let prompt = |place| project.json(&["why", place])["ranges"][0]["prompt"].clone();
    assert_eq!(["a.py:4", "a.py:6"].map(prompt), ["Charge fees by region", "Add rebates too"]);
}
