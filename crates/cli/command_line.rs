//! The command line as a whole, and which command it runs.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::CommandFactory;
use tracer_workspace::Search;

use crate::commands::{
    audit, bisect, completions, demo, doctor, explain, export, hook, import, init, log, ls, lsp,
    mark, mcp, pull, push, render, review, rm, schema, search, serve, show, stats, status,
    uninstall, why,
};
use crate::setup::Place;
use crate::{pager, ui};

/// Records why a coding agent changed your code, and checks its account against what it did
///
/// With no command, tracer shows its status on a terminal, and elsewhere serves MCP.
#[derive(clap::Parser)]
#[command(name = "tracer", bin_name = "tracer", version, max_term_width = 100)]
#[command(
    after_help = "Examples:\n  tracer import\n  tracer demo\n  tracer init\n  tracer why src/auth.py:42\n  tracer help review"
)]
pub struct Cli {
    /// The project's folder [default: TRACER_ROOT, or else the repository that you are in]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    pub root: Option<PathBuf>,
    /// Do not send long output through git's pager
    #[arg(long, global = true, display_order = 101)]
    pub no_pager: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

const JOBS: [(&str, &str); 7] = [
    ("Get started", "import demo init doctor"),
    ("Use it beside git", "status log show"),
    ("See what an agent did", "ls render audit search serve"),
    ("Review a pull request", "review explain push pull"),
    ("Find a regression", "why bisect mark"),
    ("Look after the records", "stats export rm uninstall"),
    ("For editors, shells and scripts", "lsp mcp hook completions schema"),
];

impl Cli {
    /// clap would list all commands under one heading.
    pub fn grouped_by_job() -> clap::Command {
        let (cli, mut built) = (Self::command(), Self::command());
        // A command is described only once it is built.
        built.build();
        let (heading, literal) = (*cli.get_styles().get_header(), *cli.get_styles().get_literal());
        let mut listed = String::new();
        for (job, names) in JOBS {
            listed += &format!("{heading}{job}:{heading:#}\n");
            for command in names.split(' ').filter_map(|name| built.find_subcommand(name)) {
                let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
                listed += &format!("  {literal}{name:<11}{literal:#}  {about}\n");
            }
            listed.push('\n');
        }
        cli.help_template(format!(
            "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{listed}{heading}Options:{heading:#}\n{{options}}{{after-help}}"
        ))
    }
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    Init(init::Args),
    Import(import::Args),
    Doctor(doctor::Args),
    Demo(demo::Args),
    Status(status::Args),
    Log(log::Args),
    Show(show::Args),
    Ls(ls::Args),
    Render(render::Args),
    Audit(audit::Args),
    Why(why::Args),
    Bisect(bisect::Args),
    Search(search::Args),
    Review(review::Args),
    Explain(explain::Args),
    Push(push::Args),
    Pull(pull::Args),
    Serve(serve::Args),
    Mark(mark::Args),
    Stats(stats::Args),
    Export(export::Args),
    Rm(rm::Args),
    Uninstall(uninstall::Args),
    Completions(completions::Args),
    Schema(schema::Args),
    Lsp(lsp::Args),
    Mcp(mcp::Args),
    Hook(hook::Args),
}

impl Command {
    /// Those that only show something, and may show much.
    fn is_paged(&self) -> bool {
        match self {
            Self::Render(args) => !args.follow,
            Self::Log(_) | Self::Show(_) | Self::Review(_) | Self::Why(_) => true,
            Self::Ls(_) | Self::Audit(_) | Self::Search(_) | Self::Stats(_) => true,
            _ => false,
        }
    }

    pub fn run(self, root: Option<&Path>, no_pager: bool) -> Result<()> {
        let workspace = || {
            let search = Search::new(root);
            search.mistake().map_or_else(|| search.find(), Err).map(|it| it.settled())
        };
        // A question is about the whole repository, wherever it is asked, unless a folder is named.
        let repository = || {
            let nearest = workspace()?;
            nearest.announce();
            let asked = if Search::new(root).named().is_some() {
                nearest
            } else {
                nearest.whole_repository()
            };
            Ok::<_, tracer_store::Error>(asked.with_relatives())
        };
        // A mistake in the settings changes what is recorded and what the audit finds.
        let records = || {
            repository().inspect(|workspace| {
                workspace.settings().mistakes.iter().for_each(|mistake| ui::warn(mistake));
                if self.is_paged() && !no_pager {
                    pager::enable(workspace.root());
                }
            })
        };
        let place = |is_users| {
            if is_users { Place::of_user() } else { Ok(Place::Project(workspace()?.into())) }
        };
        match &self {
            Self::Init(args) => init::run(&place(args.user)?, args),
            Self::Import(args) => import::run(&records()?, args),
            Self::Doctor(args) => doctor::run(&workspace()?, args),
            Self::Demo(args) => demo::run(args),
            Self::Status(args) => status::run(&workspace()?, &records()?, args),
            Self::Log(args) => log::run(&records()?, args),
            Self::Show(args) => show::run(&records()?, args),
            Self::Ls(args) => ls::run(&records()?, args),
            Self::Render(args) => render::run(&records()?, args),
            Self::Audit(args) => audit::run(&records()?, args),
            Self::Why(args) => why::run(&records()?, args),
            Self::Bisect(args) => bisect::run(&records()?, args),
            Self::Search(args) => search::run(&records()?, args),
            Self::Review(args) => review::run(&records()?, args),
            Self::Explain(args) => explain::run(&records()?, args),
            Self::Push(args) if args.hook => {
                push::in_hook(workspace(), args);
                Ok(())
            }
            Self::Push(args) => push::run(&workspace()?, args),
            Self::Pull(args) => pull::run(&workspace()?, args),
            Self::Serve(args) => serve::run(repository()?, args),
            Self::Mark(args) => mark::run(&records()?, args),
            Self::Stats(args) => stats::run(&records()?, args),
            Self::Export(args) => export::run(&records()?, args),
            Self::Rm(args) => rm::run(&repository()?, args),
            Self::Uninstall(args) => uninstall::run(&place(args.user)?, args),
            Self::Completions(args) => completions::run(Cli::command(), args),
            Self::Schema(_) => schema::run(),
            Self::Lsp(args) => lsp::run(root, args),
            Self::Mcp(args) => mcp::run(root, args),
            Self::Hook(_) => Ok(()),
        }
    }
}
