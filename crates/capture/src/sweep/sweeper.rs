//! One sweep: finds what has changed, gives each change to a call or to nobody, and brings the
//! baseline up to date.
//!
//! The records are written before the baseline. A sweep that is killed in between is done again
//! by the conversation's next one, and writes the same records.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use tracer_lineage::comparison::FromGit;
use tracer_model::record::{Action, Record};
use tracer_model::text::{count, excerpt};
use tracer_model::{RepoPath, Timestamp, file_kinds, limits};
use tracer_store::journal;

use super::baseline::{Baseline, Earlier, Known, State};
use super::call::{Claim, Reach, Strength, Verdict};
use super::content::Content;
use super::edits::displace;
use super::gap::Gap;
use super::records::{self, Claimed};
use super::repositories::Repositories;
use super::tree::Difference;
use super::walk::{Kept, join};
use crate::destination::Destination;

/// With more differences than this, asking git which files are clean is cheaper than reading them.
const MANY: usize = 200;
/// How long a call may have been running, and still take a change that another sweep has found.
const RECENT: Duration = Duration::from_secs(3600);
/// The user's own ignore rules have no stamp in the tree. A turn's first sweep reads them again
/// if the last listing is older than this.
const RELIST_AFTER: Duration = Duration::from_secs(600);
/// Reading files stops so long before the deadline, which leaves time to write the records.
const TIME_TO_RECORD: Duration = Duration::from_millis(1000);

pub(super) struct Sweeper<'a> {
    pub destination: &'a Destination<'a>,
    pub baseline: &'a Baseline,
    /// Empty when the sweep only takes a baseline.
    pub calls: Vec<Reach>,
    /// When the conversation's turn began. `None` if no baseline has been taken for it, so that a
    /// person may have changed any file since the last one.
    pub turn_began: Option<Timestamp>,
}

/// A file that is not as it was.
struct Change {
    path: RepoPath,
    now: Content,
    earlier: Earlier,
    /// This sweep is the first to find it.
    is_fresh: bool,
    has_new_mode: bool,
}

impl Sweeper<'_> {
    pub(super) fn run(&self) -> Result<(), Gap> {
        let (root, deadline, at) =
            (&self.baseline.root, self.destination.deadline, self.destination.observation.at);
        let stored = self.baseline.state();
        let (is_first, mut state) = (stored.is_none(), stored.unwrap_or_default());
        let is_stale =
            self.turn_began.is_none() && at.since(Timestamp(state.tree.listed_at)) > RELIST_AFTER;
        let refreshed = state.tree.refresh(root, is_stale, deadline)?;
        let (mut has_changed, mut differences) =
            (refreshed.is_some(), refreshed.unwrap_or_default());
        let edited = self.baseline.edited();
        let unlisted = edited.iter().filter(|path| state.tree.file_mut(path).is_none());
        let unlisted = Vec::from_iter(
            unlisted.filter(|path| differences.iter().all(|it| it.path != **path)).cloned(),
        );
        differences
            .extend(unlisted.into_iter().filter_map(|path| Difference::gone(root, path, None, at)));
        let mut repositories = self.ask_git(&state, differences.len())?;
        if is_first {
            self.baseline.keep_only_known([].into_iter())?;
        }

        let (mut changes, unread) =
            self.read(&mut state, differences, &mut repositories, is_first)?;
        self.add_recent(&state, &mut changes);
        let is_sure = self.turn_began.is_some() && !is_first;
        for reach in &self.calls {
            self.claim(reach, &mut changes, &mut repositories, is_sure, unread)?;
        }
        for Change { path, now, earlier, .. } in changes {
            state.recent.insert(path.to_string(), earlier.changed_at);
            self.baseline.save_known(&path, &Known { content: now, earlier: Some(earlier) })?;
        }
        has_changed |= self.settle(&mut state, &mut repositories, is_stale)?;
        if has_changed {
            self.baseline.save_state(&state)?;
        }
        Ok(if edited.is_empty() { Ok(()) } else { self.baseline.forget_edited() }?)
    }

    fn ask_git(&self, state: &State, differences: usize) -> Result<Repositories, Gap> {
        let deadline = self.destination.deadline;
        let mut repositories =
            Repositories::find(&self.baseline.root, state.tree.nested_repositories(), &state.refs)?;
        let named = self
            .calls
            .iter()
            .filter_map(|reach| reach.writes.from_git.clone())
            .reduce(|a, b| [a, b].concat());
        let mut broken = Vec::new();
        for (folder, repository) in &mut repositories.0 {
            if repository.has_moved() || differences > MANY || (named.is_some() && differences > 0)
            {
                match repository.ask_what_is_dirty(deadline) {
                    // A nested `.git` may be a fixture, or a leftover.
                    Err(tracer_git::Error::Failed { .. }) if !folder.is_empty() => {
                        broken.push(folder.clone())
                    }
                    asked => asked?,
                }
            }
            if differences > 0 && !self.calls.is_empty() && !broken.contains(folder) {
                repository.trace_moves(named.as_deref(), deadline)?;
            }
        }
        repositories.0.retain(|folder, _| !broken.contains(folder));
        Ok(repositories)
    }

    /// Reads the files whose stamps differ. Also returns how many of a call's there was no time for.
    fn read(
        &self,
        state: &mut State,
        differences: Vec<Difference>,
        repositories: &mut Repositories,
        is_first: bool,
    ) -> Result<(Vec<Change>, usize), Gap> {
        let (mut changes, mut unread) = (Vec::new(), 0);
        for Difference { path, before, now, changed_at } in differences {
            let is_covered = self.calls.iter().any(|reach| reach.covers(changed_at));
            let repository = repositories.of(&path);
            let was_in_head = before.is_some_and(|before| before.kept == Kept::InHead);
            let is_gits_work = repository.as_ref().is_some_and(|(repository, name)| {
                repository.is_clean(name) == Some(true)
                    && (now.is_some() || was_in_head)
                    && !(is_covered && repository.has_own_commits())
            });
            let path = RepoPath::from(path.as_str());
            if is_gits_work || (is_first && !is_covered) || file_kinds::holds_secrets(&path) {
                continue;
            }
            let has_time = changes.len() < limits::SWEPT_CHANGES
                && Instant::now() + TIME_TO_RECORD < self.destination.deadline;
            if let Some(file) = state.tree.file_mut(&path) {
                file.kept = if has_time { Kept::InBaseline } else { Kept::Nowhere };
            }
            if !has_time {
                unread += usize::from(is_covered);
                self.baseline.forget_known(&path)?;
                continue;
            }
            let known = self.baseline.known(&path);
            let content = match (
                &known,
                before,
                repository.and_then(|(repository, _)| repository.head_before()),
            ) {
                (Some(known), ..) => known.content.clone(),
                (None, None, _) => Content::Absent,
                (None, Some(before), Some(commit)) if was_in_head => {
                    Content::Committed { commit, size: before.stamp.size }
                }
                (None, Some(_), _) => Content::Unknown,
            };
            let stamps = before.map(|before| before.stamp).zip(now);

            let has_new_mode = stamps.is_some_and(|(before, now)| before.kind != now.kind);
            let now = now
                .map_or(Content::Absent, |stamp| Content::read(&self.baseline.root, &path, &stamp));
            if has_new_mode || !content.is_same(&now) {
                let earlier = Earlier { content, changed_at: changed_at.0, claim: None };
                changes.push(Change { path, now, earlier, is_fresh: true, has_new_mode });
            } else if stamps.is_some_and(|(before, now)| !before.equals(&now)) {
                // It was only touched. Whoever did that has no claim on its last change.
                state.recent.remove(&*path);
            }
        }
        Ok((changes, unread))
    }

    /// Adds the changes that other sweeps have found while one of the calls was running.
    fn add_recent(&self, state: &State, changes: &mut Vec<Change>) {
        let Some(began) = self.turn_began else { return };
        let fresh: HashSet<String> = changes.iter().map(|change| change.path.to_string()).collect();
        for (path, &changed_at) in
            state.recent.iter().filter(|(path, at)| **at >= began.0 && !fresh.contains(*path))
        {
            let (path, journal) = (RepoPath::from(path.as_str()), &self.destination.name);
            if self.calls.iter().any(|reach| {
                reach.judge_again(&path, Timestamp(changed_at), None, journal).is_some()
            }) && let Some(Known { content: now, earlier: Some(earlier) }) =
                self.baseline.known(&path)
            {
                changes.push(Change { path, now, earlier, is_fresh: false, has_new_mode: false });
            }
        }
    }

    /// Records the changes that are this call's. Unless `is_sure`, what they were before is unknown.
    fn claim(
        &self,
        reach: &Reach,
        changes: &mut [Change],
        repositories: &mut Repositories,
        is_sure: bool,
        mut unread: usize,
    ) -> Result<(), Gap> {
        let Destination { workspace, name: journal, deadline, .. } = self.destination;
        let (mut claimed, mut without_lines) = (Vec::new(), 0);
        for Change { path, now, earlier, is_fresh, has_new_mode } in changes {
            let changed_at = Timestamp(earlier.changed_at);
            let verdict = match (*is_fresh, &earlier.claim) {
                (true, None) => reach.judge(path, changed_at),
                (_, claim) => reach.judge_again(path, changed_at, claim.as_ref(), journal),
            };
            let own = |strength| {
                Some(Claim { journal: journal.clone(), call: reach.call.id.clone(), strength })
            };
            let Some(Verdict { mut strength, displaces }) = verdict else {
                // What git has brought gets no record, and no later call may take it.
                if reach.writes.from_git.is_some() && reach.covers(changed_at) && *is_fresh {
                    earlier.claim = earlier.claim.take().or(own(Strength::Named));
                }
                continue;
            };
            if Instant::now() > *deadline {
                unread += 1;
                continue;
            }
            let mut repository = repositories.of(path);
            if let (Content::Committed { commit, size }, Some((repository, name))) =
                (&earlier.content, &mut repository)
            {
                earlier.content = repository.content(name, commit, *size)?;
            }
            if earlier.content.is_same(now) && !*has_new_mode {
                continue;
            }
            if let Some(claim) = earlier.claim.as_ref().filter(|_| displaces) {
                displace(workspace.store(), claim, path)?;
            }
            strength =
                if is_sure || strength == Strength::Named { strength } else { Strength::Tentative };
            earlier.claim = own(strength);
            let before = if is_sure { earlier.content.clone() } else { Content::Unknown };
            without_lines += usize::from(
                before.lines().is_none()
                    && before.hash().is_none()
                    && matches!(now, Content::Text { .. }),
            );
            let (head, from_git) = match repository {
                Some((repository, name)) => {
                    (repository.head_before(), repository.part_of_git(name)?)
                }
                None => (None, FromGit::default()),
            };
            claimed.push(Claimed {
                path: path.clone(),
                before,
                now: now.clone(),
                changed_at,
                strength,
                head,
                from_git,
            });
        }
        let blank = self.destination.blank(Action::Unknown);
        let mut records = records::of(reach, &claimed, &blank);
        records.extend(gaps(reach, without_lines, unread, &blank));
        tracing::debug!(claimed = claimed.len(), without_lines, unread, "sweep");
        Ok(journal::append_all(workspace.store(), journal, &records)?)
    }

    /// Takes note of which files are as HEAD has them, and images the others. Returns whether the
    /// state has changed.
    fn settle(
        &self,
        state: &mut State,
        repositories: &mut Repositories,
        is_stale: bool,
    ) -> Result<bool, Gap> {
        let (baseline, at) = (self.baseline, self.destination.observation.at);
        let (refs, were_asked, recent) =
            (repositories.refs(), repositories.were_asked(), state.recent.len());
        let mut has_changed = were_asked || refs != state.refs;
        state.refs = refs;
        state.recent.retain(|_, changed_at| at.since(Timestamp(*changed_at)) < RECENT);
        let mut kept = BTreeMap::new();
        for (folder, name, file) in
            state.tree.files_mut().filter(|(.., file)| were_asked || file.kept != Kept::InHead)
        {
            let path = RepoPath::from(join(folder, name));
            match repositories.of(&path).and_then(|(repository, name)| repository.is_clean(name)) {
                Some(true) => {
                    file.kept = Kept::InHead;
                    state.recent.remove(&*path);
                }
                Some(false) if file.kept == Kept::InHead => file.kept = Kept::Nowhere,
                _ => {}
            }
            if file.kept != Kept::InHead {
                kept.insert(path, file);
            }
        }
        let mut images = kept.values().filter(|file| file.kept == Kept::InBaseline).count();
        for (path, file) in kept.iter_mut().filter(|(_, file)| file.kept == Kept::Nowhere) {
            if images >= limits::BASELINE_IMAGES
                || Instant::now() + TIME_TO_RECORD > self.destination.deadline
            {
                break;
            } else if !file_kinds::holds_secrets(path) {
                let content = Content::read(&baseline.root, path, &file.stamp);
                baseline.save_known(path, &Known { content, earlier: None })?;
                (file.kept, images, has_changed) = (Kept::InBaseline, images + 1, true);
            }
        }
        if were_asked || is_stale || state.recent.len() < recent {
            baseline.keep_only_known(
                kept.keys().map(RepoPath::as_str).chain(state.recent.keys().map(String::as_str)),
            )?;
            baseline.end_forgotten_turns(at)?;
        }
        Ok(has_changed || state.recent.len() < recent)
    }
}

fn gaps(reach: &Reach, without_lines: usize, unread: usize, blank: &Record) -> Vec<Record> {
    let command = excerpt(&reach.call.command, 80);
    let messages = [
        (
            without_lines,
            format!(
                "which lines `{command}` changed in {}, because what stood there before was not known",
                count(without_lines, "file")
            ),
        ),
        (
            unread,
            format!(
                "{} that `{command}` may have changed, because it changed too many to read",
                count(unread, "file")
            ),
        ),
    ];
    let gap = |message: String| Record {
        id: records::id_of(&reach.call.id, &message),
        action: Action::Gap { message },
        ..blank.clone()
    };
    messages
        .into_iter()
        .filter(|(files, _)| *files > 0 && reach.writes.is_meant_to())
        .map(|(_, message)| gap(message))
        .collect()
}
