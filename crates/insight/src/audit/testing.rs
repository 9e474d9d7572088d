//! The rules about the tests that a session ran.

use tracer_model::file_kinds;
use tracer_model::kinds::State;
use tracer_model::record::Action;
use tracer_shell::TestStatus;

use super::case::{Case, Command, Fate};
use super::finding::{Remark, Severity};
use crate::timeline::Observed;

fn last_test_run<'c>(case: &'c Case) -> Option<&'c Command<'c>> {
    case.commands.iter().rfind(|command| command.line.runs_tests(&case.settings.test_commands))
}

pub(super) fn untested_change(case: &Case) -> Option<Remark> {
    let (timeline, fates) = (case.timeline, case.fates(|_| true));
    let is_code_edit = |observed: &Observed| match &observed.record.action {
        action @ Action::Edit(edit) => {
            action.changes_a_file()
                && !action.is_formatting()
                && file_kinds::is_code(&edit.path)
                && fates.get(&edit.path) != Some(&Fate::SCRATCH)
        }
        _ => false,
    };
    let last_edit = timeline.actions.iter().rposition(is_code_edit)?;
    // Without a marker, all that is known are a subagent's edits, and not the commands around them.
    let has_markers =
        timeline.actions.iter().any(|it| matches!(it.record.action, Action::Trace { .. }));
    // A command's changes are recorded after the command, whose own line may go on to run the tests.
    let is_its_cause = |run: &Command| {
        let cause = timeline.actions[last_edit].record.cause.as_ref();
        cause.is_some_and(|cause| cause.call == timeline.actions[run.position].record.id)
    };
    let is_tested = last_test_run(case).is_some_and(|run| {
        run.position > last_edit
            || (is_its_cause(run) && run.line.ends_with_tests(&case.settings.test_commands))
    });
    if is_tested || !(has_markers || timeline.session.untraced) {
        return None;
    }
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
    let is_completed = case.timeline.session.state() == State::COMPLETED;
    let run = last_test_run(case).filter(|run| is_completed && run.ok == Some(false))?;
    let (severity, doubt) = match run.line.test_status(&case.settings.test_commands) {
        TestStatus::OfTests => (Severity::Error, ""),
        TestStatus::Shared => (Severity::Info, " It may not be the tests in it that failed."),
        TestStatus::Hidden => return None,
    };
    let command = run.quoted();
    let message = format!(
        "The session ended as completed, though its last test command, {command}, failed.{doubt}"
    );
    Some(Remark::new(severity, message))
}
