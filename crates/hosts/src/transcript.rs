//! A host's own log of a conversation, which has what its payloads lack: the tokens, the model and
//! the agent's words. Each host turns its lines into `Entry`s, and the rest is the same for all.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use serde::de::DeserializeOwned;
use tracer_model::record::{CallKey, Tokens, TranscriptPosition};
use tracer_model::{Timestamp, json, text};

use crate::field;
use crate::observation::Finished;

/// Which part of a transcript to read.
pub struct Reading<'a> {
    pub file: &'a Path,
    /// Where the last reading stopped. The file can lag behind the hook, and what is late is read
    /// with the next turn.
    pub from: Option<&'a TranscriptPosition>,
    /// Without `from`, only so many of the last turns count: tracer did not see the others.
    pub turns: usize,
    /// See `TurnEnd::awaited`.
    pub awaited: Option<&'a str>,
}

/// `speaker` tells subagents apart, where they share one transcript.
#[derive(Debug, PartialEq)]
pub enum Entry {
    Prompt,
    /// A reply of the model is over. What it calls from here on, it decided later.
    Break {
        speaker: Option<String>,
    },
    /// Something that the agent thought or wrote.
    Words {
        speaker: Option<String>,
        text: String,
    },
    Call {
        speaker: Option<String>,
        key: CallKey,
        model: Option<String>,
    },
    /// One reply may be reported several times under its id. The last report is the final one.
    Usage {
        reply: Option<String>,
        model: Option<String>,
        tokens: Tokens,
    },
    /// A command that outlived its call, and for which the host may never send an event.
    Detached {
        key: CallKey,
        command: String,
        at: Option<Timestamp>,
    },
    Finished(Finished),
}

impl Entry {
    pub(crate) fn words(speaker: Option<&str>, text: Option<&str>) -> Option<Self> {
        let text = text.filter(|text| !text.trim().is_empty())?.into();
        Some(Self::Words { speaker: speaker.map(Into::into), text })
    }
}

pub struct Transcript {
    /// That of the last reply.
    pub model: Option<String>,
    pub tokens: Tokens,
    /// Where to go on from.
    pub position: TranscriptPosition,
    pub entries: Vec<Entry>,
}

/// `interpret` adds the entries of one line. A line that is not JSON has none.
pub(crate) fn read<Line: DeserializeOwned + Default>(
    reading: &Reading,
    mut interpret: impl FnMut(Line, &mut Vec<Entry>),
) -> Option<Transcript> {
    reading.awaited.inspect(|text| wait_for(text, reading.file));
    let (mut file, size) = open(reading.file)?;
    let from = reading.from.filter(|from| from.offset <= size);
    let mut position = from.cloned().unwrap_or_default();
    file.seek(SeekFrom::Start(position.offset)).ok()?;
    let (mut reader, mut entries, mut line) = (BufReader::new(file), Vec::new(), Vec::new());
    while reader.read_until(b'\n', &mut line).ok()? > 0 {
        let parsed = json::parse(&text::decode(&line));
        if parsed.is_err() && !line.ends_with(b"\n") {
            break;
        }
        position.offset += line.len() as u64;
        line.clear();
        interpret(field::object(parsed.unwrap_or_default()), &mut entries);
    }
    if from.is_none() {
        entries.drain(..start_of_last(reading.turns, &entries));
    }
    Some(summed(entries, position))
}

/// The last `limit` bytes of a file, or nothing if it cannot be read.
pub(crate) fn tail(path: &Path, limit: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some((mut file, size)) = open(path)
        && file.seek(SeekFrom::Start(size.saturating_sub(limit))).is_ok()
    {
        let _ = file.take(limit).read_to_end(&mut bytes);
    }
    bytes
}

/// With its size. A pipe would keep the hook waiting, so only a plain file is opened.
/// Gives up after half a second. What is still missing then is read with the next turn.
fn wait_for(text: &str, path: &Path) {
    const TAIL: u64 = 16 * 1024;
    let is_there = || {
        let (mut file, size, mut tail) = open(path).map(|(file, size)| (file, size, Vec::new()))?;
        file.seek(SeekFrom::Start(size.saturating_sub(TAIL))).ok()?;
        file.read_to_end(&mut tail).ok()?;
        Some(String::from_utf8_lossy(&tail).contains(text))
    };
    (0..50)
        .take_while(|_| is_there() == Some(false))
        .for_each(|_| std::thread::sleep(Duration::from_millis(10)));
}

fn open(path: &Path) -> Option<(File, u64)> {
    let size = path.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    Some((File::open(path).ok()?, size))
}

/// A prompt that has had no reply yet starts no turn.
fn start_of_last(turns: usize, entries: &[Entry]) -> usize {
    let is_answered = |at: &usize| {
        entries[*at] == Entry::Prompt && entries.get(at + 1).is_some_and(|it| *it != Entry::Prompt)
    };
    (0..entries.len()).rev().filter(is_answered).nth(turns.saturating_sub(1)).unwrap_or(0)
}

fn summed(entries: Vec<Entry>, mut position: TranscriptPosition) -> Transcript {
    let counted_before = position.message.clone();
    let (mut named, mut nameless, mut last_model) = (HashMap::new(), Vec::new(), None);
    for entry in &entries {
        let Entry::Usage { reply, model, tokens } = entry else { continue };
        match reply {
            None => nameless.push(tokens),
            Some(_) if *reply == counted_before => continue,
            Some(id) => {
                named.insert(id, tokens);
                position.message = Some(id.clone());
            }
        }
        last_model = model.clone().or(last_model);
    }
    let sum = |field: fn(&Tokens) -> Option<u64>| {
        named.values().chain(&nameless).filter_map(|it| field(it)).reduce(u64::saturating_add)
    };
    let tokens = Tokens {
        tokens_in: sum(|it| it.tokens_in),
        tokens_out: sum(|it| it.tokens_out),
        cache_read: sum(|it| it.cache_read),
        cache_write: sum(|it| it.cache_write),
    };
    Transcript { model: last_model, tokens, position, entries }
}

/// `None` if none of them is known.
pub(crate) fn total<const N: usize>(counts: [field::Count; N]) -> Option<u64> {
    counts.into_iter().filter_map(|count| count.0).reduce(u64::saturating_add)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usage(reply: &str, tokens_out: u64) -> Entry {
        let tokens = Tokens { tokens_out: Some(tokens_out), ..Tokens::default() };
        Entry::Usage { reply: Some(reply.into()), model: None, tokens }
    }

    #[test]
    fn a_prompt_without_a_reply_is_no_turn() {
        let entries = [Entry::Prompt, usage("a", 1), Entry::Prompt, usage("b", 1), Entry::Prompt];
        assert_eq!([1, 2, 3].map(|turns| start_of_last(turns, &entries)), [2, 0, 0]);
    }

    #[test]
    fn a_reply_counts_once_also_across_two_readings() {
        let position = TranscriptPosition { offset: 0, message: Some("a".into()) };
        let read =
            summed(vec![usage("a", 100), usage("b", 1), usage("b", 20), usage("c", 3)], position);
        assert_eq!((read.tokens.tokens_out, read.position.message), (Some(23), Some("c".into())));
    }
}
