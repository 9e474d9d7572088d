//! What the agent did: one append-only file of JSON lines for each conversation.

mod deliveries;
mod read;
mod write;

use std::path::{Path, PathBuf};

use tracer_model::{SessionId, stable_hash};

use crate::disk;
use crate::error::Result;
use crate::layout::Store;

pub use deliveries::{Delivery, Report};
pub use read::{Journal, parse_line};

const FORMAT: u32 = 1;

/// A journal's name. It is a hash, because the editor's id may hold anything.
pub fn name_for(conversation: &str) -> String {
    format!("{:016x}", stable_hash(&[conversation.as_bytes()]))
}

/// The id under which a conversation's work outside any trace is shown.
pub fn untraced_id(journal_file: &Path) -> SessionId {
    let name = journal_file.file_stem().unwrap_or_default().to_string_lossy();
    name.chars().take(8).collect::<String>().into()
}

/// A pulled journal is named after its conversation and its session.
pub fn was_pulled(journal_file: &Path) -> bool {
    journal_file.file_stem().is_some_and(|name| name.as_encoded_bytes().contains(&b'-'))
}

impl Store {
    pub fn journal_folder(&self) -> PathBuf {
        self.folder().join(Self::JOURNALS)
    }

    pub fn journal_file(&self, name: &str) -> PathBuf {
        self.journal_folder().join(format!("{name}.jsonl"))
    }

    pub fn journal_files(&self) -> Result<Vec<PathBuf>> {
        let mut files = disk::children(&self.journal_folder())?;
        files.retain(|file| file.extension().is_some_and(|end| end == "jsonl"));
        Ok(files)
    }
}
