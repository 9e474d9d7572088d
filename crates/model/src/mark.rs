//! A person's word that a decision caused a regression.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::id::StepId;
use crate::timestamp::Timestamp;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    pub at: Timestamp,
    /// `None` for the whole session.
    pub step_id: Option<StepId>,
    /// `None` takes the mark back.
    pub note: Option<String>,
}

/// The marks that have not been taken back or replaced.
pub fn standing(history: &[Mark]) -> Vec<Mark> {
    let mut sorted = history.to_vec();
    sorted.sort();
    let latest: std::collections::BTreeMap<_, _> =
        sorted.into_iter().map(|mark| (mark.step_id.clone(), mark)).collect();
    latest.into_values().filter(|mark| mark.note.is_some()).collect()
}
