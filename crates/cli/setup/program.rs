//! How an editor's files name this program.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};

const BARE: &str = "tracer";

pub struct Program(String);

impl Program {
    /// The bare name where that is on PATH, so that the files can be committed and shared.
    pub fn find(absolute: bool) -> Result<Self> {
        if !absolute && which::which(BARE).is_ok() {
            return Ok(Self(BARE.into()));
        }
        let path = env::current_exe().context("cannot tell where this program is")?;
        let path = path.to_str().context("this program's path is not valid Unicode")?;
        // Every shell on Windows takes forward slashes, and some would eat backslashes.
        Ok(Self(if cfg!(windows) { path.replace('\\', "/") } else { path.into() }))
    }

    pub fn is_bare(&self) -> bool {
        self.0 == BARE
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// A shell command that runs tracer's hook.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HookCommand {
    /// What the user has put before it, as `NAME=value`.
    variables: Vec<String>,
    pub program: String,
    pub arguments: Vec<String>,
}

impl HookCommand {
    pub fn parse(command: &str) -> Option<Self> {
        let mut variables =
            shlex::split(&if cfg!(windows) { command.replace('\\', "/") } else { command.into() })?;
        let is_variable =
            |word: &String| word.split_once('=').is_some_and(|(name, _)| !name.contains('/'));
        let mut arguments =
            variables.split_off(variables.iter().position(|word| !is_variable(word))?);
        let program = arguments.remove(0);
        let stem = Path::new(&program).file_stem()?;
        let is_tracer =
            stem == BARE || env::current_exe().is_ok_and(|own| own.file_stem() == Some(stem));
        (is_tracer && arguments.iter().any(|word| word == "hook")).then_some(Self {
            variables,
            program,
            arguments,
        })
    }

    /// The command for `program`, with the user's own variables and flags from an `earlier` one.
    /// Editors run it through a shell, so its words are quoted where they need to be.
    pub fn text(program: &Program, earlier: Option<&Self>) -> Result<String> {
        let mut text = String::new();
        for (name, value) in earlier
            .iter()
            .flat_map(|earlier| &earlier.variables)
            .filter_map(|word| word.split_once('='))
        {
            text += &format!("{name}={} ", shlex::try_quote(value)?);
        }
        let arguments = earlier
            .map_or(vec!["hook"], |earlier| earlier.arguments.iter().map(String::as_str).collect());
        Ok(text + &shlex::try_join([program.as_str()].into_iter().chain(arguments))?)
    }
}
