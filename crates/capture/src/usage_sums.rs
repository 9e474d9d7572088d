//! A conversation's tokens by session, added up record by record.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use tracer_model::record::{Action, Marker, Record, Tokens};
use tracer_model::usage::Usage;
use tracer_model::{Prices, SessionId, turns};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct UsageSums {
    /// The session that the conversation last left open, and the one open when this turn began.
    left_open: Option<SessionId>,
    carried: Option<SessionId>,
    ended: BTreeSet<SessionId>,
    /// The sessions that this turn has called tracer about.
    called: Vec<SessionId>,
    /// The sessions that each subagent has started.
    of_subagents: BTreeMap<String, Vec<SessionId>>,
    /// What the subagents without a session of their own have used since the last turn ended.
    delegated: Vec<Sum>,
    model_of_thoughts: Option<String>,
    /// The sessions that the last turn counted for, and those that the last record changed.
    of_last_turn: Vec<SessionId>,
    last_counted: Vec<SessionId>,
    /// The latest model last.
    sums: BTreeMap<SessionId, Vec<Sum>>,
}

/// The tokens of one model: in, out, read from the cache, and written to it.
#[derive(Clone, Serialize, Deserialize)]
struct Sum(Option<String>, [Option<u64>; 4]);

impl Sum {
    fn new(model: Option<String>, tokens: &Tokens) -> Self {
        Self(model, [tokens.tokens_in, tokens.tokens_out, tokens.cache_read, tokens.cache_write])
    }

    fn priced(&self, prices: &Prices) -> Usage {
        let [tokens_in, tokens_out, cache_read, cache_write] = self.1;
        turns::priced(
            self.0.as_deref(),
            &Tokens { tokens_in, tokens_out, cache_read, cache_write },
            prices,
        )
    }
}

impl UsageSums {
    /// Each session that the last end counted for, with all that it has used in this conversation.
    pub(crate) fn last_counted(&self, prices: &Prices) -> Vec<(&SessionId, Usage)> {
        let usage = |id| {
            let sums = self.sums.get(id).into_iter().flatten();
            Usage::total(&Vec::from_iter(sums.map(|sum| sum.priced(prices))))
        };
        self.last_counted.iter().map(|id| (id, usage(id))).collect()
    }

    pub(crate) fn has_open_trace(&self) -> bool {
        self.left_open.is_some() || self.called.iter().any(|session| !self.ended.contains(session))
    }

    pub(crate) fn add(&mut self, record: &Record) {
        match (&record.action, record.actor()) {
            (Action::Prompt { .. }, _) => self.begin_turn(),
            (Action::Thought { model: Some(model), .. }, None) => {
                self.model_of_thoughts = Some(model.clone())
            }
            (Action::Trace { session, marker }, actor) => self.note_call(session, marker, actor),
            (Action::TurnEnd { model, tokens, .. }, Some(agent)) => {
                self.end_subagent(agent, Sum::new(model.clone(), tokens))
            }
            (Action::TurnEnd { model, tokens, .. }, None) => {
                self.end_turn(&Sum::new(model.clone().or(self.model_of_thoughts.clone()), tokens));
            }
            _ => {}
        }
    }

    fn note_call(&mut self, session: &SessionId, marker: &Marker, actor: Option<&str>) {
        self.ended.extend((*marker == Marker::End).then(|| session.clone()));
        self.called.extend((!self.called.contains(session)).then(|| session.clone()));
        match actor {
            Some(agent) if *marker == Marker::Start => {
                self.of_subagents.entry(agent.into()).or_default().push(session.clone())
            }
            Some(_) => {
                self.left_open = self.left_open.take().filter(|open| !self.ended.contains(open))
            }
            None => {
                self.left_open =
                    Some(session.clone()).filter(|session| !self.ended.contains(session))
            }
        }
    }

    /// A subagent counts for the sessions that it started, and its parent's turn then does not.
    fn end_subagent(&mut self, agent: &str, used: Sum) {
        self.last_counted = self.of_subagents.get(agent).cloned().unwrap_or_default();
        self.called.retain(|session| !self.last_counted.contains(session));
        self.count(&self.last_counted.clone(), &used);
        self.delegated.extend(self.last_counted.is_empty().then_some(used));
    }

    /// A turn counts for the sessions that it called tracer about, or else for the one left open.
    fn end_turn(&mut self, used: &Sum) {
        let own = if self.called.is_empty() {
            Vec::from_iter(self.carried.clone())
        } else {
            self.called.clone()
        };
        // A subagent in the background may outlast the turn that started it, and that turn's trace.
        let earlier = std::mem::replace(&mut self.of_last_turn, own.clone());
        self.last_counted =
            if own.is_empty() && !self.delegated.is_empty() { earlier } else { own.clone() };
        for delegated in std::mem::take(&mut self.delegated) {
            self.count(&self.last_counted.clone(), &delegated);
        }
        self.count(&own, used);
        self.begin_turn();
    }

    fn count(&mut self, sessions: &[SessionId], Sum(model, counts): &Sum) {
        for session in sessions {
            let (sums, mut counts) = (self.sums.entry(session.clone()).or_default(), *counts);
            // A turn that lacks a count has no cost, and so stays apart from those that have one.
            let is_alike = |sum: &Sum| {
                sum.0 == *model && sum.1.map(|it| it.is_some()) == counts.map(|it| it.is_some())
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
