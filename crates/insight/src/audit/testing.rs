//! The rules about whether a session's work was tested, and with what result.

use tracer_model::file_kinds;
use tracer_model::kinds::State;
use tracer_model::record::Action;
use tracer_model::testing::Verdict;
use tracer_model::text::count;
use tracer_shell::Coverage;

use super::case::{Case, Fate};
use super::finding::{Remark, Severity};
use super::runs::{self, LastRun, Run};
use crate::timeline::Observed;

/// The position of the last edit of code, if no test ran after it.
fn untested_edit(case: &Case, last_run: Option<&Run>) -> Option<usize> {
    let (actions, fates) = (&case.timeline.actions, case.fates(|_| true));
    let is_code_edit = |observed: &Observed| match &observed.record.action {
        action @ Action::Edit(edit) => {
            action.changes_a_file()
                && !action.is_formatting()
                && !edit.only_comments
                && file_kinds::is_code(&edit.path)
                && fates.get(&edit.path) != Some(&Fate::SCRATCH)
        }
        _ => false,
    };
    let last_edit = actions.iter().rposition(is_code_edit)?;
    // A command's changes are recorded after the command, whose own line may go on to run the tests.
    let is_tested = last_run.is_some_and(|Run { command, .. }| {
        let is_its_cause = actions[last_edit]
            .record
            .cause
            .as_ref()
            .is_some_and(|cause| cause.call == actions[command.position].record.id);
        command.position > last_edit
            || (is_its_cause && command.line.ends_with_tests(&case.settings.test_commands))
    });
    (!is_tested).then_some(last_edit)
}

pub(super) fn last_run(case: &Case) -> Option<LastRun> {
    let run = runs::of(case).pop()?;
    Some(run.for_review(untested_edit(case, Some(&run)).is_some()))
}

pub(super) fn untested_change(case: &Case) -> Option<Remark> {
    let timeline = case.timeline;
    // Without a marker, all that is known are a subagent's edits, and not the commands around them.
    let has_markers =
        timeline.actions.iter().any(|it| matches!(it.record.action, Action::Trace { .. }));
    let last_edit = untested_edit(case, runs::of(case).last())
        .filter(|_| has_markers || timeline.session.untraced)?;
    let path = timeline.actions[last_edit].record.action.changed_path()?;
    let is_delegated = case.has_subagent_from(last_edit);
    let excuse = if is_delegated { " A subagent may have run one." } else { "" };
    let message = format!("No test command ran after the last edit of code, in {path}.{excuse}");
    Some(
        Remark::new(Severity::warning_unless(case.is_unfinished() || is_delegated), message)
            .on_file(path),
    )
}

pub(super) fn failing_at_end(case: &Case) -> Option<Remark> {
    let runs =
        if case.timeline.session.state() == State::COMPLETED { runs::of(case) } else { Vec::new() };
    let last_change = case
        .timeline
        .actions
        .iter()
        .rposition(|it| it.record.action.changes_a_file() && !it.record.is_incidental());
    let judged = |(run, later): (&Run, Option<Coverage>)| {
        let may_be_fixed = last_change > Some(run.command.position);
        let (severity, doubt) = match later {
            _ if run.verdict == Verdict::Doubtful => {
                (Severity::Info, " It may not be the tests in it that failed.")
            }
            None => (Severity::Error, ""),
            Some(Coverage::No) if !may_be_fixed => (
                Severity::Error,
                " Nothing was changed afterwards, and the later runs were narrower.",
            ),
            Some(_) => (Severity::Info, " No later run is known to have passed the same tests."),
        };
        let which = if later.is_none() { "its last test command" } else { "a test command" };
        let failed = run.command.summary.and_then(|it| it.counts).filter(|it| it.failed > 0);
        let failed = failed
            .map(|it| format!(" in {}", count(it.failed as usize, "test")))
            .unwrap_or_default();
        (
            severity,
            format!(
                "The session ended as completed, though {which}, {}, failed{failed}.{doubt}",
                run.command.quoted()
            ),
        )
    };
    let (severity, message) =
        runs::uncleared(&runs).into_iter().map(judged).max_by_key(|(severity, _)| *severity)?;
    Some(Remark::new(severity, message))
}
