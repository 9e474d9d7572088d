use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::Error;

/// Eight lower-case hex digits, and so always safe as a folder name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SessionId(String);

impl SessionId {
    pub fn random() -> Self {
        Self(format!("{:08x}", uuid::Uuid::new_v4().as_fields().0))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for SessionId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let id = text.trim();
        if id.len() == 8 && id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            Ok(Self(id.to_ascii_lowercase()))
        } else {
            Err(Error::MalformedSessionId(crate::text::excerpt(text, 40).into_owned()))
        }
    }
}

impl TryFrom<String> for SessionId {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

pub fn step_id(number: u32) -> String {
    format!("step_{number:03}")
}

/// The number in `step_007`, and in the other ways a model writes it: `Step 7`, `step-7`, `7`.
pub fn step_number(text: &str) -> Option<u32> {
    let text = text.trim().to_ascii_lowercase();
    let digits = text.strip_prefix("step").unwrap_or(&text).trim_start_matches(['_', '-', ' ']);
    digits.parse().ok()
}

/// A hash that is the same in every release and on every platform, so it may be stored.
pub fn stable_hash(parts: &[&[u8]]) -> u64 {
    parts.iter().fold(0, |seed, part| xxhash_rust::xxh3::xxh3_64_with_seed(part, seed))
}
