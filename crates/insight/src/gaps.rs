//! What the sweeps could not see.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Serialize;
use tracer_model::Timestamp;

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Gap {
    pub at: Timestamp,
    pub message: String,
}

impl Gap {
    /// A work tree that is too large gives the same gap after every command. The first is kept.
    pub(crate) fn distinct(stored: impl IntoIterator<Item = (Timestamp, String)>) -> Vec<Self> {
        let mut seen = HashSet::new();
        let firsts = stored.into_iter().filter(|(_, message)| seen.insert(message.clone()));
        firsts.map(|(at, message)| Self { at, message }).collect()
    }
}
