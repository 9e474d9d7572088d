//! What came of a test run, in words.

use tracer_insight::audit::LastRun;
use tracer_model::testing::{Counts, Verdict};
use tracer_model::text::{count, grouped};

use crate::page::quoted;

/// `failed: 1 failed, 2 passed`
pub(crate) fn result(verdict: Verdict, counts: Option<Counts>, by_package: bool) -> String {
    let word = match verdict {
        Verdict::Passed => "ok",
        Verdict::Failed | Verdict::Doubtful => "failed",
        Verdict::Unknown => "result unknown",
    };
    let Some(Counts { passed, failed, skipped }) = counts else { return word.into() };
    let number = |number: u32| grouped(number.into());
    let parts = [
        (failed, format!("{} failed", number(failed))),
        (
            passed,
            format!(
                "{} passed",
                if by_package { count(passed as usize, "package") } else { number(passed) }
            ),
        ),
        (skipped, format!("{} skipped", number(skipped))),
    ];
    let parts =
        Vec::from_iter(parts.into_iter().filter(|(number, _)| *number > 0).map(|(_, part)| part));
    format!("{word}: {}", if parts.is_empty() { "no test ran".into() } else { parts.join(", ") })
}

pub(crate) fn last_run(run: Option<&LastRun>) -> String {
    let Some(run) = run else { return "no test ran".into() };
    let stale = if run.stale { ", before the last edit of code" } else { "" };
    format!("{} ({}){stale}", quoted(&run.command), result(run.verdict, run.tests, run.by_package))
}
