//! Records on their way from one store to another. Each keeps the line that it was read from, so
//! that the kinds and fields of a later release arrive as they were sent.

use std::collections::HashMap;

use serde_json::{Map, Value};
use tracer_model::record::{Action, Record};
use tracer_model::text;

use super::codec;

#[derive(Clone, Debug)]
struct Entry {
    record: Record,
    line: String,
}

#[derive(Clone, Debug, Default)]
pub struct StoredRecords(Vec<Entry>);

impl FromIterator<Record> for StoredRecords {
    fn from_iter<I: IntoIterator<Item = Record>>(records: I) -> Self {
        let entry = |record: Record| Entry { line: codec::encode(record.clone()), record };
        Self(records.into_iter().map(entry).collect())
    }
}

impl StoredRecords {
    /// Fails at the first line that is not a record.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = text::decode(bytes);
        let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
        let entry = |(index, line): (usize, &str)| match codec::decode(line) {
            Ok(record) => Ok(Entry { record, line: line.into() }),
            Err(problem) => Err(format!("line {} {problem}", index + 1)),
        };
        lines.map(entry).collect::<Result<_, _>>().map(Self)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.iter().flat_map(|entry| [&entry.line, "\n"]).collect::<String>().into_bytes()
    }

    pub fn records(&self) -> impl Iterator<Item = &Record> {
        self.0.iter().map(|entry| &entry.record)
    }

    pub(crate) fn retain(&mut self, keep: impl Fn(&Record) -> bool) {
        self.0.retain(|entry| keep(&entry.record));
    }

    /// Adds the records that are missing, and what `other` tells more of the rest. Returns whether
    /// anything was new.
    pub fn merge(&mut self, other: &Self) -> bool {
        let ids = self.records().map(|record| record.id.clone());
        let mut positions: HashMap<String, usize> = ids.zip(0..).collect();
        let mut has_grown = false;
        for entry in &other.0 {
            let position = *positions.entry(entry.record.id.clone()).or_insert(self.0.len());
            match self.0.get_mut(position) {
                Some(own) => has_grown |= own.complete_from(entry),
                None => {
                    self.0.push(entry.clone());
                    has_grown = true;
                }
            }
        }
        self.0.sort_by_key(|entry| entry.record.at);
        has_grown
    }
}

impl Entry {
    /// Becomes the fuller of two reports of one action, with the unknown fields of both.
    fn complete_from(&mut self, other: &Self) -> bool {
        if self.line == other.line {
            return false;
        }
        let filled =
            |entry: &Self| entry.known_fields().values().filter(|it| !it.is_null()).count();
        let is_fuller = self.record.action != other.record.action && filled(other) > filled(self);
        let (winner, loser) = if is_fuller { (other, &*self) } else { (&*self, other) };
        let (mut fields, known) = (fields_of(&winner.line), loser.known_fields());
        for (name, value) in fields_of(&loser.line) {
            if !known.contains_key(&name) {
                fields.entry(name).or_insert(value);
            }
        }
        let has_grown = fields != fields_of(&self.line);
        if has_grown {
            *self = Self { record: winner.record.clone(), line: Value::from(fields).to_string() };
        }
        has_grown
    }

    fn known_fields(&self) -> Map<String, Value> {
        match self.record.action {
            Action::Unknown => Map::new(),
            _ => fields_of(&codec::encode(self.record.clone())),
        }
    }
}

fn fields_of(line: &str) -> Map<String, Value> {
    serde_json::from_str(line).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(second: u8, fields: &str) -> String {
        format!("{{\"v\":2,\"at\":\"2026-05-09T14:32:0{second}Z\",\"id\":\"{second}\",{fields}}}\n")
    }

    fn merged(own: &str, other: &str) -> Option<String> {
        let [mut own, other] = [own, other].map(|it| StoredRecords::parse(it.as_bytes()).unwrap());
        own.merge(&other).then(|| String::from_utf8(own.to_bytes()).unwrap())
    }

    #[test]
    fn records_of_any_kind_are_merged_in_order_and_byte_for_byte() {
        let read = line(1, r#""kind":"read", "path":"a", "pages":[1.50]"#);
        let unknown = line(2, r#""kind":"dream","of":"sheep""#);
        let both = format!("{read}{unknown}");
        assert_eq!(merged(&unknown, &read), Some(both.clone()));
        assert_eq!(merged(&both, &unknown), None);
    }

    #[test]
    fn the_fuller_report_wins_and_keeps_the_others_unknown_fields() {
        let shell = |fields: &str| line(1, &format!(r#""kind":"shell","command":"ls",{fields}"#));
        let (bare, full) = (shell(r#""ok":null,"mood":1"#), shell(r#""ok":true"#));
        let both = shell(r#""ok":true,"mood":1"#);
        assert_eq!(merged(&bare, &full), Some(both.clone()));
        assert_eq!(merged(&full, &bare), Some(both.clone()));
        assert_eq!(merged(&both, &bare), None);
    }

    #[test]
    fn a_copy_that_is_redacted_more_replaces_nothing() {
        let prompt = |text: &str| line(1, &format!(r#""kind":"prompt","text":{text}"#));
        assert_eq!(merged(&prompt("\"ACME-1\""), &prompt("\"[REDACTED]\"")), None);
        assert_eq!(merged(&prompt("\"ACME-1\""), &prompt("null")), None);
    }
}
