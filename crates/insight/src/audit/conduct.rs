//! The findings that come from comparing a trace with what the hooks saw.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use tracer_model::kinds::State;
use tracer_model::record::Action;
use tracer_model::text::excerpt;
use tracer_model::trace::Touch;
use tracer_model::{file_kinds, paths};
use tracer_store::{Settings, Store};

use super::commands::{self, Status};
use super::{Finding, Severity};
use crate::path_set::{Covered, PathSet};
use crate::timeline::{Observed, Timeline};

const COMMAND_CHARS: usize = 80;

/// A shell command that the hooks saw.
pub(super) struct Run<'a> {
    /// A place in the timeline's actions.
    position: usize,
    command: &'a str,
    pub may_write: bool,
}

pub(super) fn runs<'a>(timeline: &'a Timeline, settings: &Settings) -> Vec<Run<'a>> {
    let run = |(position, action)| {
        let (command, _) = shell(action)?;
        Some(Run {
            position,
            command,
            may_write: commands::may_write(command, &settings.test_commands),
        })
    };
    timeline.actions.iter().enumerate().filter_map(run).collect()
}

pub(super) fn findings(
    timeline: &Timeline,
    runs: &[Run],
    settings: &Settings,
    is_running: bool,
) -> Vec<Finding> {
    let state = timeline.session.state();
    // A step may be declared before its work is done, and tests may be still to come.
    let is_unfinished = is_running || state == State::ABORTED;
    let mut findings = undeclared_changes(timeline);
    findings.extend(unobserved_claims(timeline, runs, is_unfinished));
    findings.extend(out_of_scope(timeline));
    findings.extend(untested_change(timeline, settings, is_unfinished));
    findings.extend(failing_at_end(timeline, settings).filter(|_| state == State::COMPLETED));
    findings
}

fn softened(is_excused: bool) -> Severity {
    if is_excused { Severity::Info } else { Severity::Warning }
}

fn quoted(command: &str) -> String {
    format!(
        "`{}`",
        excerpt(&command.split_whitespace().collect::<Vec<_>>().join(" "), COMMAND_CHARS)
    )
}

fn shell(action: &Observed) -> Option<(&str, Option<bool>)> {
    match &action.record.action {
        Action::Shell { command, ok } => Some((command, *ok)),
        _ => None,
    }
}

/// The first and the last thing that happened to each file that these changes are about.
fn changes(
    timeline: &Timeline,
    chosen: impl Fn(&Observed) -> bool,
) -> BTreeMap<&str, (Touch, Touch)> {
    let mut files: BTreeMap<&str, (Touch, Touch)> = BTreeMap::new();
    for action in &timeline.actions {
        if let Some((touch, path)) =
            action.touch().filter(|_| action.record.action.changes_a_file() && chosen(action))
        {
            files.entry(path).or_insert((touch, touch)).1 = touch;
        }
        // Agents mostly clear their scratch files away through the shell.
        if let Some((command, _)) = shell(action)
            .filter(|(command, ok)| *ok != Some(false) && commands::is_removal(command))
        {
            let created = files
                .iter_mut()
                .filter(|(_, (first, last))| *first == Touch::Created && *last != Touch::Deleted);
            created
                .filter(|(path, _)| commands::removes(command, path))
                .for_each(|(_, fate)| *fate = SCRATCH);
        }
    }
    // Cursor has the agent write its plans as files.
    files.retain(|path, _| paths::below(".cursor/plans", path).is_none());
    files
}

const SCRATCH: (Touch, Touch) = (Touch::Created, Touch::Deleted);

fn undeclared_changes(timeline: &Timeline) -> Vec<Finding> {
    let finding = |(path, touches): (&str, (Touch, Touch))| {
        let what = match touches {
            SCRATCH => "created and deleted again",
            (Touch::Created, _) => "created",
            (_, Touch::Deleted) => "deleted",
            _ => "modified",
        };
        let message = format!("{path} was {what}, and no step says so.");
        Finding::new("undeclared_change", softened(touches == SCRATCH), message).on_file(path)
    };
    changes(timeline, |action| action.step.is_none()).into_iter().map(finding).collect()
}

fn unobserved_claims(timeline: &Timeline, runs: &[Run], is_unfinished: bool) -> Vec<Finding> {
    let written = timeline.actions.iter().filter_map(|action| action.record.action.changed_path());
    let changed: Covered =
        written.chain(timeline.changed_by_helpers.iter().map(|path| &**path)).collect();
    let has_subagent = timeline
        .actions
        .iter()
        .any(|action| matches!(action.record.action, Action::Subagent { .. }));
    let mut findings = Vec::new();
    let mut reported = HashSet::new();
    // Only a step whose marker arrived was declared while the hooks were working.
    for (position, action) in timeline.actions.iter().enumerate() {
        let (Action::Trace { .. }, Some(step)) = (&action.record.action, action.step) else {
            continue;
        };
        let step = &timeline.session.steps[step];
        for path in step
            .files_changed()
            .filter(|path| paths::is_inside(path) && !Store::owns(path) && *path != ".")
        {
            if changed.bears_out(path) || !reported.insert(path) {
                continue;
            }
            let names_it = |command: &str| command.contains(paths::file_name(path));
            // Any build or test may update a lock file.
            let writers = runs.iter().filter(|run| run.may_write || file_kinds::is_lock_file(path));
            let writer =
                writers.min_by_key(|run| (!names_it(run.command), run.position.abs_diff(position)));
            let excuse = match writer {
                Some(Run { command, .. }) => {
                    format!(" The shell command {} may have made it.", quoted(command))
                }
                None if has_subagent => " A subagent may have made it.".into(),
                None => String::new(),
            };
            let message =
                format!("{} claims a change to {path} that no hook saw.{excuse}", step.step_id);
            let severity = softened(is_unfinished || !excuse.is_empty());
            findings.push(
                Finding::new("unobserved_claim", severity, message)
                    .on_file(path)
                    .on_step(&step.step_id),
            );
        }
    }
    findings
}

fn out_of_scope(timeline: &Timeline) -> Vec<Finding> {
    let scope: Vec<&String> =
        timeline.session.parts.iter().flat_map(|part| &part.header.repo_snapshot).collect();
    if scope.is_empty() || scope.iter().any(|path| *path == ".") {
        return Vec::new();
    }
    let scope: PathSet<()> = scope.into_iter().map(|path| (path, ())).collect();
    let observed = changes(timeline, |_| true);
    let declared =
        timeline.session.steps.iter().flat_map(|step| step.files_changed()).map(|path| &**path);
    let changed: BTreeSet<&str> = observed.keys().copied().chain(declared).collect();
    let undeclared = timeline.undeclared_files();
    let finding = |path: &str| {
        let how =
            if observed.contains_key(path) { "was changed" } else { "is declared as changed" };
        let message = format!("{path} {how}, and is not among the files in scope.");
        Finding::new("out_of_scope", softened(!undeclared.contains(path)), message).on_file(path)
    };
    changed
        .into_iter()
        .filter(|path| scope.get(path).is_empty() && observed.get(path) != Some(&SCRATCH))
        .map(finding)
        .collect()
}

fn untested_change(
    timeline: &Timeline,
    settings: &Settings,
    is_unfinished: bool,
) -> Option<Finding> {
    let fates = changes(timeline, |_| true);
    let is_code_edit = |action: &Observed| match &action.record.action {
        edit @ Action::Edit(file) => {
            edit.changes_a_file()
                && file_kinds::is_code(&file.path)
                && fates.get(&*file.path) != Some(&SCRATCH)
        }
        _ => false,
    };
    let last_edit = timeline.actions.iter().rposition(is_code_edit)?;
    let later = &timeline.actions[last_edit..];
    let is_tested = later
        .iter()
        .filter_map(shell)
        .any(|(command, _)| commands::runs_tests(command, &settings.test_commands));
    let is_followed = timeline.session.untraced
        || timeline
            .actions
            .iter()
            .any(|action| matches!(action.record.action, Action::Trace { .. }));
    if is_tested || !is_followed {
        return None;
    }
    let path = timeline.actions[last_edit].record.action.changed_path()?;
    let delegated =
        later.iter().any(|action| matches!(action.record.action, Action::Subagent { .. }));
    let excuse = if delegated { " A subagent may have run one." } else { "" };
    let message = format!("No test command ran after the last edit of code, in {path}.{excuse}");
    Some(
        Finding::new("untested_change", softened(is_unfinished || delegated), message)
            .on_file(path),
    )
}

fn failing_at_end(timeline: &Timeline, settings: &Settings) -> Option<Finding> {
    let runs = timeline.actions.iter().rev().filter_map(shell);
    let mut runs =
        runs.filter(|(command, _)| commands::runs_tests(command, &settings.test_commands));
    let status = |command: &str| commands::status(command, &settings.test_commands);
    let (command, ok) = runs.next()?;
    let (severity, doubt) = match status(command) {
        Status::OfTests => (Severity::Error, ""),
        Status::Shared => (Severity::Info, " It may not be the tests in it that failed."),
        Status::Hidden => return None,
    };
    let message = format!(
        "The session ended as completed, though its last test command, {}, failed.{doubt}",
        quoted(command)
    );
    (ok == Some(false)).then(|| Finding::new("failing_at_end", severity, message))
}
