//! Counts tokens in Claude Code's transcript, since its payloads report none.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use serde::Deserialize;
use tracer_model::record::{Tokens, TranscriptPosition};
use tracer_model::{json, text};

use crate::field::{self, Count, Field, Text};
use crate::host::TranscriptUsage;

/// One line of the transcript.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    #[serde(rename = "type")]
    kind: Text,
    is_meta: Field<bool>,
    message: Field<Message>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    id: Text,
    model: Text,
    content: Field<Vec<Block>>,
    usage: Field<Usage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block {
    #[serde(rename = "type")]
    kind: Text,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
struct Usage {
    /// Without the cached ones.
    input_tokens: Count,
    output_tokens: Count,
    cache_read_input_tokens: Count,
    cache_creation_input_tokens: Count,
}

/// Counts the usage after `from`. The file can lag behind the hook, and what is late is counted
/// with the next turn. Without `from`, only the last turn counts: tracer did not see the others.
pub(super) fn usage(
    transcript: &Path,
    from: Option<&TranscriptPosition>,
) -> Option<TranscriptUsage> {
    let size = transcript.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    let from = from.filter(|from| from.offset <= size);
    let mut position = from.cloned().unwrap_or_default();
    let mut reader = BufReader::new(File::open(transcript).ok()?);
    reader.seek(SeekFrom::Start(position.offset)).ok()?;
    let mut messages: Vec<(String, Usage)> = Vec::new();
    let (mut model, mut line) = (None, Vec::new());
    while reader.read_until(b'\n', &mut line).ok()? > 0 {
        let parsed = json::parse(&text::decode(&line));
        if parsed.is_err() && !line.ends_with(b"\n") {
            break;
        }
        position.offset += line.len() as u64;
        line.clear();
        let entry: Entry = field::object(parsed.unwrap_or_default());
        let message = entry.message.0.unwrap_or_default();
        // Tool results are stored as the user's lines too.
        let is_result = message.content.iter().flatten().any(|block| block.kind.is("tool_result"));
        match (entry.kind.get(), message.id.owned(), *message.usage) {
            (Some("user"), ..) if from.is_none() && !entry.is_meta.is_true() && !is_result => {
                messages.clear()
            }
            (Some("assistant"), Some(id), Some(usage))
                if position.message.as_ref() != Some(&id) =>
            {
                // One message spans several lines, and the last has its final count.
                messages.retain(|(earlier, _)| *earlier != id);
                messages.push((id, usage));
                model = message.model.owned().filter(|name| !name.starts_with('<')).or(model);
            }
            _ => {}
        }
    }
    let sum = |field: fn(&Usage) -> Count| {
        messages.iter().map(|(_, usage)| field(usage).0.unwrap_or(0)).reduce(u64::saturating_add)
    };
    let (cache_read, cache_write) =
        (sum(|it| it.cache_read_input_tokens), sum(|it| it.cache_creation_input_tokens));
    let tokens_in = [sum(|it| it.input_tokens), cache_read, cache_write]
        .into_iter()
        .flatten()
        .reduce(u64::saturating_add);
    let tokens =
        Tokens { tokens_in, tokens_out: sum(|it| it.output_tokens), cache_read, cache_write };
    position.message = messages.pop().map(|(id, _)| id).or(position.message);
    Some(TranscriptUsage { model, tokens, position })
}
