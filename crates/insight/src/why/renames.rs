//! Follows a file across a rename.

use std::collections::HashSet;

use tracer_git::{Blame, Commit};
use tracer_model::fingerprint::Line;
use tracer_model::record::Edit;

use super::history::{Change, Edits, Subject};
use super::likeness::{self, ASKED_SKETCH, Contents};
use super::repository::Repository;
use crate::archive::Archive;
use crate::error::Result;

const RENAMES_TRIED: usize = 8;

impl Archive<'_> {
    /// A committed version, under another name, of a file that an edit has created.
    pub(super) fn before_rename(
        &self,
        repository: &mut Repository,
        edit: &Edit,
        lines: &[Line],
        names: &[String],
        blame: &Blame,
    ) -> Option<Vec<Line>> {
        let file = |name: &String| self.workspace.root().join(name);
        let in_head =
            edit.head.iter().flat_map(|head| names.iter().map(move |name| (head, file(name))));
        let named = |commit: &Commit| repository.top.join(&commit.file);
        // The present name, and any between it and the edit's, came later than the edit.
        let mut commits = blame.commits();
        let own =
            commits.iter().find(|commit| named(commit) == file(&edit.path)).map(|own| own.time);
        commits.retain(|commit| own.is_none_or(|own| commit.time <= own));
        let others = in_head
            .chain(commits.into_iter().map(|commit| (&commit.id, named(commit))))
            .filter(|(_, name)| *name != file(&edit.path) && *name != file(&names[0]));
        let (others, contents): (Vec<_>, _) =
            (others.take(RENAMES_TRIED).collect(), Contents::of(lines));
        others
            .iter()
            .filter_map(|(commit, name)| repository.lines(commit, name))
            .find(|former| Contents::of(former).resembles(&contents))
    }

    /// Finds former names that git cannot know, because the rename came before any commit or a
    /// squash has hidden it. A file that is still there was copied, not renamed.
    pub(super) fn add_renamed(
        &self,
        subject: &mut Subject,
        names: &mut Vec<String>,
        edits: &mut Edits,
    ) -> Result<()> {
        let image = |(_, edit): &(Change, Edit)| edit.lines.clone().unwrap_or_default().0;
        let mut successor = edits
            .iter()
            .min_by_key(|(change, _)| change.sorts_at)
            .map_or_else(|| subject.lines.to_vec(), image);
        let mut tried = HashSet::new();
        while tried.len() < RENAMES_TRIED {
            let hashes = serde_json::json!(likeness::sketch(&successor, ASKED_SKETCH)).to_string();
            let sql = "SELECT path FROM sketches WHERE hash IN (SELECT value FROM json_each(?))
                       GROUP BY path ORDER BY count(*) DESC, path LIMIT 16";
            let mut is_gone = |name: &String| {
                let file = self.workspace.root().join(name);
                match subject.commit.zip(subject.repository.as_mut()) {
                    Some((commit, repository)) => repository.read(commit, &file).is_none(),
                    None => !file.exists(),
                }
            };
            let mut candidates = self.column::<String>(sql, [hashes])?.into_iter();
            let Some(name) = candidates
                .find(|name| !names.contains(name) && !tried.contains(name) && is_gone(name))
            else {
                break;
            };
            tried.insert(name.clone());
            let (older, contents) = (self.edits_of(&name)?, Contents::of(&successor));
            let (head, file) = (
                older.last().and_then(|(_, edit)| edit.head.as_ref()),
                self.workspace.root().join(subject.path),
            );
            // A file that was committed while the other was still being edited is not that file.
            if head
                .zip(subject.repository.as_mut())
                .is_some_and(|(head, repository)| repository.read(head, &file).is_some())
            {
                continue;
            }
            if older
                .iter()
                .rev()
                .take(RENAMES_TRIED)
                .any(|edit| Contents::of(&image(edit)).is_surely(&contents))
            {
                successor = older.first().map(image).unwrap_or_default();
                edits.extend(older);
                names.push(name);
            }
        }
        Ok(())
    }
}
