//! `PATH`, `PATH:LINE`, `PATH:FROM-TO` and `PATH::NAME`, as people and agents write them.

use std::ops::RangeInclusive;

use crate::error::{Error, Result};

/// Splits off the name of a function or a class, unless a file of the whole name `exists`.
pub fn split_name(given: &str, exists: impl Fn(&str) -> bool) -> Option<(&str, &str)> {
    given.split_once("::").filter(|_| !exists(given))
}

/// Splits off the lines. A column after them, as compilers print it, is ignored, and so is a
/// colon in the name of a file that `exists`.
pub fn split(
    given: &str,
    exists: impl Fn(&str) -> bool,
) -> Result<(&str, Option<RangeInclusive<usize>>)> {
    let numbers = |text: &str| {
        let (from, to) = text.split_once(['-', ',']).unwrap_or((text, text));
        Some(from.parse::<usize>().ok()?..=to.trim_start_matches('L').parse::<usize>().ok()?)
    };
    let peel = |text| {
        let (path, lines) = str::rsplit_once(text, "#L").or(str::rsplit_once(text, ':'))?;
        Some((path, numbers(lines)?))
    };
    let Some((path, lines)) = peel(given.trim_end_matches(':')).filter(|_| !exists(given)) else {
        return Ok((given, None));
    };
    let (path, lines) = peel(path).filter(|_| !exists(path)).unwrap_or((path, lines));
    if *lines.start() == 0 || lines.is_empty() {
        return Err(Error::question(
            format!("{given} names no lines"),
            "lines count from 1, as in app.py:12 or app.py:12-20",
        ));
    }
    Ok((path, Some(lines)))
}
