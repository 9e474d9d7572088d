//! Reads a tool's arguments as models really send them. A slip costs a warning, never the text.

use serde_json::{Map, Value};
use tracer_model::{RepoPath, json, limits, text};

const ALIASES: &[(&str, &[&str])] = &[
    ("task_description", &["task", "description"]),
    ("files_in_scope", &["scope", "files"]),
    ("session_id", &["session", "traceid"]),
    ("type", &["steptype", "eventtype", "kind"]),
    ("reason", &["reasoning", "rationale", "why"]),
    ("parent_step_id", &["parent", "parentid", "parentstep"]),
    (
        "files_modified",
        &["modified", "modifiedfiles", "fileschanged", "changedfiles", "filesedited"],
    ),
    ("files_created", &["created", "createdfiles", "filesadded"]),
    ("files_deleted", &["deleted", "deletedfiles", "filesremoved"]),
    ("files_read", &["read", "readfiles"]),
    ("outcome", &["status"]),
    ("files", &["path", "paths"]),
];

/// Why a call is refused, as a sentence for the agent.
pub(crate) struct Refusal(pub String);

impl<E: Into<tracer_insight::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        let error = error.into();
        Self(error.hint().map_or(error.to_string(), |hint| format!("{error}; {hint}")))
    }
}

pub(crate) struct Arguments {
    known: Map<String, Value>,
    /// What has no field of its own. It is stored beside the rest.
    other: Map<String, Value>,
    pub warnings: Vec<String>,
}

/// Without case and separators, so that `filesModified` is `files_modified`.
pub(crate) fn squashed(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn is_empty(value: &Value) -> bool {
    value.is_null()
        || value.as_str().is_some_and(|text| text.trim().is_empty())
        || value.as_array().is_some_and(Vec::is_empty)
}

impl Arguments {
    pub(crate) fn new(given: Map<String, Value>, names: &[&str]) -> Self {
        const MAX_WARNINGS: usize = 10;
        let (exact, rest): (Vec<_>, Vec<_>) =
            given.into_iter().partition(|(name, _)| names.contains(&&**name));
        let mut arguments =
            Self { known: exact.into_iter().collect(), other: Map::new(), warnings: Vec::new() };
        for (name, value) in rest {
            let (plain, shown) = (squashed(&name), text::excerpt(&name, 60).into_owned());
            let is_meant = |known: &&&str| {
                let is_alias =
                    ALIASES.iter().any(|(of, aliases)| of == *known && aliases.contains(&&*plain));
                let is_near =
                    plain.len() < 40 && strsim::osa_distance(&plain, &squashed(known)) <= 1;
                (is_alias || is_near) && arguments.known.get(**known).is_none_or(is_empty)
            };
            let warning = match names.iter().find(is_meant) {
                Some(meant) => {
                    arguments.known.insert((*meant).into(), value);
                    format!("\"{shown}\" was read as {meant}; use that name.")
                }
                None => {
                    arguments.other.insert(name, value);
                    format!(
                        "\"{shown}\" is not an argument of this tool, whose arguments are {}.",
                        names.join(", ")
                    )
                }
            };
            arguments.warnings.extend((arguments.warnings.len() < MAX_WARNINGS).then_some(warning));
        }
        arguments
    }

    /// `None` for a missing or null argument. An empty string is kept.
    pub(crate) fn raw_text(&mut self, name: &str) -> Result<Option<String>, Refusal> {
        let as_text =
            |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let text = match self.known.remove(name).unwrap_or_default() {
            Value::Null => return Ok(None),
            Value::Array(lines) => lines.iter().map(as_text).collect::<Vec<_>>().join("\n"),
            other => as_text(&other),
        };
        limits::TEXT.check(name, text.len())?;
        Ok(Some(text))
    }

    pub(crate) fn text(&mut self, name: &str) -> Result<Option<String>, Refusal> {
        Ok(self.raw_text(name)?.filter(|text| !text.trim().is_empty()))
    }

    pub(crate) fn required(&mut self, name: &str, fix: &str) -> Result<String, Refusal> {
        self.text(name)?.ok_or_else(|| Refusal(format!("{name} is missing or blank; {fix}")))
    }

    pub(crate) fn paths(&mut self, name: &str) -> Result<Vec<String>, Refusal> {
        let given = self.known.remove(name).unwrap_or_default();
        let items = match json::into_unquoted(given.clone()) {
            Value::Array(items) => items,
            Value::String(text) => {
                bare_list(&text).take(limits::PATHS.max + 1).map(Value::from).collect()
            }
            single => vec![single],
        };
        let mut paths = Vec::new();
        for item in items.iter().filter(|item| !is_empty(item)) {
            match item
                .as_str()
                .or_else(|| ["path", "file", "file_path"].iter().find_map(|key| item[key].as_str()))
            {
                Some(path) => paths.push(path.trim().to_owned()),
                None => self.set_aside(name, &given, "a list of paths"),
            }
            limits::PATHS.check(name, paths.len())?;
        }
        paths.iter().try_for_each(|path| {
            limits::PATH.check(format_args!("a path in {name}"), path.len())
        })?;
        Ok(paths)
    }

    /// The recorder tidies them.
    pub(crate) fn repo_paths(&mut self, name: &str) -> Result<Vec<RepoPath>, Refusal> {
        Ok(self.paths(name)?.into_iter().map(RepoPath::from).collect())
    }

    /// Zero and empty mean that the number is not given.
    pub(crate) fn amount(&mut self, name: &str) -> Option<f64> {
        let given = self.known.remove(name).filter(|value| !is_empty(value))?;
        let amount = json::amount(&given);
        if amount.is_none() {
            self.set_aside(name, &given, "a number that is not negative");
        }
        amount.filter(|amount| *amount > 0.0)
    }

    fn set_aside(&mut self, name: &str, value: &Value, expected: &str) {
        if !self.other.contains_key(name) {
            self.other.insert(name.into(), value.clone());
            self.warnings.push(format!("{name} should be {expected}."));
        }
    }

    /// What is left once the known arguments have been read.
    pub(crate) fn other(&mut self) -> Result<Map<String, Value>, Refusal> {
        let other = std::mem::take(&mut self.other);
        for (name, value) in &other {
            limits::TEXT.check(text::excerpt(name, 60), name.len() + value.to_string().len())?;
        }
        if !other.is_empty() {
            self.warnings
                .push("What could not be used is kept in the trace under other_arguments.".into());
        }
        Ok(other)
    }
}

/// One path, a path a line, or a list as Python prints it. A comma alone may be part of a name, so
/// only a comma and a space part two.
fn bare_list(text: &str) -> impl Iterator<Item = &str> {
    let text =
        Some(text.trim()).filter(|text| !["null", "None"].contains(text)).unwrap_or_default();
    let paths: Box<dyn Iterator<Item = &str>> =
        match text.strip_prefix("['").and_then(|rest| rest.strip_suffix("']")) {
            Some(inner) => {
                Box::new(inner.split("',").map(|path| path.trim_start().trim_start_matches('\'')))
            }
            None => Box::new(text.lines().flat_map(|line| line.split(", "))),
        };
    paths.filter(|path| !path.trim().is_empty())
}
