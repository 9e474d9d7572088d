use std::path::PathBuf;

use anyhow::Result;

/// Watch a scripted agent refactor a small app, and trace the bug that it leaves
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tracer demo")]
pub struct Args {
    /// A new or empty folder for the copy of the app [default: a temporary one]
    dir: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<()> {
    crate::demo::run(args.dir.as_deref())
}
