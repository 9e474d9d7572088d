//! The earlier decisions that matter to an agent which is about to change some files.

use std::collections::HashSet;

use serde::Serialize;
use tracer_model::kinds::{State, StepType};
use tracer_model::text::excerpt;
use tracer_model::{Timestamp, paths};

use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::location;
use crate::passage::PassageKind;
use crate::search::Query;
use crate::why::{Decision, Evidence, Question};

pub const DEFAULT_LIMIT: usize = 8;
const MAX_LIMIT: usize = 50;
const TOKENS_PER_DECISION: usize = 165;
const MAX_FILES: usize = 20;
const REASON_CHARS: usize = 320;
const CONTEXT_CHARS: usize = 160;

/// Why a decision is worth recalling, the strongest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relevance {
    /// It wrote the lines that were asked about.
    WroteLine,
    /// Lines that it wrote are still in the file.
    StillInFile,
    /// It changed the file in a session that was given up.
    AbortedAttempt,
    MatchesQuery,
    /// It lists the file, and no hook saw which lines it changed.
    ListsFile,
}

#[derive(Debug, Serialize)]
pub struct Parent {
    pub step_id: String,
    pub reason: String,
}

#[derive(Debug, Serialize)]
pub struct Recalled {
    pub session_id: String,
    pub step_id: String,
    /// What a person noted on finding that it, a parent of it or its session caused a regression.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub caused_regression: Vec<String>,
    pub reason: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notes: Option<String>,
    /// The nearest decision that it follows from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Parent>,
    pub task: String,
    pub outcome: State,
    pub date: Option<String>,
    pub relevance: Relevance,
    pub evidence: Evidence,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// How many of its lines are still there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Recollection {
    pub decisions: Vec<Recalled>,
    pub left_out: usize,
    pub warnings: Vec<String>,
}

struct Candidate {
    relevance: Relevance,
    /// Surviving lines, or a search's score.
    weight: usize,
    path: Option<String>,
    decision: Decision,
}

impl Archive<'_> {
    pub fn recall(
        &self,
        files: &[String],
        query: Option<&str>,
        limit: usize,
    ) -> Result<Recollection> {
        let limit = limit.min(MAX_LIMIT);
        let (mut candidates, mut warnings) = (Vec::new(), Vec::new());
        if files.len() > MAX_FILES {
            warnings.push(format!("Only the first {MAX_FILES} files were looked up."));
        }
        for given in files.iter().take(MAX_FILES) {
            match self.recall_file(given, limit, &mut candidates) {
                Err(failure @ Error::Index(_)) => return Err(failure),
                Err(problem) => {
                    warnings.push(format!("{}.", excerpt(&problem.to_string(), CONTEXT_CHARS)))
                }
                Ok(()) => {}
            }
        }
        if let Some(query) = query {
            self.recall_query(query, limit, &mut candidates)?;
        }
        candidates.sort_by_key(|candidate| {
            (
                candidate.decision.marks.is_empty(),
                candidate.relevance,
                std::cmp::Reverse((candidate.weight, candidate.decision.at)),
            )
        });
        let mut seen = HashSet::new();
        candidates.retain(|candidate| {
            seen.insert((candidate.decision.session_id.clone(), candidate.decision.step_id.clone()))
        });
        // However much survives, there is room to warn of a failed attempt and to answer the query.
        for (slot, relevance) in
            [Relevance::AbortedAttempt, Relevance::MatchesQuery].into_iter().enumerate()
        {
            if let Some(first) =
                candidates.iter().position(|candidate| candidate.relevance == relevance)
            {
                let marked =
                    candidates.partition_point(|candidate| !candidate.decision.marks.is_empty());
                candidates[first.min(marked.max(3) + slot)..=first].rotate_right(1);
            }
        }
        let recalled: Vec<Recalled> =
            candidates.into_iter().filter_map(Candidate::recalled).collect();
        let (found, mut room) = (recalled.len(), limit.max(DEFAULT_LIMIT) * TOKENS_PER_DECISION);
        let fits = |decision: &Recalled| {
            room.checked_sub(tokens(decision)).inspect(|left| room = *left).is_some()
        };
        let decisions: Vec<Recalled> = recalled.into_iter().take(limit).take_while(fits).collect();
        Ok(Recollection { left_out: found - decisions.len(), decisions, warnings })
    }

    /// Those of the paths, files or folders, that a step of another session lists as changed.
    pub fn with_history<'p>(&self, paths: &'p [String]) -> Result<Vec<&'p String>> {
        let mut known = Vec::new();
        for path in paths.iter().take(MAX_FILES * 10) {
            known.extend((!self.claimed_under(path)?.is_empty()).then_some(path));
        }
        Ok(known)
    }

    fn claimed_under(&self, path: &str) -> Result<Vec<String>> {
        let sql = "SELECT DISTINCT path FROM mentions WHERE changed AND (path = ?1 OR path > ?1 || '/' AND path < ?1 || '0') LIMIT ?2";
        self.column(sql, (path, MAX_FILES as u32))
    }

    fn recall_file(
        &self,
        given: &str,
        limit: usize,
        candidates: &mut Vec<Candidate>,
    ) -> Result<()> {
        let on_disk = |path: &str| self.workspace.root().join(self.workspace.stored_path(path));
        let (path, lines) = location::split(given, |path| on_disk(path).exists())?;
        let path = self.workspace.stored_path(path);
        let is_folder = paths::is_inside(&path) && on_disk(&path).is_dir();
        for path in if is_folder { self.claimed_under(&path)? } else { vec![path] } {
            let answer = self.try_explaining(&Question::without_commits(&path))?;
            let mut add = |relevance, weight, decision: &Decision| {
                candidates.push(Candidate {
                    relevance,
                    weight,
                    path: Some(path.clone()),
                    decision: decision.clone(),
                });
            };
            let claims = self.latest_claims(&path, limit, answer.is_ok())?;
            // The lines of a marked decision have usually been replaced, and it must still be told.
            for session in self.marks().into_keys().filter_map(|id| self.session(&id)) {
                let steps = session
                    .claims_on(&path)
                    .iter()
                    .filter(|step| !session.marks_on(**step).is_empty());
                if let Some(step) = steps.max() {
                    add(Relevance::ListsFile, 0, &Decision::of_step(&session, *step, &[]));
                }
            }
            for decision in &claims {
                let is_aborted = decision.state == Some(State::ABORTED);
                add(
                    if is_aborted { Relevance::AbortedAttempt } else { Relevance::ListsFile },
                    0,
                    decision,
                );
            }
            let explanation = match answer {
                // A file that is gone, or not yet there, may still have a history.
                Err(Error::Question { .. }) if !claims.is_empty() => continue,
                answer => answer?,
            };
            explanation
                .candidates
                .iter()
                .for_each(|decision| add(Relevance::ListsFile, 0, decision));
            let mut surviving: Vec<(&Decision, usize, bool)> = Vec::new();
            for range in
                explanation.ranges.iter().filter(|range| range.evidence == Evidence::Observed)
            {
                let count = explanation.lines[range.start - 1..range.end]
                    .iter()
                    .filter(|line| !line.trim().is_empty())
                    .count();
                let is_asked = lines.as_ref().is_some_and(|lines| {
                    range.start <= *lines.end() && *lines.start() <= range.end
                });
                match surviving.iter_mut().find(|(decision, ..)| decision.is_same(&range.decision))
                {
                    Some(known) => (known.1, known.2) = (known.1 + count, known.2 || is_asked),
                    None => surviving.push((&range.decision, count, is_asked)),
                }
            }
            for (decision, count, is_asked) in
                surviving.into_iter().filter(|(_, count, _)| *count > 0)
            {
                add(
                    if is_asked { Relevance::WroteLine } else { Relevance::StillInFile },
                    count,
                    decision,
                );
            }
        }
        Ok(())
    }

    /// The last step about `path` in each of the latest sessions that list it.
    fn latest_claims(&self, path: &str, limit: usize, only_aborted: bool) -> Result<Vec<Decision>> {
        let sql = "SELECT s.id FROM mentions m JOIN sessions s ON s.source = m.source
                   WHERE m.path = ? AND m.changed AND (s.state = 'aborted' OR NOT ?) ORDER BY s.started DESC LIMIT ?";
        let sessions = self.column::<String>(sql, (path, only_aborted, limit as u32))?;
        let sessions = sessions.iter().filter_map(|id| self.session(id));
        Ok(sessions
            .filter_map(|session| {
                Some(Decision::of_step(&session, *session.claims_on(path).last()?, &[]))
            })
            .collect())
    }

    fn recall_query(
        &self,
        text: &str,
        limit: usize,
        candidates: &mut Vec<Candidate>,
    ) -> Result<()> {
        // Agents ask in sentences, whose small words and punctuation would match everything.
        const FILLERS: &str = "the and for why was were did does how what with that this from are not has have its our";
        let words = text
            .split_whitespace()
            .map(|word| word.trim_matches(|letter: char| letter.is_ascii_punctuation()));
        let telling: Vec<&str> = words
            .filter(|word| {
                word.len() > 2
                    && !FILLERS.split(' ').any(|filler| word.eq_ignore_ascii_case(filler))
            })
            .collect();
        let text = if telling.is_empty() { text.into() } else { telling.join(" ") };
        for hit in self
            .search(&Query { text, any_term: true, limit: Some(limit * 4), ..Query::default() })?
            .matches
        {
            let Some(session) = self.session(&hit.passage.session_id) else { continue };
            let step = match &hit.passage.step_id {
                Some(id) => session
                    .steps
                    .iter()
                    .position(|step| step.step_id == *id && step.reason == hit.passage.text)
                    .or(session.place_of(id)),
                None if hit.passage.kind == PassageKind::Task => Some(
                    session
                        .steps
                        .iter()
                        .position(|step| step.kind == StepType::Decision)
                        .unwrap_or(0),
                ),
                None => None,
            };
            let decision = step.map(|step| Decision::of_step(&session, step, &[]));
            let weight = (hit.score * 100.0) as usize;
            candidates.extend(decision.map(|decision| Candidate {
                relevance: Relevance::MatchesQuery,
                weight,
                path: None,
                decision,
            }));
        }
        Ok(())
    }
}

impl Candidate {
    /// `None` for an edit that no step explains: it has no reason to recall.
    fn recalled(self) -> Option<Recalled> {
        let Self { relevance, weight, path, decision } = self;
        let short = |text: &str| excerpt(text, CONTEXT_CHARS).into_owned();
        let mut parents = decision.chain.iter().skip(1);
        let parent =
            parents.clone().find(|step| step.kind == StepType::Decision).or(parents.next());
        let is_observed = relevance <= Relevance::StillInFile;
        Some(Recalled {
            session_id: decision.session_id?,
            step_id: decision.step_id?,
            caused_regression: decision
                .marks
                .iter()
                .filter_map(|mark| mark.note.as_deref())
                .take(3)
                .map(short)
                .collect(),
            reason: excerpt(&decision.reason?, REASON_CHARS).into(),
            notes: decision.notes.as_deref().map(short),
            parent: parent.map(|step| Parent {
                step_id: step.step_id.clone(),
                reason: excerpt(&step.reason, REASON_CHARS).into(),
            }),
            task: excerpt(&decision.task?, CONTEXT_CHARS / 2).into(),
            outcome: decision.state?,
            date: decision.at.map(Timestamp::date),
            relevance,
            evidence: if is_observed { Evidence::Observed } else { Evidence::Declared },
            path,
            lines: is_observed.then_some(weight),
        })
    }
}

/// An estimate: four ASCII characters make a token, and any other character is one.
fn tokens(decision: &Recalled) -> usize {
    let json = serde_json::to_string(decision).unwrap_or_default();
    json.chars().map(|letter| if letter.is_ascii() { 1 } else { 4 }).sum::<usize>() / 4
}
