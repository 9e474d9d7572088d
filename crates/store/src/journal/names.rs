//! What journals are called.

use std::path::Path;

use tracer_model::{SessionId, stable_hash};

/// A journal's name. It is a hash, because the host's id may hold anything.
pub fn name_for(conversation: &str) -> String {
    format!("{:016x}", stable_hash(&[conversation.as_bytes()]))
}

/// The id under which a conversation's work outside any trace is shown.
pub fn untraced_id(journal_file: &Path) -> SessionId {
    let name = journal_file.file_stem().unwrap_or_default().to_string_lossy();
    name.chars().take(8).collect::<String>().into()
}

/// The name that the journal has where it was recorded.
pub fn conversation_of(journal_file: &Path) -> String {
    let name = journal_file.file_stem().unwrap_or_default().to_string_lossy();
    name.split('-').next().unwrap_or_default().into()
}

/// A pulled journal is named after its conversation and its session.
pub fn was_pulled(journal_file: &Path) -> bool {
    journal_file.file_stem().is_some_and(|name| name.as_encoded_bytes().contains(&b'-'))
}
