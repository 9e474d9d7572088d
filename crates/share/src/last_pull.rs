//! Remembers which commits this clone had when it last pulled. The sessions behind a commit that
//! has come since may still be on the remote.

use std::collections::BTreeSet;
use std::path::PathBuf;

use tracer_git::Git;
use tracer_insight::Result;
use tracer_model::{limits, text};
use tracer_store::disk;
use tracer_workspace::Workspace;
use tracer_workspace::checkout::Checkout;

/// All worktrees share it, as they share their commits and their sessions.
fn file_of(workspace: &Workspace) -> Option<PathBuf> {
    Some(Checkout::containing(workspace.root())?.sheltered().join("last-pull"))
}

fn tips_then(workspace: &Workspace) -> String {
    let stored = file_of(workspace).and_then(|file| disk::read(&file, &limits::TRACE_FILE).ok());
    text::decode(&stored.unwrap_or_default()).into()
}

/// Writes nothing unless a commit has come since the last pull.
pub(crate) fn remember(workspace: &Workspace, tips: BTreeSet<String>) -> Result<()> {
    let (git, then) = (Git::at(workspace.root()), tips_then(workspace));
    if let Some(file) = file_of(workspace)
        && git.has_arrival_below(&tips, &Vec::from_iter(then.lines()))?
    {
        disk::create_folder(file.parent().unwrap_or(&file))?;
        disk::replace(&file, &[Vec::from_iter(tips).join("\n").as_bytes()])?;
    }
    Ok(())
}

/// Whether one of these commits has come from elsewhere since the last pull.
pub fn came_since_last_pull(workspace: &Workspace, commits: BTreeSet<String>) -> Result<bool> {
    let has_remotes =
        || Checkout::containing(workspace.root()).is_some_and(|it| it.may_have_remotes());
    if commits.is_empty() || (!has_remotes() && workspace.settings().remote.is_none()) {
        return Ok(false);
    }
    let git = Git::at(workspace.root());
    Ok(git.has_arrival(commits, &Vec::from_iter(tips_then(workspace).lines()))?)
}
