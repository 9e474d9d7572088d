//! Groups the lines of a file into runs that tell one story.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use tracer_git::Blame;
use tracer_model::Timestamp;

use super::decision::Decision;
use super::history::Attribution;
use super::{Commit, Evidence, Range, RemovedLines, is_near};
use crate::archive::Archive;
use crate::error::Result;

const MAX_CANDIDATES: usize = 50;

impl Archive<'_> {
    pub(super) fn candidates(&self, names: &[String]) -> Result<Vec<Arc<Decision>>> {
        let sql = "SELECT s.id FROM mentions m JOIN sessions s ON s.source = m.source WHERE m.path = ?1 AND m.changed
                   AND NOT EXISTS (SELECT 1 FROM changes c WHERE c.session = s.id AND c.path = ?1 AND c.has_lines)
                   GROUP BY s.id ORDER BY max(s.started) DESC LIMIT ?2";
        let mut candidates = Vec::new();
        for name in names {
            for session in self
                .column::<String>(sql, (name, MAX_CANDIDATES as u32))?
                .iter()
                .filter_map(|id| self.session(id))
            {
                let steps =
                    session.claims_on(name).iter().rev().take(MAX_CANDIDATES - candidates.len());
                candidates
                    .extend(steps.map(|step| Arc::new(Decision::of_step(&session, *step, names))));
            }
        }
        Ok(candidates)
    }

    pub(super) fn ranges(
        &self,
        asked: RangeInclusive<usize>,
        attribution: &Attribution,
        candidates: &[Arc<Decision>],
        blame: &Blame,
    ) -> Result<Vec<Range>> {
        let nobody = Arc::new(Decision::default());
        let mut decisions: HashMap<(&str, Result<usize, usize>), Arc<Decision>> = HashMap::new();
        let mut ranges: Vec<Range> = Vec::new();
        for line in asked {
            let (writer, commit) = (attribution.writers[line - 1], blame.commit_of(line - 1));
            let committed = commit.map(|commit| Timestamp(commit.time.saturating_mul(1_000_000)));
            let mut decision_of = |number: usize| -> Result<Arc<Decision>> {
                let change = &attribution.changes[number];
                // The edits of one step tell one story, and each undeclared edit its own.
                let key = (&*change.session, change.step.ok_or(number));
                let known = decisions.get(&key).cloned();
                let decision = known.map_or_else(
                    || self.decision_of(change, &attribution.names).map(Arc::new),
                    Ok,
                )?;
                Ok(decisions.entry(key).or_insert(decision).clone())
            };
            let in_time = candidates
                .iter()
                .find(|candidate| committed.is_none() || candidate.at <= committed);
            let (evidence, decision) = match (writer, in_time.or(candidates.last())) {
                (Some(writer), _) => (Evidence::Observed, decision_of(writer.change)?),
                (None, Some(candidate)) => (Evidence::Declared, candidate.clone()),
                (None, None) => (Evidence::None, nobody.clone()),
            };
            let respacer = attribution.respacers[line - 1]
                .filter(|later| Some(*later) > writer.map(|writer| writer.change));
            let respaced_by =
                respacer.map(decision_of).transpose()?.filter(|later| !later.is_same(&decision));
            let inferred = writer.is_some_and(|writer| writer.inferred);
            let continues = |last: &&mut Range| {
                Arc::ptr_eq(&last.decision, &decision)
                    && last.inferred == inferred
                    && last.respaced_by.as_ref().map(Arc::as_ptr)
                        == respaced_by.as_ref().map(Arc::as_ptr)
                    && last.commit.as_ref().map(|commit| &commit.id)
                        == commit.map(|commit| &commit.id)
            };
            if let Some(last) = ranges.last_mut().filter(continues) {
                last.end = line;
                continue;
            }
            let commit = commit.cloned().zip(committed).map(|(commit, at)| Commit {
                id: commit.id,
                author: commit.author,
                at,
                summary: commit.summary,
            });
            ranges.push(Range {
                start: line,
                end: line,
                evidence,
                decision,
                inferred,
                respaced_by,
                commit,
            });
        }
        Ok(ranges)
    }

    pub(super) fn removals(
        &self,
        asked: &RangeInclusive<usize>,
        attribution: &Attribution,
    ) -> Result<Vec<RemovedLines>> {
        let near = attribution.gaps.iter().filter(|gap| is_near(gap.line + 1, asked));
        near.map(|gap| {
            let decision =
                self.decision_of(&attribution.changes[gap.change], &attribution.names)?;
            Ok(RemovedLines { line: gap.line + 1, count: gap.count, decision })
        })
        .collect()
    }

    pub(super) fn add_findings(&self, ranges: &mut [Range], path: &str) -> Result<()> {
        let mut by_session = HashMap::new();
        for range in ranges {
            let Some(id) = range.decision.session_id.clone() else { continue };
            if !by_session.contains_key(&id) {
                let findings = self
                    .timeline_of(&id)?
                    .map(|timeline| self.findings_on(&timeline, &[path.to_owned()]));
                by_session.insert(id.clone(), findings);
            }
            Arc::make_mut(&mut range.decision).findings = by_session[&id].clone();
        }
        Ok(())
    }
}
