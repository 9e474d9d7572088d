//! Ranked search over all passages. A term is any run of text without spaces, so a query has no
//! syntax, and scripts that put no spaces between words need no dictionary.

use std::ops::Range;

use memchr::memmem::Finder;
use rusqlite::named_params;
use serde::Serialize;
use tracer_model::{Timestamp, paths};

use crate::archive::Archive;
use crate::error::{Error, Result};
use crate::listing::{SESSIONS_WITH_FILE, Summary};
use crate::passage::{self, Passage, PassageKind, SEPARATOR};

const MAX_TERMS: usize = 32;
/// What a match is worth in the text, the notes and the paths.
const FIELD_WEIGHTS: [f32; 3] = [3.0, 1.5, 2.0];
const TYPICAL_LENGTH: f32 = 200.0;

#[derive(Clone, Debug, Default)]
pub struct Query {
    pub text: String,
    /// A stored path, of a file or a folder.
    pub file: Option<String>,
    pub kind: Option<PassageKind>,
    pub since: Option<Timestamp>,
    pub limit: Option<usize>,
    /// A passage needs only one of the terms, not all.
    pub any_term: bool,
}

#[derive(Debug, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub passage: Passage,
    pub task: String,
    pub score: f32,
}

#[derive(Debug, Serialize)]
pub struct Results {
    pub query: String,
    /// The best first.
    pub matches: Vec<Hit>,
    /// How many match, whatever the limit.
    pub total: usize,
}

fn terms(query: &str) -> Vec<String> {
    let mut terms: Vec<String> =
        passage::fold(query).split_whitespace().take(MAX_TERMS).map(Into::into).collect();
    terms.sort();
    terms.dedup();
    terms
}

/// Where the query's terms stand in `text`, in order and without overlap.
pub fn highlights(text: &str, query: &str) -> Vec<Range<usize>> {
    let (mut folded, mut sources) = (String::new(), Vec::new());
    for (at, letter) in text.char_indices() {
        passage::fold_into(&mut folded, letter);
        sources.resize(folded.len(), at..at + letter.len_utf8());
    }
    let terms = terms(query);
    let found = terms.iter().flat_map(|term| folded.match_indices(&**term));
    let mut found: Vec<Range<usize>> =
        found.map(|(at, term)| sources[at].start..sources[at + term.len() - 1].end).collect();
    found.sort_by_key(|range| range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        kept.end = if overlaps { kept.end.max(next.end) } else { kept.end };
        overlaps
    });
    found
}

/// What one term is worth in a passage: more in the text than in the notes, and more as a word.
fn weight(folded: &[u8], term: &Finder) -> f32 {
    let is_edge = |at: Option<usize>| {
        at.and_then(|at| folded.get(at)).is_none_or(|byte| !byte.is_ascii_alphanumeric())
    };
    let worth = term.find_iter(folded).take(4).map(|at| {
        let field = memchr::memchr_iter(SEPARATOR as u8, &folded[..at]).count();
        let edges = u8::from(is_edge(at.checked_sub(1))) * 2
            + u8::from(is_edge(Some(at + term.needle().len())));
        FIELD_WEIGHTS[field.min(2)] * f32::from(1 + edges) / 4.0
    });
    worth.fold(0.0, |sum, worth| sum.max(worth) + sum.min(worth) / 8.0)
}

impl Archive<'_> {
    pub fn search(&self, query: &Query) -> Result<Results> {
        if terms(&query.text).is_empty() {
            return Err(Error::question(
                "the query is empty",
                "give one or more words to look for",
            ));
        }
        let mut ranked = self.rank(query)?;
        let total = ranked.len();
        let best_first = |a: &(f32, i64, i64), b: &(f32, i64, i64)| {
            b.0.total_cmp(&a.0).then((b.1, b.2).cmp(&(a.1, a.2)))
        };
        if let Some(limit) = query.limit.filter(|limit| *limit < total) {
            ranked.select_nth_unstable_by(limit, best_first);
            ranked.truncate(limit);
        }
        ranked.sort_by(best_first);
        let sql = "SELECT session, step_id, kind, at, body, (SELECT summary FROM sessions WHERE id = session ORDER BY source DESC)
                   FROM passages WHERE rowid = ?";
        let mut matches = Vec::new();
        for (score, _, row) in ranked {
            matches.extend(self.rows(sql, [row], |row| {
                let passage = Passage {
                    session_id: row.get(0)?,
                    step_id: row.get(1)?,
                    kind: row.get_ref(2)?.as_str()?.into(),
                    at: Timestamp(row.get(3)?),
                    ..Passage::default()
                };
                let summary = row
                    .get_ref(5)?
                    .as_str()
                    .ok()
                    .and_then(|json| serde_json::from_str::<Summary>(json).ok());
                let task = summary.map(|summary| summary.task).unwrap_or_default();
                Ok(Hit {
                    passage: passage.with_body(row.get_ref(4)?.as_str()?),
                    task,
                    score: (score * 100.0).round() / 100.0,
                })
            })?);
        }
        Ok(Results { query: query.text.clone(), matches, total })
    }

    /// The score, the time and the row of each passage that matches.
    fn rank(&self, query: &Query) -> Result<Vec<(f32, i64, i64)>> {
        let terms = terms(&query.text);
        let finders: Vec<Finder> = terms.iter().map(Finder::new).collect();
        let phrase = passage::fold(&query.text).split_whitespace().collect::<Vec<_>>().join(" ");
        let phrase = Some(Finder::new(&phrase)).filter(|_| terms.len() > 1);
        let file = query.file.as_deref().filter(|file| *file != ".");
        let mut statement = self.index.prepare(&format!(
            "SELECT coalesce(folded, body), rowid, at, step_id IS NOT NULL OR kind = 'undeclared', body FROM passages
             WHERE (:since IS NULL OR at >= :since) AND (:kind IS NULL OR kind = :kind)
             AND (:file IS NULL OR session IN ({SESSIONS_WITH_FILE}))"
        ))?;
        let mut rows = statement.query(named_params! { ":since": query.since.map(|since| since.0), ":kind": query.kind.as_ref().map(PassageKind::as_ref), ":file": file })?;
        let (mut found, mut weights, mut folded) = (Vec::new(), Vec::new(), Vec::new());
        let (mut passages, mut frequencies) = (0u32, vec![0u32; terms.len()]);
        while let Some(row) = rows.next()? {
            let text = |column: usize| row.get_ref(column).and_then(|value| Ok(value.as_bytes()?));
            folded.clear();
            folded.extend(text(0)?.iter().map(u8::to_ascii_lowercase));
            let start = weights.len();
            weights.extend(finders.iter().map(|term| weight(&folded, term)));
            passages += 1;
            frequencies
                .iter_mut()
                .zip(&weights[start..])
                .for_each(|(count, weight)| *count += u32::from(*weight > 0.0));
            let matched = weights[start..].iter().filter(|weight| **weight > 0.0).count();
            let is_match = if query.any_term { matched > 0 } else { matched == terms.len() };
            if !is_match
                || matches!(file, Some(file) if row.get(3)? && names_only_others(text(4)?, file))
            {
                weights.truncate(start);
                continue;
            }
            let brevity = 2.0 / (1.5 + 0.5 * folded.len() as f32 / TYPICAL_LENGTH).sqrt();
            let is_phrase = phrase.as_ref().is_some_and(|phrase| phrase.find(&folded).is_some());
            found.push((if is_phrase { 2.0 * brevity } else { brevity }, row.get(2)?, row.get(1)?));
        }
        let rarities: Vec<f32> = frequencies
            .iter()
            .map(|count| (1.0 + passages as f32 / (1.0 + *count as f32)).ln())
            .collect();
        for (hit, weights) in found.iter_mut().zip(weights.chunks(terms.len())) {
            hit.0 *=
                weights.iter().zip(&rarities).map(|(weight, rarity)| weight * rarity).sum::<f32>();
        }
        Ok(found)
    }
}

/// A step that names no file may still be the decision behind one that does.
fn names_only_others(body: &[u8], file: &str) -> bool {
    let named = Passage::default().with_body(&String::from_utf8_lossy(body)).paths;
    !named.is_empty() && !named.iter().any(|path| paths::below(file, path).is_some())
}
