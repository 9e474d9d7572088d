//! Which differences between two versions of a file are only of layout, style or comments.

use imara_diff::{Algorithm, Diff, InternedInput};
use tracer_model::RepoPath;
use tracer_model::text::is_among;
use xxhash_rust::xxh3::xxh3_64_with_seed as hash;

use crate::parse::Parse;
use crate::rules::Role;
use crate::tokens::{Token, Tokens, Without};

const PROSE: &str = "md rst";

fn keys(tokens: &[Token]) -> impl Iterator<Item = u64> {
    tokens.iter().map(|token| token.key)
}

impl Parse<'_> {
    /// Whether the two differ only in white space and comments.
    pub fn has_code_of(&self, other: &Parse) -> bool {
        let [own, other] = [self, other].map(|it| Tokens::of(it, Without::WhiteSpace).code);
        keys(&own).eq(keys(&other))
    }

    /// Whether the two differ only in what a formatter may change.
    pub fn is_restyled(&self, other: &Parse) -> bool {
        let [own, other] = [self, other].map(|it| Tokens::of(it, Without::Style));
        // Comments move with the imports that are sorted.
        let sum = |tokens: &Tokens| keys(&tokens.comments).fold(0, u64::wrapping_add);
        keys(&own.code).eq(keys(&other.code)) && sum(&own) == sum(&other)
    }

    /// The lines, counted from 0, that a formatter may have sorted.
    pub fn sorted_lines(&self) -> Vec<usize> {
        let tokens = Tokens::of(self, Without::Style).code;
        tokens.iter().filter(|token| token.is_sorted).map(|token| token.line).collect()
    }
}

/// Whether the parse shows two versions to differ only in what a formatter may change. `None` if the
/// old one cannot be parsed.
pub fn is_formatting(path: &RepoPath, old: &str, new: &str) -> Option<bool> {
    // No formatter adds or drops these, so most changes are told without a parse.
    let is_lasting = |byte: &u8| byte.is_ascii_alphanumeric() && !b"0eu".contains(byte);
    let sum = |text: &str| {
        let bytes = text.bytes().map(|byte| byte.to_ascii_lowercase()).filter(is_lasting);
        bytes.map(|byte| u64::from(byte).pow(3)).sum::<u64>()
    };
    if sum(old) != sum(new) {
        return Some(false);
    }
    let old = Parse::of(path, old).filter(Parse::is_sound)?;
    Some(old.of_version(new).is_some_and(|new| new.is_sound() && old.is_restyled(&new)))
}

/// For each line, a hash of it without the white space that is known not to matter. `None` if that
/// is all of it.
pub fn essences(path: &RepoPath, text: &str) -> Vec<Option<u64>> {
    let (lines, of_text) = (text.split_terminator('\n'), |text: &str| hash(text.as_bytes(), 0));
    let Some(parse) = Parse::of(path, text) else {
        let extension = path.extension();
        let essence = |line: &str| match line.trim_end() {
            _ if !is_among(PROSE, &extension) && !is_among("yml yaml", &extension) => {
                Some(of_text(line))
            }
            "" => None,
            // In Markdown, two spaces at the end break the line.
            _ if is_among(PROSE, &extension) => Some(of_text(line.trim_end_matches('\r'))),
            trimmed => Some(of_text(trimmed)),
        };
        return lines.map(essence).collect();
    };
    let (lines, tokens) = (Vec::from_iter(lines), Tokens::of(&parse, Without::WhiteSpace));
    let mut essences = vec![None; lines.len()];
    let mut add = |line: usize, part: u64| {
        if let Some(essence) = essences.get_mut(line) {
            *essence = Some(hash(&part.to_le_bytes(), essence.unwrap_or(0)));
        }
    };
    tokens.code.iter().chain(&tokens.comments).for_each(|token| add(token.line, token.key));
    let [has_indents, has_returns] =
        [Role::Nested, Role::Returns].map(|role| parse.is(role, parse.root()));
    let mut is_continued = false;
    for (number, line) in lines.iter().enumerate() {
        let goes_on = line.trim_end().ends_with('\\');
        if goes_on || is_continued || (has_returns && line.ends_with('\r')) {
            add(number, of_text(if has_returns { line } else { line.trim_end_matches('\r') }));
        } else if has_indents && !line.trim().is_empty() {
            add(number, of_text(&line[..line.len() - line.trim_start().len()]));
        }
        is_continued = goes_on;
    }
    essences
}

/// One hash of a file's words, in order. This is all that can be checked of a formatter's work where
/// the file has no grammar, or its earlier text is gone.
pub fn words(path: &RepoPath, text: &str) -> u64 {
    // The hook does this at each edit, so it is one pass with no branch to mispredict.
    let parts = parts_of_words(path);
    let add = |(sum, last): (u64, Part), byte: u8| {
        let part = parts[usize::from(byte)];
        let goes_on = (part == Part::Letter) & (last == Part::Letter);
        let mixed = (sum.rotate_left(23) ^ u64::from(byte) ^ u64::from(goes_on) << 8)
            .wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (std::hint::select_unpredictable(part == Part::Gap, sum, mixed), part)
    };
    text.bytes().fold((1, Part::Gap), add).0
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Letter,
    /// A word by itself.
    Operator,
    Gap,
}

/// For each byte. Prose has no operators.
fn parts_of_words(path: &RepoPath) -> [Part; 256] {
    let other = if is_among(PROSE, &path.extension()) { Part::Gap } else { Part::Operator };
    std::array::from_fn(|byte| match byte as u8 {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | 0x80.. => Part::Letter,
        b' ' | b'\t' | b'\r' | b'\n' | b'\'' | b'"' | b'\\' => Part::Gap,
        b',' | b';' | b'(' | b')' | b'{' | b'}' => Part::Gap,
        _ => other,
    })
}

/// The hash of each word, with its line.
fn words_of(path: &RepoPath, text: &str) -> Vec<(usize, u64)> {
    let parts = parts_of_words(path);
    let is = |part: Part, byte: &u8| parts[usize::from(*byte)] == part;
    let in_lines = text.lines().enumerate().flat_map(|(line, text)| {
        let words = text.as_bytes().chunk_by(|a, b| is(Part::Letter, a) && is(Part::Letter, b));
        words.filter(|word| !is(Part::Gap, &word[0])).map(move |word| (line, hash(word, 0)))
    });
    in_lines.collect()
}

/// Checks the claim that a formatter made some lines of `new` out of some of `old`. Each side comes
/// with a test for the lines that others have changed, which are left out. Returns the lines of `new`
/// for which the claim is false.
pub fn not_restyled(path: &RepoPath, sides: [(&str, &dyn Fn(usize) -> bool); 2]) -> Vec<usize> {
    let parses = sides.map(|(text, _)| Parse::of(path, text).filter(Parse::is_sound));
    let [old, new] = [0, 1].map(|side| {
        let (text, is_left_out) = sides[side];
        let mut tokens = match &parses[side] {
            Some(parse) if parses.iter().all(Option::is_some) => Vec::from_iter(
                Tokens::of(parse, Without::Style).code.iter().map(|it| (it.line, it.key)),
            ),
            _ => words_of(path, text),
        };
        tokens.retain(|(line, _)| !is_left_out(*line));
        tokens
    });
    let mut input = InternedInput::default();
    input.update_before(old.iter().map(|(_, key)| *key));
    input.update_after(new.iter().map(|(_, key)| *key));
    let diff = Diff::compute(Algorithm::Myers, &input);
    // Where only a token or two went, the line before them has lost them.
    let places =
        diff.hunks().flat_map(|hunk| match hunk.is_pure_removal() && hunk.before.len() <= 2 {
            true => hunk.after.start.saturating_sub(1)..hunk.after.start,
            false => hunk.after,
        });
    places.filter_map(|at| Some(new.get(at as usize)?.0)).collect()
}
