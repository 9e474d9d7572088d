//! How every command puts a question to the store.

use anyhow::Result;
use tracer_insight::{Archive, Error, Freshness, Target, Timeline};
use tracer_store::Workspace;

use crate::ui;

/// What cannot be read may be just what would have changed the answer, so it is named.
pub fn ask<T>(
    workspace: &Workspace,
    freshness: Freshness,
    question: impl Fn(&Archive) -> tracer_insight::Result<T>,
) -> Result<T> {
    let (unreadable, answer) = Archive::ask(workspace, freshness, |archive| {
        Ok((archive.unreadable()?, question(archive)?))
    })?;
    ui::warn_unreadable(&unreadable);
    Ok(answer)
}

pub const SESSION_HELP: &str = "An id, a unique prefix, DATE/ID, a path, or \"latest\"";

#[derive(clap::Args)]
pub struct SessionArgs {
    #[arg(value_name = "SESSION", help = format!("{SESSION_HELP} [default: latest]"))]
    given: Option<String>,
    /// The same as SESSION
    #[arg(long, value_name = "DATE/ID", conflicts_with = "given")]
    session: Option<String>,
}

impl SessionArgs {
    /// Loads the session, and warns of those of its files that cannot be read.
    pub fn load(&self, workspace: &Workspace) -> Result<(Target, Timeline)> {
        let given = self.given.as_deref().or(self.session.as_deref()).unwrap_or("latest");
        let load = |freshness| {
            Archive::ask(workspace, freshness, |archive| {
                let target = archive.select(given)?;
                let timeline = archive.timeline(&target)?;
                // What cannot be read may be a later session, or all that the hooks saw of this one.
                let mut hidden = archive.unreadable()?;
                hidden.retain(|damage| {
                    given == "latest"
                        || (!timeline.is_observed() && damage.file.ends_with(".jsonl"))
                });
                Ok((timeline, target, hidden))
            })
        };
        let (timeline, target, mut hidden) = match load(Freshness::Quick) {
            Err(Error::Question { .. }) => load(Freshness::Full),
            loaded => loaded,
        }?;
        hidden.retain(|damage| timeline.unreadable.iter().all(|own| own.file != damage.file));
        ui::warn_unreadable(&[&timeline.unreadable[..], &hidden].concat());
        Ok((target, timeline))
    }
}
