//! Reads a journal. A line that is torn, or of a newer format, is named and hides no other.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use tracer_model::record::Record;
use tracer_model::{Timestamp, json, text};

use super::FORMAT;
use crate::error::{Error, Result};

#[derive(Debug, Default)]
pub struct Journal {
    /// Each action once, in order, with times that never run backwards.
    pub records: Vec<Record>,
    /// For each record, where its line starts in the file.
    pub offsets: Vec<u64>,
    /// What is wrong with the file, if some lines had to be skipped.
    pub damage: Option<String>,
}

impl Journal {
    pub fn read(path: &Path) -> Result<Self> {
        let mut journal = Self::default();
        let mut places: HashMap<String, usize> = HashMap::new();
        let (mut number, mut skipped, mut first_problem) = (0, 0, None);
        let mut latest = Timestamp::default();
        for_each_line(path, |offset, line| {
            number += 1;
            match parse_line(line) {
                None => {}
                Some(Err(problem)) => {
                    skipped += 1;
                    first_problem.get_or_insert(format!("line {number} {problem}"));
                }
                Some(Ok(mut record)) => match places.get(&record.id) {
                    Some(&place) => {
                        record.at = journal.records[place].at;
                        (journal.records[place], journal.offsets[place]) = (record, offset);
                    }
                    None => {
                        latest = latest.max(record.at);
                        record.at = latest;
                        places.insert(record.id.clone(), journal.records.len());
                        journal.records.push(record);
                        journal.offsets.push(offset);
                    }
                },
            }
        })?;
        let skipped = text::count(skipped, "line");
        journal.damage = first_problem.map(|problem| format!("{problem}; skipped {skipped}"));
        Ok(journal)
    }

    /// The record whose line starts at `offset`.
    pub fn read_at(path: &Path, offset: u64) -> Option<Record> {
        let mut file = File::open(path).ok()?;
        file.seek(SeekFrom::Start(offset)).ok()?;
        let mut line = Vec::new();
        BufReader::new(file).read_until(b'\n', &mut line).ok()?;
        parse_line(&line)?.ok()
    }
}

pub(super) fn for_each_line(path: &Path, mut visit: impl FnMut(u64, &[u8])) -> Result<()> {
    let mut reader = BufReader::new(File::open(path).map_err(Error::io("read", path))?);
    let (mut line, mut offset) = (Vec::new(), 0);
    while reader.read_until(b'\n', &mut line).map_err(Error::io("read", path))? > 0 {
        visit(offset, &line);
        offset += line.len() as u64;
        line.clear();
    }
    Ok(())
}

/// `None` for a blank line.
pub fn parse_line(line: &[u8]) -> Option<Result<Record, &'static str>> {
    const NEWER: &str = "has a newer format; upgrade tracer";
    let text = text::decode(line);
    if text.trim().is_empty() {
        return None;
    }
    Some(match serde_json::from_str::<Record>(&text) {
        Ok(record) if record.v > FORMAT => Err(NEWER),
        Ok(record) => Ok(record),
        Err(_) => match json::parse(&text).ok().and_then(|value| value["v"].as_u64()) {
            Some(version) if version > u64::from(FORMAT) => Err(NEWER),
            _ => Err("is torn or damaged"),
        },
    })
}
