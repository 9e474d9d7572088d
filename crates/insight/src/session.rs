//! What the agent said in one session: all its trace files, and how their steps hang together.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;

use serde::Serialize;
use tracer_model::Timestamp;
use tracer_model::kinds::State;
use tracer_model::mark::{self, Mark};
use tracer_model::trace::{Header, Step, Trace};
use tracer_store::{Workspace, trace_file};

use crate::path_set::PathSet;

/// A file that could not be read, in whole or in part.
#[derive(Clone, Debug, Serialize)]
pub struct Unreadable {
    pub file: String,
    pub error: String,
}

/// One trace file of a session. Step ids start again in each.
#[derive(Debug)]
pub struct Part {
    pub file: PathBuf,
    pub header: Header,
    pub steps: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Root,
    Parent(usize),
    /// The parent that the step names does not exist.
    Orphan,
    /// The step is its own ancestor. The cycle is cut here, at its earliest step.
    Cycle,
}

/// Steps are known by their place in `steps`, because their ids can repeat.
#[derive(Debug)]
pub struct Session {
    pub id: String,
    /// Never empty.
    pub parts: Vec<Part>,
    pub steps: Vec<Step>,
    /// One for each step. Following parents always ends.
    pub links: Vec<Link>,
    pub unreadable: Vec<Unreadable>,
    /// There is no trace, only a conversation that changed files.
    pub untraced: bool,
    pub marks: Vec<Mark>,
    places: HashMap<String, usize>,
    claims: PathSet<usize>,
}

impl Session {
    /// Fails only if none of the files can be read.
    pub(crate) fn load(
        workspace: &Workspace,
        id: &str,
        files: &[PathBuf],
    ) -> tracer_store::Result<Option<Self>> {
        let (mut traces, mut failures) = (Vec::new(), Vec::new());
        for file in files {
            match read_trace(workspace, file) {
                Ok(trace) => traces.push((file.clone(), trace)),
                Err(error) => failures.push((workspace.shown_path(file), error)),
            }
        }
        if traces.is_empty() {
            return failures.pop().map_or(Ok(None), |(_, error)| Err(error));
        }
        let unreadable = failures
            .into_iter()
            .map(|(file, error)| Unreadable { file, error: problem_of(&error) });
        Ok(Some(
            Self { unreadable: unreadable.collect(), ..Self::new(id, traces) }
                .with_marks(workspace),
        ))
    }

    pub(crate) fn new(id: &str, traces: Vec<(PathBuf, Trace)>) -> Self {
        let (mut parts, mut steps, mut links) = (Vec::new(), Vec::new(), Vec::new());
        for (file, trace) in traces {
            let start = steps.len();
            links.extend(link(&trace.events, start));
            steps.extend(trace.events);
            parts.push(Part { file, header: trace.session, steps: start..steps.len() });
        }
        cut_cycles(&mut links);
        let numbered = || steps.iter().enumerate();
        let places = numbered().map(|(place, step)| (step.step_id.clone(), place)).collect();
        let claims = numbered()
            .flat_map(|(place, step)| step.files_changed().map(move |path| (path, place)))
            .collect();
        Self {
            id: id.into(),
            parts,
            steps,
            links,
            unreadable: Vec::new(),
            untraced: false,
            marks: Vec::new(),
            places,
            claims,
        }
    }

    pub(crate) fn with_marks(mut self, workspace: &Workspace) -> Self {
        let Ok(id) = self.id.parse() else { return self };
        let (history, problem) = workspace.store().mark_history(&id);
        let file = || workspace.shown_path(&workspace.store().marks_file(&id));
        self.unreadable.extend(problem.map(|error| Unreadable { file: file(), error }));
        Self { marks: mark::standing(&history), ..self }
    }

    /// The marks on a step, on its parents, and on the whole session.
    pub(crate) fn marks_on(&self, step: usize) -> Vec<Mark> {
        let applies = |mark: &&Mark| {
            mark.step_id.as_ref().is_none_or(|id| self.chain(step).any(|step| step.step_id == *id))
        };
        self.marks.iter().filter(applies).cloned().collect()
    }

    pub fn state(&self) -> State {
        self.state_of(self.header())
    }

    /// The state of one of its trace files.
    pub fn state_of(&self, header: &Header) -> State {
        if self.untraced { State::Untraced } else { header.state() }
    }

    pub fn is_open(&self) -> bool {
        self.state() == State::Open
    }

    /// The header of the last trace file, which is the one that grows.
    pub fn header(&self) -> &Header {
        &self.part_of(usize::MAX).header
    }

    pub fn part_of(&self, step: usize) -> &Part {
        let later = self.parts.partition_point(|part| part.steps.end <= step);
        &self.parts[later.min(self.parts.len() - 1)]
    }

    /// The last step with this id.
    pub fn place_of(&self, step_id: &str) -> Option<usize> {
        self.places.get(step_id).copied()
    }

    /// The steps that list `path` as changed, in order.
    pub(crate) fn claims_on(&self, path: &str) -> &[usize] {
        self.claims.get(path)
    }

    /// A step, then its parents up to its root.
    pub fn chain(&self, step: usize) -> impl Iterator<Item = &Step> {
        let parent = |step: &usize| match self.links.get(*step)? {
            Link::Parent(parent) => Some(*parent),
            _ => None,
        };
        std::iter::successors(Some(step), parent).filter_map(|step| self.steps.get(step))
    }

    pub(crate) fn last_declared(&self) -> Option<Timestamp> {
        self.steps.last().and_then(Step::at).max(self.header().started())
    }
}

/// The Python original stored paths as the agent spelt them.
pub(crate) fn read_trace(
    workspace: &Workspace,
    file: &std::path::Path,
) -> tracer_store::Result<Trace> {
    let mut trace = trace_file::read(file)?;
    if trace.format.is_none() {
        let in_steps = trace.events.iter_mut().flat_map(Step::files_mut);
        in_steps
            .chain(&mut trace.session.repo_snapshot)
            .for_each(|path| *path = workspace.stored_path(path));
    }
    Ok(trace)
}

/// What is wrong with a file, without its name.
pub(crate) fn problem_of(error: &tracer_store::Error) -> String {
    use tracer_store::Error;
    match error {
        Error::Damaged { problem, .. } => format!("not a readable trace: {problem}"),
        Error::NewerFormat { found, .. } => {
            format!("format {found} is newer than this tracer knows; upgrade tracer")
        }
        Error::Io { cause, .. } => cause.to_string(),
        Error::Limit(exceeded) => format!("past the limit of {}", exceeded.limit),
        other => other.to_string(),
    }
}

/// Where an id repeats, a parent is the nearest earlier step that has it.
fn link(steps: &[Step], offset: usize) -> Vec<Link> {
    let mut places: HashMap<&str, usize> =
        steps.iter().enumerate().rev().map(|(place, step)| (&*step.step_id, place)).collect();
    let links = steps.iter().enumerate().map(|(place, step)| {
        let link = match step.parent_step_id.as_deref().map(|parent| places.get(parent)) {
            None => Link::Root,
            Some(None) => Link::Orphan,
            Some(Some(parent)) => Link::Parent(offset + parent),
        };
        places.insert(&step.step_id, place);
        link
    });
    links.collect()
}

fn cut_cycles(links: &mut [Link]) {
    let mut reached_from = vec![None; links.len()];
    for start in 0..links.len() {
        let mut path = Vec::new();
        let mut next = Link::Parent(start);
        while let Link::Parent(step) = next {
            if reached_from[step] == Some(start) {
                let cycle = path.iter().skip_while(|visited| **visited != step);
                links[*cycle.min().unwrap_or(&step)] = Link::Cycle;
            }
            if reached_from[step].is_some() {
                break;
            }
            reached_from[step] = Some(start);
            path.push(step);
            next = links[step];
        }
    }
}
