//! Gives each action of a conversation its session and its step.
//!
//! The journal holds a marker for each call of tracer's tools, in order among the real actions, so
//! the join goes by that order and not by clocks.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use tracer_model::kinds::StepType;
use tracer_model::record::{Action, Marker, Record};
use tracer_model::{Timestamp, turns};
use tracer_store::journal;

use crate::path_set::PathSet;
use crate::session::Session;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Placement {
    /// A place in `Joined::sessions`.
    pub session: Option<usize>,
    /// The step that lists the action's file.
    pub step: Option<usize>,
    /// The step that was last declared when the action happened.
    pub after: Option<usize>,
}

pub(crate) struct Joined {
    pub records: Vec<Record>,
    pub offsets: Vec<u64>,
    pub sessions: Vec<Rc<Session>>,
    /// One for each record.
    pub placements: Vec<Placement>,
    /// The number of the turn, for each record.
    pub turns: Vec<usize>,
    pub damage: Option<String>,
}

struct Mark {
    position: usize,
    session: usize,
    step: Option<usize>,
    ends: bool,
}

impl Joined {
    /// A marker of a session that `find` does not know is void: the session was deleted.
    pub(crate) fn new(
        journal: journal::Journal,
        mut find: impl FnMut(&str) -> Option<Rc<Session>>,
    ) -> Self {
        let records = journal.records;
        let numbered = turns::turns(&records).into_iter().enumerate();
        let turns = numbered.flat_map(|(number, turn)| turn.map(move |_| number)).collect();
        let (mut sessions, mut known, mut marks) = (Vec::new(), HashMap::new(), Vec::new());
        for (position, record) in records.iter().enumerate() {
            let Action::Trace { session, marker } = &record.action else { continue };
            let known = known.entry(session).or_insert_with(|| {
                sessions.push(find(session.as_str())?);
                Some(sessions.len() - 1)
            });
            let Some(session) = *known else { continue };
            let step = match marker {
                Marker::Append { step } => sessions[session].place_of(step),
                _ => None,
            };
            marks.push(Mark { position, session, step, ends: *marker == Marker::End });
        }
        let placements = vec![Placement::default(); records.len()];
        let mut joined = Self {
            records,
            offsets: journal.offsets,
            sessions,
            placements,
            turns,
            damage: journal.damage,
        };
        let outside = joined.place_in_windows(&marks);
        joined.adopt_claimed(&marks, &outside);
        joined.choose_steps(&marks);
        joined
    }

    pub(crate) fn action(&self, position: usize) -> &Action {
        &self.records[position].action
    }

    pub(crate) fn last_at(&self) -> Timestamp {
        self.records.last().map(|record| record.at).unwrap_or_default()
    }

    fn claims(&self, session: usize, path: &str) -> bool {
        !self.sessions[session].claims_on(path).is_empty()
    }

    /// The markers just before and just after a position, the nearer first.
    fn neighbours(marks: &[Mark], position: usize) -> Vec<&Mark> {
        let next = marks.partition_point(|mark| mark.position < position);
        let mut both: Vec<_> =
            marks[next.saturating_sub(1)..].iter().take(1 + next.min(1)).collect();
        both.sort_by_key(|mark| mark.position.abs_diff(position));
        both
    }

    /// A session's window runs from its first marker to its end. Returns the changes that lie in no
    /// window, or in that of a session which was left open in an earlier turn.
    fn place_in_windows(&mut self, marks: &[Mark]) -> Vec<usize> {
        let active: HashSet<_> =
            marks.iter().map(|mark| (self.turns[mark.position], mark.session)).collect();
        let (mut open, mut ended, mut outside) = (Vec::new(), HashSet::new(), Vec::new());
        let mut upcoming = marks.iter().peekable();
        for position in 0..self.records.len() {
            let turn = self.turns[position];
            if let Some(mark) = upcoming.next_if(|mark| mark.position == position) {
                open.retain(|session| *session != mark.session);
                if mark.ends {
                    ended.insert(mark.session);
                } else if !ended.contains(&mark.session) {
                    open.push(mark.session);
                }
                self.placements[position] =
                    Placement { session: Some(mark.session), step: mark.step, after: None };
                continue;
            }
            let mut in_turn =
                open.iter().rev().copied().filter(|session| active.contains(&(turn, *session)));
            let current = in_turn.clone().next();
            let session = match self.action(position).changed_path() {
                Some(path) => {
                    outside.extend(current.is_none().then_some(position));
                    in_turn.find(|session| self.claims(*session, path)).or(current)
                }
                None => current.or_else(|| {
                    let near = Self::neighbours(marks, position);
                    near.iter()
                        .find(|mark| self.turns[mark.position] == turn)
                        .map(|mark| mark.session)
                }),
            };
            self.placements[position].session = session.or(open.last().copied());
        }
        outside
    }

    /// Agents often start a trace only when the work is done, or end it before the last edit.
    fn adopt_claimed(&mut self, marks: &[Mark], outside: &[usize]) {
        let changes = self.records.iter().zip(&self.placements);
        let own: HashSet<(usize, &str)> = changes
            .filter_map(|(record, placement)| placement.session.zip(record.action.changed_path()))
            .collect();
        let adopter = |position: usize| {
            let path = self.action(position).changed_path()?;
            let same_turn = |mark: &Mark| self.turns[mark.position] == self.turns[position];
            let lacks_edit = |mark: &Mark| !own.contains(&(mark.session, path));
            let is_placed =
                self.placements[position].session.is_some_and(|session| self.claims(session, path));
            let mut near = Self::neighbours(marks, position);
            near.retain(|mark| {
                self.claims(mark.session, path)
                    && (same_turn(mark) || (lacks_edit(mark) && !is_placed))
            });
            near.into_iter()
                .min_by_key(|mark| (!same_turn(mark), !lacks_edit(mark)))
                .map(|mark| mark.session)
        };
        let adopted: Vec<_> =
            outside.iter().filter_map(|position| Some((*position, adopter(*position)?))).collect();
        let next_mark =
            |position: usize| marks.get(marks.partition_point(|mark| mark.position < position));
        let mut late_starts = HashSet::new();
        for (position, session) in adopted {
            self.placements[position].session = Some(session);
            late_starts.extend(
                next_mark(position)
                    .filter(|mark| mark.session == session)
                    .map(|mark| (mark.position, self.turns[position])),
            );
        }
        // A trace that accounts for some of a turn's earlier work should account for all of it.
        for &position in outside {
            let late = next_mark(position)
                .filter(|mark| late_starts.contains(&(mark.position, self.turns[position])));
            let placement = &mut self.placements[position];
            placement.session = placement.session.or(late.map(|mark| mark.session));
        }
    }

    fn choose_steps(&mut self, marks: &[Mark]) {
        let declared_at: HashMap<(usize, usize), usize> = marks
            .iter()
            .filter_map(|mark| Some(((mark.session, mark.step?), mark.position)))
            .collect();
        let mut last_step = vec![None; self.sessions.len()];
        let mut by_file: HashMap<(usize, &str, bool), Vec<usize>> = HashMap::new();
        for (position, (record, placement)) in
            self.records.iter().zip(&mut self.placements).enumerate()
        {
            let Some(session) = placement.session else { continue };
            last_step[session] = placement.step.or(last_step[session]);
            // Steps declared in another conversation have no marker here.
            placement.after = last_step[session].or_else(|| {
                declared_before(&self.sessions[session], record.at, &declared_at, session)
            });
            let (path, is_read) = match &record.action {
                Action::Read { path } => (Some(&**path), true),
                action => (action.changed_path(), false),
            };
            if let Some(path) = path {
                by_file.entry((session, path, is_read)).or_default().push(position);
            }
        }
        let reads: Vec<PathSet<usize>> =
            self.sessions.iter().map(|session| listed_reads(session)).collect();
        for ((session, path, is_read), positions) in by_file {
            let steps = if is_read {
                reads[session].get(path)
            } else {
                self.sessions[session].claims_on(path)
            };
            let mut claims: Vec<(usize, usize)> = steps
                .iter()
                .filter_map(|step| Some((*declared_at.get(&(session, *step))?, *step)))
                .collect();
            claims.sort_unstable();
            // A plan that lists the file is not the step that changed it, if there are others.
            let is_plan = |(_, step): &(usize, usize)| {
                self.sessions[session].steps[*step].kind == StepType::Decision
            };
            if claims.len() > positions.len().max(2) && is_plan(&claims[0]) && !is_plan(&claims[1])
            {
                claims.remove(0);
            }
            for &position in &positions {
                let by_time =
                    || nearest_in_time(&self.sessions[session], steps, self.records[position].at);
                self.placements[position].step =
                    nearest_claim(&claims, &positions, position, &self.turns).or_else(by_time);
            }
        }
    }
}

fn listed_reads(session: &Session) -> PathSet<usize> {
    let numbered = session.steps.iter().enumerate();
    numbered
        .flat_map(|(place, step)| step.files_read.iter().map(move |path| (path, place)))
        .collect()
}

fn declared_before(
    session: &Session,
    at: Timestamp,
    marked: &HashMap<(usize, usize), usize>,
    key: usize,
) -> Option<usize> {
    let earlier =
        session.steps.partition_point(|step| step.at().is_none_or(|declared| declared <= at));
    (0..earlier).take_while(|step| !marked.contains_key(&(key, *step))).last()
}

/// Chooses between the claim before an action and the one after it. `claims` holds positions with
/// their steps, and `actions` the positions of all actions on the same file.
fn nearest_claim(
    claims: &[(usize, usize)],
    actions: &[usize],
    position: usize,
    turns: &[usize],
) -> Option<usize> {
    let split = claims.partition_point(|(declared, _)| *declared < position);
    let (Some(before), Some(after)) = (claims[..split].last(), claims.get(split)) else {
        return claims[..split].last().or(claims.first()).map(|(_, step)| *step);
    };
    let in_turn = |(declared, _): &(usize, usize)| turns[*declared] == turns[position];
    let opens_with_claim = claims.first()?.0 < *actions.first()?;
    let closes_with_claim = claims.last()?.0 > *actions.last()?;
    let takes_earlier = if in_turn(before) != in_turn(after) {
        in_turn(before)
    } else if opens_with_claim != closes_with_claim {
        // The agent keeps to one habit, declaring either before it acts or after.
        opens_with_claim
    } else {
        position - before.0 <= after.0 - position
    };
    Some(if takes_earlier { before.1 } else { after.1 })
}

/// For steps whose markers the journal lacks.
pub(crate) fn nearest_in_time(session: &Session, steps: &[usize], at: Timestamp) -> Option<usize> {
    let distance = |step: &usize| {
        session.steps[*step].at().map_or(u64::MAX, |declared| declared.0.abs_diff(at.0))
    };
    steps.iter().copied().min_by_key(distance)
}
