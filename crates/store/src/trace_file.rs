//! Reads a trace file, whichever release or editor saved it.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use tracer_model::trace::{FORMAT, Trace};
use tracer_model::{json, limits, text};

use crate::disk;
use crate::error::{Error, Result};

pub fn read(path: &Path) -> Result<Trace> {
    parse(path, &read_text(path)?)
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
