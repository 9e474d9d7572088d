//! Reads a journal. A line that is torn, or of a newer format, is named and hides no other.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use tracer_model::record::Record;
use tracer_model::{Timestamp, text};

use super::codec::{self, Unreadable};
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
        let mut positions: HashMap<String, usize> = HashMap::new();
        let (mut number, mut skipped, mut first_problem) = (0, 0, None);
        let mut latest = Timestamp::default();
        for_each_line(path, 0, |offset, line| {
            number += 1;
            match parse_line(line) {
                None => {}
                Some(Err(problem)) => {
                    skipped += 1;
                    first_problem.get_or_insert(format!("line {number} {problem}"));
                }
                Some(Ok(mut record)) => match positions.get(&record.id) {
                    Some(&position) => {
                        record.at = journal.records[position].at;
                        (journal.records[position], journal.offsets[position]) = (record, offset);
                    }
                    None => {
                        if !record.is_backdated {
                            latest = latest.max(record.at);
                            record.at = latest;
                        }
                        positions.insert(record.id.clone(), journal.records.len());
                        journal.records.push(record);
                        journal.offsets.push(offset);
                    }
                },
            }
        })?;
        if !journal.records.is_sorted_by_key(|record| record.at) {
            let mut lines =
                Vec::from_iter(journal.records.drain(..).zip(journal.offsets.drain(..)));
            lines.sort_by_key(|(record, _)| record.at);
            (journal.records, journal.offsets) = lines.into_iter().unzip();
        }
        let skipped = text::count(skipped, "line");
        journal.damage = first_problem.map(|problem| format!("{problem}; skipped {skipped}"));
        Ok(journal)
    }

    /// Visits the records of the whole lines from `start` on, each as often as it was written, and
    /// with where its line starts. Returns where the last one ends.
    pub fn read_from(path: &Path, start: u64, mut visit: impl FnMut(u64, Record)) -> Result<u64> {
        let mut end = start;
        for_each_line(path, start, |offset, line| {
            if line.ends_with(b"\n") {
                end = offset + line.len() as u64;
                parse_line(line).into_iter().flatten().for_each(|record| visit(offset, record));
            }
        })?;
        Ok(end)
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

pub(super) fn for_each_line(
    path: &Path,
    start: u64,
    mut visit: impl FnMut(u64, &[u8]),
) -> Result<()> {
    let mut reader = BufReader::new(File::open(path).map_err(Error::io("read", path))?);
    reader.seek(SeekFrom::Start(start)).map_err(Error::io("read", path))?;
    let (mut line, mut offset) = (Vec::new(), start);
    while reader.read_until(b'\n', &mut line).map_err(Error::io("read", path))? > 0 {
        visit(offset, &line);
        offset += line.len() as u64;
        line.clear();
    }
    Ok(())
}

/// `None` for a blank line.
pub(super) fn parse_line(line: &[u8]) -> Option<Result<Record, Unreadable>> {
    let text = text::decode(line);
    (!text.trim().is_empty()).then(|| codec::decode(&text))
}
