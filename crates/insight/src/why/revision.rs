//! The agents' lines in every file of one commit.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Serialize;
use tracer_git::{Blame, Git};
use tracer_model::fingerprint::Image;
use tracer_model::{limits, paths, text};

use super::history::Subject;
use super::repository::Repository;
use crate::archive::Archive;
use crate::error::{Error, Result};

/// The lines of one file that one step wrote, or one session without declaring them.
#[derive(Debug, Serialize)]
pub struct Contribution {
    pub session_id: String,
    pub step_id: Option<String>,
    pub reason: Option<String>,
    pub model: Option<String>,
    /// Counted from 1, with the end included.
    pub ranges: Vec<(usize, usize)>,
}

impl Archive<'_> {
    /// Gives each file that has such lines to `visit`, by its path from the top of the repository.
    pub fn contributions<E: From<Error>>(
        &self,
        commit: &str,
        mut visit: impl FnMut(&str, Vec<Contribution>) -> Result<(), E>,
    ) -> Result<(), E> {
        let (root, no_blame) = (self.workspace.root(), Blame::default());
        let git = Git::at(root);
        let files: BTreeSet<String> =
            git.files(Some(commit)).map_err(Error::from)?.into_iter().collect();
        let edited: HashSet<String> = self
            .column("SELECT DISTINCT path FROM changes WHERE has_lines", [])?
            .into_iter()
            .collect();
        // A file that was edited and is not here may have been renamed to any other of its kind.
        let renamed: HashSet<String> = edited
            .iter()
            .filter(|path| !files.contains(*path))
            .map(|path| paths::extension(path))
            .collect();
        let later = git.all_descendants(commit);
        let Some(mut repository) = Repository::containing(root) else { return Ok(()) };
        for path in files
            .iter()
            .filter(|path| edited.contains(*path) || renamed.contains(&paths::extension(path)))
        {
            let bytes = repository
                .read(commit, &root.join(path))
                .filter(|bytes| bytes.len() <= limits::SOURCE_FILE.max);
            let Some(image) =
                bytes.as_deref().and_then(text::decode_source).map(|source| Image::of(&source))
            else {
                continue;
            };
            let name = repository.name_of(&root.join(path)).unwrap_or(path.clone());
            let mut subject = Subject {
                path,
                lines: &image.0,
                commit: Some(commit),
                later: Some(&later),
                repository: Some(&mut repository),
                with_gaps: false,
            };
            let attribution = self.attribute_as(&mut subject, BTreeSet::new(), &|| &no_blame)?;
            let mut by_step: BTreeMap<(&str, Option<usize>), Contribution> = BTreeMap::new();
            for (line, writer) in attribution
                .writers
                .iter()
                .enumerate()
                .filter_map(|(line, writer)| Some((line + 1, (*writer)?)))
            {
                let change = &attribution.changes[writer.change];
                let Contribution { ranges, .. } =
                    match by_step.entry((&change.session, change.step)) {
                        Entry::Occupied(known) => known.into_mut(),
                        Entry::Vacant(new) => {
                            let super::Decision { step_id, reason, model, .. } =
                                self.decision_of(change, &attribution.names)?;
                            new.insert(Contribution {
                                session_id: change.session.clone(),
                                step_id,
                                reason,
                                model,
                                ranges: Vec::new(),
                            })
                        }
                    };
                match ranges.last_mut() {
                    Some((_, end)) if *end + 1 == line => *end = line,
                    _ => ranges.push((line, line)),
                }
            }
            if !by_step.is_empty() {
                visit(&name, by_step.into_values().collect())?;
            }
        }
        Ok(())
    }
}
