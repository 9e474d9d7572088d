use std::io::{self, IsTerminal, Read};

use anyhow::Result;
use tracer_insight::why::{self, GitStatus, Question};
use tracer_insight::{Freshness, location};
use tracer_model::{limits, text};
use tracer_store::Workspace;

use crate::{records, ui, values};

/// Show the decision behind a line of code, a file, or the frames of a stack trace
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tracer why src/auth.py:42\n  tracer why src/auth.py\n  tracer why - --rev v2.3.0 < traceback.txt"
)]
pub struct Args {
    /// PATH, PATH:LINE or PATH:FROM-TO, or - to read a stack trace or compiler output from stdin
    #[arg(value_name = "PATH[:LINE] | -")]
    location: String,
    /// Ask about the file as it is in this commit
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// Show every parent step, and cut no list short
    #[arg(long, short)]
    verbose: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    if args.location == "-" {
        return stack(workspace, args);
    }
    let exists = |path: &str| workspace.root().join(values::repo_path(workspace, path)).exists();
    let (path, lines) = location::split(&args.location, exists)?;
    let question = Question {
        path: values::repo_path(workspace, path),
        lines,
        revision: args.rev.clone(),
        without_commits: false,
    };
    let archive = records::open(workspace, Freshness::Quick)?;
    let explanation = why::explain(&archive, &question)?;
    ui::warn_unreadable(&archive.unreadable_images());
    warn_if_git_failed([&explanation.git]);
    let write = if question.lines.is_some() {
        tracer_render::why::lines
    } else {
        tracer_render::why::whole_file
    };
    Ok(ui::present(args.json, &explanation, |page| write(page, &explanation, args.verbose))?)
}

fn stack(workspace: &Workspace, args: &Args) -> Result<()> {
    if io::stdin().is_terminal() {
        ui::note("Paste the stack trace, then press Ctrl-D (on Windows, Ctrl-Z and Enter).");
    }
    let mut bytes = Vec::new();
    io::stdin().take(limits::PAYLOAD.max as u64 + 1).read_to_end(&mut bytes)?;
    limits::PAYLOAD.check("the input", bytes.len())?;
    let (input, folder) = (text::decode(&bytes), values::working_folder(workspace));
    let archive = records::open(workspace, Freshness::Quick)?;
    let stack = why::explain_stack(&archive, &input, args.rev.as_deref(), &folder)?;
    ui::warn_unreadable(&archive.unreadable_images());
    warn_if_git_failed(stack.frames.iter().map(|frame| &frame.git));
    Ok(ui::present(args.json, &stack, |page| {
        tracer_render::why::stack(page, &stack, args.verbose)
    })?)
}

fn warn_if_git_failed<'a>(statuses: impl IntoIterator<Item = &'a GitStatus>) {
    if let Some(error) = statuses.into_iter().find_map(|status| status.git_error.as_ref()) {
        ui::warn(&format!("the commits of these lines are unknown: {error}"));
    }
}
