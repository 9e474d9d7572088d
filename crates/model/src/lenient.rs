//! Readers for JSON that others wrote, in which one odd field must not cost the whole document.

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_with::DeserializeAs;

use crate::json;

/// Any value as text. Null is empty.
pub struct AnyText;

fn as_text(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

impl<'de, T: for<'t> From<&'t str>> DeserializeAs<'de, T> for AnyText {
    fn deserialize_as<D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
        Value::deserialize(deserializer).map(|value| as_text(value).as_str().into())
    }
}

/// Any value as text, or `None` where that text is empty.
pub struct OptionalText;

impl<'de, T: for<'t> From<&'t str>> DeserializeAs<'de, Option<T>> for OptionalText {
    fn deserialize_as<D: Deserializer<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
        let text = as_text(Value::deserialize(deserializer)?);
        Ok((!text.is_empty()).then(|| text.as_str().into()))
    }
}

/// A list, or a single value in place of one. Empty items are left out.
pub struct TextList;

impl<'de, T: From<String>> DeserializeAs<'de, Vec<T>> for TextList {
    fn deserialize_as<D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
        let items = match Value::deserialize(deserializer)? {
            Value::Array(items) => items,
            single => vec![single],
        };
        Ok(items.into_iter().map(as_text).filter(|text| !text.is_empty()).map(T::from).collect())
    }
}

/// A number that is not negative, also as a string such as `"15,000"`. Anything else is `None`.
pub struct Amount;

impl<'de> DeserializeAs<'de, Option<u64>> for Amount {
    fn deserialize_as<D: Deserializer<'de>>(deserializer: D) -> Result<Option<u64>, D::Error> {
        Value::deserialize(deserializer).map(|value| json::whole_amount(&value))
    }
}

impl<'de> DeserializeAs<'de, Option<f64>> for Amount {
    fn deserialize_as<D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
        Value::deserialize(deserializer).map(|value| json::amount(&value))
    }
}
