//! Counts tokens in Claude Code's transcript, which is the only place where it reports them.

use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::Path;

use tracer_model::json;
use tracer_model::record::{Tokens, TranscriptPlace};

use crate::event::Payload;

#[derive(Default)]
pub(crate) struct Counted {
    pub model: Option<String>,
    pub tokens: Tokens,
    pub place: TranscriptPlace,
}

/// Counts the usage after `from`. The file can lag behind the hook, and what is late is counted
/// with the next turn. Without `from`, only the last turn counts: tracer did not see the others.
pub(crate) fn count_usage(transcript: &Path, from: Option<&TranscriptPlace>) -> Option<Counted> {
    let size = transcript.metadata().ok().filter(|metadata| metadata.is_file())?.len();
    let from = from.filter(|from| from.offset <= size);
    let mut place = from.cloned().unwrap_or_default();
    let mut reader = BufReader::new(File::open(transcript).ok()?);
    reader.seek(SeekFrom::Start(place.offset)).ok()?;
    let mut messages: Vec<(String, [u64; 4])> = Vec::new();
    let (mut model, mut line) = (None, Vec::new());
    while reader.read_until(b'\n', &mut line).ok()? > 0 {
        let parsed = json::parse(&tracer_model::text::decode(&line));
        if parsed.is_err() && !line.ends_with(b"\n") {
            break;
        }
        place.offset += line.len() as u64;
        line.clear();
        let Ok(entry) = parsed else { continue };
        let (entry, message) = (Payload(&entry), Payload(&entry["message"]));
        let usage = message.get("usage");
        match (entry.text("type"), message.text("id")) {
            (Some("user"), _) if from.is_none() && is_prompt(entry) => messages.clear(),
            (Some("assistant"), Some(id))
                if usage.0.is_object() && place.message.as_deref() != Some(id) =>
            {
                let fields = [
                    "input_tokens",
                    "output_tokens",
                    "cache_read_input_tokens",
                    "cache_creation_input_tokens",
                ];
                // One message spans several lines, and the last has its final count.
                messages.retain(|(earlier, _)| earlier != id);
                messages.push((id.into(), fields.map(|field| usage.count(field).unwrap_or(0))));
                model = message.owned("model").filter(|name| !name.starts_with('<')).or(model);
            }
            _ => {}
        }
    }
    let sum = |fields: &[usize]| {
        let counts =
            messages.iter().flat_map(|(_, counts)| fields.iter().map(|field| counts[*field]));
        counts.reduce(u64::saturating_add)
    };
    // Unlike Cursor's, Claude Code's input count leaves the cache out.
    let tokens = Tokens {
        tokens_in: sum(&[0, 2, 3]),
        tokens_out: sum(&[1]),
        cache_read: sum(&[2]),
        cache_write: sum(&[3]),
    };
    place.message = messages.pop().map(|(id, _)| id).or(place.message);
    Some(Counted { model, tokens, place })
}

/// Tool results are stored as the user's lines too.
fn is_prompt(entry: Payload) -> bool {
    let is_result = |block: Payload| block.text("type") == Some("tool_result");
    !entry.is_true("isMeta") && !entry.get("message").items("content").any(is_result)
}
