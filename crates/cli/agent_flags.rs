//! The flags by which `tracer init` is told its hosts.

use clap::builder::{PossibleValue, PossibleValuesParser};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, Error, FromArgMatches};
use tracer_hosts::{DEFAULT, HOSTS, Host};

const AGENT: &str = "agent";

/// Empty if none was named.
pub struct AgentFlags(pub Vec<&'static dyn Host>);

pub fn init_command(host: &dyn Host, is_users: bool) -> String {
    let user = if is_users { " --user" } else { "" };
    match host.id() {
        id if id == DEFAULT.id() => format!("tracer init{user}"),
        id if host.setup().has_own_flag => format!("tracer init{user} --{id}"),
        id => format!("tracer init{user} --{AGENT} {id}"),
    }
}

impl Args for AgentFlags {
    fn augment_args(command: Command) -> Command {
        let agent = Arg::new(AGENT)
            .long(AGENT)
            .value_name("AGENT")
            .action(ArgAction::Append)
            .value_delimiter(',')
            .value_parser(PossibleValuesParser::new(
                HOSTS.iter().map(|host| PossibleValue::new(host.id())),
            ))
            .help(format!("Set up this agent instead of {}; may be repeated", DEFAULT.name()));
        let own_flag = |host: &&dyn Host| {
            let help = format!("The same as --{AGENT} {}", host.id());
            Arg::new(host.id()).long(host.id()).action(ArgAction::SetTrue).help(help)
        };
        command.arg(agent).args(HOSTS.iter().filter(|host| host.setup().has_own_flag).map(own_flag))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for AgentFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let is_named = |host: &&dyn Host| {
            matches.get_many::<String>(AGENT).into_iter().flatten().any(|id| id == host.id())
                || (host.setup().has_own_flag && matches.get_flag(host.id()))
        };
        Ok(Self(HOSTS.iter().copied().filter(is_named).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        Self::from_arg_matches(matches).map(|chosen| *self = chosen)
    }
}
