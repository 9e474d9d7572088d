//! What is kept of free text: a bounded, redacted start, without the source code that it quotes.

use tracer_shell::CommandLine;
use tracer_store::{Redactor, Settings};

pub(crate) const NAME_CHARS: usize = 200;
pub(crate) const PROMPT_CHARS: usize = 2000;
pub(crate) const THOUGHT_CHARS: usize = 600;
const COMMAND_CHARS: usize = 2000;

/// A prompt or a thought, with `[code]` in place of each fenced block.
pub(crate) fn prose(text: &str, max_chars: usize, redactor: &Redactor) -> String {
    let mut kept = String::new();
    let mut fence: Option<&str> = None;
    for line in text.split_inclusive('\n') {
        let start = line.trim();
        let marks = &start[..start.len() - start.trim_start_matches(['`', '~']).len()];
        match fence {
            Some(opening) if marks.starts_with(opening) && marks == start => fence = None,
            Some(_) => {}
            None if marks.len() >= 3 && !start[marks.len()..].contains('`') => {
                fence = Some(marks);
                kept.push_str("[code]\n");
            }
            None => kept.push_str(line),
        }
    }
    redactor.excerpt(kept.trim(), max_chars)
}

/// A command line without the text that it writes to files.
pub(crate) fn command(text: &str, settings: &Settings, redactor: &Redactor) -> String {
    redactor.excerpt(&CommandLine::parse(text).for_storage(&settings.test_commands), COMMAND_CHARS)
}
