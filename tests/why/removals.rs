use serde_json::{Value, json};

use crate::support::{Chat, Project, assert_has};

const GUARD: &str = "    if hour is None:\n        return midnight()\n";

fn source(guard: &str) -> String {
    let others: String = (0..20).map(|number| format!("LIMIT_{number} = {number}\n")).collect();
    format!("def parse(hour):\n{guard}    return int(hour)\n\n{others}")
}

fn without_its_guard() -> (Project, Chat) {
    let project = Project::new();
    project.write("a.py", source(GUARD));
    project.commit("base");
    let mut chat = Chat::new(&project);
    chat.task("The hour is always given", "a.py", &source(""));
    (project, chat)
}

fn removals(answer: &Value) -> Value {
    let all = answer["removals"].as_array().unwrap().iter();
    all.map(|removal| json!([removal["line"], removal["count"], removal["reason"]])).collect()
}

#[test]
fn a_removed_guard_is_named_beside_the_line_that_fails() {
    let (project, _) = without_its_guard();
    project.write("a.py", format!("import os\n{}", source("")));
    let expected = json!([[3, 2, "The hour is always given"]]);
    for location in ["a.py:3", "a.py:2", "a.py:13", "a.py"] {
        assert_eq!(removals(&project.json(&["why", location])), expected, "{location}");
        assert_has(&project.out(&["why", location]), "removed: 2 lines before line 3, by step_001");
    }
    assert_eq!(project.json(&["why", "a.py:3"])["ranges"][0]["evidence"], "none");
    assert_eq!(removals(&project.json(&["why", "a.py:14"])), json!([]));
    let told = project.pipe(&["why", "-"], "  File \"/srv/a.py\", line 3, in parse").ok();
    assert_has(&told, "The hour is always given");
    assert_has(&told, "0 of the 1 frame in this project, and to remove lines near 1 frame.");
}

#[test]
fn a_removal_that_was_undone_or_written_over_is_not() {
    let (project, _) = without_its_guard();
    for guard in [GUARD, "    assert hour\n"] {
        project.write("a.py", source(guard));
        assert_eq!(removals(&project.json(&["why", "a.py"])), json!([]));
    }
}

#[test]
fn nor_are_lines_that_a_person_removed() {
    let (project, mut chat) = without_its_guard();
    project.replace("a.py", "LIMIT_5 = 5\n", "");
    chat.task("Unused", "a.py", &project.read("a.py").replace("LIMIT_19 = 19\n", ""));
    let expected = json!([[2, 2, "The hour is always given"], [22, 1, "Unused"]]);
    assert_eq!(removals(&project.json(&["why", "a.py"])), expected);
}
