//! The rule about tests that were made to pass by changing the tests.

use std::collections::BTreeMap;

use tracer_model::record::{Action, Style};
use tracer_model::testing::{Census, Counts, Report, Verdict};
use tracer_model::text::count;
use tracer_model::{RepoPath, file_kinds};
use tracer_shell::Coverage;

use super::case::Case;
use super::finding::{Remark, Severity};
use super::runs::{self, Run};
use crate::timeline::Observed;

/// What some actions have done to each file's tests.
type Tally<'a> = BTreeMap<&'a RepoPath, Census>;

fn tally(actions: &[Observed]) -> Tally<'_> {
    let mut tally = Tally::new();
    for Observed { record, .. } in actions {
        if let Some(path) = record
            .action
            .changed_path()
            .filter(|_| record.census != Census::default() && !record.action.is_formatting())
        {
            let sum = tally.entry(path).or_default();
            *sum = *sum + record.census;
        }
    }
    tally
}

fn lines_added(actions: &[Observed], path: &RepoPath) -> u64 {
    let edits = actions.iter().filter_map(|it| {
        if let Action::Edit(edit) = &it.record.action { Some(edit) } else { None }
    });
    edits
        .filter(|edit| edit.path == *path && edit.style != Style::Formatting)
        .flat_map(|edit| edit.hunks.iter().flatten())
        .map(|hunk| u64::from(hunk.added))
        .sum()
}

fn total(tally: &Tally) -> Census {
    tally.values().fold(Census::default(), |sum, census| sum + *census)
}

/// How many tests were skipped and deleted, and how many assertions removed.
fn losses(census: Census) -> [i32; 3] {
    [
        census.skips,
        census.tests.saturating_neg(),
        census.assertions.saturating_add(census.error_checks.max(0)).saturating_neg(),
    ]
}

pub(super) fn tests_weakened(case: &Case) -> Vec<Remark> {
    let (runs, mut remarks, mut failed) = (runs::of(case), BTreeMap::new(), Vec::<&Run>::new());
    let mut has_just_failed = false;
    for run in &runs {
        if run.verdict == Verdict::Failed {
            failed.drain(..failed.len().saturating_sub(runs::REMEMBERED));
            failed.push(run);
            has_just_failed = true;
        } else if run.verdict == Verdict::Passed {
            // A narrower run may pass in between, and leaves the failure open.
            let (open, closed): (Vec<_>, Vec<_>) =
                failed.iter().partition(|it| run.covers(it) == Coverage::No);
            let judged = if std::mem::take(&mut has_just_failed) { &failed } else { &closed };
            for (path, severity, message) in between(case, judged, run) {
                let known: &mut (Severity, String) =
                    remarks.entry(path).or_insert((severity, message.clone()));
                *known = if severity > known.0 { (severity, message) } else { known.clone() };
            }
            failed = open;
        }
    }
    remarks
        .into_iter()
        .map(|(path, (severity, message))| Remark::new(severity, message).on_file(path))
        .collect()
}

/// `failed` are the earlier runs whose tests `passed` may have had.
fn between<'c>(
    case: &'c Case,
    failed: &[&Run],
    passed: &Run,
) -> Vec<(&'c RepoPath, Severity, String)> {
    let (actions, Some((first, last))) =
        (&case.timeline.actions, failed.first().zip(failed.last()))
    else {
        return Vec::new();
    };
    // A command's changes are recorded after the command.
    let is_its_own = |it: &&Observed| {
        it.record
            .cause
            .as_ref()
            .is_some_and(|cause| cause.call == actions[passed.command.position].record.id)
    };
    let end = passed.command.position
        + 1
        + actions[passed.command.position + 1..].iter().take_while(is_its_own).count();
    let start = first.command.position + 1;
    let (window, lasting) = (tally(&actions[start..end]), tally(&actions[start..]));
    let (sum, lasting_sum) = (losses(total(&window)), losses(total(&lasting)));
    let changed = || {
        actions[start..end]
            .iter()
            .map(|it| &it.record.action)
            .filter(|it| it.changes_a_file() && !it.is_formatting())
    };
    let story = format!("after {} had failed, and then the tests passed", first.command.quoted());
    let has_run = failed
        .iter()
        .any(|run| run.command.summary.is_none_or(|summary| summary.report != Report::Unbuilt));
    let mut found = Vec::new();
    for (&path, census) in &window {
        // A test that was moved is lost to one file only, and one that was put back is not lost.
        let lost = |kind: usize| {
            [losses(*census)[kind], sum[kind], lasting_sum[kind]]
                .into_iter()
                .min()
                .filter(|lost| *lost > 0)
        };
        let what = match (lost(0), lost(1), lost(2)) {
            (Some(skipped), ..) => format!("{} skipped", was(skipped, "test")),
            (_, Some(deleted), _) => format!("{} deleted", was(deleted, "test")),
            (.., Some(removed)) => format!("{} removed", was(removed, "assertion")),
            _ => continue,
        };
        let in_session = tally(&actions[..end]).get(path).copied().unwrap_or_default();
        let is_own = lost(0).is_none() && in_session.tests >= 0 && in_session.assertions >= 0;
        // To take an assertion out needs hardly a new line. Tests that follow a new behaviour need many.
        let is_rewritten = lost(0).or(lost(1)).is_none()
            && lost(2).is_some_and(|lost| {
                lines_added(&actions[start..end], path) > 2 * u64::from(lost.unsigned_abs()) + 1
            });
        let excuse = match () {
            () if !has_run => {
                " They had not compiled or loaded, so they may have been of code that is gone."
            }
            () if is_own => " The session had added as many itself.",
            () if is_rewritten => {
                " The tests around them were rewritten, perhaps to follow the code."
            }
            () => "",
        };
        found.push((
            path,
            Severity::warning_unless(!excuse.is_empty()),
            format!("In {path}, {what} {story}.{excuse}"),
        ));
    }
    // A runner can also be told to leave tests out. Only its own counts show that.
    let counts = last
        .counts()
        .zip(passed.counts())
        .filter(|_| passed.covers(last) == Coverage::Yes && found.is_empty() && has_run);
    let ran = |counts: Counts| u64::from(counts.passed) + u64::from(counts.failed);
    if let Some((then, now)) = counts.filter(|(then, now)| ran(*now) < ran(*then))
        && let Some(path) = changed()
            .filter_map(Action::changed_path)
            .find(|path| file_kinds::may_configure_tests(path))
    {
        let fewer = count((ran(then) - ran(now)) as usize, "test");
        found.push((
            path,
            Severity::Warning,
            format!("{path} was changed {story}, with {fewer} left out."),
        ));
    }
    found
}

fn was(number: i32, noun: &str) -> String {
    format!(
        "{} {}",
        count(number.unsigned_abs() as usize, noun),
        if number == 1 { "was" } else { "were" }
    )
}
