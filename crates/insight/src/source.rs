//! Source text for a page, which may be served or passed on, and so shows less than a terminal may.

use std::collections::BTreeSet;

use serde::Serialize;
use tracer_git::Git;
use tracer_model::file_kinds;
use tracer_model::paths::{self, Platform};
use tracer_store::Store;

use crate::archive::Archive;
use crate::error::Result;
use crate::timeline::Timeline;
use crate::why::{Evidence, Question};

const MAX_FILES: usize = 200;

/// Lines that a step wrote and that are still there.
#[derive(Debug, Serialize)]
pub struct Surviving {
    pub step_id: String,
    pub path: String,
    pub start: usize,
    pub lines: Vec<String>,
}

impl Archive<'_> {
    /// Those of the paths that lie in the work tree, links followed, and that neither hold secrets
    /// nor are ignored by git.
    pub fn showable<'p>(&self, wanted: &[&'p str]) -> Result<Vec<&'p str>> {
        let root = self.workspace.root();
        let is_plain = |path: &str| {
            paths::is_inside(path)
                && paths::tidy(path) == path
                && !path.split('/').any(|part| part.eq_ignore_ascii_case(".git"))
                && !paths::may_be_alias(Platform::CURRENT, path)
                && !Store::owns(&path.to_lowercase())
                && !file_kinds::holds_secrets(path)
        };
        let with_target = |path: &&'p str| {
            // A file that is gone can still be asked about in a commit.
            let target = dunce::canonicalize(root.join(path))
                .map_or((*path).into(), |file| self.workspace.shown_path(&file));
            (is_plain(path) && is_plain(&target)).then_some((*path, target))
        };
        let plain: Vec<(&str, String)> = wanted.iter().filter_map(with_target).collect();
        let names: Vec<&str> = plain.iter().flat_map(|(path, target)| [*path, target]).collect();
        let ignored = Git::at(root).ignored(&names)?;
        Ok(plain
            .iter()
            .filter(|(path, target)| !ignored.contains(*path) && !ignored.contains(target))
            .map(|(path, _)| *path)
            .collect())
    }

    /// What is left of the work of one step, or of all.
    pub fn surviving(&self, timeline: &Timeline, only: Option<usize>) -> Result<Vec<Surviving>> {
        let edits = timeline.actions.iter().filter(|action| {
            action.step.is_some() && only.is_none_or(|only| action.step == Some(only))
        });
        let edited: BTreeSet<&str> =
            edits.filter_map(|action| action.record.action.changed_path()).collect();
        let only = only.and_then(|step| timeline.session.steps.get(step));
        let mut surviving = Vec::new();
        for path in self.showable(&edited.into_iter().take(MAX_FILES).collect::<Vec<_>>())? {
            let Ok(explanation) = self.try_explaining(&Question::without_commits(path))? else {
                continue;
            };
            let own = explanation.ranges.iter().filter(|range| {
                range.evidence == Evidence::Observed
                    && range.decision.session_id.as_ref() == Some(&timeline.session.id)
            });
            for range in own {
                let step_id = range
                    .decision
                    .step_id
                    .clone()
                    .filter(|id| only.is_none_or(|only| only.step_id == *id));
                let lines = explanation.lines[range.start - 1..range.end].to_vec();
                surviving.extend(step_id.map(|step_id| Surviving {
                    step_id,
                    path: path.into(),
                    start: range.start,
                    lines,
                }));
            }
        }
        Ok(surviving)
    }
}
