use std::io::{self, IsTerminal, Read};

use anyhow::Result;
use tracer_insight::why::{self, Frame, GitStatus, Question};
use tracer_insight::{Freshness, location};
use tracer_model::{limits, text};
use tracer_workspace::Workspace;

use crate::{records, ui, values};

/// Show the decision behind a line, a function, a file, or a stack trace's frames
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tracer why src/auth.py:42\n  tracer why src/auth.py::Session::refresh\n  tracer why src/auth.py --agent-only\n  tracer why - --rev v2.3.0 < traceback.txt"
)]
pub struct Args {
    /// PATH, PATH:LINE, PATH:FROM-TO or PATH::NAME, or - to read a stack trace or compiler output from stdin
    #[arg(value_name = "PATH[:LINE] | -")]
    location: String,
    /// Ask about the file as it is in this commit
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    /// Leave out the lines, or the frames, with no record
    #[arg(long)]
    agent_only: bool,
    /// Show every parent step and every frame, and cut no list short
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
    let (path, lines, name) = location::parse(&args.location, exists)?;
    let workspace = &values::workspace_of(workspace, path);
    let (archive, revision) = (records::open(workspace, Freshness::Quick)?, args.rev.clone());
    let path =
        location::complete(&archive, values::repo_path(workspace, path), revision.as_deref())?;
    let question = Question { unsaved: None, path, lines, name, revision, without_commits: false };
    let mut explanation = why::explain(&archive, &question)?;
    let left_out = Vec::from_iter(
        explanation.ranges.extract_if(.., |range| args.agent_only && !range.has_record()),
    );
    ui::warn_unreadable(&archive.unreadable_images());
    warn_if_git_failed([&explanation.git]);
    let write = if question.is_about_lines() {
        tracer_render::why::lines
    } else {
        tracer_render::why::whole_file
    };
    let nearby = if args.json {
        Vec::new()
    } else {
        why::near_unrecorded_line(&archive, &question, &explanation)?
    };
    ui::present(args.json, &explanation, |page| {
        write(page, &explanation, args.verbose);
        tracer_render::why::nearby(page, &explanation.path, &nearby, &explanation.removals);
    })?;
    if !explanation.ranges.iter().any(|range| range.has_record()) {
        super::import::suggestion(workspace).inspect(|it| ui::note(it));
    }
    records::suggest_pull(&archive, explanation.ranges.iter().chain(&left_out))?;
    // The exit frees all at once. Only the index is closed now, since the pager may stay open.
    archive.rest();
    std::mem::forget((archive, explanation));
    Ok(())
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
    let mut stack = why::explain_stack(&archive, &input, args.rev.as_deref(), &folder)?;
    let is_left_out =
        |frame: &mut Frame| args.agent_only && !frame.has_record() && frame.problem.is_none();
    let left_out = Vec::from_iter(stack.frames.extract_if(.., is_left_out));
    ui::warn_unreadable(&archive.unreadable_images());
    warn_if_git_failed(stack.frames.iter().map(|frame| &frame.git));
    ui::present(args.json, &stack, |page| tracer_render::why::stack(page, &stack, args.verbose))?;
    records::suggest_pull(
        &archive,
        stack.frames.iter().chain(&left_out).flat_map(|frame| &frame.ranges),
    )
}

fn warn_if_git_failed<'a>(statuses: impl IntoIterator<Item = &'a GitStatus>) {
    if let Some(error) = statuses.into_iter().find_map(|status| status.git_error.as_ref()) {
        ui::warn(&tracer_render::advice::commits_unknown(error));
    }
}
