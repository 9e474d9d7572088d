//! What the hooks saw, a line for each action.

use anstyle::Style;
use tracer_insight::Observed;
use tracer_model::record::{Action, Edit};
use tracer_model::text::{count, excerpt};

use crate::page::{DIM, GREEN, PLAIN, Page, RED, listed, one_line};

const LABEL: &str = "observed: ";
const READS_NAMED: usize = 4;
const TEXT_CHARS: usize = 160;

#[derive(Clone, Copy, Default)]
pub(crate) struct Options {
    pub verbose: bool,
    /// While a session runs, a step may still come for any change.
    pub marks_undeclared: bool,
}

pub(crate) fn write(page: &mut Page, margin: &str, actions: &[&Observed], options: Options) {
    let shown: Vec<&Observed> =
        actions.iter().copied().filter(|action| is_shown(&action.record.action, options)).collect();
    let is_read = |action: &Observed| matches!(action.record.action, Action::Read { .. });
    let indent = " ".repeat(LABEL.len());
    for (number, run) in shown.chunk_by(|a, b| is_read(a) && is_read(b)).enumerate() {
        let (text, (style, result)) = match run[0].record.action {
            Action::Read { .. } => (reads(run, options), (PLAIN, String::new())),
            _ => describe(run[0], options),
        };
        let mark =
            if options.marks_undeclared && run[0].is_undeclared() { "[UNDECLARED] " } else { "" };
        let by = if run[0].record.subagent { " by a subagent" } else { "" };
        let first = [margin, if number == 0 { LABEL } else { &indent }].concat();
        page.hanging(
            &first,
            &format!("{margin}{indent}  "),
            &[(RED, mark), (PLAIN, &text), (style, &result), (DIM, by)],
        );
    }
}

pub(crate) fn is_shown(action: &Action, options: Options) -> bool {
    match action {
        Action::Trace { .. }
        | Action::Unknown
        | Action::Prompt { text: None }
        | Action::Thought { text: None, .. } => false,
        Action::Thought { .. } => options.verbose,
        Action::TurnEnd { status, .. } => {
            options.verbose || status.as_deref().is_some_and(|status| status != "completed")
        }
        Action::Edit(_) => options.verbose || action.changes_a_file(),
        _ => true,
    }
}

fn reads(run: &[&Observed], options: Options) -> String {
    let mut seen = std::collections::HashSet::new();
    let paths: Vec<_> = run
        .iter()
        .filter_map(|read| Some(read.touch()?.1))
        .filter(|path| seen.insert(*path))
        .collect();
    match paths[..] {
        [path] => format!("read {path}"),
        _ => format!(
            "read {}: {}",
            count(paths.len(), "file"),
            listed(&paths, if options.verbose { usize::MAX } else { READS_NAMED })
        ),
    }
}

/// An action, and how it ended.
pub(crate) fn describe(observed: &Observed, options: Options) -> (String, (Style, String)) {
    let short = |text: &Option<String>| {
        let text = text.as_deref().unwrap_or_default();
        if options.verbose { text.to_owned() } else { excerpt(&one_line(text), TEXT_CHARS).into() }
    };
    let ending = |ok: Option<bool>| match ok {
        Some(true) => (GREEN, " (ok)".into()),
        Some(false) => (RED, " (failed)".into()),
        None => (PLAIN, String::new()),
    };
    let (touch, path) = observed.touch().map_or(("", ""), |(touch, path)| (touch.label(), path));
    let text = match &observed.record.action {
        Action::Edit(edit) => return (format!("{touch} {path}"), (DIM, size(edit))),
        Action::Shell { command, ok } => {
            return (format!("$ {}", short(&Some(command.clone()))), ending(*ok));
        }
        Action::Mcp { server, tool, ok } => {
            let server = server.as_ref().map(|server| format!(" on {server}")).unwrap_or_default();
            return (format!("called {tool}{server}"), ending(Some(*ok)));
        }
        Action::Prompt { text } => format!("prompt: {}", short(text)),
        Action::Thought { text, .. } => format!("thought: {}", short(text)),
        Action::Subagent { agent_type, task, status } => {
            let kind = agent_type.as_ref().map(|kind| format!(" ({kind})")).unwrap_or_default();
            let task = task.as_ref().map(|_| format!(": {}", short(task))).unwrap_or_default();
            format!("subagent{kind} {}{task}", status.as_deref().unwrap_or("started"))
        }
        Action::Compaction { .. } => "the context was compacted".into(),
        Action::TurnEnd { status, .. } => {
            format!("turn ended: {}", status.as_deref().unwrap_or("completed"))
        }
        _ => format!("{touch} {path}"),
    };
    (text, ending(None))
}

fn size(edit: &Edit) -> String {
    match (&edit.hunks, &edit.lines) {
        (_, Some(lines)) if edit.created => format!(" (+{})", lines.0.len()),
        (Some(hunks), _) => {
            let added: u64 = hunks.iter().map(|hunk| u64::from(hunk.added)).sum();
            format!(" (+{added} -{})", hunks.iter().map(|hunk| hunk.removed.0.len()).sum::<usize>())
        }
        _ => String::new(),
    }
}
