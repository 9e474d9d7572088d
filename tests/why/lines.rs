//! Attribution through what people and formatters do to lines. The real formatters run in `interop`.

use super::{assert_signed, owners};
use crate::support::{Chat, Project};

const BASE: &str = "def pay(order):\n    total = order.total\n    return total\n";

fn with_agents_lines() -> Project {
    let project = Project::new();
    project.write("a.py", BASE);
    project.commit("base");
    let added = "    by_a_1 = charge('card', total, retries)\n    by_a_2 = (total + tax) * rate\n    return";
    Chat::new(&project).task("a", "a.py", &BASE.replace("    return", added));
    project
}

#[test]
fn line_ends_indents_and_encodings_change_nothing() {
    let project = with_agents_lines();
    let expected = owners(&project, "a.py");
    let text = project.read("a.py").replace("    ", "\t\t").replace('\n', "\r\n");
    for bytes in [
        text.clone().into_bytes(),
        format!("\u{feff}{}", text.trim_end()).into_bytes(),
        crate::support::utf16(&text),
    ] {
        project.write("a.py", bytes);
        assert_eq!(owners(&project, "a.py"), expected);
    }
}

#[test]
fn a_line_stays_the_agents_when_it_is_split_and_joined() {
    let project = with_agents_lines();
    let split = "charge(\n        \"card\",\n        total,\n        retries,\n    )";
    project.replace("a.py", "charge('card', total, retries)", split);
    project.replace("a.py", "(order)", "(\n    order,\n)");
    assert_eq!(owners(&project, "a.py"), [&["none"; 4][..], &["a"; 6], &["none"]].concat());
    Chat::new(&project).task("b", "a.py", &(project.read("a.py") + "by_b_1 = 1\n"));
    project.replace("a.py", split, "charge(\"card\", total, retries)");
    assert_signed(&project, "a.py");
}

#[test]
fn what_a_person_changes_adds_or_copies_is_not_the_agents() {
    let edits = [
        ("retries)", "retries + 1)", &["none", "none", "none", "a", "none"][..]),
        ("(total + tax) * rate", "total + (tax * rate)", &["none", "none", "a", "none", "none"]),
        ("    by_a_2", "    log(total)\n    by_a_2", &["none", "none", "a", "none", "a", "none"]),
        (
            "return total\n",
            "return total\n    by_a_1 = charge('card', total, retries)\n",
            &["none", "none", "a", "a", "none", "none"],
        ),
        ("rate\n    return total", "rate; return total", &["none", "none", "a", "none"]),
    ];
    for (old, new, expected) in edits {
        let project = with_agents_lines();
        project.replace("a.py", old, new);
        assert_eq!(owners(&project, "a.py"), expected, "{new}");
        Chat::new(&project).task("b", "a.py", &format!("import os\n{}", project.read("a.py")));
        assert_eq!(owners(&project, "a.py"), [&["b"], expected].concat(), "{new}");
    }
}

#[test]
fn an_added_line_that_stands_twice_is_placed_by_git_or_not_at_all() {
    for (is_committed, expected) in [(true, "a"), (false, "none")] {
        let project = Project::new();
        project.write("a.py", "check()\nfirst()\nsecond()\n");
        if is_committed {
            project.commit("base");
        }
        Chat::new(&project).task("a", "a.py", "check()\nfirst()\ncheck()\nsecond()\n");
        assert_eq!(owners(&project, "a.py"), ["none", "none", expected, "none"]);
    }
}

#[test]
fn without_hunks_the_new_lines_are_found_by_comparison_and_said_to_be() {
    let large: String = (0..20_000).map(|number| format!("entry_{number} = {number}\n")).collect();
    for (base, generic_only) in [(BASE, true), (&large, false)] {
        let project = Project::new();
        project.write("a.py", base);
        project.commit("base");
        let mut chat = Chat { generic_only, ..Chat::new(&project) };
        chat.task("a", "a.py", &format!("by_a_1 = 1\n{base}"));
        chat.task("b", "a.py", &format!("by_a_1 = 1\n{base}by_b_1 = 1\n"));
        assert_signed(&project, "a.py");
        assert_eq!(project.json(&["why", "a.py:1"])["ranges"][0]["inferred"], true);
    }
}

#[test]
fn without_hunks_or_an_earlier_version_only_a_new_file_is_the_agents() {
    let project = Project::without_git();
    project.write(".cursor/tracer.json", r#"{"sweep": false}"#);
    project.write("old.py", BASE);
    let mut chat = Chat { generic_only: true, ..Chat::new(&project) };
    chat.read("old.py");
    chat.task("a", "old.py", &format!("{BASE}more = 1\n"));
    chat.task("b", "new.py", "by_b_1 = 1\n");
    assert!(!owners(&project, "old.py").contains(&"a".into()));
    assert_signed(&project, "new.py");
}

#[test]
fn a_formatter_that_only_adds_brackets_is_known_by_doing_so_twice() {
    let project = Project::new();
    Chat::new(&project).task(
        "a",
        "a.js",
        "by_a_1 = users.map(u => u.id);\nby_a_2 = a && b || c;\n",
    );
    project.write("a.js", "by_a_1 = users.map((u) => u.id);\nby_a_2 = (a && b) || c;\n");
    assert_signed(&project, "a.js");
}

#[test]
fn one_common_line_of_a_discarded_edit_is_not_the_agents() {
    let project = with_agents_lines();
    project.commit("a");
    Chat::new(&project).task(
        "b",
        "a.py",
        &format!(
            "import json\n{}report = json.dumps(order.as_dictionary(), sort_keys=True)\n",
            project.read("a.py")
        ),
    );
    project.git(&["checkout", "a.py"]);
    project.replace("a.py", "def pay", "import json\ndef pay");
    assert_signed(&project, "a.py");
}
