//! Finds the sessions of a change by its content. After a squash merge, neither the name of their
//! branch nor their commits are among those under review.

use std::collections::HashSet;

use tracer_index::Change;
use tracer_lineage::diff::key;
use tracer_lineage::likeness;
use tracer_model::Timestamp;

use super::causes::Causes;
use super::files::{ChangedFile, Status};
use crate::error::Result;
use crate::history::Attribution;

impl Causes<'_> {
    pub(super) fn adopt_sessions_of(
        &mut self,
        file: &ChangedFile,
        attribution: Option<&Attribution>,
    ) -> Result<()> {
        let last = match (&file.texts, attribution) {
            (Some((old, new)), Some(Attribution { lineage, changes, versions, .. })) => {
                let known: HashSet<u64> = old.image.iter().map(key).collect();
                let is_telling = |line: &usize| {
                    likeness::is_distinctive(&new.image[*line])
                        && !known.contains(&key(&new.image[*line]))
                };
                for line in file.hunks.iter().flat_map(|hunk| hunk.new.clone()).filter(is_telling) {
                    lineage.owners[line]
                        .map(|owner| self.adopt(&changes[owner.version]))
                        .transpose()?;
                }
                changes
                    .last()
                    .filter(|_| {
                        versions.last().is_some_and(|last| last.lines.iter().eq(&new.image))
                    })
                    .cloned()
            }
            _ if file.status == Status::Deleted => self
                .archive
                .index
                .changes_without_lines(&file.path)?
                .pop()
                .filter(|it| it.is_deletion),
            _ => None,
        };
        // A session that only removed has no lines to show. It is known by having left the file
        // just as it is, after the base last had it changed.
        if let Some(last) = last
            && !self.may_be_from(&last, None)?
            && self
                .archive
                .session(&last.session)?
                .is_none_or(|session| self.branch.may_have_merged(&session))
            && let Some(name) =
                self.repository.name_of(&self.archive.workspace.root().join(&file.path))
            && let Some(changed) = self.repository.git.last_changed(&self.branch.base, &name)?
            && Timestamp(changed.saturating_mul(1_000_000)) < last.at
        {
            self.adopt(&last)?;
        }
        Ok(())
    }

    fn adopt(&mut self, change: &Change) -> Result<()> {
        if !self.branch.has_session(&change.session) {
            self.branch.adopt(&change.session, self.archive.session(&change.session)?.as_deref());
        }
        Ok(())
    }
}
