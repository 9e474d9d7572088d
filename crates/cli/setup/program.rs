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

    /// Editors run a hook through a shell, so the path is quoted if it needs to be.
    pub fn hook_command(&self) -> Result<String> {
        Ok(format!("{} hook", shlex::try_quote(&self.0)?))
    }

    /// The words of a shell command, if it runs tracer's hook.
    pub fn hook_words(command: &str) -> Option<Vec<String>> {
        let words =
            shlex::split(&if cfg!(windows) { command.replace('\\', "/") } else { command.into() })?;
        let stem = Path::new(words.first()?).file_stem()?;
        let is_tracer =
            stem == BARE || env::current_exe().is_ok_and(|own| own.file_stem() == Some(stem));
        (is_tracer && words[1..].iter().any(|word| word == "hook")).then_some(words)
    }
}
