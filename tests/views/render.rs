use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use proptest::prelude::*;
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::support::{
    Chat, Project, TRACER, assert_has, old_chain, old_step, old_trace, seeded, utf16,
};

fn with_branches() -> Project {
    let project = Project::without_git();
    let mut steps = vec![
        old_step(1, None, "decision", "auth.py uses APIKeyAuth."),
        old_step(2, Some("step_001"), "file_modify", "Replace the class."),
        old_step(3, Some("step_001"), "checkpoint", "Tests pass."),
        old_step(4, Some("step_099"), "tool_call", "Lost."),
        old_step(5, Some("step_005"), "decision", "Its own parent."),
    ];
    (steps[0]["files_read"], steps[1]["files_modified"]) =
        (json!(["src/auth.py"]), json!(["./src/auth.py"]));
    project.put_trace(&old_trace("a1b2c3d4", steps));
    project
}

#[test]
fn nests_a_shallow_trace() {
    insta::assert_snapshot!(with_branches().with("COLUMNS", "80").out(&["render"]));
}

#[test]
fn summarises_files() {
    let output = with_branches().out(&["render", "--files-only"]);
    assert!(
        output.ends_with("src/auth.py\n    read:     step_001\n    modified: step_002\n"),
        "{output}"
    );
}

#[test]
fn shows_real_actions_under_their_steps() {
    let project = Project::new();
    let mut chat = Chat::new(&project);
    chat.prompt("Add retries");
    chat.start("Add retries to the client", &[]);
    ["a", "b", "c", "d", "e", "f", "a"].iter().for_each(|name| chat.read(&format!("{name}.py")));
    chat.write("client.py", "retries = 3\n");
    chat.decide("Retry only reads.");
    chat.write("notes.txt", "later\n");
    chat.declare("Three tries are enough.", &["client.py"]);
    chat.called("docs", "lookup", json!({}), json!({ "content": [] }));
    chat.shell("pytest -q", false);
    chat.end("partial");
    chat.stop(1200, 80);
    insta::assert_snapshot!(project.masked(&project.out(&["render"])));
}

#[test]
fn a_deep_trace_keeps_each_run_in_one_column() {
    let project = Project::without_git();
    let mut steps = old_chain(20_000);
    steps[2]["parent_step_id"] = json!("step_001");
    project.put_trace(&old_trace("a1b2c3d4", steps));
    let output = project.out(&["render"]);
    assert_eq!(output.lines().filter(|line| line.starts_with("● step_")).count(), 19_999);
    assert_has(&output, "├─● step_002");

    // As in `tracer render | head -1`.
    let mut child = project
        .command(TRACER)
        .arg("render")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success() && ended.stderr.is_empty());
}

#[test]
fn colours_only_when_wanted() {
    let project = with_branches();
    assert!(!project.out(&["render"]).contains('\x1b'));
    let forced = project.with("CLICOLOR_FORCE", "1");
    assert!(forced.out(&["render"]).contains("\x1b[1mSESSION"));
    assert!(!forced.with("NO_COLOR", "1").out(&["render"]).contains('\x1b'));
}

#[test]
fn cuts_long_text_unless_verbose() {
    let project = Project::without_git();
    project.put_trace(&old_trace(
        "a1b2c3d4",
        vec![old_step(1, None, "decision", &("word ".repeat(100) + "finale"))],
    ));
    assert!(!project.out(&["render"]).contains("finale"));
    assert_has(&project.out(&["render", "--verbose"]), "finale");
}

#[test]
fn finds_a_session_by_any_of_its_names() {
    let project = with_branches();
    let file = project.put_trace(&old_trace("a1ffffff", old_chain(1)));
    std::fs::copy(project.path(&file), project.home.join("sent.json")).unwrap();
    let elsewhere = project.home.join("sent.json").display().to_string();
    for name in [
        "a1ffffff",
        "A1F",
        "20260509/a1ffffff",
        "2026-05-09/a1f",
        &file,
        ".cursor/traces/20260509/a1ffffff/",
        &elsewhere,
        "latest",
    ] {
        assert!(project.at("src").out(&["render", name]).starts_with("SESSION a1ffffff"), "{name}");
    }
    assert!(
        project.out(&["render", "--session", "20260509/a1b2c3d4"]).starts_with("SESSION a1b2c3d4")
    );
    project.run(&["render", "a1"]).fails(1, "2 sessions match \"a1\"");
    project.run(&["render", "*"]).fails(1, "`tracer ls` lists the 2 sessions");
    project.run(&["render", "--mode", "pie"]).fails(2, "terminal, mermaid");
    Project::new().run(&["render"]).fails(1, "tracer init");
}

#[test]
fn shows_every_file_of_a_session_however_it_was_saved() {
    let project = Project::without_git();
    let text = |reason: &str| {
        format!("{:#}", old_trace("a1b2c3d4", vec![old_step(1, None, "decision", reason)]))
    };
    let files = [
        format!("\u{feff}{}", text("größe 1")).into_bytes(),
        text("größe 2").replace('\n', "\r\n").into_bytes(),
        utf16(&text("größe 3")),
        b"{\"sess".into(),
    ];
    for (number, bytes) in files.iter().enumerate() {
        project.write(&format!(".cursor/traces/20260509/a1b2c3d4/14320{number}_t.json"), bytes);
    }
    let run = project.run(&["render"]);
    assert_has(&run.err, "143203_t.json: not a readable trace");
    (1..=3).for_each(|number| assert_has(&run.out, &format!("größe {number}")));
}

#[test]
fn follows_a_session_until_it_ends() {
    let project = Project::new();
    let mut chat = Chat::new(&project);
    chat.start("Live", &[]);
    chat.decide("the first");
    let mut child = project
        .command(TRACER)
        .args(["render", "--follow"])
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut output, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    let mut wait_for = |part: &str| {
        while !text.contains(part) {
            assert!(output.read_line(&mut text).unwrap() > 0, "{text}");
        }
    };
    wait_for("the first");
    chat.write("a.py", "a = 1\n");
    wait_for("created a.py");
    chat.decide("the second");
    chat.end("aborted");
    output.read_to_string(&mut text).unwrap();
    assert!(child.wait().unwrap().success());
    assert_eq!((text.matches("the first").count(), text.matches("the second").count()), (1, 1));
    assert!(text.ends_with("The session ended: aborted\n[UNDECLARED] a.py\n"), "{text}");
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_step_appears_once_within_the_width_and_inert(
        steps in prop::collection::vec((prop::option::weighted(0.9, 0..45usize), "(\\PC|[\\x00-\\x1f\\x7f-\\u{9f}\\u{202e} 认证🚀]){0,120}"), 0..40),
        width in 40..140usize,
    ) {
        let project = Project::without_git();
        let step = |(index, (parent, text)): (usize, &(Option<usize>, String))| {
            let mut step = old_step(index + 1, parent.map(|parent| format!("step_{parent:03}")).as_deref(), "decision", text);
            (step["notes"], step["files_created"]) = (json!(text), json!([text]));
            step
        };
        let mut trace = old_trace("a1b2c3d4", steps.iter().enumerate().map(step).collect());
        trace["session"]["task"] = json!(steps.first().map(|(_, text)| text));
        project.put_trace(&trace);
        let project = project.with("COLUMNS", &width.to_string());
        let tree = project.out(&["render", "--verbose"]);
        for number in 1..=steps.len() {
            prop_assert_eq!(tree.matches(&format!("step_{number:03} [decision]")).count(), 1, "{}", tree);
        }
        prop_assert!(tree.lines().all(|line| line.width() <= width), "{}", tree);
        let coloured = project.with("CLICOLOR_FORCE", "1");
        for view in [&["render"][..], &["render", "--files-only"], &["render", "--mode", "mermaid"], &["ls"], &["ls", "--json"], &["audit"], &["search", "a"]] {
            let text = regex_lite::Regex::new("\x1b\\[\\d+m").unwrap().replace_all(&coloured.out(view), "").into_owned();
            prop_assert!(!text.contains(|letter: char| (letter.is_control() && letter != '\n') || letter == '\u{202e}'), "{:?}", text);
        }
    }
}
