//! What is kept of tests: counts and verdicts, and none of their names or output.

use std::ops::{Add, Sub};

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Counts {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
}

/// What a test runner has printed of its run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Summary {
    /// One of the names that tracer has for runners, and never a word of the output.
    pub runner: String,
    pub report: Report,
    /// `None` where the runner gives none.
    pub counts: Option<Counts>,
    /// Without `-v`, Go counts only packages as passed.
    pub by_package: bool,
}

/// The graver comes later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Report {
    /// No test ran.
    Empty,
    /// Nothing that was shown has failed, and more may have been cut off.
    Partial,
    Passed,
    /// The tests did not compile or load.
    Unbuilt,
    Failed,
}

/// What a command's output and its exit status together say of its tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Passed,
    Failed,
    /// The line failed, perhaps in another of its commands.
    Doubtful,
    Unknown,
}

/// What a file of tests holds, or by how much an edit has changed that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Census {
    pub tests: i32,
    pub skips: i32,
    pub assertions: i32,
    /// Go's tests check for errors all through their set-up. Such a check may take an assertion's
    /// place, but none is lost with it.
    pub error_checks: i32,
}

impl Counts {
    pub fn total(self) -> u64 {
        u64::from(self.passed) + u64::from(self.failed) + u64::from(self.skipped)
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            passed: self.passed.saturating_add(other.passed),
            failed: self.failed.saturating_add(other.failed),
            skipped: self.skipped.saturating_add(other.skipped),
        }
    }
}

impl Census {
    fn combined(self, other: Self, how: fn(i32, i32) -> i32) -> Self {
        Self {
            tests: how(self.tests, other.tests),
            skips: how(self.skips, other.skips),
            assertions: how(self.assertions, other.assertions),
            error_checks: how(self.error_checks, other.error_checks),
        }
    }
}

impl Add for Census {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.combined(other, i32::saturating_add)
    }
}

impl Sub for Census {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.combined(other, i32::saturating_sub)
    }
}
