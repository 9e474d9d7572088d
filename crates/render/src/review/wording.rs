//! The words that the terminal and the comment share.

use tracer_insight::audit::Severity;
use tracer_insight::review::{
    Fate, Fault, Reformatting, Review, ReviewedFile, ReviewedStep, Task, Withheld,
};
use tracer_model::kinds::State;
use tracer_model::text::{count, excerpt, grouped};

use crate::page::{listed, one_line, quoted, short_id};
use crate::test_runs;

pub(super) const UNDECLARED: &str = "Undeclared agent edits";
pub(super) const UNRECORDED: &str = "Changes with no record";
pub(super) const GAPS: &str = "Not seen";
const FILES_NAMED: usize = 6;

pub(super) fn verdict(review: &Review) -> String {
    let alarms =
        review.findings.iter().filter(|found| found.finding.severity >= Severity::Warning).count();
    let reason = |fault: &Fault| match fault {
        Fault::Findings => count(alarms, "finding"),
        Fault::Undeclared => count(review.share.undeclared, "undeclared line"),
        Fault::Unrecorded => format!("{} with no record", count(review.share.unrecorded, "line")),
        Fault::Declared => format!("{} declared only", count(review.share.declared, "line")),
    };
    match &review.verdict.failed_on[..] {
        [] if review.gaps.is_empty() => "Passes the check".into(),
        [] => "Passes the check, but not everything was seen".into(),
        faults => {
            format!("Fails the check: {}", Vec::from_iter(faults.iter().map(reason)).join(", "))
        }
    }
}

/// What is in the diff, and is not shown or not counted.
pub(super) fn folded(review: &Review) -> Vec<String> {
    let with = |is_it: &dyn Fn(&ReviewedFile) -> bool| {
        Vec::from_iter(review.files.iter().filter(|file| is_it(file)).map(|file| &file.path))
    };
    let mut spaced = Vec::from_iter(
        review
            .uncounted
            .iter()
            .filter(|it| !it.is_generated && !it.is_formatters)
            .map(|piece| &piece.path),
    );
    spaced.dedup();
    let lists = [
        ("Generated, and not counted", with(&|file| file.generated)),
        ("Harmless white space, not counted", spaced),
        (
            "Not shown, because they may hold secrets",
            with(&|file| file.withheld == Some(Withheld::Secret)),
        ),
    ];
    let lists = lists
        .into_iter()
        .filter(|(_, paths)| !paths.is_empty())
        .map(|(what, paths)| format!("{what}: {}", listed(&paths, FILES_NAMED)));
    lists.chain(review.reformatted.iter().take(FILES_NAMED).map(reformatted)).collect()
}

/// For each session that a hook saw: its name, and its last test run.
pub(super) fn last_runs(review: &Review) -> Vec<(&Task, String)> {
    let line = |task: &Task| {
        // Its task would be the user's prompt.
        let name = if task.state == State::Untraced {
            "no trace".into()
        } else {
            excerpt(&one_line(&task.task), 50).into_owned()
        };
        format!(
            "{name} ({}): {}",
            task.session_id,
            test_runs::last_run(task.last_test_run.as_ref())
        )
    };
    review.sessions.iter().filter(|task| task.observed).map(|task| (task, line(task))).collect()
}

pub(super) fn unseen(review: &Review) -> Vec<String> {
    let plans = review.sessions.iter().filter_map(|task| {
        Some(format!("the plan of {}, because {}", task.session_id, task.adr_problem.as_ref()?))
    });
    review.gaps.iter().map(|gap| gap.message.clone()).chain(plans).collect()
}

fn reformatted(Reformatting { cause, paths }: &Reformatting) -> String {
    format!(
        "{}: {}, formatting only",
        quoted(cause.command().unwrap_or_default()),
        count(paths.len(), "file")
    )
}

pub(super) fn headline(review: &Review) -> String {
    match review.share.changed {
        _ if review.files.is_empty() => "Nothing has changed.".into(),
        0 if !review.reformatted.is_empty() => "Only formatting has changed.".into(),
        0 if review.files.iter().all(|file| file.generated) => {
            "Only generated files have changed.".into()
        }
        0 => "Nothing that counts has changed.".into(),
        changed => format!(
            "{}% of {} explained",
            review.share.explained_percent,
            count(changed, "changed line")
        ),
    }
}

pub(super) fn breakdown(review: &Review) -> String {
    let share = &review.share;
    let parts = [
        (share.observed, "observed"),
        (share.declared, "declared only"),
        (share.undeclared, "undeclared"),
        (share.unrecorded, "with no record"),
    ];
    let parts = parts
        .iter()
        .filter(|(lines, _)| *lines > 0)
        .map(|(lines, what)| format!("{} {what}", grouped(*lines as u64)));
    parts.collect::<Vec<_>>().join(", ")
}

pub(super) fn compared(review: &Review) -> String {
    let head = review.head.as_ref().map_or("the work tree", |head| short_id(head));
    format!(
        "{head} against {} ({}), {}",
        review.against,
        short_id(&review.base),
        count(review.files.len(), "file")
    )
}

pub(super) fn facts(task: &Task) -> String {
    let facts = [
        Some(&*task.session_id),
        Some(task.state.as_ref()),
        task.model.as_deref(),
        (!task.observed).then_some("no hook saw it"),
    ];
    facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// What to say of a step that has nothing in the diff.
pub(super) fn absence(step: &ReviewedStep) -> Option<String> {
    match step.fate {
        Fate::Dropped => Some(format!(
            "Dropped attempt: nothing of it is left in {}",
            listed(&step.files, FILES_NAMED)
        )),
        Fate::Context if !step.files.is_empty() => Some(format!(
            "Lists {}; no line of this diff is traced to it",
            listed(&step.files, FILES_NAMED)
        )),
        _ => None,
    }
}

pub(super) fn marks(review: &Review) -> Vec<String> {
    let marks = review
        .sessions
        .iter()
        .flat_map(|task| task.marks.iter().map(move |mark| (mark, &task.session_id)));
    marks.map(|(mark, session)| format!("{} ({session})", crate::marks::sentence(mark))).collect()
}

pub(super) fn needs_attention(review: &Review) -> bool {
    !(review.undeclared.is_empty()
        && review.unrecorded.is_empty()
        && review.findings.is_empty()
        && unseen(review).is_empty()
        && marks(review).is_empty())
}
