use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashSet};

use index_vec::IndexVec;
use tracer_git::CommitGraph;
use tracer_index::Change;
use tracer_lineage::{Attributor, Lineage, Removal, Version, VersionIndex, Versions};
use tracer_model::RepoPath;
use tracer_model::fingerprint::Line;

use super::subject::Subject;
use super::{bases, renames};
use crate::archive::Archive;
use crate::edits::{RecordedEdit, edits_of};
use crate::error::Result;

pub(crate) struct Attribution {
    /// The change that made each version.
    pub changes: IndexVec<VersionIndex, Change>,
    pub versions: Versions,
    /// The commit that was checked out at each.
    pub heads: IndexVec<VersionIndex, Option<String>>,
    pub lineage: Lineage,
    /// That of the last edit.
    pub spacing: u32,
    /// The last version that gave the file a new name.
    pub renamer: Option<VersionIndex>,
    /// For each line, the version that last altered only its white space.
    pub respacers: Vec<Option<VersionIndex>>,
    /// Empty unless `Subject::with_removals` is set.
    pub removals: Vec<Removal>,
    /// The present name first.
    pub names: Vec<RepoPath>,
    /// Kept only once there has been a second text.
    attributor: Option<Attributor>,
}

impl Attribution {
    /// Attributes another text of the same file, without reading the records again.
    pub(crate) fn apply_to(&mut self, lines: &[Line]) {
        // The bases that it needs were read for the first text.
        let attributor =
            self.attributor.get_or_insert_with(|| Attributor::new(&self.versions, &|_| None));
        self.lineage = attributor.attribute(&self.versions, lines);
        self.respacers = tracer_lineage::respacers(&self.versions, lines);
        self.removals.clear();
    }
}

/// Also follows the renames that `git blame` knows. It seldom knows one, so the work is done while
/// it runs, and done again if it does.
pub(crate) fn attribute_with_blame(archive: &Archive, mut subject: Subject) -> Result<Attribution> {
    let attribution = attribute(archive, &mut subject, BTreeSet::new())?;
    let top =
        subject.repository.as_ref().map(|repository| repository.top.clone()).unwrap_or_default();
    let committed: BTreeSet<&str> =
        subject.blame.get().commits().iter().map(|it| &*it.file).collect();
    let former: BTreeSet<RepoPath> = (committed.iter())
        .map(|name| archive.workspace.repo_path(&top.join(name).to_string_lossy()))
        .filter(|name| name != subject.path)
        .collect();
    if former.iter().all(|name| attribution.names.contains(name)) {
        return Ok(attribution);
    }
    attribute(archive, &mut subject, former)
}

/// `former` are names that the file is known to have had.
pub(crate) fn attribute(
    archive: &Archive,
    subject: &mut Subject,
    former: BTreeSet<RepoPath>,
) -> Result<Attribution> {
    let mut names: Vec<RepoPath> = [subject.path.clone()].into_iter().chain(former).collect();
    let mut edits = Vec::new();
    for name in &names {
        edits.extend(edits_of(archive, name)?);
    }
    bases::prepare(subject, edits.first());
    renames::add_recorded_names(archive, &mut names, &mut edits)?;
    renames::add_former_names(archive, subject, &mut names, &mut edits)?;
    edits.sort_by_key(|edit| edit.sorts_at);
    keep_those_before_commit(subject, &mut edits)?;

    let (mut versions, mut seen_names, mut renamed) =
        (Versions::new(), HashSet::new(), HashSet::new());
    for RecordedEdit { edit, lines, .. } in &mut edits {
        let mut version = Version {
            lines: lines.clone(),
            hunks: edit.hunks.take(),
            created: edit.created,
            inferred: edit.inferred,
            style: edit.style,
            base: OnceCell::new(),
        };
        // An agent renames a file by writing it anew, which does not make its lines new.
        if seen_names.insert(edit.path.clone()) && edit.created && names.len() > 1 {
            let base = renames::before_rename(archive, subject, edit, &lines.to_vec(), &names)?;
            (version.hunks, version.created) = (None, base.is_none() && seen_names.len() == 1);
            version.base = base.into();
            renamed.insert(versions.next_idx());
        }
        versions.push(version);
    }
    let (text, with_removals) = (subject.lines, subject.with_removals);
    let (subject, failure) = (RefCell::new(subject), OnceCell::new());
    let read_base = |index: VersionIndex| {
        let is_working = failure.get().is_none();
        let base = is_working.then(|| {
            bases::before_edit(archive, &mut subject.borrow_mut(), &edits[index.index()])
        })?;
        base.map_err(|error| failure.set(error)).ok()?
    };
    let removals = with_removals.then(|| tracer_lineage::removals(&versions, text, &read_base));
    let lineage = tracer_lineage::attribute(&versions, text, &read_base);
    failure.into_inner().map_or(Ok(()), Err)?;
    Ok(Attribution {
        renamer: edits
            .iter()
            .rposition(|it| it.edit.renamed_from.is_some())
            .map(Into::into)
            .or(renamed.into_iter().max()),
        spacing: edits.last().map_or(0, |last| last.edit.spacing),
        heads: edits.iter_mut().map(|it| it.edit.head.take()).collect(),
        changes: edits.into_iter().map(|edit| edit.change).collect(),
        lineage,
        respacers: tracer_lineage::respacers(&versions, text),
        removals: removals.unwrap_or_default(),
        names,
        versions,
        attributor: None,
    })
}

/// Keeps the edits that can be in the commit that is asked about. One that was made on top of
/// it cannot, nor can one that was made after the file was last committed.
fn keep_those_before_commit(subject: &Subject, edits: &mut Vec<RecordedEdit>) -> Result<()> {
    let Some(commit) = subject.commit else { return Ok(()) };
    let heads = || edits.iter().map(|recorded| recorded.edit.head.as_deref());
    let later = match (subject.later, &subject.repository) {
        (None, Some(repository)) => {
            repository.git.descendants(commit, &heads().flatten().collect())?
        }
        (Some(graph), _) => later_heads(graph, commit, edits)?,
        (None, None) => HashSet::new(),
    };
    let is_on_top = |recorded: &RecordedEdit| {
        recorded.edit.head.as_ref().is_some_and(|head| head == commit || later.contains(head))
    };
    // An imported edit has the parent of its commit for a head, which says nothing of the edits after it.
    edits.retain(|recorded| !(recorded.change.is_imported && is_on_top(recorded)));
    let on_top = edits.iter().position(is_on_top);
    let committed = subject
        .blame
        .get()
        .commits()
        .first()
        .map_or(i64::MAX, |latest| latest.time.saturating_add(1).saturating_mul(1_000_000));
    // A date before every edit is ignored: reproducible builds and imports make such dates up.
    let in_time = edits.iter().rposition(|edit| edit.made_at.0 <= committed).map(|last| last + 1);
    edits.truncate(on_top.into_iter().chain(in_time).min().unwrap_or(edits.len()));
    Ok(())
}

/// Those of the commits that the edits were made on which came after `commit`. Of one that this clone
/// lacks, as after a squash, only the time of the first edit on it can tell.
fn later_heads(
    graph: &CommitGraph,
    commit: &str,
    edits: &[RecordedEdit],
) -> Result<HashSet<String>> {
    /// The edit and the commit may have been timed by different clocks.
    const SLACK_SECONDS: i64 = 60;
    let committed = graph.node(commit)?.map_or(i64::MAX, |node| node.committed);
    let (mut seen, mut later) = (HashSet::new(), HashSet::new());
    for RecordedEdit { edit, made_at, .. } in edits {
        let Some(head) = edit.head.as_ref().filter(|head| seen.insert(*head)) else { continue };
        let is_later = match graph.node(head)? {
            Some(_) => graph.reaches(head, commit)?,
            None => made_at.0 / 1_000_000 > committed.saturating_add(SLACK_SECONDS),
        };
        if is_later {
            later.insert(head.clone());
        }
    }
    Ok(later)
}
