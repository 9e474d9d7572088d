//! How an editor's files name this program.

use std::env;
use std::path::Path;

use anyhow::{Context, Result};
use tracer_model::paths::Platform;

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
        Ok(Self(for_any_shell(Platform::CURRENT, path)))
    }

    pub fn is_bare(&self) -> bool {
        self.0 == BARE
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Every shell on Windows takes forward slashes, and some would eat backslashes.
fn for_any_shell(platform: Platform, text: &str) -> String {
    match platform {
        Platform::Windows => text.replace(r"\\?\UNC", r"\").replace(r"\\?\", "").replace('\\', "/"),
        Platform::Unix | Platform::Mac => text.into(),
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
        Self::parse_on(Platform::CURRENT, command)
    }

    fn parse_on(platform: Platform, command: &str) -> Option<Self> {
        // PowerShell runs a quoted program only after an `&`.
        let command = command.trim_start().trim_start_matches("& ");
        let mut variables = shlex::split(&for_any_shell(platform, command))?;
        let is_variable =
            |word: &String| word.split_once('=').is_some_and(|(name, _)| !name.contains('/'));
        let mut arguments =
            variables.split_off(variables.iter().position(|word| !is_variable(word))?);
        let program = arguments.remove(0);
        let stem = Path::new(&program).file_stem()?;
        let is_tracer = stem.eq_ignore_ascii_case(BARE)
            || env::current_exe().is_ok_and(|own| own.file_stem() == Some(stem));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_is_written_as_one_word_and_read_back() {
        for (path, text) in [
            (r"C:\Users\dev\.cargo\bin\tracer.exe", "C:/Users/dev/.cargo/bin/tracer.exe hook"),
            (r"\\?\C:\Program Files\tracer.exe", "'C:/Program Files/tracer.exe' hook"),
            (r"C:\Users\O'Brien\tracer.exe", r#""C:/Users/O'Brien/tracer.exe" hook"#),
            (r"\\?\UNC\files\Jürgen\tracer.exe", "'//files/Jürgen/tracer.exe' hook"),
        ] {
            let program = Program(for_any_shell(Platform::Windows, path));
            assert_eq!(HookCommand::text(&program, None).unwrap(), text);
            assert_eq!(HookCommand::parse_on(Platform::Windows, text).unwrap().program, program.0);
        }
    }

    #[test]
    fn a_command_that_was_typed_for_powershell_is_recognised() {
        let typed = HookCommand::parse_on(Platform::Windows, r#"& "C:\My Tools\Tracer.EXE" hook"#);
        assert_eq!(typed.unwrap().program, "C:/My Tools/Tracer.EXE");
    }
}
