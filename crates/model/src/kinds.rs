//! The words from a fixed list that a trace holds. The Python original stored whatever a model
//! sent, so each list has a variant that keeps any other word as it is.

use serde_with::{DeserializeFromStr, SerializeDisplay};
use strum::{AsRefStr, Display, EnumString};

#[derive(
    Clone, Debug, PartialEq, Eq, AsRefStr, Display, EnumString, SerializeDisplay, DeserializeFromStr,
)]
#[strum(serialize_all = "snake_case")]
#[derive(schemars::JsonSchema)]
#[schemars(inline, with = "String")]
pub enum StepType {
    Decision,
    FileRead,
    FileModify,
    FileCreate,
    FileDelete,
    ToolCall,
    Checkpoint,
    #[strum(default, transparent)]
    Other(String),
}

impl StepType {
    pub const KNOWN: [Self; 7] = [
        Self::Decision,
        Self::FileRead,
        Self::FileModify,
        Self::FileCreate,
        Self::FileDelete,
        Self::ToolCall,
        Self::Checkpoint,
    ];
}

impl Default for StepType {
    fn default() -> Self {
        Self::Other(String::new())
    }
}

/// How the agent says that a task ended.
#[derive(
    Clone, Debug, PartialEq, Eq, AsRefStr, Display, EnumString, SerializeDisplay, DeserializeFromStr,
)]
#[strum(serialize_all = "snake_case")]
#[derive(schemars::JsonSchema)]
#[schemars(inline, with = "String")]
pub enum Outcome {
    Completed,
    Partial,
    Aborted,
    #[strum(default, transparent)]
    Other(String),
}

impl Outcome {
    pub const KNOWN: [Self; 3] = [Self::Completed, Self::Partial, Self::Aborted];
}

/// Where a session stands.
#[derive(Clone, Debug, PartialEq, Eq, AsRefStr, Display, SerializeDisplay)]
#[strum(serialize_all = "snake_case")]
#[derive(schemars::JsonSchema)]
#[schemars(inline, with = "String")]
pub enum State {
    Open,
    /// There is no trace, only a conversation that changed files.
    Untraced,
    /// It has an end, and no outcome.
    Ended,
    #[strum(transparent)]
    Finished(Outcome),
}

impl State {
    pub const COMPLETED: Self = Self::Finished(Outcome::Completed);
    pub const ABORTED: Self = Self::Finished(Outcome::Aborted);
    /// Those by which a list of sessions can be filtered.
    pub const FILTERS: [Self; 5] = [
        Self::COMPLETED,
        Self::Finished(Outcome::Partial),
        Self::ABORTED,
        Self::Open,
        Self::Untraced,
    ];

    /// The one definition of "open": a trace has neither an outcome nor an end.
    pub fn of_trace(outcome: Option<&Outcome>, has_ended: bool) -> Self {
        match outcome {
            Some(outcome) => Self::Finished(outcome.as_ref().to_lowercase().as_str().into()),
            None if has_ended => Self::Ended,
            None => Self::Open,
        }
    }

    pub fn parse_filter(text: &str) -> Result<Self, String> {
        let found =
            Self::FILTERS.into_iter().find(|state| state.as_ref().eq_ignore_ascii_case(text));
        found.ok_or_else(|| format!("use one of {}", names(&Self::FILTERS).join(", ")))
    }
}

pub fn names(kinds: &[impl AsRef<str>]) -> Vec<String> {
    kinds.iter().map(|kind| kind.as_ref().into()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn an_unknown_word_is_kept_as_it_was_stored() {
        assert_eq!(from_value::<StepType>(json!("file_read")).unwrap(), StepType::FileRead);
        for word in ["Refactor", "other", ""] {
            assert_eq!(json!(from_value::<StepType>(json!(word)).unwrap()), word);
            assert_eq!(json!(from_value::<Outcome>(json!(word)).unwrap()), word);
        }
    }

    #[test]
    fn either_an_end_or_an_outcome_closes_a_trace() {
        assert_eq!(State::of_trace(None, false), State::Open);
        assert_eq!(State::of_trace(None, true), State::Ended);
        assert_eq!(State::of_trace(Some(&"Aborted".into()), false), State::ABORTED);
        assert_eq!(State::of_trace(Some(&"Done".into()), true).to_string(), "done");
    }
}
