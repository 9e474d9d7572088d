//! The scan behind search.

use rusqlite::{Row, named_params};
use tracer_model::kinds::State;
use tracer_model::{RepoPath, Timestamp};

use crate::database::text;
use crate::error::Result;
use crate::index::Index;
use crate::passage::{Passage, PassageKind};
use crate::sessions::{SESSIONS_WITH_FILE, file_filter};

#[derive(Clone, Debug, Default)]
pub struct PassageFilter {
    pub since: Option<Timestamp>,
    pub kind: Option<PassageKind>,
    /// Only those of the sessions that name or changed this file, or one in this folder.
    pub file: Option<RepoPath>,
    /// Only those of the sessions in this state.
    pub state: Option<State>,
    /// Leaves out commands and the agent's words.
    pub only_accounts: bool,
}

/// Names a passage during one search. Keys order passages by time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PassageKey {
    at: i64,
    row: i64,
}

/// A passage as it is stored, which is much cheaper to look through than a `Passage` is to build.
pub struct Candidate<'a> {
    pub key: PassageKey,
    /// Its parts with `SEPARATOR` between them, folded but for the case of ASCII letters.
    pub folded: &'a [u8],
    /// It is a step or an undeclared change, and not a task or a prompt.
    pub is_about_files: bool,
    body: &'a [u8],
}

impl Candidate<'_> {
    pub fn paths(&self) -> Vec<RepoPath> {
        Passage::default().with_body(&String::from_utf8_lossy(self.body)).paths
    }
}

/// Chooses among the passages. A scan that has to start again does so with a fresh clone.
pub trait Ranking: Clone {
    fn offer(&mut self, candidate: &Candidate);

    /// Those to return, each with its score, and how many matched in all.
    fn finish(self) -> (Vec<(PassageKey, f32)>, usize);
}

impl Index {
    /// The passages that `ranking` chooses, with their scores, and how many matched in all.
    pub fn rank_passages(
        &self,
        filter: &PassageFilter,
        ranking: &impl Ranking,
    ) -> Result<(Vec<(Passage, f32)>, usize)> {
        let scan = format!(
            "SELECT at, rowid, coalesce(folded, body), step_id IS NOT NULL OR kind = 'undeclared', body FROM passages
             WHERE (:since IS NULL OR at >= :since) AND (:kind IS NULL OR kind = :kind)
             AND (:file IS NULL OR session IN ({SESSIONS_WITH_FILE}))
             AND (:state IS NULL OR session IN (SELECT id FROM sessions WHERE state = :state))
             AND NOT (:only_accounts AND step_id IS NULL AND kind IN ('command', 'thought'))
             AND session NOT IN (SELECT id FROM all_sessions INDEXED BY unlisted_sessions
                                 WHERE is_chat OR (is_from_outside AND file_count = 0))"
        );
        let values = named_params! {
            ":since": filter.since.map(|since| since.0),
            ":kind": filter.kind.as_ref().map(PassageKind::as_ref),
            ":file": file_filter(filter.file.as_ref()),
            ":state": filter.state.as_ref().map(State::as_ref),
            ":only_accounts": filter.only_accounts,
        };
        let fetch = "SELECT session, step_id, kind, at, body FROM passages WHERE rowid = ?";
        self.query(|database| {
            let mut ranking = ranking.clone();
            database
                .rows::<_, ()>(&scan, values, |row| candidate(row).map(|it| ranking.offer(&it)))?;
            let (best, total) = ranking.finish();
            let mut found = Vec::new();
            for (key, score) in best {
                let fetched: Vec<Passage> = database.rows(fetch, [key.row], passage)?;
                found.extend(fetched.into_iter().map(|passage| (passage, score)));
            }
            Ok((found, total))
        })
    }
}

fn candidate<'r>(row: &'r Row) -> rusqlite::Result<Candidate<'r>> {
    Ok(Candidate {
        key: PassageKey { at: row.get(0)?, row: row.get(1)? },
        folded: row.get_ref(2)?.as_bytes()?,
        is_about_files: row.get(3)?,
        body: row.get_ref(4)?.as_bytes()?,
    })
}

fn passage(row: &Row) -> rusqlite::Result<Passage> {
    let passage = Passage {
        session_id: text(row, 0)?,
        step_id: row.get::<_, Option<String>>(1)?.map(Into::into),
        kind: row.get_ref(2)?.as_str()?.into(),
        at: Timestamp(row.get(3)?),
        ..Passage::default()
    };
    Ok(passage.with_body(row.get_ref(4)?.as_str()?))
}
