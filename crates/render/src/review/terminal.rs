use tracer_insight::review::{Fate, Review, Task, Unexplained};
use tracer_model::kinds::State;
use tracer_model::text::excerpt;

use super::wording::{
    GAPS, Row, UNDECLARED, UNRECORDED, absence, breakdown, compared, facts, generated, headline,
    needs_attention, reformatted, rows,
};
use crate::page::{BOLD, CYAN, DIM, GREEN, PLAIN, Page, RED, YELLOW, one_line};
use crate::session::type_style;

const PROMPT_CHARS: usize = 160;

pub fn write(page: &mut Page, review: &Review) {
    page.line(&[(BOLD, "REVIEW "), (PLAIN, &compared(review))]);
    let style = if review.share.explained_percent < 100.0 { YELLOW } else { GREEN };
    let parts =
        Some(breakdown(review)).filter(|parts| !parts.is_empty()).map(|parts| format!(": {parts}"));
    page.line(&[(style.bold(), &headline(review)), (PLAIN, &parts.unwrap_or_default())]);
    generated(review).inspect(|text| page.line(&[(DIM, text)]));
    review.reformatted.iter().for_each(|it| page.line(&[(DIM, &reformatted(it))]));
    if needs_attention(review) {
        page.blank();
        page.line(&[(RED, "NEEDS ATTENTION")]);
    }
    super::wording::marks(review)
        .iter()
        .for_each(|mark| page.hanging("  ", "    ", &[(RED, "[MARKED] "), (PLAIN, mark)]));
    unexplained(page, UNDECLARED, &review.undeclared);
    unexplained(page, UNRECORDED, &review.unrecorded);
    if !review.gaps.is_empty() {
        page.field("  ", "", &[(BOLD, GAPS)]);
    }
    review.gaps.iter().for_each(|gap| page.hanging("    ", "      ", &[(YELLOW, &gap.message)]));
    if !review.findings.is_empty() {
        page.field("  ", "", &[(BOLD, "Findings")]);
    }
    for found in &review.findings {
        let (style, severity) = crate::audit::severity(&found.finding);
        let session = format!(" ({})", found.session_id);
        page.behind(
            &[(style, &format!("    {severity:<9}"))],
            &" ".repeat(13),
            &[(PLAIN, &found.finding.message), (DIM, &session)],
        );
    }
    review
        .sessions
        .iter()
        .filter(|task| task.state != State::Untraced)
        .for_each(|one| task(page, one));
    if review.sessions.is_empty() && !review.unrecorded.is_empty() {
        page.blank();
        page.line(&[(
            DIM,
            "No session explains this change. If someone else recorded it, run `tracer pull`.",
        )]);
    }
}

fn unexplained(page: &mut Page, title: &str, items: &[Unexplained]) {
    if !items.is_empty() {
        page.field("  ", "", &[(BOLD, title)]);
    }
    let context = |row: &Row<Unexplained>| (row.item.session_id.clone(), row.item.prompt.clone());
    for run in rows(items, |item| &item.piece).chunk_by(|a, b| context(a) == context(b)) {
        run.iter().for_each(|one| row(page, "    ", one));
        if let Some(session) = &run[0].item.session_id {
            let prompt = run[0].item.prompt.as_ref().map(|prompt| {
                format!(", after the prompt: {}", excerpt(&one_line(prompt), PROMPT_CHARS))
            });
            page.field(
                "      ",
                "",
                &[(DIM, &format!("in session {session}{}", prompt.unwrap_or_default()))],
            );
        }
    }
}

fn row<Item>(page: &mut Page, margin: &str, row: &Row<Item>) {
    page.hanging(margin, &format!("{margin}  "), &[(CYAN, &row.text)]);
    for line in row.diff {
        let style =
            if line.starts_with('+') { GREEN } else { RED.effects(anstyle::Effects::new()) };
        page.hanging(&format!("{margin}  "), &format!("{margin}    "), &[(style, line)]);
    }
}

fn task(page: &mut Page, task: &Task) {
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
        rows(&step.pieces, |piece| piece).iter().for_each(|one| row(page, "      ", one));
        absence(step).inspect(|text| page.field("      ", "", &[(YELLOW, text)]));
    }
}
