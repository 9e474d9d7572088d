//! Text on its way in, and on its way out.

mod encoding;
mod wording;

pub use encoding::{Encoding, decode, decode_source, without_bom};
pub use wording::{count, excerpt, grouped};

/// `list` is words with white space between them.
pub fn is_among(list: &str, word: &str) -> bool {
    list.split_whitespace().any(|known| known == word)
}

/// The identifiers and keywords in a line of code.
pub fn names(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|letter: char| !letter.is_alphanumeric() && !"_$".contains(letter));
    words.filter(|word| word.starts_with(|first: char| !first.is_numeric()))
}
