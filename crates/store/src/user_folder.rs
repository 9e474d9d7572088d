//! What tracer keeps for a user, outside any project.

use std::path::PathBuf;

use etcetera::BaseStrategy;

/// `~/.local/state/tracer`, or `%LOCALAPPDATA%\tracer` on Windows. It may not exist yet.
pub fn state() -> Option<PathBuf> {
    let folders = etcetera::choose_base_strategy().ok()?;
    // Windows has no folder for state, and its cache folder is the local application data.
    Some(folders.state_dir().unwrap_or_else(|| folders.cache_dir()).join("tracer"))
}
