//! Reads one JSON value, and no further: an editor may never close the hook's input.

use std::io::{ErrorKind, Read};

use serde_json::Value;
use tracer_model::json::{self, Nesting};
use tracer_model::limits;
use tracer_model::text::{self, Encoding};

const NOT_JSON: &str = "a payload was not a JSON object";

/// The error is the cause, as `tracer doctor` shows it.
pub(crate) fn first_value(mut input: impl Read) -> Result<Value, &'static str> {
    let mut bytes = Vec::new();
    let mut scanner = Scanner::default();
    let mut too_large = false;
    let mut chunk = vec![0; 64 * 1024];
    loop {
        match input.read(&mut chunk) {
            Ok(0) if bytes.trim_ascii().is_empty() => return Err("the editor sent no payload"),
            Ok(0) => return Err("a payload was cut short"),
            Ok(length) => bytes.extend_from_slice(&chunk[..length]),
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(_) => return Err("the hook's input could not be read"),
        }
        let is_complete = scanner.advance(&bytes)?;
        too_large |= scanner.position > limits::PAYLOAD.max;
        if is_complete && too_large {
            return Err("a payload was past the limit of 64 MiB");
        }
        if is_complete {
            let payload = text::decode(&bytes[..scanner.position]);
            return json::parse(&payload).ok().filter(Value::is_object).ok_or_else(|| {
                let is_too_large = json::has_more_values(payload.as_bytes(), &limits::VALUES);
                if is_too_large {
                    "a payload was past the limit of 1,000,000 JSON values"
                } else {
                    NOT_JSON
                }
            });
        }
        if too_large {
            // The rest is read and thrown away, so that the editor's write does not fail.
            bytes.drain(..std::mem::take(&mut scanner.position));
        }
    }
}

#[derive(Default)]
struct Scanner {
    encoding: Option<Encoding>,
    nesting: Nesting,
    position: usize,
}

impl Scanner {
    /// Tells whether the value is complete, in which case it ends at `position`.
    fn advance(&mut self, bytes: &[u8]) -> Result<bool, &'static str> {
        let may_be_utf16 =
            bytes.len() < 2 || bytes.iter().take(2).any(|byte| matches!(byte, 0 | 0xFE..));
        if self.encoding.is_none() && bytes.len() < 4 && may_be_utf16 {
            return Ok(false);
        }
        let encoding = *self.encoding.get_or_insert_with(|| Encoding::of_start(bytes));
        let width = if encoding == Encoding::Utf8 { 1 } else { 2 };
        for unit in bytes[self.position..].chunks_exact(width) {
            self.position += width;
            let byte = match (encoding, unit) {
                (_, &[byte])
                | (Encoding::Utf16Le, &[byte, 0])
                | (Encoding::Utf16Be, &[0, byte]) => byte,
                _ => 0x80,
            };
            if self.nesting.depth == 0 && byte.is_ascii_graphic() && byte != b'{' {
                return Err(NOT_JSON);
            }
            if self.nesting.feed(byte) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
