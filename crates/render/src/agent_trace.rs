//! One Agent Trace 0.1.0 record, written a file at a time.

use std::io::{self, Write};

use serde::Serialize;
use tracer_insight::why::Contribution;
use tracer_model::{SessionId, StepId, Timestamp};

/// The format has no field for reasons, so they go in `metadata`, under a reverse-domain key.
const METADATA_KEY: &str = "dev.cursor-session-tracer";
const LONGEST_MODEL: usize = 250;

pub struct Record<W> {
    output: W,
    /// The reasons come after the files, so they wait here, already printed.
    decisions: Vec<String>,
}

#[derive(Serialize)]
struct File<'a> {
    path: &'a str,
    conversations: Vec<Conversation>,
}

#[derive(Serialize)]
struct Conversation {
    contributor: Contributor,
    ranges: Vec<Lines>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "ai")]
struct Contributor {
    #[serde(skip_serializing_if = "Option::is_none")]
    model_id: Option<String>,
}

#[derive(Serialize)]
struct Lines {
    start_line: usize,
    end_line: usize,
}

#[derive(Serialize)]
struct Decision<'a> {
    path: &'a str,
    /// Its index among the file's conversations.
    conversation: usize,
    session_id: &'a SessionId,
    step_id: &'a Option<StepId>,
    reason: &'a Option<String>,
}

fn printed(value: impl Serialize) -> String {
    crate::escape::inert_json(&serde_json::to_string(&value).unwrap_or_default()).into_owned()
}

impl<W: Write> Record<W> {
    pub fn start(mut output: W, id: &str, commit: &str) -> io::Result<Self> {
        let [id, now, commit, version] =
            [id, &Timestamp::now().to_seconds(), commit, env!("CARGO_PKG_VERSION")].map(printed);
        write!(
            output,
            r#"{{"version":"0.1.0","id":{id},"timestamp":{now},"vcs":{{"type":"git","revision":{commit}}},"#
        )?;
        write!(output, r#""tool":{{"name":"tracer","version":{version}}},"files":["#)?;
        Ok(Self { output, decisions: Vec::new() })
    }

    pub fn add(&mut self, path: &str, contributions: &[Contribution]) -> io::Result<()> {
        let separator = if self.decisions.is_empty() { "" } else { "," };
        let mut conversations = Vec::new();
        for Contribution { session_id, step_id, reason, model, ranges } in contributions {
            let conversation = conversations.len();
            self.decisions.push(printed(Decision {
                path,
                conversation,
                session_id,
                step_id,
                reason,
            }));
            let model_id = model.as_ref().map(|model| model.chars().take(LONGEST_MODEL).collect());
            let ranges =
                ranges.iter().map(|&(start_line, end_line)| Lines { start_line, end_line });
            conversations.push(Conversation {
                contributor: Contributor { model_id },
                ranges: ranges.collect(),
            });
        }
        write!(self.output, "{separator}\n{}", printed(File { path, conversations }))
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
