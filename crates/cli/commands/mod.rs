//! One file for each command: its arguments, then `run`.

mod audit;
mod completions;
mod demo;
mod doctor;
mod export;
pub mod hook;
mod init;
mod ls;
mod mark;
mod mcp;
mod pull;
mod push;
mod render;
mod review;
mod rm;
mod search;
mod serve;
mod stats;
mod uninstall;
mod why;

use std::path::{Path, PathBuf};

use anyhow::Result;
use tracer_insight::{Archive, Error, Freshness, Target, Timeline};
use tracer_store::{Search, Workspace};

/// Records why a coding agent changed your code, and checks its account against what it did
///
/// With no command, and input that is not a terminal, tracer serves MCP.
#[derive(clap::Parser)]
#[command(name = "tracer", bin_name = "tracer", version, max_term_width = 100)]
#[command(after_help = "Examples:\n  tracer demo\n  tracer init\n  tracer why src/auth.py:42")]
pub struct Cli {
    /// The project's folder [default: TRACER_ROOT, or the nearest with .git or .cursor/traces]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    pub root: Option<PathBuf>,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Args),
    Doctor(doctor::Args),
    Demo(demo::Args),
    Ls(ls::Args),
    Render(render::Args),
    Audit(audit::Args),
    Why(why::Args),
    Search(search::Args),
    Review(review::Args),
    Push(push::Args),
    Pull(pull::Args),
    Serve(serve::Args),
    Mark(mark::Args),
    Stats(stats::Args),
    Export(export::Args),
    Rm(rm::Args),
    Uninstall(uninstall::Args),
    Completions(completions::Args),
    /// Serve the MCP tools on stdin and stdout (the editor runs this)
    #[command(after_help = "Example:\n  tracer mcp --root ~/work/shop")]
    Mcp,
    /// Record one hook event from stdin (the editor runs this)
    ///
    /// Whatever happens, it prints {} and exits 0. `tracer doctor` shows what it could not record.
    #[command(after_help = "Example:\n  tracer hook < payload.json")]
    Hook,
}

impl Command {
    pub fn run(self, root: Option<&Path>) -> Result<()> {
        let workspace = || {
            let search = Search::new(root);
            search.mistake().map_or_else(|| search.find(), Err)
        };
        match &self {
            Self::Init(args) => init::run(&workspace()?, args),
            Self::Doctor(args) => doctor::run(&workspace()?, args),
            Self::Demo(args) => demo::run(args),
            Self::Ls(args) => ls::run(&workspace()?, args),
            Self::Render(args) => render::run(&workspace()?, args),
            Self::Audit(args) => audit::run(&workspace()?, args),
            Self::Why(args) => why::run(&workspace()?, args),
            Self::Search(args) => search::run(&workspace()?, args),
            Self::Review(args) => review::run(&workspace()?, args),
            Self::Push(args) => push::run(&workspace()?, args),
            Self::Pull(args) => pull::run(&workspace()?, args),
            Self::Serve(args) => serve::run(workspace()?, args),
            Self::Mark(args) => mark::run(&workspace()?, args),
            Self::Stats(args) => stats::run(&workspace()?, args),
            Self::Export(args) => export::run(&workspace()?, args),
            Self::Rm(args) => rm::run(&workspace()?, args),
            Self::Uninstall(args) => uninstall::run(&workspace()?, args),
            Self::Completions(args) => completions::run(args),
            Self::Mcp => mcp::run(root),
            Self::Hook => Ok(()),
        }
    }
}

#[derive(clap::Args)]
struct SessionArgs {
    /// An id, a unique prefix, DATE/ID, a path, or "latest" [default: latest]
    #[arg(value_name = "SESSION")]
    given: Option<String>,
    /// The same as SESSION
    #[arg(long, value_name = "DATE/ID", conflicts_with = "given")]
    session: Option<String>,
}

impl SessionArgs {
    /// Loads the session, and warns of those of its files that cannot be read.
    fn load(&self, workspace: &Workspace) -> Result<(Target, Timeline)> {
        let given = self.given.as_deref().or(self.session.as_deref()).unwrap_or("latest");
        let load = |freshness| {
            Archive::ask(workspace, freshness, |archive| {
                let target = archive.select(given)?;
                // The latest session may be one that cannot be read.
                let hidden = if given == "latest" { archive.unreadable()? } else { Vec::new() };
                Ok((archive.timeline(&target)?, target, hidden))
            })
        };
        let (timeline, target, hidden) = match load(Freshness::Quick) {
            Err(Error::Question { .. }) => load(Freshness::Full),
            loaded => loaded,
        }?;
        crate::ui::warn_unreadable(if hidden.is_empty() { &timeline.unreadable } else { &hidden });
        Ok((target, timeline))
    }
}

fn ask<T>(
    workspace: &Workspace,
    question: impl Fn(&Archive) -> tracer_insight::Result<T>,
) -> Result<T> {
    ask_with(workspace, Freshness::Quick, question)
}

/// For a question about every session, which is worth a look at every file.
fn ask_fully<T>(
    workspace: &Workspace,
    question: impl Fn(&Archive) -> tracer_insight::Result<T>,
) -> Result<T> {
    ask_with(workspace, Freshness::Full, question)
}

/// What cannot be read may be just what would have changed the answer, so it is named.
fn ask_with<T>(
    workspace: &Workspace,
    freshness: Freshness,
    question: impl Fn(&Archive) -> tracer_insight::Result<T>,
) -> Result<T> {
    let (unreadable, answer) = Archive::ask(workspace, freshness, |archive| {
        Ok((archive.unreadable()?, question(archive)?))
    })?;
    crate::ui::warn_unreadable(&unreadable);
    Ok(answer)
}
