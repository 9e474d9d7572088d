//! Search results, with the matches highlighted.

use tracer_insight::PassageKind;
use tracer_insight::search::{Results, highlights};

use crate::page::{BOLD, CYAN, DIM, PLAIN, Page, Span, YELLOW, listed, minute, one_line};
use crate::session::type_style;

/// How much of a long text is shown before its first match, and in all.
const LEAD_BYTES: usize = 100;
const SNIPPET_BYTES: usize = 320;
const PATHS_NAMED: usize = 4;

pub fn write(page: &mut Page, results: &Results) {
    let query = &results.query;
    for (number, hit) in results.matches.iter().enumerate() {
        let passage = &hit.passage;
        if number > 0 {
            page.blank();
        }
        let step = passage.step_id.as_ref().map(|step| format!(" {step}")).unwrap_or_default();
        let (kind, time) = (
            format!(" [{}]", crate::page::fitted(passage.kind.as_ref(), 14)),
            format!("  {}  ", minute(passage.at)),
        );
        let style =
            if let PassageKind::Step(kind) = &passage.kind { type_style(kind) } else { PLAIN };
        let task =
            if passage.kind == PassageKind::Task { String::new() } else { one_line(&hit.task) };
        page.row(
            &[(BOLD, &passage.session_id), (BOLD, &step), (style, &kind), (DIM, &time)],
            (DIM, &task),
        );
        let mut paths = passage.paths.clone();
        paths.sort_by_cached_key(|path| highlights(path, query).is_empty());
        let notes = if highlights(&passage.notes, query).is_empty() { "" } else { &passage.notes };
        for (label, text, style) in [
            ("", &*passage.text, PLAIN),
            ("notes: ", notes, PLAIN),
            ("files: ", &listed(&paths, PATHS_NAMED), CYAN),
        ] {
            if !text.is_empty() {
                page.field(
                    "    ",
                    label,
                    &highlighted(&snippet(&one_line(text), query), query, style),
                );
            }
        }
    }
}

fn snippet(text: &str, query: &str) -> String {
    let first = highlights(text, query).first().map_or(0, |found| found.start);
    let lead = if text.len() > SNIPPET_BYTES { first.saturating_sub(LEAD_BYTES) } else { 0 };
    let (start, end) =
        (text.floor_char_boundary(lead), text.ceil_char_boundary(lead + SNIPPET_BYTES));
    let dots = |is_cut: bool| if is_cut { "..." } else { "" };
    [dots(start > 0), &text[start..end], dots(end < text.len())].concat()
}

fn highlighted<'t>(text: &'t str, query: &str, style: anstyle::Style) -> Vec<Span<'t>> {
    let (mut spans, mut done) = (Vec::new(), 0);
    for found in highlights(text, query) {
        spans.extend([
            (style, &text[done..found.start]),
            (YELLOW.bold().underline(), &text[found.clone()]),
        ]);
        done = found.end;
    }
    spans.push((style, &text[done..]));
    spans
}
