use std::collections::HashSet;
use tracer_insight::review::{Fate, Review, Task, Unexplained};

use tracer_model::kinds::State;
use tracer_model::testing::Verdict;
use tracer_model::text::excerpt;

use super::rows::{self, Row, rows};
use super::wording::{
    self, GAPS, UNDECLARED, UNRECORDED, absence, breakdown, compared, facts, headline,
};
use crate::page::{BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW, one_line};
use crate::session::type_style;

const WORDS_CHARS: usize = 240;
const PROMPT_CHARS: usize = 160;
/// Without `--diff`, a list of unexplained changes has no more rows.
const ROWS_SHOWN: usize = 12;
const RUNS_SHOWN: usize = 6;

pub fn write(page: &mut Page, review: &Review) {
    page.line(&[(BOLD, "REVIEW "), (PLAIN, &compared(review))]);
    if !review.files.is_empty() || !review.verdict.passes {
        page.line(&[(
            if review.verdict.passes { GREEN } else { RED }.bold(),
            &wording::verdict(review),
        )]);
    }
    let parts =
        Some(breakdown(review)).filter(|parts| !parts.is_empty()).map(|parts| format!(": {parts}"));
    page.line(&[(BOLD, &headline(review)), (PLAIN, &parts.unwrap_or_default())]);
    wording::folded(review).iter().for_each(|text| page.line(&[(DIM, text)]));
    let are_all_runs_shown = test_runs(page, review);
    if wording::needs_attention(review) {
        page.blank();
        page.line(&[(RED, "NEEDS ATTENTION")]);
        attention(page, review);
    }
    for traced in review.sessions.iter().filter(|task| task.state != State::Untraced) {
        task(page, traced, !are_all_runs_shown);
        let follows_it = |item: &&Unexplained| item.follows.as_ref() == Some(&traced.session_id);
        for follow_up in rows(review.undeclared.iter().filter(follows_it).map(|item| &item.piece))
            .iter()
            .take(ROWS_SHOWN)
        {
            page.field("  ", "follow-up, undeclared: ", &[(CYAN, &follow_up.text)]);
        }
    }
    if review.sessions.is_empty() && !review.unrecorded.is_empty() {
        page.blank();
        page.line(&[(
            DIM,
            "No session explains this change. If someone else recorded it, run `tracer pull`.",
        )]);
    }
}

/// Those that did not pass come first. Returns whether all were shown.
fn test_runs(page: &mut Page, review: &Review) -> bool {
    let has_passed = |task: &Task| {
        task.last_test_run.as_ref().is_some_and(|run| run.verdict == Verdict::Passed && !run.stale)
    };
    let mut runs = wording::last_runs(review);
    runs.sort_by_key(|(task, _)| (has_passed(task), task.last_test_run.is_none()));
    for (number, (task, text)) in runs.iter().take(RUNS_SHOWN).enumerate() {
        page.field(
            "",
            if number == 0 { "Tests: " } else { "       " },
            &[(if has_passed(task) { PLAIN } else { YELLOW }, text)],
        );
    }
    if runs.len() > RUNS_SHOWN {
        page.field(
            "",
            "       ",
            &[(DIM, &format!("and {} more, each under its task", runs.len() - RUNS_SHOWN))],
        );
    }
    runs.len() <= RUNS_SHOWN
}

fn attention(page: &mut Page, review: &Review) {
    let title = |page: &mut Page, title: &str, is_empty: bool| {
        if !is_empty {
            page.field("  ", "", &[(BOLD, title)]);
        }
    };
    title(page, "Findings", review.findings.is_empty());
    for (finding, text) in rows::findings(&review.findings) {
        let (style, severity) = crate::audit::severity(finding);
        page.behind(&[(style, &format!("    {severity:<9}"))], &" ".repeat(13), &[(PLAIN, &text)]);
    }
    wording::marks(review)
        .iter()
        .for_each(|mark| page.hanging("  ", "    ", &[(RED, "[MARKED] "), (PLAIN, mark)]));
    for (name, items) in [(UNDECLARED, &review.undeclared), (UNRECORDED, &review.unrecorded)] {
        title(page, name, items.is_empty());
        rows::grouped(items, |item| &item.session_id)
            .iter()
            .for_each(|of_session| unexplained(page, of_session));
    }
    let unseen = wording::unseen(review);
    title(page, GAPS, unseen.is_empty());
    unseen.iter().for_each(|text| page.hanging("    ", "      ", &[(YELLOW, text)]));
}

/// `items` are all of one session, or of none.
fn unexplained(page: &mut Page, items: &[&Unexplained]) {
    let rows = rows(items.iter().map(|item| &item.piece));
    let shown = if rows.iter().any(|row| !row.diff.is_empty()) {
        rows.len()
    } else {
        rows.len().min(ROWS_SHOWN)
    };
    rows[..shown].iter().for_each(|one| row(page, "    ", one));
    if shown < rows.len() {
        page.field(
            "    ",
            "",
            &[(DIM, &format!("and {} more; --diff lists all", rows.len() - shown))],
        );
    }
    if let Some(session) = &items[0].session_id {
        let prompt = items.iter().find_map(|item| item.prompt.as_ref());
        let prompt = prompt.map(|prompt| {
            format!(", after the prompt: {}", excerpt(&one_line(prompt), PROMPT_CHARS))
        });
        let follows = items.iter().find_map(|item| item.follows.as_ref());
        let follows = follows.map(|task| format!(", a follow-up of {task}")).unwrap_or_default();
        page.field(
            "      ",
            "",
            &[(DIM, &format!("in session {session}{follows}{}", prompt.unwrap_or_default()))],
        );
        let mut seen = HashSet::new();
        let words =
            items.iter().filter_map(|item| Some((&item.piece.path, item.thought.as_ref()?)));
        for (path, words) in words.filter(|(_, words)| seen.insert(*words)).take(shown) {
            let words = excerpt(&one_line(words), WORDS_CHARS).into_owned();
            page.field(
                "      ",
                "",
                &[(DIM, &format!("the agent's own words, before {path}: ")), (PLAIN, &words)],
            );
        }
    }
}

fn row(page: &mut Page, margin: &str, row: &Row) {
    page.hanging(margin, &format!("{margin}  "), &[(CYAN, &row.text)]);
    for line in row.diff {
        let style =
            if line.starts_with('+') { GREEN } else { RED.effects(anstyle::Effects::new()) };
        page.hanging(&format!("{margin}  "), &format!("{margin}    "), &[(style, line)]);
    }
}

fn task(page: &mut Page, task: &Task, with_tests: bool) {
    page.blank();
    page.hanging(
        "",
        "     ",
        &[
            (BOLD, "TASK "),
            (BOLD, &excerpt(&one_line(&task.task), 300)),
            (DIM, &format!(" ({})", facts(task))),
        ],
    );
    if with_tests && task.observed {
        page.field(
            "  ",
            "tests: ",
            &[(PLAIN, &crate::test_runs::last_run(task.last_test_run.as_ref()))],
        );
    }
    for step in &task.steps {
        let (kind, text) = (
            format!(" [{}] ", excerpt(step.kind.as_ref(), 40)),
            if step.fate == Fate::Dropped { DIM } else { PLAIN },
        );
        page.hanging(
            "  ",
            "    ",
            &[(BOLD, &step.step_id), (type_style(&step.kind), &kind), (text, step.reason.trim())],
        );
        if !step.notes.is_empty() {
            page.field("    ", "notes: ", &[(text, &step.notes)]);
        }
        rows(&step.pieces).iter().for_each(|one| row(page, "      ", one));
        absence(step).inspect(|text| page.field("      ", "", &[(YELLOW, text)]));
    }
}
