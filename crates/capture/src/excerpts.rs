//! What is kept of free text: a bounded, redacted start, without the source code that it quotes.

use tracer_store::Redactor;

pub const NAME_CHARS: usize = 200;
pub const PROMPT_CHARS: usize = 2000;
pub const THOUGHT_CHARS: usize = 600;
const COMMAND_CHARS: usize = 2000;

/// A prompt or a thought, with `[code]` in place of each fenced block.
pub fn prose(text: &str, max_chars: usize, redactor: &Redactor) -> String {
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

/// A command line without the bodies of its here-documents, which is how a shell writes files.
pub fn command(text: &str, redactor: &Redactor) -> String {
    let mut kept = String::new();
    let mut terminator = None;
    for line in text.split_inclusive('\n') {
        match terminator {
            Some(word) if line.trim() != word => continue,
            Some(_) => terminator = None,
            None => terminator = here_document(line),
        }
        kept.push_str(line);
    }
    redactor.excerpt(kept.trim(), COMMAND_CHARS)
}

/// The word that ends the here-document which this line opens.
fn here_document(line: &str) -> Option<&str> {
    let rest = line.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let word = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
    word.starts_with(|first: char| !first.is_ascii_digit()).then_some(word)
}
