//! The `tracer` binary: its command line, and the one place that decides exit codes.

// A binary exports nothing, so `pub` is as narrow here as `pub(crate)`.
#![allow(unreachable_pub)]

mod client;
mod command_line;
mod commands;
mod demo;
mod diff;
mod doctor;
mod failure;
mod log;
mod outgoing;
mod pager;
mod pre_push;
mod presentation;
mod records;
mod setup;
mod status;
mod ui;
mod values;

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use tracer_workspace::Search;

use crate::command_line::{Cli, Command};
use crate::failure::CheckFailed;

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    // The hook comes before clap, which takes time to set up, and whose exit code 2 for a stale
    // flag would block the agent.
    if arguments.first().is_some_and(|first| first == "hook") {
        return commands::hook::run(&arguments);
    }
    // Only help needs the commands grouped, which takes time too.
    let with_help = |_| Cli::from_arg_matches(&Cli::grouped_by_job().try_get_matches()?);
    let cli = match Cli::try_parse().or_else(with_help) {
        Ok(cli) => cli,
        Err(_) if names_hook(&arguments) => return commands::hook::run(&arguments),
        Err(usage) => usage.exit(),
    };
    let command = match cli.command {
        Some(Command::Hook(_)) => return commands::hook::run(&arguments),
        Some(command) => command,
        None if io::stdin().is_terminal() && Search::new(cli.root.as_deref()).find().is_ok() => {
            Command::Status(commands::status::Args::default())
        }
        None if io::stdin().is_terminal() => {
            let _ = Cli::grouped_by_job().print_help();
            return ExitCode::SUCCESS;
        }
        None => Command::Mcp(commands::mcp::Args::default()),
    };
    log::to_stderr();
    let result = command.run(cli.root.as_deref(), cli.no_pager);
    let is_interrupted = pager::finish();
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has what it wanted, as in `tracer ls | head -1`.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) if error.is::<CheckFailed>() => ExitCode::FAILURE,
        // Ctrl-C in the pager has ended the git that was at work, and the reader has seen enough.
        Err(_) if is_interrupted => ExitCode::SUCCESS,
        Err(error) => {
            ui::report(&error);
            ExitCode::FAILURE
        }
    }
}

/// Whether `hook` is the first command on a line that clap has refused.
fn names_hook(arguments: &[OsString]) -> bool {
    let cli = Cli::command();
    let first = arguments
        .iter()
        .find(|argument| *argument == "help" || cli.find_subcommand(argument).is_some());
    first.is_some_and(|command| command == "hook")
}
