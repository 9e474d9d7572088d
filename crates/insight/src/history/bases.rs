//! Finds the committed file that an edit started from.

use std::rc::Rc;

use tracer_lineage::Base;
use tracer_model::record::Hunk;

use super::subject::Subject;
use crate::archive::Archive;
use crate::edits::RecordedEdit;
use crate::error::Result;

/// An editor may write a file of this many bytes whole, without having read it or making it new.
const LARGE_SUBSTANCE: u64 = 100_000;

/// No version comes before a file's `first` edit, so its base is needed unless its hunks say all.
pub(super) fn prepare(subject: &mut Subject, first: Option<&RecordedEdit>) {
    let says_all = |hunks: &Vec<Hunk>| hunks.iter().all(|hunk| hunk.at.len() == 1);
    if first.is_some_and(|it| !it.edit.created && !it.edit.hunks.as_ref().is_some_and(says_all)) {
        subject.repository.iter_mut().for_each(|it| it.objects.prepare());
    }
}

pub(super) fn before_edit(
    archive: &Archive,
    subject: &mut Subject,
    RecordedEdit { change, edit, lines, .. }: &RecordedEdit,
) -> Result<Base> {
    let is_small =
        lines.iter().map(|line| u64::from(line.substance.len)).sum::<u64>() < LARGE_SUBSTANCE;
    // An editor reads a file before it edits one, so a file that was not read is probably new.
    let mut is_new = !change.was_read && is_small;
    if let Some((repository, head)) = subject.repository.as_deref_mut().zip(edit.head.as_ref()) {
        let mut base = repository.lines(head, &archive.workspace.root().join(&edit.path))?;
        if base.is_none() && !repository.has(head)? {
            // A squash or a rebase has taken that commit away, and an older one must do.
            let mut commits = subject.blame.get().commits().into_iter();
            if let Some(older) = commits.find(|commit| commit.time < change.at.0 / 1_000_000) {
                base = repository.lines(&older.id, &repository.top.join(&older.file))?;
            }
            is_new = false;
        }
        if base.is_some() {
            return Ok(base);
        }
    }
    let session = archive.session(&change.session)?;
    let step =
        session.as_ref().zip(change.step).and_then(|(session, step)| session.steps.get(step));
    is_new |= step.is_some_and(|step| step.files_created.contains(&edit.path));
    Ok(is_new.then(Rc::default))
}
