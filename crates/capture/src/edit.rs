//! Fingerprints an edit: the lines of the whole file, and where the editor's hunks lie in it.

use std::borrow::Cow;

use tracer_model::fingerprint::{Image, Line};
use tracer_model::record::{Edit, Hunk};
use tracer_model::{file_kinds, limits, stable_hash, text};
use tracer_store::checkout::Checkout;
use tracer_store::disk;

use crate::event::{Replacement, Write};
use crate::places::Located;

/// From 256 KiB on, Cursor reports every edit as if it had created the file. The margin is for a
/// file that was just above that size before the edit.
const WHOLE_FILE_BYTES: usize = 240 * 1024;
/// A hunk with this many possible places cannot be placed by its text anyway.
const MAX_PLACES: usize = 16;

/// About half a second's worth. Past it an edit is recorded without its hunks, which is better than
/// running out of time and recording nothing.
const MAX_COMPARISONS: usize = 400_000_000;

/// The record of an edit, and a hash of the file that it left.
pub(crate) fn describe(write: &Write, file: &Located) -> (Edit, u64) {
    let bytes = match &write.content {
        Some(content) => Some(Cow::Borrowed(content.as_bytes())),
        None => disk::read(&file.on_disk, &limits::SOURCE_FILE).ok().map(Cow::Owned),
    };
    let content = bytes.as_deref().filter(|bytes| bytes.len() <= limits::SOURCE_FILE.max);
    let content = content.and_then(text::decode_source);
    let mut edit = Edit { path: file.stored.clone(), created: write.created, ..Edit::default() };
    let Some(content) = content else { return (edit, 0) };
    let image = Image::of(&content);
    let changes = write.replacements.as_deref().filter(|changes| are_within_limit(changes));
    let hunks = changes.and_then(|changes| place_all(changes, &content, &image.0));
    let is_all_new = |hunks: &Vec<Hunk>| {
        let added: usize = hunks.iter().map(|hunk| hunk.added as usize).sum();
        let has_text = image.0.iter().rposition(|line| !line.is_blank()).map_or(0, |last| last + 1);
        added >= has_text && hunks.iter().all(|hunk| hunk.removed.is_empty())
    };
    let looks_created = hunks.as_ref().is_some_and(is_all_new);
    let is_unsure = looks_created && content.len() > WHOLE_FILE_BYTES;
    edit.created |= looks_created && !is_unsure;
    if !file_kinds::holds_secrets(&file.stored) {
        edit.hunks = hunks.filter(|_| !is_unsure);
        edit.lines = Some(image);
        edit.head = Checkout::containing(&file.on_disk).and_then(|checkout| checkout.head());
    }
    (edit, stable_hash(&[content.as_bytes()]))
}

/// What an edit removed from a file that was too large gets no fingerprints either.
fn are_within_limit(changes: &[Replacement]) -> bool {
    let sizes = changes.iter().map(|change| change.old.len().max(change.new.len()));
    sizes.sum::<usize>() <= 2 * limits::SOURCE_FILE.max
}

/// `None` if some hunk is not in the file, as when a formatter ran before the hook read it.
fn place_all(changes: &[Replacement], content: &str, lines: &[Line]) -> Option<Vec<Hunk>> {
    let mut comparisons = MAX_COMPARISONS;
    let mut hunks: Vec<Hunk> = changes
        .iter()
        .map(|change| place(change, content, lines, &mut comparisons))
        .collect::<Option<_>>()?;
    match narrowed_by_order(hunks.clone()) {
        Some(narrowed) => hunks = narrowed,
        None => hunks.sort_by_key(|hunk| hunk.at.first().copied()),
    }
    hunks.iter_mut().for_each(|hunk| hunk.at.truncate(MAX_PLACES));
    Some(hunks)
}

fn place(
    change: &Replacement,
    content: &str,
    lines: &[Line],
    comparisons: &mut usize,
) -> Option<Hunk> {
    let (added, removed) = (Image::of(&change.new).0, Image::of(&change.old));
    let hunk = |at: Vec<usize>, added: usize, removed| {
        Some(Hunk {
            at: at.into_iter().map(|line| line as u32).collect(),
            added: added as u32,
            removed,
        })
    };
    // Claude Code's patches spell tabs as spaces, so the indent is not compared.
    let stands_at = |line: &usize| {
        let there = lines.get(*line..).and_then(|rest| rest.get(..added.len()));
        there.is_some_and(|there| there.iter().zip(&added).all(|(a, b)| a.substance == b.substance))
    };
    if let Some(line) = change.line.filter(stands_at) {
        return hunk(vec![line], added.len(), removed);
    }
    if added.iter().all(|line| line.is_blank()) {
        return hunk(Vec::new(), 0, removed);
    }
    let mut places = Vec::new();
    for (line, there) in lines.windows(added.len()).enumerate() {
        let equal = there.iter().zip(&added).take_while(|(a, b)| a == b).count();
        *comparisons = comparisons.checked_sub(equal + 1)?;
        places.extend((equal == added.len()).then_some(line));
    }
    if !places.is_empty() {
        return hunk(places, added.len(), removed);
    }
    // A search-and-replace can start and end within a line.
    *comparisons = comparisons.checked_sub(content.len())?;
    let start =
        content.find(&change.new).filter(|start| content.rfind(&change.new) == Some(*start))?;
    let (before, after) = (&content[..start], &content[start + change.new.len()..]);
    let (left, right) = (before.rsplit('\n').next()?, after.split('\n').next()?);
    let widened = |middle: &str| Image::of(&[left, middle, right].concat());
    hunk(vec![before.matches('\n').count()], widened(&change.new).0.len(), widened(&change.old))
}

/// Hunks come in the order of the file, which rules out most places of a text that stands twice.
fn narrowed_by_order(mut hunks: Vec<Hunk>) -> Option<Vec<Hunk>> {
    let mut earliest = 0;
    for hunk in hunks.iter_mut().filter(|hunk| !hunk.at.is_empty()) {
        hunk.at.retain(|line| *line >= earliest);
        earliest = hunk.at.first()? + hunk.added;
    }
    let mut latest = u32::MAX;
    for hunk in hunks.iter_mut().rev().filter(|hunk| !hunk.at.is_empty()) {
        hunk.at.retain(|line| line + hunk.added <= latest);
        latest = *hunk.at.last()?;
    }
    Some(hunks)
}
