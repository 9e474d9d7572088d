//! How a user's file was saved, so that it can be written back in the same way.

use anyhow::{Result, bail};
use tracer_model::text::{Encoding, without_bom};

pub(super) struct Saved {
    encoding: Encoding,
    boms: String,
    has_only_crlf: bool,
}

impl Saved {
    /// Also returns the text, without its BOMs.
    pub(super) fn open(bytes: &[u8]) -> Result<(Self, String)> {
        let encoding = Encoding::of(bytes);
        let whole = encoding.decode(bytes);
        if encoding.encode(&whole) != bytes {
            bail!("it is not valid text");
        }
        let text = without_bom(&whole);
        let has_only_crlf = text.contains("\r\n") && !text.replace("\r\n", "").contains('\n');
        Ok((
            Self { encoding, boms: whole[..whole.len() - text.len()].into(), has_only_crlf },
            text.into(),
        ))
    }

    pub(super) fn bytes_of(&self, text: &str) -> Vec<u8> {
        let text = if self.has_only_crlf {
            &text.replace("\r\n", "\n").replace('\n', "\r\n")
        } else {
            text
        };
        self.encoding.encode(&[&self.boms, text].concat())
    }
}
