//! The files of a commit with some of its parts taken out.

use std::collections::{BTreeSet, HashSet};

use tracer_git::{Mirror, Placed, Side};
use tracer_insight::review::What;

use crate::error::Result;
use crate::parts::{Lines, Part};

/// `parts` are all those of the commit, file by file, and `out` the indexes of those to take out.
pub(crate) fn changes(
    mirror: &Mirror,
    parts: &[Part],
    out: &BTreeSet<usize>,
) -> Result<Vec<Placed>> {
    let (mut changes, mut objects, mut next) = (Vec::new(), mirror.git.objects(), 0);
    for of_file in parts.chunk_by(|a, b| std::ptr::eq(a.file, b.file)) {
        let first = next;
        next += of_file.len();
        let taken = Vec::from_iter(out.range(first..next).map(|index| &parts[*index]));
        let Some(file) = taken.first().map(|part| part.file) else { continue };
        changes.extend(file.new.iter().map(|new| (new.path.clone(), None)));
        let placed =
            |path: &str, mode, id: Option<String>| (path.to_owned(), id.map(|id| (mode, id)));
        let Some(new) = file.new.as_ref().filter(|_| taken.len() < of_file.len()) else {
            changes.extend(file.old.iter().map(|old| placed(&old.path, old.mode, old.id.clone())));
            continue;
        };
        let side = |undone_by: &[What]| {
            file.old
                .as_ref()
                .filter(|_| taken.iter().any(|it| undone_by.contains(&it.what)))
                .unwrap_or(new)
        };
        let content = side(&[What::Binary, What::Submodule]);
        let lines = Vec::from_iter(taken.iter().filter_map(|part| part.lines.as_ref()));
        let id =
            if lines.is_empty() {
                content.id.clone()
            } else {
                let mut read = |side: Option<&Side>| match side.and_then(|side| side.id.as_ref()) {
                    Some(id) => objects.blob(id, u64::MAX).map(Option::unwrap_or_default),
                    None => Ok(Vec::new()),
                };
                Some(mirror.store(
                    "blob",
                    &without(&read(file.old.as_ref())?, &read(Some(new))?, &lines),
                )?)
            };
        changes.push(placed(
            &side(&[What::Renamed]).path,
            side(&[What::Mode, What::Binary, What::Submodule]).mode,
            id,
        ));
    }
    Ok(changes)
}

/// The new text without what `taken` added, and with what it removed.
fn without(old: &[u8], new: &[u8], taken: &[&Lines]) -> Vec<u8> {
    let [old, new] =
        [old, new].map(|text| Vec::from_iter(text.split_inclusive(|byte| *byte == b'\n')));
    let dropped: HashSet<usize> = taken.iter().flat_map(|lines| lines.added.clone()).collect();
    let mut restored = Vec::from_iter(
        taken.iter().flat_map(|it| it.removed.iter().map(|line| (*line, it.added.end))),
    );
    restored.sort_unstable();
    let (mut restored, mut text) = (restored.into_iter().peekable(), Vec::new());
    for place in 0..=new.len() {
        let coming_back = std::iter::from_fn(|| restored.next_if(|(_, before)| *before <= place));
        let lines = coming_back
            .filter_map(|(line, _)| old.get(line))
            .chain(new.get(place).filter(|_| !dropped.contains(&place)));
        for line in lines {
            // Either text may have ended without a line break.
            text.extend(text.last().is_some_and(|last| *last != b'\n').then_some(b'\n'));
            text.extend_from_slice(line);
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use tracer_git::DiffHunk;

    use super::*;

    #[test]
    fn each_part_of_a_hunk_goes_back_to_its_own_place() {
        let hunk = &DiffHunk::default();
        let part = |added, removed: usize| Lines { hunk, added, removed: vec![removed] };
        let (first, removal, last) = (part(1..3, 1), part(3..3, 2), part(3..4, 3));
        let text = |taken: &[&Lines]| {
            String::from_utf8(without(b"0\na\nx\nb", b"0\nA\nA\nB\n", taken)).unwrap()
        };
        assert_eq!(text(&[&first]), "0\na\nB\n");
        assert_eq!(text(&[&removal]), "0\nA\nA\nx\nB\n");
        assert_eq!(text(&[&last]), "0\nA\nA\nb");
        assert_eq!(text(&[&last, &removal, &first]), "0\na\nx\nb");
    }
}
