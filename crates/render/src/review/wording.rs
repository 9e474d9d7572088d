//! The words that the terminal and the comment share.

use std::collections::{BTreeSet, HashMap};

use tracer_insight::Cause;
use tracer_insight::review::{Fate, Piece, Reformatting, Review, ReviewedStep, Task, What};
use tracer_insight::why::Evidence;
use tracer_model::text::{count, grouped};

use crate::actions::BULK;
use crate::page::{listed, quoted, short_id};

pub(super) const UNDECLARED: &str = "Undeclared agent edits";
pub(super) const UNRECORDED: &str = "Changes with no record";
pub(super) const GAPS: &str = "Not seen";
const FILES_NAMED: usize = 6;

/// `src/a.py:3-5`, `src/b.py deleted`
fn location(piece: &Piece) -> String {
    let (path, start, end) = (&piece.path, piece.start.unwrap_or(1), piece.end.unwrap_or(1));
    let location = match piece.what {
        What::Lines if start == end => format!("{path}:{start}"),
        What::Lines => format!("{path}:{start}-{end}"),
        What::Removed => format!("{path}:{start}, {} removed", count(piece.weight, "line")),
        What::Deleted => format!("{path}, deleted"),
        What::Renamed => {
            format!("{path}, renamed from {}", piece.old_path.as_deref().unwrap_or_default())
        }
        What::Binary => format!("{path}, binary"),
        What::Layout => format!("{path}, no text changed"),
    };
    match piece.cause.as_ref().and_then(Cause::command) {
        Some(command) => format!("{location}, by {}", quoted(command)),
        None if piece.evidence == Evidence::Declared => location + " (declared only)",
        None => location,
    }
}

/// A piece with its location, or the line that stands for all the pieces of a bulk change.
pub(super) struct Row<'a, Item> {
    pub item: &'a Item,
    pub text: String,
    pub diff: &'a [String],
}

/// Folds the pieces of each command that changed many files, unless their lines were asked for.
pub(super) fn rows<Item>(items: &[Item], piece: impl Fn(&Item) -> &Piece) -> Vec<Row<'_, Item>> {
    let mut bulks: HashMap<&str, (BTreeSet<&str>, usize)> = HashMap::new();
    let has_diffs = items.iter().any(|item| !piece(item).diff.is_empty());
    for piece in items.iter().map(&piece).filter(|_| !has_diffs) {
        if let Some((paths, lines)) =
            piece.cause.as_ref().and_then(Cause::command).map(|it| bulks.entry(it).or_default())
        {
            paths.insert(&piece.path);
            *lines += piece.weight;
        }
    }
    bulks.retain(|_, (paths, _)| paths.len() >= BULK);
    let mut shown = BTreeSet::new();
    let row = |item| {
        let piece: &Piece = piece(item);
        let text = match piece
            .cause
            .as_ref()
            .and_then(Cause::command)
            .and_then(|it| bulks.get_key_value(it))
        {
            Some((command, _)) if !shown.insert(*command) => return None,
            Some((command, (paths, lines))) => format!(
                "{}: {}, {}: {}",
                quoted(command),
                count(paths.len(), "file"),
                count(*lines, "line"),
                listed(&Vec::from_iter(paths), FILES_NAMED)
            ),
            None => location(piece),
        };
        Some(Row { item, text, diff: &piece.diff })
    };
    items.iter().filter_map(row).collect()
}

pub(super) fn reformatted(Reformatting { cause, paths }: &Reformatting) -> String {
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
        0 => "Only generated files have changed.".into(),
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

pub(super) fn generated(review: &Review) -> Option<String> {
    let paths: Vec<_> =
        review.files.iter().filter(|file| file.generated).map(|file| &file.path).collect();
    (!paths.is_empty())
        .then(|| format!("Generated, and not counted: {}", listed(&paths, FILES_NAMED)))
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
        && review.gaps.is_empty()
        && marks(review).is_empty())
}
