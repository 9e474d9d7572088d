use anyhow::Result;
use tracer_insight::audit::Audit;
use tracer_store::Workspace;

use crate::records::SessionArgs;
use crate::{failure, ui};

/// Report where a session's account and its actions disagree, and what it left undone
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tracer audit\n  tracer audit a1b2 --check")]
pub struct Args {
    #[command(flatten)]
    session: SessionArgs,
    /// Exit 1 if a finding is a warning or worse
    #[arg(long)]
    check: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let (archive, _, timeline) = args.session.load(workspace)?;
    let audit = Audit::new(&timeline, &archive);
    let shown = ui::present(args.json, &audit, |page| tracer_render::audit::write(page, &audit));
    failure::checked(shown, args.check && audit.fails_check())
}
