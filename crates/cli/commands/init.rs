use anyhow::Result;
use tracer_render::page::{BOLD, PLAIN};
use tracer_store::Workspace;

use crate::host_flag::{self, HostFlag};
use crate::setup::{self, Program};
use crate::ui;

/// Set up this project: the MCP server, the hooks and the agent's rule
///
/// Other entries, comments and layout are kept. `tracer uninstall` undoes it.
#[derive(clap::Args)]
#[command(after_help = examples())]
pub struct Args {
    #[command(flatten)]
    host: HostFlag,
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

fn examples() -> String {
    let commands = tracer_hosts::HOSTS.iter().map(|host| host_flag::init_command(*host));
    format!("Examples:\n  {} --dry-run", Vec::from_iter(commands).join("\n  "))
}

pub fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let HostFlag(host) = args.host;
    let program = Program::find(args.absolute)?;
    let plan = setup::Plan::install(workspace, host, &program)?;
    if !args.dry_run {
        plan.apply()?;
    }
    plan.warnings.iter().for_each(|warning| ui::warn(warning));
    Ok(ui::present(args.json, &setup::Account::of(&plan, args.dry_run), |page| {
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
        for (number, step) in host.setup().next_steps.iter().enumerate() {
            page.field("", &format!("  {}. ", number + 1), &[(PLAIN, step)]);
        }
        if program.is_bare() {
            page.blank();
            page.line(&[(PLAIN, "Commit these files, so that your team has the same set-up.")]);
        }
    })?)
}
