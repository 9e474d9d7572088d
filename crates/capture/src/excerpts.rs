//! What is kept of free text: a bounded, redacted start, without the source code that it quotes.

use tracer_store::Redactor;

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

/// A command line without the text that it writes to files, in a here-document or with `echo`.
pub(crate) fn command(text: &str, redactor: &Redactor) -> String {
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
    redactor.excerpt(without_echoed(kept.trim()).trim(), COMMAND_CHARS)
}

fn without_echoed(mut rest: &str) -> String {
    let mut kept = String::new();
    let next_echo = |text: &str| {
        ["echo ", "printf "].iter().filter_map(|word| Some(text.find(word)? + word.len())).min()
    };
    while let Some(start) = next_echo(rest).filter(|_| kept.len() < 4 * COMMAND_CHARS) {
        let (mut quote, mut is_escaped) = (None, false);
        let ends_words = |letter: char| {
            let is_bare = !std::mem::take(&mut is_escaped);
            match letter {
                '\\' if is_bare && quote != Some('\'') => is_escaped = true,
                '\'' | '"' if is_bare && quote.is_none_or(|open| open == letter) => {
                    quote = quote.xor(Some(letter))
                }
                _ => {}
            }
            is_bare && quote.is_none() && ">|;&\n".contains(letter)
        };
        let (words, after) =
            rest[start..].split_at(rest[start..].find(ends_words).unwrap_or(rest.len() - start));
        let is_written =
            (after.starts_with('>') && !after.starts_with(">&")) || after.starts_with("| tee");
        kept.extend([&rest[..start], if is_written { "[text] " } else { words }]);
        rest = after;
    }
    kept + rest
}

/// The word that ends the here-document which this line opens.
fn here_document(line: &str) -> Option<&str> {
    let rest = line.split_once("<<")?.1.trim_start_matches(['-', ' ', '\'', '"', '\\']);
    let word = rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next()?;
    word.starts_with(|first: char| !first.is_ascii_digit()).then_some(word)
}
