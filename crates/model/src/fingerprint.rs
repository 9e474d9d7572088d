//! Fingerprints of source lines: enough to recognise a line later, and too little to hold its text.
//!
//! Journals store these, so the hashes and their packing can never change within a journal format.

use std::borrow::Cow;

use encoding_rs::{UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::hash::stable_hash;
use crate::repo_path::RepoPath;
use crate::{file_kinds, text};

/// The largest prime below 2^24.
const MODULUS: u64 = 16_777_213;
const BASE: u64 = 9_576_917;
const TEN_BITS: u16 = 0x3FF;
const MAX_INDENT: usize = 15;

/// What a formatter cannot change in some text: its bytes without white space, quotes, commas,
/// semicolons, backslashes, parentheses and braces.
///
/// The hash is a polynomial, so the substance of two lines gives that of the two joined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Substance {
    pub hash: u32,
    pub len: u32,
}

impl Substance {
    pub fn followed_by(self, next: Self) -> Self {
        let (mut shifted, mut square, mut exponent) = (u64::from(self.hash), BASE, next.len);
        while exponent > 0 {
            if exponent & 1 == 1 {
                shifted = shifted * square % MODULUS;
            }
            square = square * square % MODULUS;
            exponent >>= 1;
        }
        let hash = ((shifted + u64::from(next.hash)) % MODULUS) as u32;
        Self { hash, len: self.len.saturating_add(next.len) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    pub substance: Substance,
    /// Where the punctuation stands, but for the style of quotes and for trailing separators.
    pub structure: u16,
    /// Where the punctuation stands, exactly. Zero on a line that has none.
    pub punctuation: u16,
    /// In steps of two columns.
    pub indent: u8,
}

impl Line {
    pub fn of(text: &str) -> Self {
        let mix = |hash: u32, byte: u8, position: u32| {
            (hash.rotate_left(5) ^ u32::from(byte) ^ (position << 8)).wrapping_mul(0x9E37_79B1)
        };
        let (mut hash, mut len) = (0, 0u32);
        let (mut structure, mut punctuation) = (0, 0);
        // A separator counts for the structure only once something other than a closer follows it.
        let mut separator = None;
        for byte in text.bytes().filter(|byte| !byte.is_ascii_whitespace()) {
            if let Some(separator) = separator.take().filter(|_| !b")]}".contains(&byte)) {
                structure = mix(structure, separator, len);
            }
            match byte {
                b',' | b';' => separator = Some(byte),
                b'\'' | b'"' => structure = mix(structure, b'"', len),
                b'(' | b')' | b'{' | b'}' | b'\\' => structure = mix(structure, byte, len),
                _ => {
                    // 2^24 is 3 by this modulus. Folding by that is quicker than a division, and
                    // keeps the number small enough for 16 bytes.
                    let next = hash * BASE + u64::from(byte);
                    hash = if len % 16 == 15 {
                        next % MODULUS
                    } else {
                        (next >> 24) * 3 + (next & 0xFF_FFFF)
                    };
                    len = len.saturating_add(1);
                    continue;
                }
            }
            punctuation = mix(punctuation, byte, len);
        }
        let fold = |hash: u32| if hash == 0 { 0 } else { ((hash >> 22) as u16).max(1) };
        let columns = text.bytes().map_while(|byte| match byte {
            b' ' => Some(1),
            b'\t' => Some(8),
            _ => None,
        });
        Self {
            substance: Substance { hash: (hash % MODULUS) as u32, len },
            structure: fold(structure),
            punctuation: fold(punctuation),
            indent: columns.sum::<usize>().div_ceil(2).min(MAX_INDENT) as u8,
        }
    }

    pub fn is_blank(self) -> bool {
        self.substance.len == 0 && self.punctuation == 0
    }

    /// Six bytes of hashes and indent, then the length of the substance in LEB128.
    fn pack(self, bytes: &mut Vec<u8>) {
        let fixed = u64::from(self.substance.hash)
            | u64::from(self.structure) << 24
            | u64::from(self.punctuation) << 34
            | u64::from(self.indent) << 44;
        bytes.extend(&fixed.to_le_bytes()[..6]);
        let mut len = self.substance.len;
        while len >= 0x80 {
            bytes.push(len as u8 | 0x80);
            len >>= 7;
        }
        bytes.push(len as u8);
    }

    fn unpack(bytes: &[u8]) -> Option<(Self, &[u8])> {
        let (&[a, b, c, d, e, f], rest) = bytes.split_first_chunk()?;
        let fixed = u64::from_le_bytes([a, b, c, d, e, f, 0, 0]);
        let (len, rest) = rest.split_at(rest.iter().take(5).position(|byte| *byte < 0x80)? + 1);
        let len = len.iter().rev().fold(0u32, |len, byte| len << 7 | u32::from(byte & 0x7F));
        let line = Self {
            substance: Substance { hash: fixed as u32 & 0xFF_FFFF, len },
            structure: (fixed >> 24) as u16 & TEN_BITS,
            punctuation: (fixed >> 34) as u16 & TEN_BITS,
            indent: (fixed >> 44) as u8,
        };
        Some((line, rest))
    }
}

/// The text of a source file, as stored fingerprints have read it: with UTF-16 that has no BOM, and
/// Windows-1252. `None` for a binary file, which git also tells by an early zero.
pub fn source_text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let text = match (text::try_decode(bytes), bytes) {
        (_, [9..=126, 0, 1..=255, 0, ..]) => UTF_16LE.decode(bytes).0,
        (_, [0, 9..=126, 0, 1..=255, ..]) => UTF_16BE.decode(bytes).0,
        // Bad bytes among good letters of several bytes are damage, and no other encoding.
        (Err(_), _) if bytes.utf8_chunks().all(|it| it.valid().is_ascii()) => {
            WINDOWS_1252.decode(bytes).0
        }
        (Ok(text) | Err(text), _) => text,
    };
    memchr::memchr(0, &text.as_bytes()[..text.len().min(8000)]).is_none().then_some(text)
}

/// One hash of where the spaces within a file's lines stand, which fingerprints leave out. In code,
/// only those within quotes count. Never zero.
pub fn spacing(path: &RepoPath, text: &str) -> u32 {
    let (is_code, mut places) = (file_kinds::is_code(path), Vec::new());
    for line in text::without_bom(text).lines() {
        let (mut is_quoted, mut letters) = (false, 0u8);
        let has_any = !is_code || memchr::memchr3(b'"', b'\'', b'`', line.as_bytes()).is_some();
        for byte in if has_any { line.trim() } else { "" }.bytes() {
            is_quoted ^= matches!(byte, b'"' | b'\'' | b'`');
            match byte {
                b' ' | b'\t' => places.extend((is_quoted || !is_code).then_some(letters)),
                _ => letters = letters.wrapping_add(1),
            }
        }
        places.push(0);
    }
    stable_hash(&[&places]) as u32 | 1
}

/// The fingerprints of consecutive lines.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Image(pub Vec<Line>);

impl From<Vec<Line>> for Image {
    fn from(lines: Vec<Line>) -> Self {
        Self(lines)
    }
}

impl Image {
    pub fn of(text: &str) -> Self {
        Self(text::without_bom(text).lines().map(Line::of).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.0.len() * 7);
        self.0.iter().for_each(|line| line.pack(&mut bytes));
        bytes
    }

    pub fn from_bytes(mut bytes: &[u8]) -> Option<Self> {
        let mut lines = Vec::with_capacity(bytes.len() / 7);
        while !bytes.is_empty() {
            let (line, rest) = Line::unpack(bytes)?;
            lines.push(line);
            bytes = rest;
        }
        Some(Self(lines))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn style_changes_the_punctuation_but_not_the_structure() {
        let (plain, styled) = (Line::of("f('a', [1, 2])"), Line::of("  f( \"a\",[1, 2,] );"));
        assert_eq!((plain.substance, plain.structure), (styled.substance, styled.structure));
        assert_ne!(plain.punctuation, styled.punctuation);
        assert_ne!(Line::of("(a + b) * c").structure, Line::of("a + (b * c)").structure);
    }

    #[test]
    fn common_lines_of_punctuation_differ() {
        let lines = [
            "", "{", "}", "(", ")", "},", "};", ");", "),", "})", "});", "}),", "){", "))", "));",
            "\"\"\"", "}}", "{}", "()",
        ];
        let distinct: HashSet<_> = lines.iter().map(|line| Line::of(line).punctuation).collect();
        assert_eq!(distinct.len(), lines.len());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn substance_composes(left in ".{0,200}", right in ".{0,200}") {
            let joined = Line::of(&format!("{left} {right}")).substance;
            prop_assert_eq!(Line::of(&left).substance.followed_by(Line::of(&right).substance), joined);
        }

        #[test]
        fn substance_is_the_plain_polynomial(text in "[a-z\u{10FFF0}-\u{10FFFF}]{0,300}") {
            let plain = text.bytes().fold(0, |hash, byte| (hash * BASE + u64::from(byte)) % MODULUS);
            prop_assert_eq!(u64::from(Line::of(&text).substance.hash), plain);
        }

        #[test]
        fn packing_round_trips(text in "([ \t]{0,40}.{0,300}\n){0,8}") {
            let image = Image::of(&text);
            prop_assert_eq!(Image::from_bytes(&image.to_bytes()), Some(image));
        }
    }
}
