use anyhow::Result;
use tracer_render::page::{BOLD, PLAIN};
use tracer_store::Workspace;

use crate::setup::{self, Host, Program};
use crate::ui;

const IN_CURSOR: [&str; 3] = [
    "Open this folder in Cursor and trust it: hooks run only in a trusted workspace.",
    "In Cursor's settings, under MCP, enable cursor-session-tracer. Allow its tools, or the agent will ask at each step.",
    "Give the agent a task that changes several files, then run `tracer render`. If nothing is recorded, run `tracer doctor`.",
];
const IN_CLAUDE: [&str; 2] = [
    "Start Claude Code in this folder, and approve the cursor-session-tracer server.",
    "Give it a task that changes several files, then run `tracer render`. If nothing is recorded, run `tracer doctor`.",
];

/// Set up this project: the MCP server, the hooks and the agent's rule
///
/// Other entries, comments and layout are kept. `tracer uninstall` undoes it.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tracer init\n  tracer init --claude --dry-run")]
pub struct Args {
    /// Set up Claude Code instead of Cursor
    #[arg(long)]
    claude: bool,
    /// Write this program's full path, even if `tracer` is on PATH
    #[arg(long)]
    absolute: bool,
    /// Show what would change, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let host = if args.claude { Host::Claude } else { Host::Cursor };
    let program = Program::find(args.absolute)?;
    let plan = setup::Plan::install(workspace, host, &program)?;
    if !args.dry_run {
        plan.apply()?;
    }
    plan.warnings.iter().for_each(|warning| ui::warn(warning));
    Ok(ui::present(args.json, &plan.to_json(args.dry_run), |page| {
        plan.describe(page, args.dry_run);
        if args.dry_run {
            return;
        }
        if !program.is_bare() && !args.absolute {
            page.blank();
            page.line(&[(PLAIN, "`tracer` is not on PATH, so these files name its full path, which holds on this machine only.")]);
        }
        page.blank();
        page.line(&[(BOLD, "What remains to do:")]);
        for (number, step) in
            if args.claude { &IN_CLAUDE[..] } else { &IN_CURSOR }.iter().enumerate()
        {
            page.field("", &format!("  {}. ", number + 1), &[(PLAIN, step)]);
        }
        if program.is_bare() {
            page.blank();
            page.line(&[(PLAIN, "Commit these files, so that your team has the same set-up.")]);
        }
    })?)
}
