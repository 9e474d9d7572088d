//! Writes the rows for the sources that changed, and for those whose join depends on them.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

use rusqlite::params;
use tracer_model::Timestamp;
use tracer_model::record::Action;
use tracer_model::trace::{Header, Step, Touch};
use tracer_store::{Store, journal};

use super::scan::Changed;
use crate::archive::Archive;
use crate::audit::IDLE_LIMIT;
use crate::error::{Error, Result};
use crate::join::Joined;
use crate::listing::Summary;
use crate::passage::Passage;
use crate::session::{problem_of, read_trace};
use crate::why;

const TABLES: [&str; 6] = ["sessions", "mentions", "links", "helpers", "changes", "passages"];

fn is_journal(source: &str) -> bool {
    source.split('/').next() == Some(Store::JOURNALS)
}

/// `20260509/a1b2c3d4` and `a1b2c3d4`
fn folder_and_id(source: &str) -> (&str, &str) {
    let folder = source.match_indices('/').nth(1).map_or(source, |(end, _)| &source[..end]);
    (folder, folder.rsplit('/').next().unwrap_or(folder))
}

impl Archive<'_> {
    pub(super) fn fill(&self, changed: &Changed) -> Result<()> {
        let mut touched: BTreeSet<String> = BTreeSet::new();
        let mut journals: BTreeSet<String> = BTreeSet::new();
        for (source, stamp) in changed {
            match stamp {
                Some(stamp) => {
                    self.execute("REPLACE INTO sources VALUES (?, ?, NULL)", (source, stamp))?
                }
                None => self.execute("DELETE FROM sources WHERE source = ?", [source])?,
            }
            if is_journal(source) {
                journals.insert(source.clone());
                continue;
            }
            self.clear(source)?;
            if stamp.is_some() {
                self.fill_trace(source)?;
            }
            let id = folder_and_id(source).1;
            journals.extend(self.journals_of(id)?);
            touched.insert(id.into());
        }
        self.forget_sessions();

        // A helper's place depends on the other journals, so helpers come last.
        let mut helpers = BTreeSet::new();
        for source in journals {
            if self.fill_journal(&source, &mut touched, false)? {
                helpers.insert(source);
            }
        }
        let mut earliest = i64::MAX;
        for id in &touched {
            let sql = "SELECT started FROM sessions WHERE id = ?1 UNION ALL SELECT since FROM links WHERE session = ?1";
            earliest = self.column(sql, [id])?.into_iter().fold(earliest, i64::min);
        }
        helpers.extend(self.column("SELECT source FROM helpers WHERE until >= ?", [earliest])?);
        for source in helpers {
            self.fill_journal(&source, &mut touched, true)?;
        }

        let count_files = "UPDATE sessions SET file_count = (SELECT count(*) FROM (
                             SELECT path FROM mentions WHERE source = sessions.source AND changed
                             UNION SELECT path FROM changes WHERE session = ?1)) WHERE id = ?1";
        touched.iter().try_for_each(|id| self.execute(count_files, [id]))
    }

    /// The journals that hold actions of a session.
    pub(crate) fn journals_of(&self, id: &str) -> Result<Vec<String>> {
        self.column("SELECT source FROM links WHERE session = ?1 UNION SELECT source FROM changes WHERE session = ?1", [id])
    }

    fn clear(&self, source: &str) -> Result<()> {
        TABLES.iter().try_for_each(|table| {
            self.execute(&format!("DELETE FROM {table} WHERE source = ?"), [source])
        })
    }

    fn note_problem(&self, source: &str, problem: &str) -> Result<()> {
        self.execute("UPDATE sources SET problem = ? WHERE source = ?", [problem, source])
    }

    fn fill_trace(&self, source: &str) -> Result<()> {
        let trace = match read_trace(self.workspace, &self.file(source)) {
            Ok(trace) => trace,
            Err(error) => return self.note_problem(source, &problem_of(&error)),
        };
        let (id, header) = (folder_and_id(source).1, &trace.session);
        self.add_session(source, id, header, &trace.events)?;
        let mut mentions: BTreeMap<&String, bool> =
            header.repo_snapshot.iter().map(|path| (path, false)).collect();
        for (touch, paths) in trace.events.iter().flat_map(Step::file_lists) {
            paths
                .iter()
                .for_each(|path| *mentions.entry(path).or_default() |= touch != Touch::Read);
        }
        for (path, changed) in mentions {
            self.execute("INSERT INTO mentions VALUES (?, ?, ?)", (source, path, changed))?;
        }
        let started = header.started().unwrap_or_default();
        let steps = trace.events.iter().map(|step| Passage::of_step(id, step, started));
        [Passage::of_task(id, header)]
            .into_iter()
            .chain(steps)
            .try_for_each(|passage| self.add_passage(source, &passage))
    }

    fn add_session(&self, source: &str, id: &str, header: &Header, steps: &[Step]) -> Result<()> {
        let summary = Summary::new(id, header, steps.len(), is_journal(source));
        let started = header.started().unwrap_or_default();
        let last_step = steps.last().and_then(Step::at).unwrap_or(started);
        let until = match header.ended() {
            // The Python original's times are whole seconds.
            Some(ended) if header.ended_us.is_none() => ended.after(Duration::from_secs(1)),
            Some(ended) => ended,
            None => last_step.after(IDLE_LIMIT),
        };
        let json = serde_json::to_string(&summary).unwrap_or_default();
        self.execute(
            "INSERT INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, 0, ?)",
            params![
                source,
                id,
                folder_and_id(source).0,
                summary.untraced,
                started.0,
                until.0,
                summary.state().as_ref(),
                header.git.as_ref().and_then(|git| git.branch.as_ref()),
                json
            ],
        )
    }

    fn add_passage(&self, source: &str, passage: &Passage) -> Result<()> {
        let (body, folded) = passage.stored();
        let Passage { session_id, at, kind, step_id, .. } = passage;
        self.execute(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![source, session_id, at.0, kind.as_ref(), step_id, folded, body],
        )
    }

    /// Returns true for a helper's journal that was put off until `with_helpers`.
    fn fill_journal(
        &self,
        source: &str,
        touched: &mut BTreeSet<String>,
        with_helpers: bool,
    ) -> Result<bool> {
        touched.extend(
            self.column("SELECT DISTINCT session FROM changes WHERE source = ?", [source])?,
        );
        self.clear(source)?;
        let joined = match self.join(source) {
            Ok(joined) => joined,
            Err(Error::Store(error)) => {
                return self.note_problem(source, &problem_of(&error)).map(|()| false);
            }
            Err(other) => return Err(other),
        };
        if joined.is_helper() && !with_helpers {
            return Ok(true);
        }
        if let Some(damage) = &joined.damage {
            self.note_problem(source, damage)?;
        }
        let file = self.file(source);
        let untraced_id = journal::untraced_id(&file);
        if let Some(untraced) = joined.untraced_session(&file, &self.settings) {
            self.add_session(source, &untraced_id, untraced.header(), &[])?;
            touched.insert(untraced_id.clone());
        }
        touched.extend(joined.sessions.iter().map(|session| session.id.clone()));
        self.add_links(source, &joined)?;
        self.add_actions(source, &joined, &untraced_id)?;
        Ok(false)
    }

    fn add_links(&self, source: &str, joined: &Joined) -> Result<()> {
        if joined.is_helper() {
            return self.execute("INSERT INTO helpers VALUES (?, ?)", (source, joined.last_at().0));
        }
        let mut links: HashMap<&str, (Timestamp, bool)> = HashMap::new();
        for (position, placement) in joined.placements.iter().enumerate() {
            let turn_start = || {
                joined.records[joined.turns.partition_point(|turn| *turn < joined.turns[position])]
                    .at
            };
            match (joined.action(position), placement.session) {
                // A void marker is linked too, in case its session comes back.
                (Action::Trace { session, .. }, _) => {
                    links.entry(session.as_str()).or_insert_with(|| (turn_start(), false));
                }
                (Action::Subagent { .. }, Some(session)) => {
                    links
                        .entry(&joined.sessions[session].id)
                        .or_insert_with(|| (turn_start(), true))
                        .1 = true;
                }
                _ => {}
            }
        }
        let mut links = links.into_iter();
        links.try_for_each(|(id, (since, subagent))| {
            self.execute("INSERT INTO links VALUES (?, ?, ?, ?)", (source, id, since.0, subagent))
        })
    }

    fn add_actions(&self, source: &str, joined: &Joined, untraced_id: &str) -> Result<()> {
        let is_helper = joined.is_helper();
        let has_untraced = !joined.untraced_positions().is_empty();
        let mut read = HashSet::new();
        let mut images = HashMap::new();
        let mut undeclared: BTreeMap<(&str, &str), Timestamp> = BTreeMap::new();
        for ((record, placement), offset) in
            joined.records.iter().zip(&joined.placements).zip(&joined.offsets)
        {
            let (action, at) = (&record.action, record.at);
            let id = placement.session.map_or(untraced_id, |session| &joined.sessions[session].id);
            let mut has_lines = false;
            match action {
                Action::Read { path } => drop(read.insert(&**path)),
                Action::Prompt { text: Some(text) }
                    if placement.session.is_some() || has_untraced =>
                {
                    self.add_passage(source, &Passage::of_prompt(id, at, text))?;
                }
                Action::Edit(edit) if let Some(lines) = &edit.lines => {
                    images.insert(&edit.path, lines);
                    has_lines = true;
                }
                _ => {}
            }
            let Some(path) = action.changed_path().filter(|_| action.changes_a_file()) else {
                continue;
            };
            let step = placement.step.map(|step| step as i64);
            self.execute(
                "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    path,
                    at.0,
                    source,
                    offset.cast_signed(),
                    id,
                    step,
                    is_helper,
                    has_lines,
                    read.contains(path)
                ],
            )?;
            if step.is_none() {
                undeclared.insert((id, path), at);
            }
        }
        for ((id, path), at) in undeclared {
            self.add_passage(source, &Passage::of_undeclared(id, at, path))?;
        }
        for (path, image) in images {
            for hash in why::sketch(&image.0, why::STORED_SKETCH) {
                self.execute("INSERT OR IGNORE INTO sketches VALUES (?, ?)", (hash, path))?;
            }
        }
        Ok(())
    }
}
