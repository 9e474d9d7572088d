//! What a change must meet to pass, and how much of it is explained.

use schemars::JsonSchema;
use serde::Serialize;

use super::findings::SessionFinding;
use super::piece::Piece;
use crate::audit::Severity;
use crate::why::Evidence;

/// Changed lines by their evidence. Generated files are left out.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Share {
    pub changed: usize,
    pub observed: usize,
    /// A step lists the file, and no hook saw the lines.
    pub declared: usize,
    pub undeclared: usize,
    pub unrecorded: usize,
    /// Observed and declared together, rounded down to a tenth.
    pub explained_percent: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Fault {
    Findings,
    Undeclared,
    Unrecorded,
    /// Lines that a step claims, and that no hook saw.
    Declared,
}

#[derive(Clone, Debug)]
pub struct Gate {
    pub fail_on: Vec<Fault>,
    /// So many percent of the changed lines must be free of those faults.
    pub min_explained: f64,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Verdict {
    /// Whether `--check` would exit 0.
    pub passes: bool,
    pub failed_on: Vec<Fault>,
}

impl Default for Gate {
    fn default() -> Self {
        Self {
            fail_on: vec![Fault::Findings, Fault::Undeclared, Fault::Unrecorded],
            min_explained: 100.0,
        }
    }
}

impl Gate {
    pub(super) fn judge(&self, share: &Share, findings: &[SessionFinding]) -> Verdict {
        let lines = [
            (Fault::Undeclared, share.undeclared),
            (Fault::Unrecorded, share.unrecorded),
            (Fault::Declared, share.declared),
        ];
        let faulty =
            || lines.iter().filter(|(fault, lines)| self.fail_on.contains(fault) && *lines > 0);
        let sound = share.changed - faulty().map(|(_, lines)| lines).sum::<usize>();
        let is_short = 100.0 * (sound as f64) < self.min_explained * share.changed as f64;
        let has_alarm = findings.iter().any(|found| found.finding.severity >= Severity::Warning);
        let by_findings =
            (has_alarm && self.fail_on.contains(&Fault::Findings)).then_some(Fault::Findings);
        let failed_on = Vec::from_iter(
            by_findings.into_iter().chain(faulty().filter(|_| is_short).map(|(fault, _)| *fault)),
        );
        Verdict { passes: failed_on.is_empty(), failed_on }
    }
}

impl Share {
    pub(super) fn of<'a>(pieces: impl Iterator<Item = &'a Piece>) -> Self {
        let mut share = Self::default();
        for piece in pieces.filter(|piece| !piece.is_generated) {
            share.changed += piece.weight;
            *match (piece.evidence, piece.origin.step) {
                (Evidence::None, _) => &mut share.unrecorded,
                (_, None) => &mut share.undeclared,
                (Evidence::Observed, _) => &mut share.observed,
                (Evidence::Declared, _) => &mut share.declared,
            } += piece.weight;
        }
        let tenths = (1000 * (share.observed + share.declared)).checked_div(share.changed);
        Self { explained_percent: tenths.map_or(100.0, |tenths| tenths as f64 / 10.0), ..share }
    }
}
