//! Edits as pairs of `old_string` and `new_string`, a shape that several hosts use.

use serde::Deserialize;

use crate::field::{Field, Text};
use crate::observation::Replacement;

/// A list of edits, or a single one in the object itself.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct StringEdits {
    edits: Field<Vec<Field<StringEdits>>>,
    #[serde(alias = "old_str")]
    old_string: Text,
    #[serde(alias = "new_str")]
    new_string: Text,
}

impl StringEdits {
    /// `None` if any of them lacks its new text.
    pub(crate) fn replacements(self) -> Option<Vec<Replacement>> {
        match self.edits.0 {
            Some(edits) => edits.into_iter().map(|edit| edit.0?.single()).collect(),
            None => Some(vec![self.single()?]),
        }
    }

    fn single(self) -> Option<Replacement> {
        Some(Replacement {
            old: self.old_string.0.unwrap_or_default(),
            new: self.new_string.0?,
            line: None,
        })
    }
}
