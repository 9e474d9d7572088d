//! JSON from other programs, which is not always what a strict parser expects.

use std::borrow::Cow;

use serde_json::Value;

use crate::limits::{self, Limit};

/// Replaces each escape that is half of a surrogate pair. JavaScript and Python write those when
/// a string is cut inside an emoji, and serde_json refuses the whole document for one.
pub fn mend_surrogates(json: &str) -> Cow<'_, str> {
    let unit_at = |at: usize| {
        let digits = json.get(at..at + 6)?.strip_prefix("\\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = Cow::Borrowed(json);
    let mut resume = 0;
    for at in memchr::memchr_iter(b'\\', json.as_bytes()) {
        if at < resume {
            continue;
        }
        resume = at + 2;
        match unit_at(at) {
            Some(0xD800..=0xDBFF) if matches!(unit_at(at + 6), Some(0xDC00..=0xDFFF)) => {
                resume = at + 12;
            }
            Some(0xD800..=0xDFFF) => mended.to_mut().replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    mended
}

/// Whether a document has more values than `limit`. An object or a list takes the memory of four.
pub fn has_more_values(json: &[u8], limit: &Limit) -> bool {
    const OBJECT: usize = 4;
    let mut nesting = Nesting::default();
    let values = json.iter().map(|&byte| {
        nesting.feed(byte);
        match byte {
            _ if nesting.in_string => 0,
            b'{' | b'[' => OBJECT,
            _ => usize::from(byte == b','),
        }
    });
    json.len().saturating_mul(OBJECT) > limit.max && values.sum::<usize>() > limit.max
}

pub fn parse(json: &str) -> serde_json::Result<Value> {
    if has_more_values(json.as_bytes(), &limits::VALUES) {
        return Err(serde::de::Error::custom(limits::VALUES.exceeded("it")));
    }
    serde_json::from_str(json).or_else(|_| serde_json::from_str(&mend_surrogates(json)))
}

/// The object or array that `value` holds as a JSON string, or else `value` itself.
pub fn into_unquoted(value: Value) -> Value {
    match value.as_str().map(parse) {
        Some(Ok(inner @ (Value::Object(_) | Value::Array(_)))) => inner,
        _ => value,
    }
}

/// A number that is finite and not negative, given as a number or as a string such as `"15,000"`.
pub fn amount(value: &Value) -> Option<f64> {
    let number = match value {
        Value::String(text) => {
            let text = text.trim().trim_start_matches('$');
            let whole = text.split('.').next().unwrap_or_default();
            // "0,11" is a decimal comma, and dropping it would misread the number.
            if whole.split(',').skip(1).any(|group| group.len() != 3) || text.starts_with("0,") {
                return None;
            }
            text.replace([',', '_'], "").parse().ok()?
        }
        other => other.as_f64()?,
    };
    (number.is_finite() && number >= 0.0).then_some(number)
}

pub fn whole_amount(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| amount(value).map(|number| number.round() as u64))
}

/// Parses JSON with the comments and trailing commas that editors allow in settings.
pub fn config_options() -> jsonc_parser::ParseOptions {
    jsonc_parser::ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    }
}

/// Follows the brackets and strings of a JSON stream without keeping any of it.
#[derive(Default)]
pub struct Nesting {
    pub depth: usize,
    pub in_string: bool,
    escaped: bool,
}

impl Nesting {
    /// Takes the next byte, and tells whether it closed the outermost value.
    #[inline]
    pub fn feed(&mut self, byte: u8) -> bool {
        match byte {
            _ if self.escaped => self.escaped = false,
            b'\\' if self.in_string => self.escaped = true,
            b'"' => self.in_string = !self.in_string,
            _ if self.in_string => {}
            b'{' | b'[' => self.depth += 1,
            b'}' | b']' => {
                self.depth = self.depth.saturating_sub(1);
                return self.depth == 0;
            }
            _ => {}
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn mends_only_lone_surrogates() {
        let parsed = parse(r#"["a\ud83d", "\ude80\ud83d\ude80", "\\ud83d", "\ud83d\ud83d\ude80"]"#);
        assert_eq!(parsed.unwrap(), json!(["a\u{FFFD}", "\u{FFFD}🚀", "\\ud83d", "\u{FFFD}🚀"]));
    }

    #[test]
    fn reads_amounts_without_guessing() {
        assert_eq!(amount(&json!(" 15,000 ")), Some(15000.0));
        assert_eq!(amount(&json!("$0.11")), Some(0.11));
        for unclear in ["0,11", "0,110", "1,5", "NaN", "inf", "-3", "many"] {
            assert_eq!(amount(&json!(unclear)), None, "{unclear}");
        }
    }
}
