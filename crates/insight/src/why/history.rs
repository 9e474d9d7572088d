//! Gathers the recorded edits of a file, under its present name and its former ones.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tracer_git::{Blame, Git, Objects};
use tracer_store::checkout::Checkout;
use tracer_store::fingerprint::{Image, Line};
use tracer_store::journal::{Action, Edit, Journal};
use tracer_store::{Timestamp, limits, paths, text};

use super::likeness::{self, ASKED_SKETCH, Contents};
use super::lineage::{Lineage, Version};
use crate::{Archive, Result};

const RENAMES_TRIED: usize = 8;
/// Cursor reports no real hunks for a larger file, so writing one whole does not make it new.
const LARGE_SUBSTANCE: u64 = 100_000;

/// A recorded edit, and where the join put it.
#[derive(Clone, Debug)]
pub struct Change {
    pub session: String,
    pub step: Option<usize>,
    pub at: Timestamp,
    pub source: String,
    pub offset: u64,
    was_read: bool,
}

/// Who wrote a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Writer {
    /// A place in `Attribution::changes`.
    pub change: usize,
    pub inferred: bool,
}

pub struct Attribution {
    pub changes: Vec<Change>,
    pub writers: Vec<Option<Writer>>,
    /// The present name first.
    pub names: Vec<String>,
}

/// The repository that a file lies in, which need not be the workspace's.
pub struct Repository {
    pub git: Git,
    top: PathBuf,
    objects: Objects,
}

impl Repository {
    pub fn containing(file: &Path) -> Option<Self> {
        let top = Checkout::containing(file)?.top;
        let git = Git::at(&top);
        Some(Self { objects: git.objects(), git, top })
    }

    pub fn name_of(&self, file: &Path) -> Option<String> {
        Some(paths::tidy(file.strip_prefix(&self.top).ok()?.to_str()?))
    }

    pub fn read(&mut self, commit: &str, file: &Path) -> Option<Vec<u8>> {
        let name = self.name_of(file)?;
        self.objects.file(commit, &name, limits::PAYLOAD.max as u64)
    }
}

pub struct Subject<'a> {
    pub path: &'a str,
    pub lines: &'a [Line],
    /// The commit that is asked about, if not the work tree.
    pub commit: Option<&'a str>,
    pub repository: Option<&'a mut Repository>,
}

pub type Edits = Vec<(Change, Edit)>;

impl Archive<'_> {
    pub(super) fn edits_of(&self, path: &str) -> Result<Edits> {
        let sql = "SELECT session, step, at, source, offset, was_read FROM changes WHERE path = ? AND has_lines";
        let changes = self.rows(sql, [path], |row| {
            Ok(Change {
                session: row.get(0)?,
                step: row.get::<_, Option<u32>>(1)?.map(|step| step as usize),
                at: Timestamp(row.get(2)?),
                source: row.get(3)?,
                offset: row.get::<_, i64>(4)?.cast_unsigned(),
                was_read: row.get(5)?,
            })
        })?;
        let load =
            |change: Change| match Journal::read_at(&self.file(&change.source), change.offset)?
                .action
            {
                Action::Edit(edit) if edit.path == path && edit.lines.is_some() => {
                    Some((change, edit))
                }
                _ => None,
            };
        Ok(changes.into_iter().filter_map(load).collect())
    }

    pub(super) fn attribute(
        &self,
        mut subject: Subject,
        mut edits: Edits,
        blame: &Blame,
    ) -> Result<Attribution> {
        let mut names = vec![subject.path.to_owned()];
        let top = subject
            .repository
            .as_ref()
            .map(|repository| repository.top.clone())
            .unwrap_or_default();
        for name in blame
            .names
            .iter()
            .map(|name| self.workspace.stored_path(&top.join(name).to_string_lossy()))
        {
            if !names.contains(&name) {
                edits.extend(self.edits_of(&name)?);
                names.push(name);
            }
        }
        self.add_renamed(&mut subject, &mut names, &mut edits)?;
        edits.sort_by_key(|(change, _)| change.at);
        if let Some(commit) = subject.commit {
            edits.truncate(made_before(&edits, commit, blame));
        }

        let (mut lineage, mut changes) = (Lineage::default(), Vec::new());
        let mut seen_names: HashSet<String> = HashSet::new();
        for (change, edit) in edits {
            let Edit { path, created, head, lines, hunks } = edit;
            let lines = lines.unwrap_or_default().0;
            // An agent renames a file by writing it anew, which does not make its lines new.
            let is_first_of_name = seen_names.insert(path.clone());
            let is_renamed = created
                && is_first_of_name
                && names.len() > 1
                && (seen_names.len() > 1 || path == names[0]);
            let is_small = lines.iter().map(|line| u64::from(line.substance.len)).sum::<u64>()
                < LARGE_SUBSTANCE;
            let tried: Vec<&String> =
                [&path].into_iter().chain(names.iter().filter(|_| is_renamed)).collect();
            let committed = || {
                let in_commit = head.as_ref().zip(subject.repository.as_mut());
                let looks_new = || {
                    created
                        || (!change.was_read && is_small)
                        || self.declares_created(&change, &path)
                };
                match in_commit {
                    Some((head, repository)) => {
                        let file = tried.iter().find_map(|name| {
                            repository.read(head, &self.workspace.root().join(name))
                        });
                        match file {
                            Some(bytes) => Some(Image::of(&text::decode(&bytes)).0),
                            None => (created || (repository.objects.has(head) && looks_new()))
                                .then(Vec::new),
                        }
                    }
                    None => looks_new().then(Vec::new),
                }
            };
            lineage.add(
                Version {
                    lines,
                    hunks: hunks.filter(|_| !is_renamed),
                    created: created && !is_renamed,
                },
                committed,
            );
            changes.push(change);
        }
        let writer = |origin: super::lineage::Origin| Writer {
            change: origin.version as usize,
            inferred: lineage.is_inferred(origin),
        };
        let writers =
            lineage.origins(subject.lines).into_iter().map(|origin| origin.map(writer)).collect();
        Ok(Attribution { changes, writers, names })
    }

    fn declares_created(&self, change: &Change, path: &String) -> bool {
        let session = self.session(&change.session);
        session.zip(change.step).is_some_and(|(session, step)| {
            session.steps.get(step).is_some_and(|step| step.files_created.contains(path))
        })
    }

    /// Finds former names that git cannot know, because the rename came before any commit or a
    /// squash has hidden it. A file that is still there was copied, not renamed.
    fn add_renamed(
        &self,
        subject: &mut Subject,
        names: &mut Vec<String>,
        edits: &mut Edits,
    ) -> Result<()> {
        let image = |(_, edit): &(Change, Edit)| edit.lines.clone().unwrap_or_default().0;
        let mut successor = edits
            .iter()
            .min_by_key(|(change, _)| change.at)
            .map_or_else(|| subject.lines.to_vec(), image);
        let mut tried = HashSet::new();
        while tried.len() < RENAMES_TRIED {
            let hashes = serde_json::json!(likeness::sketch(&successor, ASKED_SKETCH)).to_string();
            let sql = "SELECT path FROM sketches WHERE hash IN (SELECT value FROM json_each(?))
                       GROUP BY path ORDER BY count(*) DESC, path LIMIT 16";
            let mut is_gone = |name: &String| {
                let file = self.workspace.root().join(name);
                match subject.commit.zip(subject.repository.as_mut()) {
                    Some((commit, repository)) => repository.read(commit, &file).is_none(),
                    None => !file.exists(),
                }
            };
            let mut candidates = self.column::<String>(sql, [hashes])?.into_iter();
            let Some(name) = candidates
                .find(|name| !names.contains(name) && !tried.contains(name) && is_gone(name))
            else {
                break;
            };
            tried.insert(name.clone());
            let (older, contents) = (self.edits_of(&name)?, Contents::of(&successor));
            if older
                .iter()
                .rev()
                .take(RENAMES_TRIED)
                .any(|edit| Contents::of(&image(edit)).resembles(&contents))
            {
                successor = older.first().map(image).unwrap_or_default();
                edits.extend(older);
                names.push(name);
            }
        }
        Ok(())
    }
}

/// How many of the edits can be in `commit`. One made on top of it cannot, nor can any later one.
fn made_before(edits: &Edits, commit: &str, blame: &Blame) -> usize {
    let on_top = edits.iter().position(|(_, edit)| edit.head.as_deref() == Some(commit));
    let committed = blame
        .latest_time()
        .map_or(i64::MAX, |seconds| seconds.saturating_add(1).saturating_mul(1_000_000));
    // A date before every edit may be a forged one, as reproducible builds and imports write.
    let earlier = Some(edits.partition_point(|(change, _)| change.at.0 <= committed))
        .filter(|count| *count > 0);
    on_top.into_iter().chain(earlier).min().unwrap_or(edits.len())
}
