//! Reads one JSON value, and no further: an editor may never close the hook's input.

use std::io::{ErrorKind, Read};

use serde_json::Value;
use tracer_model::json::{self, Nesting};
use tracer_model::limits;
use tracer_model::text::without_bom;

const NOT_JSON: &str = "a payload was not a JSON object";

/// The error is the cause, as `tracer doctor` shows it.
pub(crate) fn first_value(mut input: impl Read) -> Result<Value, &'static str> {
    let (mut decoder, mut nesting) = (encoding_rs::UTF_8.new_decoder(), Nesting::default());
    // Most payloads fit in one page, and each further page of a buffer costs a page fault.
    let (mut text, mut chunk, mut is_too_large) = (String::new(), [0; 4096], false);
    let end = 'reading: loop {
        let length = match input.read(&mut chunk) {
            Ok(0) if nesting.depth == 0 => return Err("the editor sent no payload"),
            Ok(0) => return Err("a payload was cut short"),
            Ok(length) => length,
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            Err(_) => return Err("the hook's input could not be read"),
        };
        let start = text.len();
        text.reserve(decoder.max_utf8_buffer_length(length).unwrap_or_default());
        let _ = decoder.decode_to_string(&chunk[..length], &mut text, false);
        for (at, byte) in (start..).zip(text[start..].bytes()) {
            if nesting.depth == 0 && byte.is_ascii_graphic() && byte != b'{' {
                return Err(NOT_JSON);
            } else if nesting.feed(byte) {
                break 'reading at + 1;
            }
        }
        // The rest is read and thrown away, so that the editor's write does not fail.
        if is_too_large || text.len() > limits::PAYLOAD.max {
            is_too_large = true;
            text.clear();
        }
    };
    let payload = without_bom(&text[..end]);
    if is_too_large || end > limits::PAYLOAD.max {
        return Err("a payload was past the limit of 64 MiB");
    }
    match json::parse(payload) {
        Ok(value) => Ok(value),
        Err(_) if json::has_more_values(payload.as_bytes(), &limits::VALUES) => {
            Err("a payload was past the limit of 1,000,000 JSON values")
        }
        Err(_) => Err(NOT_JSON),
    }
}
