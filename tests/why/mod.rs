mod answers;
mod history;
mod lines;
#[cfg(unix)]
mod model;
mod names;
mod nearby;
mod removals;
mod stack;

use crate::support::Project;

/// For each line: the reason of the step that wrote it, or `undeclared`, `declared` or `none`.
#[track_caller]
pub fn owners(project: &Project, path: &str) -> Vec<String> {
    owners_in(&project.json(&["why", path])["ranges"])
}

pub fn owners_in(ranges: &serde_json::Value) -> Vec<String> {
    let each_line = |range: &serde_json::Value| {
        let owner = match range["evidence"].as_str().unwrap() {
            "observed" => range["reason"].as_str().unwrap_or("undeclared"),
            other => other,
        };
        vec![
            owner.to_owned();
            (range["end"].as_u64().unwrap() + 1 - range["start"].as_u64().unwrap()) as usize
        ]
    };
    ranges.as_array().unwrap().iter().flat_map(each_line).collect()
}

/// Checks a file whose lines say who wrote them: `by_a…` is from the step whose reason is `a`, and
/// any other line is a person's.
#[track_caller]
pub fn assert_signed(project: &Project, path: &str) {
    let (text, owners) = (project.read(path), owners(project, path));
    assert!(text.contains("by_"), "{text}");
    assert_eq!(owners.len(), text.lines().count());
    for (line, owner) in text.lines().zip(&owners).filter(|(line, _)| !line.trim().is_empty()) {
        let signed =
            line.split_once("by_").map_or("none", |(_, rest)| rest.split('_').next().unwrap());
        assert_eq!(owner, signed, "{line}\n{text}{owners:?}");
    }
}
