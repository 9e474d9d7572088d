//! One Agent Trace 0.1.0 record, written a file at a time.

use std::io::{self, Write};

use serde_json::{Value, json};
use tracer_insight::why::Contribution;
use tracer_model::Timestamp;

/// The format has no field for reasons, so they go in `metadata`, under a reverse-domain key.
const METADATA_KEY: &str = "dev.cursor-session-tracer";
const LONGEST_MODEL: usize = 250;

pub struct Record<W> {
    output: W,
    /// The reasons come after the files, so they wait here, already printed.
    decisions: Vec<String>,
}

fn printed(value: &Value) -> String {
    crate::escape::inert_json(&value.to_string()).into_owned()
}

impl<W: Write> Record<W> {
    pub fn start(mut output: W, id: &str, commit: &str) -> io::Result<Self> {
        let head = json!({
            "version": "0.1.0", "id": id, "timestamp": Timestamp::now().to_seconds(),
            "vcs": { "type": "git", "revision": commit },
            "tool": { "name": "tracer", "version": env!("CARGO_PKG_VERSION") },
        });
        write!(output, "{},\"files\":[", printed(&head).strip_suffix('}').unwrap_or_default())?;
        Ok(Self { output, decisions: Vec::new() })
    }

    pub fn add(&mut self, path: &str, contributions: &[Contribution]) -> io::Result<()> {
        let separator = if self.decisions.is_empty() { "" } else { "," };
        let conversation = |(place, contribution): (usize, &Contribution)| {
            let Contribution { session_id, step_id, reason, model, ranges } = contribution;
            let decision = json!({ "path": path, "conversation": place, "session_id": session_id, "step_id": step_id, "reason": reason });
            self.decisions.push(printed(&decision));
            let mut contributor = json!({ "type": "ai" });
            model.as_ref().inspect(|model| {
                contributor["model_id"] =
                    model.chars().take(LONGEST_MODEL).collect::<String>().into()
            });
            let ranges =
                ranges.iter().map(|(start, end)| json!({ "start_line": start, "end_line": end }));
            json!({ "contributor": contributor, "ranges": ranges.collect::<Vec<_>>() })
        };
        let conversations: Vec<Value> =
            contributions.iter().enumerate().map(conversation).collect();
        write!(
            self.output,
            "{separator}\n{}",
            printed(&json!({ "path": path, "conversations": conversations }))
        )
    }

    pub fn finish(mut self) -> io::Result<()> {
        write!(self.output, "\n],\"metadata\":{{\"{METADATA_KEY}\":{{\"decisions\":[")?;
        for (number, decision) in self.decisions.iter().enumerate() {
            write!(self.output, "{}\n{decision}", if number == 0 { "" } else { "," })?;
        }
        self.output.write_all(b"\n]}}}\n")?;
        self.output.flush()
    }
}
