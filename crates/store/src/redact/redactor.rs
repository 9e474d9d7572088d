//! The one redactor for all stored text.
//!
//! It runs in the hook, so a rule's pattern is compiled only once its needle has been seen.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use regex_lite::Regex;
use serde_json::{Map, Value};
use tracer_model::{json, text};

use super::judge::{REDACTED, is_credential_name};
use super::rules::{RULES, Rule};

static COMPILED: [OnceLock<Option<Regex>>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

#[derive(Default)]
pub struct Redactor {
    user_patterns: Vec<Regex>,
}

impl Redactor {
    pub(crate) fn new(user_patterns: Vec<Regex>) -> Self {
        Self { user_patterns }
    }

    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        // All rules see the original text, so that one's replacement cannot hide another's match.
        let mut secrets: Vec<Range<usize>> = Vec::new();
        let lower = text.to_ascii_lowercase();
        for (rule, compiled) in RULES.iter().zip(&COMPILED) {
            if rule.needles.iter().any(|needle| lower.contains(needle))
                && let Some(regex) = compiled.get_or_init(|| Regex::new(rule.pattern).ok())
            {
                rule.find(regex, text, &mut secrets);
            }
        }
        let custom = self.user_patterns.iter().flat_map(|pattern| pattern.find_iter(text));
        secrets.extend(custom.map(|found| found.range()).filter(|range| !range.is_empty()));
        if secrets.is_empty() {
            return text.into();
        }
        secrets.sort_by_key(|range| range.start);
        let (mut redacted, mut copied) = (String::new(), 0);
        for range in secrets {
            if range.start >= copied {
                redacted.extend([&text[copied..range.start], REDACTED]);
            }
            copied = copied.max(range.end);
        }
        (redacted + &text[copied..]).into()
    }

    /// A redacted start of `text`. It is cut after redaction, since half a secret has no shape.
    pub fn excerpt(&self, text: &str, max_chars: usize) -> String {
        let enough = &text[..text.floor_char_boundary(max_chars * 4 + 4096)];
        text::excerpt(&self.redact(enough), max_chars).into_owned()
    }

    /// Hides credential fields at any depth, also in JSON that is held in a string.
    pub fn redact_json(&self, value: &mut Value) {
        match value {
            Value::Object(object) => self.redact_object(object),
            Value::Array(items) => {
                // A command's words, as in ["--password", "..."].
                let mut follows_flag = false;
                for item in items {
                    let is_flag = item
                        .as_str()
                        .is_some_and(|word| word.starts_with("--") && is_credential_name(word));
                    match std::mem::replace(&mut follows_flag, is_flag) {
                        true => *item = REDACTED.into(),
                        false => self.redact_json(item),
                    }
                }
            }
            Value::String(text) => match json::parse(text) {
                Ok(mut inner @ (Value::Object(_) | Value::Array(_) | Value::String(_))) => {
                    self.redact_json(&mut inner);
                    *text = inner.to_string();
                }
                _ => *text = self.redact(text).into_owned(),
            },
            _ => {}
        }
    }

    pub(crate) fn redact_object(&self, object: &mut Map<String, Value>) {
        let is_label =
            |key: &str| object.get(key).and_then(Value::as_str).is_some_and(is_credential_name);
        // Headers and variables also come as {"name": "API_KEY", "value": "..."}.
        let labels_a_credential = is_label("name") || is_label("key");
        for (key, mut value) in std::mem::take(object) {
            if is_credential_name(&key) || (labels_a_credential && key == "value") {
                value = REDACTED.into();
            } else {
                self.redact_json(&mut value);
            }
            object.insert(self.redact(&key).into_owned(), value);
        }
    }
}

impl Rule {
    fn find(&self, regex: &Regex, text: &str, secrets: &mut Vec<Range<usize>>) {
        let mut from = 0;
        while let Some(found) = regex.captures_at(text, from) {
            let Some(whole) = found.get(0) else { break };
            let secret = found.name("s").unwrap_or(whole).range();
            from = whole.end();
            if (self.confirm)(&found) {
                secrets.push(secret);
            } else if let Some(name) = found.name("name") {
                // A value that is no secret may still contain one, as in `url=https://x/?token=abc`.
                // Only its end is searched again, or a long run of `a=` would take quadratic time.
                let looked_at = text.ceil_char_boundary(secret.end.saturating_sub(2048));
                from = name.end().max(looked_at);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn marked_secret(sample: &str) -> &str {
        sample.split(['«', '»']).nth(1).unwrap()
    }

    #[test]
    fn each_rule_hides_its_secrets_and_all_keep_ordinary_text() {
        let redactor = Redactor::default();
        for rule in &RULES {
            Regex::new(rule.pattern).unwrap();
            for sample in rule.hides {
                let expected = sample.replace(&format!("«{}»", marked_secret(sample)), REDACTED);
                assert_eq!(redactor.redact(&sample.replace(['«', '»'], "")), expected);
                assert_eq!(redactor.redact(&expected), expected, "redacting twice");
            }
            for sample in rule.keeps {
                assert_eq!(redactor.redact(sample), *sample);
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_secret_is_hidden_whatever_surrounds_it(
            before in "\\PC{0,60}",
            after in "\\PC{0,60}",
            sample in proptest::sample::select(RULES.iter().flat_map(|rule| rule.hides).collect::<Vec<_>>()),
        ) {
            let plain = sample.replace(['«', '»'], "");
            let text = format!("{before}\n{plain}\n{after}");
            let redacted = Redactor::default().redact(&text);
            prop_assert!(redacted.contains(REDACTED) && !redacted.contains(&plain), "{redacted}");
        }

        #[test]
        fn mutated_samples_never_panic_and_lose_only_what_is_marked(
            sample in proptest::sample::select(RULES.iter().flat_map(|rule| [rule.hides, rule.keeps].concat()).collect::<Vec<_>>()),
            position in any::<proptest::sample::Index>(),
            noise in any::<String>(),
        ) {
            let mut text = sample.to_owned();
            text.insert_str(text.floor_char_boundary(position.index(text.len())), &noise);
            let mut rest = text.as_str();
            for kept in Redactor::default().redact(&text).split(REDACTED) {
                rest = rest.split_once(kept).expect("kept text comes from the input, in order").1;
            }
        }

        #[test]
        fn commit_ids_and_paths_are_kept(id in "[0-9a-f]{40}", path in "([a-z_]{1,9}/){1,4}(token|secret|auth|key)\\.[a-z]{2}") {
            let text = format!("commit {id} changed {path}:12");
            prop_assert_eq!(Redactor::default().redact(&text), text.as_str());
        }
    }
}
