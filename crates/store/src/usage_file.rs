//! The measured usage of a large trace, kept in a small file beside it. Rewriting the trace at the
//! end of each turn would keep the agent waiting for as long as the session is long.
//!
//! Readers lay this file over the trace's `cursor_stats`, and the server's next write takes it in.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tracer_model::limits;
use tracer_model::usage::Usage;

use crate::error::{Error, Result};
use crate::layout::Store;
use crate::{disk, usage_fields};

/// A smaller trace is rewritten about as fast as this file.
const LARGE_BYTES: u64 = 256 * 1024;

/// One conversation's share.
#[derive(Serialize, Deserialize)]
pub(crate) struct Measured {
    pub conversation: Option<String>,
    pub journal: String,
    pub usage: Usage,
}

fn file_beside(trace: &Path) -> PathBuf {
    trace.with_file_name(format!(".{}.usage", trace.file_stem().unwrap_or_default().display()))
}

pub(crate) fn is_for(trace_bytes: u64) -> bool {
    trace_bytes > LARGE_BYTES
}

/// The latest last.
pub(crate) fn read(trace: &Path) -> Vec<Measured> {
    let bytes = disk::read(&file_beside(trace), &limits::CONFIG_FILE).unwrap_or_default();
    serde_json::from_slice(&bytes).unwrap_or_default()
}

/// The caller holds the session's lock.
pub(crate) fn add(store: &Store, trace: &Path, measured: Measured) -> Result<()> {
    let mut all = read(trace);
    if all.last().is_some_and(|it| it.journal == measured.journal && it.usage == measured.usage) {
        return Ok(());
    }
    all.retain(|earlier| earlier.journal != measured.journal);
    all.push(measured);
    disk::replace(&file_beside(trace), &[&serde_json::to_vec(&all).unwrap_or_default()])?;
    store.keep(&file_beside(trace));
    // The index and a running server both go by the trace's time.
    let file = std::fs::File::options().write(true).open(trace);
    file.and_then(|file| file.set_modified(SystemTime::now())).map_err(Error::io("write", trace))
}

impl Measured {
    pub(crate) fn write_into(&self, stats: &mut Map<String, Value>) {
        if stats.get("composer_id").is_none_or(Value::is_null) {
            stats.insert("composer_id".into(), self.conversation.clone().into());
        }
        usage_fields::measure(stats, &self.journal, &self.usage);
    }
}
