use serde_json::json;

use super::{BASE, WITH_FEE, with_files};
use crate::share::{author, clone};
use crate::support::{Chat, assert_has};

const PRICES: &str = r#"{ "prices": { "model-a": { "input": 3, "output": 15 } } }"#;

#[test]
fn every_turn_counts_once() {
    let project = with_files(&["a.py", "b.py", "c.py"]);
    project.write(".cursor/tracer.json", PRICES);
    let mut chat = Chat::new(&project);
    chat.prompt("Make a plan");
    chat.stop(2_000_000, 0);
    chat.prompt("Do both");
    chat.task("Add a fee", "a.py", WITH_FEE);
    chat.task("Add another", "b.py", WITH_FEE);
    chat.stop(1_000_000, 0);

    let untraced = chat.beside();
    untraced.prompt("And there");
    untraced.write("c.py", WITH_FEE);
    untraced
        .event("stop", json!({ "model": "model-b", "input_tokens": 400, "output_tokens": 100 }));
    let question = chat.beside();
    question.prompt("What is a fee?");
    question.stop(0, 1_000_000);

    let usage = &project.json(&["stats"])["usage"];
    assert_eq!(json!([usage["tokens"], usage["cost_usd"]]), json!([4_000_500, 24.0]));
    assert_eq!(usage["outside_sessions"], json!({ "tokens": 3_000_000, "cost_usd": 21.0 }));
    assert_eq!(usage["unpriced_models"], json!(["model-b"]));
    assert_has(&project.out(&["stats"]), "model-b");
}

#[test]
fn lines_are_counted_as_written_and_as_surviving() {
    let project = with_files(&["a.py", "b.py"]);
    let mut chat = Chat::new(&project);
    chat.task("Add a fee", "a.py", WITH_FEE);
    chat.task("Add a fee", "b.py", WITH_FEE);
    chat.task("Pin it", "Cargo.lock", "version = 4\n");
    project.write("b.py", BASE);
    assert_eq!(project.json(&["stats"])["lines"], json!({ "agent": 1, "total": 5, "written": 2 }));
    assert_eq!(project.json(&["stats", "--no-lines"])["lines"], json!(null));
}

#[test]
fn sessions_lines_and_cost_go_to_their_authors_in_every_clone() {
    let ada = author();
    let bob = clone(&ada, "bob").with("GIT_AUTHOR_NAME", "Bob");
    let ada = ada.with("GIT_AUTHOR_NAME", "Ada");
    for (clone, name, tokens) in [(&ada, "Ada", 1_000_000), (&bob, "Bob", 2_000_000)] {
        clone.git(&["config", "user.name", name]);
        clone.write(".cursor/tracer.json", PRICES);
        let mut chat = Chat::new(clone);
        chat.prompt("Go");
        chat.task("Add a fee", &format!("{name}.py"), WITH_FEE);
        chat.stop(tokens, 0);
        clone.out(&["push", "--all"]);
    }
    for clone in [&ada, &bob] {
        clone.out(&["pull"]);
        let stats = clone.json(&["stats"]);
        let mut rows = Vec::from_iter(stats["by_author"].as_array().unwrap().iter().map(|it| {
            json!([it["name"], it["sessions"], it["lines_written"], it["cost_usd"]]).to_string()
        }));
        rows.sort();
        assert_eq!(rows, [r#"["Ada",1,3,3.0]"#, r#"["Bob",1,3,6.0]"#]);
        assert!(!stats.to_string().contains('@'));
    }
}
