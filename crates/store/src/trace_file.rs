//! Reads a trace file, whichever release or editor saved it.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use tracer_model::trace::{FORMAT, Trace};
use tracer_model::{json, limits, text};

use crate::error::{Error, Result};
use crate::{disk, usage_file};

pub fn read(path: &Path) -> Result<Trace> {
    let text = read_text(path)?;
    let mut trace = parse(path, &text)?;
    if usage_file::is_for(text.len() as u64)
        && let Value::Object(mut stats) = serde_json::json!(trace.session.cursor_stats)
    {
        usage_file::read(path).iter().for_each(|measured| measured.write_into(&mut stats));
        trace.session.cursor_stats = Deserialize::deserialize(&stats).unwrap_or_default();
    }
    Ok(trace)
}

pub(crate) fn parse(path: &Path, json: &str) -> Result<Trace> {
    #[derive(Deserialize)]
    struct Versioned {
        format: Option<Value>,
    }
    let parsed = serde_json::from_str::<Trace>(json);
    // A newer format may not parse at all, and must not be taken for damage.
    let format = match &parsed {
        Ok(trace) => trace.format,
        Err(_) => serde_json::from_str::<Versioned>(json)
            .ok()
            .and_then(|versioned| json::whole_amount(&versioned.format?)),
    };
    match format {
        Some(found) if found > FORMAT => Err(Error::NewerFormat { path: path.into(), found }),
        _ => parsed.map_err(|error| damaged(path, &error)),
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String> {
    let bytes = disk::read(path, &limits::TRACE_FILE)?;
    Ok(json::mend_surrogates(&text::decode(&bytes)).into_owned())
}

fn damaged(path: &Path, error: &serde_json::Error) -> Error {
    Error::Damaged { path: path.into(), problem: text::excerpt(&error.to_string(), 200).into() }
}
