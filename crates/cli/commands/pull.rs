use anyhow::Result;
use tracer_share::Remote;
use tracer_store::Workspace;
use tracer_store::text::{count, excerpt};

use crate::ui;

/// Fetch the sessions that others have pushed
///
/// A session that has grown is updated. Nothing here is shortened or overwritten.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tracer pull && tracer review")]
pub struct Args {
    /// A remote's name or URL [default: origin]
    #[arg(long)]
    remote: Option<String>,
}

pub fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let remote = Remote::find(workspace, args.remote.as_deref())?;
    let pulled = ui::with_progress("Checking", |progress| {
        tracer_share::pull(&remote, workspace.store(), progress)
    })?;
    pulled.skipped.iter().for_each(|skipped| {
        ui::warn(&format!("skipped {}: {}", excerpt(&skipped.name, 200), skipped.problem))
    });
    pulled.withdrawn.iter().for_each(|id| {
        ui::warn(&format!("session {id} was withdrawn; `tracer rm {id}` deletes your copy"))
    });
    ui::raw(&match pulled.received.len() {
        0 if !pulled.has_ref => "No session has been pushed to that remote yet.\n".into(),
        0 => "Already up to date.\n".into(),
        received => format!("Pulled {}.\n", count(received, "session")),
    })?;
    Ok(())
}
