//! `.cursor/tracer.json`. Every setting has a default, and a mistake never widens what is stored.

use std::path::Path;

use regex_lite::Regex;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tracer_model::{Prices, json, limits, text};

use crate::disk;
use crate::redact::Redactor;

const NAMES: &str = "prompts, thoughts, redact_patterns, test_commands, token_budget, prices";

#[derive(Debug)]
pub struct Settings {
    pub prompts: bool,
    pub thoughts: bool,
    redact_patterns: Vec<Regex>,
    pub test_commands: Vec<String>,
    pub token_budget: Option<u64>,
    pub prices: Prices,
    /// One sentence for each mistake in the file.
    pub mistakes: Vec<String>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            prompts: true,
            thoughts: true,
            redact_patterns: Vec::new(),
            test_commands: Vec::new(),
            token_budget: None,
            prices: Prices::default(),
            mistakes: Vec::new(),
        }
    }
}

pub fn recording_disabled() -> bool {
    std::env::var("TRACER_DISABLE").is_ok_and(|value| {
        !matches!(&*value.trim().to_lowercase(), "" | "0" | "false" | "no" | "off")
    })
}

impl Settings {
    pub const FILE: &str = ".cursor/tracer.json";

    /// `None` if there is no such file.
    pub(crate) fn load(path: &Path) -> Option<Self> {
        Some(match disk::read_if_present(path, &limits::CONFIG_FILE).transpose()? {
            Ok(bytes) => Self::parse(&text::decode(&bytes)),
            Err(error) => Self::default().narrowed("", vec![error.to_string()]),
        })
    }

    fn parse(source: &str) -> Self {
        let mut settings = Self::default();
        let mistakes = match jsonc_parser::parse_to_serde_value(source, &json::config_options()) {
            Ok(Value::Object(object)) => {
                let set = |(name, value): (String, Value)| {
                    let problem = settings.set(&name, value).err()?;
                    Some(format!("\"{}\" {problem}", text::excerpt(&name, 60)))
                };
                object.into_iter().filter_map(set).collect()
            }
            Ok(Value::Null) => Vec::new(),
            Ok(_) => vec!["it must hold a JSON object".to_owned()],
            Err(error) => vec![format!("it is not valid JSON: {error}")],
        };
        if mistakes.is_empty() { settings } else { settings.narrowed(source, mistakes) }
    }

    fn set(&mut self, name: &str, value: Value) -> Result<(), String> {
        fn read<T: DeserializeOwned>(value: Value, expected: &str) -> Result<T, String> {
            serde_json::from_value(value).map_err(|_| format!("must be {expected}"))
        }
        match name {
            "$schema" => {}
            "prompts" => self.prompts = read(value, "true or false")?,
            "thoughts" => self.thoughts = read(value, "true or false")?,
            "test_commands" => self.test_commands = read(value, "a list of strings")?,
            "token_budget" if value.is_null() => {}
            "token_budget" => {
                self.token_budget =
                    Some(json::whole_amount(&value).ok_or("must be a whole number")?)
            }
            "prices" => {
                self.prices = read(value, r#"like {"model": {"input": 3, "output": 15}}"#)?;
            }
            "redact_patterns" => {
                let patterns: Vec<String> = read(value, "a list of regular expressions")?;
                for (index, pattern) in patterns.iter().enumerate() {
                    // The pattern may spell out a secret, so the message gives only its place.
                    let invalid =
                        |error| format!("has an invalid entry, number {}: {error}", index + 1);
                    self.redact_patterns.push(Regex::new(pattern).map_err(invalid)?);
                }
            }
            _ => return Err(format!("is not a setting; the settings are {NAMES}")),
        }
        Ok(())
    }

    /// The file was meant to restrict something, and what is unclear. So this switches off all that
    /// can be, and takes every string value in it for a pattern to redact.
    fn narrowed(self, source: &str, mistakes: Vec<String>) -> Self {
        let effect = "Until it is fixed, prompts and thoughts are not recorded";
        let describe = |mistake| format!("{}: {mistake}. {effect}.", Self::FILE);
        let values =
            string_values(source).into_iter().filter(|value| !self.test_commands.contains(value));
        Self {
            prompts: false,
            thoughts: false,
            redact_patterns: values.filter_map(|value| nearest_pattern(&value)).collect(),
            mistakes: mistakes.into_iter().map(describe).collect(),
            ..self
        }
    }

    pub fn redactor(&self) -> Redactor {
        Redactor::new(self.redact_patterns.clone())
    }
}

/// The strings in a JSON text that are not keys, even if the text does not parse.
fn string_values(source: &str) -> Vec<String> {
    let Ok(strings) = Regex::new(r#"(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)')(\s*:)?"#) else {
        return Vec::new();
    };
    let values = strings.captures_iter(source).filter(|found| found.get(3).is_none());
    values
        .filter_map(|found| found.get(1).or(found.get(2)).map(|inner| inner.as_str()))
        // A lone backslash, as in "\d+", is the commonest way to break this file.
        .map(|raw| serde_json::from_str(&format!("\"{raw}\"")).unwrap_or_else(|_| raw.to_owned()))
        .filter(|value: &String| {
            !matches!(value.as_str(), "true" | "false" | "yes" | "no" | "on" | "off")
        })
        .collect()
}

/// The pattern itself, or for an invalid one, any word that begins as its longest valid start does.
fn nearest_pattern(pattern: &str) -> Option<Regex> {
    Regex::new(pattern).ok().or_else(|| {
        let pattern = pattern.trim_start_matches(['(', '*', '+', '?']);
        let ends = (1..=pattern.len().min(200)).rev();
        ends.filter_map(|end| pattern.get(..end)).find_map(|start| {
            Regex::new(start).and_then(|_| Regex::new(&format!(r"(?:{start})\S*"))).ok()
        })
    })
}
