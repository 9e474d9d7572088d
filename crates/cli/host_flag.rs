//! The flags by which `tracer init` is told its host: one for each but the default.

use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Args, Command, Error, FromArgMatches};
use tracer_hosts::{DEFAULT, HOSTS, Host};

#[derive(Clone, Copy)]
pub struct HostFlag(pub &'static dyn Host);

fn with_a_flag() -> impl Iterator<Item = &'static dyn Host> {
    HOSTS.iter().copied().filter(|host| host.id() != DEFAULT.id())
}

pub fn init_command(host: &dyn Host) -> String {
    if host.id() == DEFAULT.id() {
        "tracer init".into()
    } else {
        format!("tracer init --{}", host.id())
    }
}

impl Args for HostFlag {
    fn augment_args(command: Command) -> Command {
        let flag = |host: &dyn Host| {
            let help = format!("Set up {} instead of {}", host.name(), DEFAULT.name());
            Arg::new(host.id()).long(host.id()).action(ArgAction::SetTrue).help(help).group("host")
        };
        command.group(ArgGroup::new("host")).args(with_a_flag().map(flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for HostFlag {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        Ok(Self(with_a_flag().find(|host| matches.get_flag(host.id())).unwrap_or(DEFAULT)))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|chosen| *self = chosen)
    }
}
