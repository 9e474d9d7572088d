//! Groups the lines of a file into runs that have the same decision and the same commit.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use tracer_git::Blame;
use tracer_lineage::{Removal, VersionIndex};
use tracer_model::fingerprint::Line;
use tracer_model::trace::Header;
use tracer_model::{RepoPath, Timestamp};

use super::answer::{Commit, Evidence, Range, RemovedLines, lines_near};
use super::decision::{Decision, DecisionKey};
use crate::archive::Archive;
use crate::audit::{Audit, Finding, FindingKind, Severity};
use crate::cause::Cause;
use crate::error::Result;
use crate::history::{Attribution, Writers};
use crate::timelines;

const MAX_CANDIDATES: usize = 50;
const MAX_HISTORY: usize = 50;

/// The steps that list the file while no hook saw their lines, the latest first. A session has no
/// part in a `commit` that was made before it began.
pub(super) fn candidates(
    archive: &Archive,
    names: &[RepoPath],
    commit: Option<&Commit>,
) -> Result<Vec<Arc<Decision>>> {
    let came_later = |header: &Header| {
        commit.is_some_and(|commit| {
            // A commit's time is in whole seconds.
            Some(commit.at.after(Duration::from_secs(1))) <= header.started()
                || header
                    .git
                    .as_ref()
                    .is_some_and(|start| start.commit.as_ref() == Some(&commit.id))
        })
    };
    let mut candidates = Vec::new();
    for name in names {
        for session in
            archive.sessions(archive.index.claimants_without_lines(name, MAX_CANDIDATES)?)?
        {
            let steps = session
                .claims_on(name)
                .iter()
                .rev()
                .filter(|step| !came_later(&session.part_of(**step).header))
                .take(MAX_CANDIDATES - candidates.len());
            candidates
                .extend(steps.map(|step| Arc::new(Decision::of_step(&session, *step, names))));
        }
    }
    Ok(candidates)
}

/// The latest of the `candidates` that came before a line was committed, or else the earliest.
pub(super) fn likeliest(
    candidates: &[Arc<Decision>],
    committed: Option<Timestamp>,
) -> Option<&Arc<Decision>> {
    let in_time = candidates.iter().find(|it| committed.is_none() || it.at <= committed);
    in_time.or(candidates.last())
}

pub(super) fn ranges(
    archive: &Archive,
    asked: RangeInclusive<usize>,
    attribution: &Attribution,
    candidates: &[Arc<Decision>],
    blame: &Blame,
) -> Result<Vec<Range>> {
    let nobody = Arc::new(Decision::default());
    let mut decisions: HashMap<DecisionKey, Arc<Decision>> = HashMap::new();
    let mut decision_of = |version: VersionIndex| -> Result<Arc<Decision>> {
        let change = &attribution.changes[version];
        Ok(match decisions.entry(DecisionKey::of(change)) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                new.insert(Decision::of_change(archive, change, &attribution.names)?.into()).clone()
            }
        })
    };
    let mut ranges: Vec<Range> = Vec::new();
    for line in asked {
        let (owner, commit) = (attribution.lineage.owners[line - 1], blame.commit_of(line - 1));
        let committed = commit.map(|commit| Timestamp(commit.time.saturating_mul(1_000_000)));
        let (evidence, decision) = match (owner, likeliest(candidates, committed)) {
            (Some(owner), _) => {
                (Evidence::of(&attribution.changes[owner.version]), decision_of(owner.version)?)
            }
            (None, Some(candidate)) => (Evidence::Declared, candidate.clone()),
            (None, None) => (Evidence::None, nobody.clone()),
        };
        let respacer = attribution.respacers[line - 1]
            .filter(|later| Some(*later) > owner.map(|owner| owner.version));
        let respaced_by =
            respacer.map(&mut decision_of).transpose()?.filter(|later| !later.is_same(&decision));
        let inferred = owner.is_some_and(|owner| owner.inferred);
        let cause = owner.map(|owner| Cause::of_change(&attribution.changes[owner.version]));
        let continues = |last: &&mut Range| {
            Arc::ptr_eq(&last.decision, &decision)
                && (last.inferred, &last.cause) == (inferred, &cause)
                && last.respaced_by.as_ref().map(Arc::as_ptr)
                    == respaced_by.as_ref().map(Arc::as_ptr)
                && last.commit.as_ref().map(|commit| &commit.id) == commit.map(|commit| &commit.id)
        };
        if let Some(last) = ranges.last_mut().filter(continues) {
            last.end = line;
            continue;
        }
        let commit = commit.cloned().map(Commit::from);
        ranges.push(Range {
            start: line,
            end: line,
            evidence,
            decision,
            cause,
            inferred,
            respaced_by,
            history: None,
            commit,
        });
    }
    Ok(ranges)
}

pub(super) fn add_history(
    archive: &Archive,
    ranges: &mut [Range],
    lines: &[Line],
    attribution: &Attribution,
) -> Result<()> {
    let mut writers = Writers::default();
    for range in ranges {
        let (mut seen, mut changes) = (HashSet::new(), Vec::new());
        for (line, own) in lines.iter().enumerate().take(range.end).skip(range.start - 1) {
            let mut found = writers.of(archive, attribution, line)?;
            if found.is_empty() {
                let commit = range.commit.as_ref().map(|it| it.id.as_str());
                found = writers.before_move(archive, own, commit, attribution)?;
            }
            let mut found = found.into_iter();
            let owner = attribution.lineage.owners[line].and_then(|_| found.next());
            seen.extend(owner.as_ref().map(DecisionKey::of));
            changes.extend(found);
        }
        changes.sort_by_key(|change| Reverse(change.at));
        changes.retain(|change| seen.insert(DecisionKey::of(change)));
        let decisions = changes
            .iter()
            .take(MAX_HISTORY)
            .map(|it| Decision::of_change(archive, it, &attribution.names));
        range.history = Some(decisions.collect::<Result<_>>()?);
    }
    Ok(())
}

pub(super) fn removals(
    archive: &Archive,
    asked: &RangeInclusive<usize>,
    attribution: &Attribution,
) -> Result<Vec<RemovedLines>> {
    let explained = |&Removal { version, line, count }: &Removal| {
        let decision =
            Decision::of_change(archive, &attribution.changes[version], &attribution.names)?;
        Ok(RemovedLines { line: line + 1, count, decision })
    };
    let near = attribution
        .removals
        .iter()
        .filter(|removal| lines_near(asked).contains(&(removal.line + 1)));
    near.map(explained).collect()
}

/// Adds what each session's audit says about the file, and any error of the session as a whole.
pub(super) fn add_findings(archive: &Archive, ranges: &mut [Range], path: &RepoPath) -> Result<()> {
    let applies = |finding: &Finding| match &finding.path {
        Some(named) => named == path,
        None => finding.severity == Severity::Error,
    };
    let mut by_session: HashMap<_, Option<Vec<Finding>>> = HashMap::new();
    for range in ranges {
        let Some(id) = range.decision.session_id.clone() else { continue };
        if !by_session.contains_key(&id) {
            let audit = timelines::by_id(archive, &id)?.map(|it| Audit::new(&it, archive));
            let findings = audit.map(|audit| audit.findings.into_iter().filter(applies).collect());
            by_session.insert(id.clone(), findings);
        }
        let decision = Arc::make_mut(&mut range.decision);
        decision.findings = by_session[&id].clone();
        // Nobody had asked a past chat for a trace.
        for findings in decision.findings.iter_mut().filter(|_| decision.is_imported) {
            findings.retain(|finding| finding.kind != FindingKind::UndeclaredChange);
        }
    }
    Ok(())
}
