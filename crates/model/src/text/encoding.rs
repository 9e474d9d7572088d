//! Text as editors and shells save it: with a byte order mark (BOM), as UTF-16, or in a Windows
//! code page.
//!
//! encoding_rs does the decoding, and knows the BOMs. Three things that released inputs rely on are
//! beyond it: PowerShell's doubled BOM, UTF-16 without one, and telling Windows-1252 from UTF-8.
//! Fingerprints that are already stored depend on the last two.

use std::borrow::Cow;

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf16Le,
    Utf16Be,
    Windows1252,
}

impl Encoding {
    /// Tells UTF-16 from the first bytes. Without a BOM, it shows as a zero beside ASCII.
    pub fn of_start(bytes: &[u8]) -> Self {
        match (encoding_rs::Encoding::for_bom(bytes), bytes) {
            (Some((found, _)), _) if found == encoding_rs::UTF_16LE => Self::Utf16Le,
            (Some((found, _)), _) if found == encoding_rs::UTF_16BE => Self::Utf16Be,
            (_, [9..=126, 0, 1..=255, 0, ..]) => Self::Utf16Le,
            (_, [0, 9..=126, 0, 1..=255, ..]) => Self::Utf16Be,
            _ => Self::Utf8,
        }
    }

    pub fn of(bytes: &[u8]) -> Self {
        match Self::of_start(bytes) {
            // Bad bytes among good multi-byte characters are damage, not another encoding.
            Self::Utf8
                if str::from_utf8(bytes).is_err()
                    && bytes.utf8_chunks().all(|chunk| chunk.valid().is_ascii()) =>
            {
                Self::Windows1252
            }
            encoding => encoding,
        }
    }

    /// Decodes `bytes`, BOMs included, so that `encode` gives them back.
    pub fn decode(self, bytes: &[u8]) -> Cow<'_, str> {
        let decoder = match self {
            Self::Utf8 => encoding_rs::UTF_8,
            Self::Utf16Le => encoding_rs::UTF_16LE,
            Self::Utf16Be => encoding_rs::UTF_16BE,
            Self::Windows1252 => encoding_rs::WINDOWS_1252,
        };
        decoder.decode_without_bom_handling(bytes).0
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Windows1252 => encoding_rs::WINDOWS_1252.encode(text).0.into_owned(),
        }
    }
}

/// The text in `bytes`, whatever its encoding, without BOMs.
pub fn decode(mut bytes: &[u8]) -> Cow<'_, str> {
    while let Some(rest) = bytes.strip_prefix(UTF8_BOM) {
        bytes = rest;
    }
    match Encoding::of(bytes).decode(bytes) {
        text if text.starts_with('\u{FEFF}') => without_bom(&text).to_owned().into(),
        text => text,
    }
}

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{FEFF}')
}

/// Like `decode`, but `None` for a binary file, which git also tells by an early zero.
pub fn decode_source(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let text = decode(bytes);
    let start = &text.as_bytes()[..text.len().min(8000)];
    memchr::memchr(0, start).is_none().then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_every_encoding_with_any_number_of_boms() {
        for encoding in [Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be] {
            for boms in 0..3 {
                let bytes = encoding.encode(&("\u{FEFF}".repeat(boms) + "{\"größe\":\"认证🚀\"}"));
                assert_eq!(decode(&bytes), "{\"größe\":\"认证🚀\"}", "{encoding:?}, {boms} BOMs");
            }
        }
        assert_eq!(decode(b"caf\xE9 \x80"), "café €");
        assert_eq!(decode(b"caf\xC3\xA9 \xFF"), "café \u{FFFD}");
    }
}
