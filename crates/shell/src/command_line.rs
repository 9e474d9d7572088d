//! A command line, and the questions that the hook and the audit ask of it.

use std::ops::RangeInclusive;

use crate::effects::{self, Effect};
use crate::parsed::{Command, Parsed};
use crate::writes::Writes;
use crate::{guess, parser, programs};

/// The hook cuts a line at 2,000 characters, trims its end and appends `...`.
const CUT_CHARS: RangeInclusive<usize> = 1_900..=2_003;

/// In each question, `configured` is the `test_commands` of the settings.
#[derive(Clone, Debug)]
pub struct CommandLine {
    parsed: Parsed,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    Parsed { stored: String, is_cut: bool },
    Guessed { program: Option<String> },
}

impl CommandLine {
    /// Reads a line as typed or as stored.
    pub fn parse(line: &str) -> Self {
        let line = line.trim();
        match parse_as_stored(line) {
            Some((parsed, stored)) => {
                Self { parsed, form: Form::Parsed { is_cut: is_cut(&stored), stored } }
            }
            None => Self {
                parsed: Parsed { commands: guess::commands(line), ..Parsed::default() },
                form: Form::Guessed { program: guess::first_program(line) },
            },
        }
    }

    /// The line without the text that it writes to files. It is not yet redacted.
    pub fn for_storage(&self, configured: &[String]) -> String {
        match &self.form {
            Form::Parsed { stored, .. } => stored.clone(),
            Form::Guessed { program } => {
                guess::for_storage(program.as_deref(), &self.parsed.commands, configured)
            }
        }
    }

    /// False for a line that does not parse, is past a limit, or was cut when it was stored.
    pub fn is_understood(&self) -> bool {
        matches!(self.form, Form::Parsed { is_cut: false, .. })
    }

    pub(crate) fn commands(&self) -> &[Command] {
        &self.parsed.commands
    }

    /// Whether it does more than read and test.
    pub fn may_write(&self, configured: &[String]) -> bool {
        let is_harmless = |effect| matches!(effect, Effect::Reads | Effect::Tests);
        !self.is_understood()
            || !self.parsed.redirected.is_empty()
            || !self.effects(configured).all(|(_, effect)| is_harmless(effect))
    }

    pub fn writes(&self, configured: &[String]) -> Writes {
        if !self.is_understood() {
            return Writes::unknown();
        }
        let mut writes = Writes::default();
        let is_awaited = self
            .parsed
            .commands
            .iter()
            .any(|it| it.words.first().is_some_and(|name| name == "wait"));
        for (command, effect) in self.effects(configured) {
            let is_harmless = matches!(effect, Effect::Reads | Effect::Tests | Effect::Checks);
            writes.in_background |= command.in_background && !is_awaited && !is_harmless;
            writes.add(effect);
        }
        writes.add(Effect::WritesTo(self.parsed.redirected.iter().map(|name| &**name).collect()));
        let is_any_in_background = self.parsed.commands.iter().any(|command| command.in_background);
        writes.in_background |=
            is_any_in_background && !is_awaited && !self.parsed.redirected.is_empty();
        writes
    }

    /// Whether it runs tests, and nothing that writes comes after them.
    pub fn ends_with_tests(&self, configured: &[String]) -> bool {
        let commands = &self.parsed.commands;
        let Some(tests) = commands.iter().rposition(|it| is_test(it, configured)) else {
            return false;
        };
        commands[tests + 1..].iter().all(|command| {
            let is_saved_output = command.words.first().is_some_and(|name| name == "tee");
            let effect = effects::of(&command.words, configured);
            is_saved_output
                || !matches!(effect, Effect::WritesTo(_) | Effect::WritesText | Effect::Unknown)
        })
    }

    fn effects<'a>(
        &'a self,
        configured: &'a [String],
    ) -> impl Iterator<Item = (&'a Command, Effect<'a>)> {
        let commands = &self.parsed.commands;
        commands.iter().enumerate().filter_map(move |(index, command)| {
            // `sh -c` does only what its script does. So does `docker exec` around a test run.
            let script = &commands[index + 1..][..command.script_length];
            let only_runs_script = (!script.is_empty() && programs::is_shell(&command.words))
                || script.iter().any(|command| is_test(command, configured));
            (!only_runs_script).then(|| (command, effects::of(&command.words, configured)))
        })
    }

    /// The operands of `rm`, `del` and `Remove-Item`, without quotes and not expanded.
    pub fn removed_paths(&self) -> impl Iterator<Item = &str> {
        self.parsed.commands.iter().flat_map(|command| programs::removed_paths(&command.words))
    }
}

/// The answers come from the stored form, so that the hook and the audit cannot disagree.
fn parse_as_stored(line: &str) -> Option<(Parsed, String)> {
    // The marker alone would parse, as a subshell.
    if line.ends_with(guess::MARKER) {
        return None;
    }
    let (parsed, stored) = parser::parse(line)?;
    if stored == line { Some((parsed, stored)) } else { parser::parse(&stored) }
}

pub(crate) fn is_test(command: &Command, configured: &[String]) -> bool {
    programs::test_name(&command.words, configured).is_some()
}

/// The length tells a cut from the end of `go test ./...`.
fn is_cut(stored: &str) -> bool {
    stored.ends_with("...") && CUT_CHARS.contains(&stored.chars().count())
}
