//! The baseline's part in an edit by one of the host's own tools. It concerns that file alone, and
//! costs the same in any work tree.

use std::time::Duration;

use tracer_model::fingerprint::{Image, Line};
use tracer_model::testing::Census;
use tracer_model::{RepoPath, Timestamp, file_kinds};
use tracer_store::journal::{self, Journal};
use tracer_store::{Lock, Result, Store};

use super::baseline::{Baseline, Earlier, Known};
use super::call::Claim;
use super::content::Content;
use super::records;
use super::stamp::Stamp;
use crate::destination::Destination;

const PATIENCE: Duration = Duration::from_secs(1);
/// A sweep that found a change so shortly before an edit's hook has found that very edit.
const RACE: Duration = Duration::from_secs(3);

/// Keeps sweeps away while an edit is recorded.
pub(crate) struct EditWatch<'a> {
    destination: &'a Destination<'a>,
    baseline: Baseline,
    path: &'a RepoPath,
    known: Option<Known>,
    _lock: Option<Lock>,
}

impl<'a> EditWatch<'a> {
    /// `None` if the baseline says nothing of how the file is now.
    pub(crate) fn begin(destination: &'a Destination, path: &'a RepoPath) -> Option<Self> {
        let baseline = Baseline::of(destination.workspace.store(), &destination.work_tree);
        let is_current = destination.settings.sweep
            && baseline.is_current(&destination.name, destination.observation.at);
        if !is_current || file_kinds::holds_secrets(path) {
            return None;
        }
        let lock = baseline.lock(PATIENCE).ok();
        Some(Self { destination, known: baseline.known(path), baseline, path, _lock: lock })
    }

    /// What a sweep saw the file change from, if it came between the edit and the edit's hook.
    fn overtaken(&self, bytes: &[u8]) -> Option<&Earlier> {
        let known = self
            .known
            .as_ref()
            .filter(|known| known.content.hash() == Some(tracer_model::stable_hash(&[bytes])))?;
        let at = self.destination.observation.at;
        known.earlier.as_ref().filter(|earlier| at.since(Timestamp(earlier.changed_at)) < RACE)
    }

    /// The file before the edit that left it as `bytes`. `None` if it was as HEAD has it, or unknown.
    fn content_before(&self, bytes: &[u8]) -> Option<&Content> {
        Some(
            self.overtaken(bytes).map_or(&self.known.as_ref()?.content, |earlier| &earlier.content),
        )
    }

    pub(crate) fn before(&self, bytes: &[u8]) -> Option<Vec<Line>> {
        self.content_before(bytes)?.lines()
    }

    pub(crate) fn census_before(&self, bytes: &[u8]) -> Option<Census> {
        self.content_before(bytes)?.census()
    }

    /// `bytes` is the file after the edit, if it could be read, and `text` is there if it is text.
    pub(crate) fn finish(
        self,
        bytes: Option<&[u8]>,
        text: Option<(&str, &Image)>,
        has_changed_it: bool,
    ) {
        let claim = bytes
            .and_then(|bytes| self.overtaken(bytes)?.claim.as_ref())
            .filter(|_| has_changed_it);
        let displaced = claim
            .map_or(Ok(()), |claim| displace(self.destination.workspace.store(), claim, self.path));
        let content = match bytes.map(|bytes| (bytes, text)) {
            Some((bytes, Some((text, image)))) => Content::of_text(self.path, bytes, text, image),
            Some((bytes, None)) => Content::of(self.path, bytes),
            None => self.read_now(),
        };
        self.destination.counting_failure(displaced.and_then(|()| self.remember(content)));
    }

    /// A host reads a file before it edits it. What a person has saved by then is part of the
    /// state before the edit.
    pub(crate) fn refresh(self) {
        const SETTLED: Duration = Duration::from_secs(1);
        let (file, at) = (self.baseline.root.join(self.path), self.destination.observation.at);
        let Some(age) = Stamp::of(&file, at).map(|stamp| at.since(stamp.changed_at())) else {
            return;
        };
        // A younger change may be an edit whose own hook is still to come.
        if age > SETTLED && !self.baseline.was_swept_within(age, at) {
            let content = self.read_now();
            if !self.known.as_ref().is_some_and(|known| known.content.is_same(&content)) {
                self.destination.counting_failure(self.remember(content));
            }
        }
    }

    fn read_now(&self) -> Content {
        let stamp = Stamp::of(&self.baseline.root.join(self.path), Timestamp::now());
        stamp.map_or(Content::Absent, |stamp| Content::read(&self.baseline.root, self.path, &stamp))
    }

    fn remember(&self, content: Content) -> Result<()> {
        if self.known.as_ref().is_none_or(|known| known.content == Content::Absent) {
            self.baseline.note_edited(self.path)?;
        }
        self.baseline.save_known(self.path, &Known { content, earlier: None })
    }
}

/// Makes the record of a claim tentative, because another has as good a claim or a better one.
pub(super) fn displace(store: &Store, claim: &Claim, path: &RepoPath) -> Result<()> {
    let id = records::id_of(&claim.call, path);
    let records = Journal::read(&store.journal_file(&claim.journal)).unwrap_or_default().records;
    let Some(mut record) = records.into_iter().rfind(|record| record.id == id) else {
        return Ok(());
    };
    record.cause.iter_mut().for_each(|cause| cause.tentative = true);
    journal::append_all(store, &claim.journal, &[record])
}
