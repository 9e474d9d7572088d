//! The files of a diff, with their text before and after.

use std::ops::Range;
use std::path::Path;

use imara_diff::{Algorithm, Diff, InternedInput};
use schemars::JsonSchema;
use serde::Serialize;
use tracer_git::{Change, Git};
use tracer_lineage::likeness::Contents;
use tracer_model::fingerprint::{Image, Line};
use tracer_model::{RepoPath, file_kinds, limits, text};
use tracer_store::disk;

use super::branch::Branch;
use crate::error::Result;
use crate::repository::Repository;

/// Every deleted file is compared with every new one, so there must not be too many pairs.
const RENAME_PAIRS: usize = 250_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Added,
    Modified,
    Deleted,
    Renamed,
}

#[derive(Default)]
pub(super) struct Text {
    pub lines: Vec<String>,
    pub image: Vec<Line>,
}

pub(super) struct ChangedFile {
    pub path: RepoPath,
    pub old_path: Option<RepoPath>,
    pub status: Status,
    /// Binary, very large, a symlink or a submodule. Both texts are empty then.
    pub binary: bool,
    pub generated: bool,
    pub old: Text,
    pub new: Text,
}

impl Text {
    fn of(bytes: &[u8]) -> Option<Self> {
        let text = text::decode_source(bytes).filter(|_| bytes.len() <= limits::SOURCE_FILE.max)?;
        Some(Self { lines: text.lines().map(Into::into).collect(), image: Image::of(&text).0 })
    }
}

/// A file at the head of the branch.
pub(super) fn read_head(
    root: &Path,
    repository: &mut Repository,
    branch: &Branch,
    path: &RepoPath,
) -> Result<Option<Vec<u8>>> {
    match &branch.head {
        Some(head) => repository.read(head, &root.join(path)),
        None => Ok(disk::read(&root.join(path), &limits::PAYLOAD).ok()),
    }
}

pub(super) fn changed(
    root: &Path,
    repository: &mut Repository,
    branch: &Branch,
) -> Result<Vec<ChangedFile>> {
    let git = Git::at(root);
    let changes = git.changes(&branch.base, branch.head.as_deref())?;
    let loaded =
        changes.into_iter().filter_map(|change| load(root, repository, branch, change).transpose());
    let mut files: Vec<ChangedFile> = loaded.collect::<Result<_>>()?;
    pair_renames(&mut files);
    let generated = git.generated(files.iter().map(|file| &*file.path))?;
    for file in &mut files {
        file.generated =
            file_kinds::is_lock_file(&file.path) || generated.contains(file.path.as_str());
    }
    files.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(files)
}

/// `None` for a file that has not really changed.
fn load(
    root: &Path,
    repository: &mut Repository,
    branch: &Branch,
    change: Change,
) -> Result<Option<ChangedFile>> {
    let Change { old_path, new_path, mode_changed, is_special } = change;
    let (old_path, new_path) = (old_path.map(RepoPath::from), new_path.map(RepoPath::from));
    let status = match (&old_path, &new_path) {
        (None, _) => Status::Added,
        (_, None) => Status::Deleted,
        (old, new) if old == new => Status::Modified,
        _ => Status::Renamed,
    };
    let path = new_path.clone().or(old_path.clone()).filter(|path| !path.is_tracers_own());
    let Some(path) = path else { return Ok(None) };
    let absent = || Ok(Some(Vec::new()));
    let (before, after) = match is_special {
        true => (None, None),
        false => (
            old_path
                .as_ref()
                .map_or_else(absent, |old| repository.read(&branch.base, &root.join(old)))?,
            new_path.map_or_else(absent, |new| read_head(root, repository, branch, &new))?,
        ),
    };
    let texts = before.as_deref().and_then(Text::of).zip(after.as_deref().and_then(Text::of));
    // A work tree's line ends may differ from the repository's by configuration alone.
    let has_same_lines =
        branch.head.is_none() && texts.as_ref().is_some_and(|(old, new)| old.lines == new.lines);
    if status == Status::Modified
        && !mode_changed
        && (has_same_lines || (before.is_some() && before == after))
    {
        return Ok(None);
    }
    let (binary, (old, new)) = (texts.is_none(), texts.unwrap_or_default());
    let old_path = old_path.filter(|_| status == Status::Renamed);
    Ok(Some(ChangedFile { path, old_path, status, binary, generated: false, old, new }))
}

/// git does not see the rename of a file whose new name is still untracked.
fn pair_renames(files: &mut Vec<ChangedFile>) {
    let with = |status: Status| {
        (0..files.len()).filter(|index| files[*index].status == status).collect::<Vec<_>>()
    };
    let (deleted, added) = (with(Status::Deleted), with(Status::Added));
    if deleted.is_empty() || deleted.len() * added.len() > RENAME_PAIRS {
        return;
    }
    let mut added: Vec<(usize, Contents)> =
        added.into_iter().map(|index| (index, Contents::of(&files[index].new.image))).collect();
    for gone in deleted.into_iter().rev() {
        let contents = Contents::of(&files[gone].old.image);
        let similar = (0..added.len()).filter(|candidate| added[*candidate].1.resembles(&contents));
        let Some(best) = similar.min_by_key(|candidate| added[*candidate].1.distance(&contents))
        else {
            continue;
        };
        let (old_path, old) =
            (std::mem::take(&mut files[gone].path), std::mem::take(&mut files[gone].old));
        let renamed = &mut files[added.swap_remove(best).0];
        (renamed.status, renamed.old_path, renamed.old) = (Status::Renamed, Some(old_path), old);
    }
    files.retain(|file| !file.path.is_empty());
}

impl ChangedFile {
    /// The old and the new lines of each hunk, counted from 0.
    pub(super) fn hunks(&self) -> Vec<(Range<usize>, Range<usize>)> {
        let mut input = InternedInput::default();
        input.update_before(self.old.lines.iter().map(String::as_str));
        input.update_after(self.new.lines.iter().map(String::as_str));
        let mut diff = Diff::compute(Algorithm::Myers, &input);
        diff.postprocess_lines(&input);
        let wide = |lines: Range<u32>| lines.start as usize..lines.end as usize;
        diff.hunks().map(|hunk| (wide(hunk.before), wide(hunk.after))).collect()
    }

    pub(super) fn names(&self) -> Vec<RepoPath> {
        [&self.path].into_iter().chain(&self.old_path).cloned().collect()
    }
}
