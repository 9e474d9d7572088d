use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Debug, thiserror::Error)]
#[error("session_id {0:?} is malformed: an id is 8 hex digits, never a path or a pattern")]
pub struct MalformedSessionId(String);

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
    type Err = MalformedSessionId;

    fn from_str(text: &str) -> Result<Self, MalformedSessionId> {
        let id = text.trim();
        if id.len() == 8 && id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            Ok(Self(id.to_ascii_lowercase()))
        } else {
            Err(MalformedSessionId(crate::text::excerpt(text, 40).into_owned()))
        }
    }
}

impl TryFrom<String> for SessionId {
    type Error = MalformedSessionId;

    fn try_from(text: String) -> Result<Self, MalformedSessionId> {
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
