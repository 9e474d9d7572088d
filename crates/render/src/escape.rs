//! Keeps stored text from acting on a terminal.

use std::borrow::Cow;

/// Control characters, and those that reorder or break a line without being seen.
pub(crate) fn is_unsafe(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub(crate) fn is_printable_ascii(text: &str) -> bool {
    text.bytes().all(|byte| matches!(byte, b' '..=b'~'))
}

/// Spells out what a terminal would act on. Line breaks stay.
pub fn safe(text: &str) -> Cow<'_, str> {
    if is_printable_ascii(text) || !text.contains(|letter| is_unsafe(letter) && letter != '\n') {
        return text.into();
    }
    let mut spelt = String::new();
    for letter in text.replace("\r\n", "\n").chars() {
        match letter {
            '\t' => spelt.push_str("    "),
            _ if letter != '\n' && is_unsafe(letter) => spelt.extend(letter.escape_default()),
            _ => spelt.push(letter),
        }
    }
    spelt.into()
}

/// JSON allows some characters that a terminal would act on, and this escapes them too.
pub fn inert_json(json: &str) -> Cow<'_, str> {
    let is_live = |letter: char| letter > '~' && is_unsafe(letter);
    let escaped = |letter: char| {
        if is_live(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() }
    };
    if json.contains(is_live) {
        json.chars().map(escaped).collect::<String>().into()
    } else {
        json.into()
    }
}
