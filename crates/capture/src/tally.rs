//! A conversation's usage by session, added up as its journal grows. The end of a turn then reads
//! only the latest records, however long the conversation is.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tracer_model::record::{Action, Marker, Record, Tokens, TranscriptPosition};
use tracer_model::usage::Usage;
use tracer_model::{Prices, SessionId, turns};
use tracer_store::journal::Journal;
use tracer_store::{Result, Stamp, disk};

use crate::destination::Destination;

/// The tally is saved whenever the journal has grown by so much. A smaller journal needs none.
const STRIDE: u64 = 32 * 1024;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Tally {
    /// How far the journal has been read, and which file that was.
    offset: u64,
    inode: u64,
    /// The session that the conversation last left open, and the one open when this turn began.
    left_open: Option<SessionId>,
    carried: Option<SessionId>,
    ended: BTreeSet<SessionId>,
    /// The sessions that this turn has called tracer about.
    called: Vec<SessionId>,
    model_of_thoughts: Option<String>,
    /// The sessions that the last turn to end counted for.
    last_counted: Vec<SessionId>,
    /// The latest model last.
    sums: BTreeMap<SessionId, Vec<Sum>>,
    transcript: Option<(u64, Option<String>)>,
}

/// The tokens of one model: in, out, read from the cache, and written to it.
#[derive(Serialize, Deserialize)]
struct Sum(Option<String>, [Option<u64>; 4]);

/// Runs a write to the journal, and brings the tally up to date if that has come due.
pub(crate) fn keeping_up(destination: &Destination, write: impl FnOnce()) {
    let strides =
        || Stamp::of(&destination.journal_file()).map_or(0, |stamp| stamp.size() / STRIDE);
    let before = strides();
    write();
    if strides() > before {
        Tally::of(destination).save(destination);
    }
}

fn file(destination: &Destination) -> PathBuf {
    destination.workspace.store().cache_folder().join(format!("tally-{}.json", destination.name))
}

impl Tally {
    /// Up to the end of the journal.
    pub(crate) fn of(destination: &Destination) -> Self {
        let Some(stamp) = Stamp::of(&destination.journal_file()) else { return Self::default() };
        let saved = std::fs::read(file(destination))
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok());
        let mut tally = saved
            .filter(|it| it.inode == stamp.inode() && it.offset <= stamp.size())
            .unwrap_or_default();
        tally.inode = stamp.inode();
        tally.catch_up(destination);
        tally
    }

    pub(crate) fn catch_up(&mut self, destination: &Destination) {
        let read =
            Journal::read_from(&destination.journal_file(), self.offset, |record| self.add(record));
        self.offset = read.unwrap_or(self.offset);
    }

    /// It is only a cache. One that is torn does not parse, and is made again.
    pub(crate) fn save(&self, destination: &Destination) {
        let save = || -> Result<()> {
            disk::create_ignored_folder(&destination.workspace.store().cache_folder())?;
            disk::overwrite(&file(destination), &serde_json::to_vec(self).unwrap_or_default())
        };
        if self.offset >= STRIDE
            && let Err(error) = save()
        {
            tracing::warn!(%error, "the tally was not saved");
        }
    }

    pub(crate) fn transcript(&self) -> Option<TranscriptPosition> {
        self.transcript.clone().map(|(offset, message)| TranscriptPosition { offset, message })
    }

    /// Each session that the last turn counted for, with all that it has used in this conversation.
    pub(crate) fn last_turn(&self, prices: &Prices) -> Vec<(&SessionId, Usage)> {
        let priced = |Sum(model, [tokens_in, tokens_out, cache_read, cache_write]): &Sum| {
            let tokens = Tokens {
                tokens_in: *tokens_in,
                tokens_out: *tokens_out,
                cache_read: *cache_read,
                cache_write: *cache_write,
            };
            turns::priced(model.as_deref(), &tokens, prices)
        };
        let usage =
            |id| Usage::total(&Vec::from_iter(self.sums.get(id).into_iter().flatten().map(priced)));
        self.last_counted.iter().map(|id| (id, usage(id))).collect()
    }

    fn add(&mut self, record: Record) {
        match record.action {
            Action::Prompt { .. } => self.begin_turn(),
            Action::Thought { model: Some(model), .. } if !record.subagent => {
                self.model_of_thoughts = Some(model)
            }
            Action::Trace { session, marker } => {
                self.ended.extend((marker == Marker::End).then(|| session.clone()));
                self.left_open =
                    Some(session.clone()).filter(|session| !self.ended.contains(session));
                self.called.extend((!self.called.contains(&session)).then_some(session));
            }
            Action::TurnEnd { model, tokens, transcript, .. } => {
                self.transcript =
                    transcript.map(|it| (it.offset, it.message)).or(self.transcript.take());
                self.count(model.or(self.model_of_thoughts.clone()), tokens);
                self.begin_turn();
            }
            _ => {}
        }
    }

    /// A turn counts for the sessions that it called tracer about, or else for the one left open.
    fn count(&mut self, model: Option<String>, tokens: Tokens) {
        self.last_counted = if self.called.is_empty() {
            Vec::from_iter(self.carried.clone())
        } else {
            self.called.clone()
        };
        for session in &self.last_counted {
            let mut counts =
                [tokens.tokens_in, tokens.tokens_out, tokens.cache_read, tokens.cache_write];
            let sums = self.sums.entry(session.clone()).or_default();
            // A turn that lacks a count has no cost, and so stays apart from those that have one.
            let is_alike = |sum: &Sum| {
                sum.0 == model && sum.1.map(|it| it.is_some()) == counts.map(|it| it.is_some())
            };
            if let Some(earlier) = sums.iter().position(is_alike).map(|at| sums.remove(at)) {
                counts = std::array::from_fn(|at| {
                    counts[at].zip(earlier.1[at]).map(|(a, b)| a.saturating_add(b))
                });
            }
            sums.push(Sum(model.clone(), counts));
        }
    }

    fn begin_turn(&mut self) {
        (self.carried, self.model_of_thoughts) = (self.left_open.clone(), None);
        self.called.clear();
    }
}
