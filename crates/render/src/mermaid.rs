//! A session as a Mermaid flowchart.

use std::collections::HashSet;
use std::fmt::Write;

use index_vec::IndexVec;
use tracer_insight::{Link, Session, Timeline};
use tracer_model::StepIndex;
use tracer_model::kinds::StepType;
use tracer_model::text::{count, excerpt};
use tracer_model::trace::Step;

use crate::escape::is_unsafe;
use crate::page::{listed, one_line};

/// Mermaid refuses more than 50,000 characters or 500 edges. The margins are for the closing note.
const MAX_BYTES: usize = 47_000;
const MAX_STEPS: usize = 490;
const REASON_CHARS: usize = 90;
const STYLES: &str = "    classDef decision fill:#ede3ff,stroke:#7c4dcc,color:#1f2328
    classDef change fill:#fff4d6,stroke:#b08800,color:#1f2328
    classDef checkpoint fill:#dcfce7,stroke:#1a7f37,color:#1f2328
    classDef problem fill:#ffe3e3,stroke:#cf222e,color:#1f2328
";

pub struct Diagram {
    pub text: String,
    pub left_out: usize,
}

/// `max_steps` replaces the limits that keep a diagram within Mermaid's own; 0 means none.
pub fn diagram(timeline: &Timeline, max_steps: Option<usize>) -> Diagram {
    let session = &timeline.session;
    let title = label(&[&format!("Session {}", session.id), &session.header().task]);
    let mut text = format!("flowchart TD\n    session({title})\n");
    let ids = node_ids(session);
    let (mut shown, mut edge_bytes) = (0, 0);
    for (index, step) in session.steps.iter_enumerated() {
        let line = node(&ids[index], step, session.links[index]);
        edge_bytes += 2 * ids[index].len() + 16;
        let is_full = match max_steps {
            None => shown == MAX_STEPS || text.len() + line.len() + edge_bytes > MAX_BYTES,
            Some(max) => max > 0 && shown == max,
        };
        if is_full {
            break;
        }
        text.push_str(&line);
        shown += 1;
    }
    for (index, id) in ids.iter_enumerated().take(shown) {
        let _ = match session.links[index] {
            Link::Root => writeln!(text, "    session --> {id}"),
            Link::Parent(parent) if parent < shown => {
                writeln!(text, "    {} --> {id}", ids[parent])
            }
            _ => writeln!(text, "    session -.-> {id}"),
        };
    }
    let undeclared: Vec<_> = timeline.undeclared_files().into_iter().collect();
    if !undeclared.is_empty() {
        let _ = writeln!(
            text,
            "    session -.-> undeclared[{}]:::problem",
            label(&["Undeclared changes", &listed(&undeclared, 3)])
        );
    }
    let left_out = session.steps.len() - shown;
    if left_out > 0 {
        let note = format!("{} of {} left out", count(left_out, "step"), session.steps.len());
        let _ = writeln!(text, "    session -.-> left_out[{}]", label(&[&note]));
    }
    Diagram { text: text + STYLES, left_out }
}

/// A step's own id where that is plain and not yet taken.
fn node_ids(session: &Session) -> IndexVec<StepIndex, String> {
    let mut taken = HashSet::new();
    let id = |(index, step): (StepIndex, &Step)| {
        let is_plain = step.step_id.respelt().as_ref() == Some(&step.step_id);
        if is_plain && taken.insert(step.step_id.clone()) {
            step.step_id.to_string()
        } else {
            format!("node_{index}")
        }
    };
    session.steps.iter_enumerated().map(id).collect()
}

fn node(id: &str, step: &Step, link: Link) -> String {
    let (open, close, class) = match step.kind {
        StepType::Decision => ("{{", "}}", ":::decision"),
        StepType::FileRead => ("[/", "/]", ""),
        StepType::FileModify => ("[", "]", ":::change"),
        StepType::FileCreate => ("([", "])", ":::change"),
        StepType::FileDelete => ("[\\", "\\]", ":::change"),
        StepType::ToolCall => ("[[", "]]", ""),
        StepType::Checkpoint => ("[(", ")]", ":::checkpoint"),
        StepType::Other(_) => (">", "]", ""),
    };
    let (mark, class) = match link {
        Link::Orphan => (" ORPHAN", ":::problem"),
        Link::Cycle => (" CYCLE", ":::problem"),
        _ => ("", class),
    };
    let files = listed(&step.files_changed().collect::<Vec<_>>(), 2);
    let title = format!("{} {}{mark}", excerpt(&step.step_id, 20), excerpt(step.kind.as_ref(), 20));
    format!("    {id}{open}{}{close}{class}\n", label(&[&title, &step.reason, &files]))
}

/// A quoted label, a line for each text.
pub(crate) fn label(texts: &[&str]) -> String {
    let lines = texts
        .iter()
        .map(|text| escaped(&excerpt(&one_line(text), REASON_CHARS)))
        .filter(|line| !line.is_empty());
    let label = lines.collect::<Vec<_>>().join("<br/>");
    format!("\"{}\"", if label.is_empty() { "-" } else { &label })
}

/// Mermaid reads HTML, Markdown, icons, maths and its own directives inside labels, so only what
/// is known to be inert stays as it is.
fn escaped(text: &str) -> String {
    let letters: Vec<char> = text.chars().collect();
    let is_word = |at: Option<usize>| {
        at.and_then(|at| letters.get(at)).is_some_and(|letter| letter.is_alphanumeric())
    };
    let mut escaped = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let is_inert = match letter {
            // Any line with `direction TB` in it is read as a statement.
            ' ' => !escaped.ends_with("direction"),
            '_' => is_word(at.checked_sub(1)) && is_word(Some(at + 1)),
            // At the start these could open a Markdown list.
            '-' | '.' => letters[..at].iter().any(|earlier| earlier.is_alphabetic()),
            // Mermaid's own stand-in for an entity starts with this ligature.
            'ﬂ' => false,
            _ => letter.is_alphanumeric() || ",/".contains(letter),
        };
        let _ = match letter {
            _ if is_inert => write!(escaped, "{letter}"),
            _ if is_unsafe(letter) => write!(escaped, "#65533;"),
            _ => write!(escaped, "#{};", u32::from(letter)),
        };
    }
    escaped
}
