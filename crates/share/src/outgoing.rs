//! What of a session may leave the machine. It is built anew from the fields that tracer knows,
//! so that nothing goes along by accident.

use std::collections::{BTreeMap, BTreeSet};

use tracer_git::Git;
use tracer_insight::{Error, Result, Timeline};
use tracer_model::mark;
use tracer_model::record::{Action, Record};
use tracer_model::trace::{self, FORMAT, Trace};
use tracer_model::{RepoPath, SessionId, file_kinds};
use tracer_store::marks::StoredMark;
use tracer_store::stored_trace::StoredTrace;
use tracer_store::{Redactor, Store, Workspace};

use crate::layout::CONVERSATION_DIGITS;

pub struct Bundle {
    pub id: SessionId,
    pub task: String,
    /// `20260509/a1b2c3d4`
    pub(crate) folder: String,
    pub(crate) traces: Vec<(String, StoredTrace)>,
    pub(crate) journals: BTreeMap<String, Vec<Record>>,
    pub(crate) marks: Vec<StoredMark>,
    /// Only the marks go, and only if the remote has the session already.
    pub only_marks: bool,
}

impl Bundle {
    /// In the order of the timelines.
    pub fn of(
        workspace: &Workspace,
        timelines: &[Timeline],
        with_prompts: bool,
    ) -> Result<Vec<Self>> {
        let settings = workspace.settings();
        if let Some(mistake) = settings.privacy_mistake() {
            return Err(Error::question(mistake, "nothing is shared until the settings are valid"));
        }
        let named = timelines.iter().flat_map(named_paths).filter(|path| path.is_plain());
        let named: BTreeSet<&str> = named.map(RepoPath::as_str).collect();
        let ignored = Git::at(workspace.root()).ignored(&Vec::from_iter(named))?;
        let is_shared = |path: &RepoPath| path.is_plain() && !ignored.contains(path.as_str());
        let filter = Filter {
            redactor: settings.redactor(),
            with_prompts,
            is_shared: &is_shared,
            store: workspace.store(),
        };
        timelines.iter().map(|timeline| filter.bundle(timeline)).collect()
    }
}

fn named_paths(timeline: &Timeline) -> impl Iterator<Item = &RepoPath> {
    let declared = timeline
        .session
        .steps
        .iter()
        .flat_map(|step| step.file_lists())
        .flat_map(|(_, paths)| paths);
    let in_scope = timeline.session.parts.iter().flat_map(|part| &part.header.repo_snapshot);
    declared
        .chain(in_scope)
        .chain(
            timeline
                .session
                .parts
                .iter()
                .filter_map(|it| Some(&it.header.without_hooks.as_ref()?.folder)),
        )
        .chain(timeline.actions.iter().filter_map(|action| Some(action.touch()?.1)))
}

struct Filter<'a> {
    redactor: Redactor,
    with_prompts: bool,
    store: &'a Store,
    is_shared: &'a dyn Fn(&RepoPath) -> bool,
}

impl Filter<'_> {
    fn bundle(&self, timeline: &Timeline) -> Result<Bundle> {
        let session = &timeline.session;
        let id: SessionId = session.id.parse()?;
        let (day, _) = session.parts[0].header.started().unwrap_or_default().to_names();
        let parts = session.parts.iter().filter(|_| !session.untraced);
        let traces = parts.map(|part| {
            self.trace(
                &id,
                Trace {
                    format: Some(FORMAT),
                    session: part.header.clone(),
                    events: session.steps[part.steps.clone()].raw.to_vec(),
                },
            )
        });
        let mut journals: BTreeMap<String, Vec<Record>> = BTreeMap::new();
        for action in &timeline.actions {
            let conversation = action
                .journal
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .chars()
                .take(CONVERSATION_DIGITS)
                .collect();
            if let Some(record) = self.record(action.record.clone()) {
                journals.entry(conversation).or_default().push(record);
            }
        }
        let mut marks = self.store.mark_history(&id).0;
        // A note that was taken back need not leave, only that it was.
        let standing = mark::standing(&marks);
        marks.retain(|mark| mark.note.is_none() || standing.contains(mark));
        self.redact(marks.iter_mut().filter_map(|mark| mark.note.as_mut()));
        Ok(Bundle {
            marks: marks.into_iter().map(Into::into).collect(),
            only_marks: false,
            folder: format!("{day}/{id}"),
            task: session.header().task.clone(),
            traces: traces.collect(),
            journals,
            id,
        })
    }

    fn redact<'t>(&self, texts: impl IntoIterator<Item = &'t mut String>) {
        texts.into_iter().for_each(|text| *text = self.redactor.redact(text).into_owned());
    }

    fn trace(&self, id: &SessionId, mut trace: Trace) -> (String, StoredTrace) {
        let header = &mut trace.session;
        let branch = header.git.as_mut().and_then(|git| git.branch.as_mut());
        self.redact(
            [
                Some(&mut header.task),
                header.adr_id.as_mut(),
                header.cursor_stats.model.as_mut(),
                branch,
            ]
            .into_iter()
            .flatten(),
        );
        (header.session_id, header.slug) = (id.clone(), trace::slug(&header.task));
        header.repo_snapshot.retain(|path| (self.is_shared)(path));
        header.other_arguments.clear();
        header.without_hooks.take_if(|it| !(self.is_shared)(&it.folder));
        header.cursor_stats.declared.clear();
        header.cursor_stats.composer_id = None;
        for step in &mut trace.events {
            self.redact(
                [&mut step.reason, &mut step.notes].into_iter().chain(&mut step.model_override),
            );
            for list in [
                &mut step.files_read,
                &mut step.files_modified,
                &mut step.files_created,
                &mut step.files_deleted,
            ] {
                list.retain(|path| (self.is_shared)(path));
            }
            step.kind = (*self.redactor.redact(step.kind.as_ref())).into();
            step.parent_step_id =
                step.parent_step_id.as_ref().map(|id| (*self.redactor.redact(id)).into());
            step.other_arguments.clear();
        }
        let (_, time) = trace.session.started().unwrap_or_default().to_names();
        (format!("{time}_{}.json", trace.session.slug), trace.into())
    }

    /// A prompt without its text still marks a turn, and a thought without its text names a model.
    fn record(&self, mut record: Record) -> Option<Record> {
        self.redact(record.cause.as_mut().map(|cause| &mut cause.command));
        // Some keys are hashes of a call's arguments, with which a guess at them could be checked.
        record.call = None;
        match &mut record.action {
            Action::Prompt { text }
            | Action::Thought { text, .. }
            | Action::Subagent { task: text, .. } => {
                text.take_if(|_| !self.with_prompts);
                self.redact(text);
            }
            Action::Shell { command, .. } => self.redact([command]),
            Action::Gap { message } => self.redact([message]),
            Action::Mcp { server, tool, .. } => self.redact([tool].into_iter().chain(server)),
            Action::TurnEnd { transcript, .. } => *transcript = None,
            Action::Read { path } | Action::Delete { path } => {
                (self.is_shared)(path).then_some(())?
            }
            Action::Edit(edit) => {
                (self.is_shared)(&edit.path).then_some(())?;
                edit.renamed_from.take_if(|former| !(self.is_shared)(former));
                // An earlier release, which knew fewer kinds of secret file, may have recorded it.
                if file_kinds::holds_secrets(&edit.path) {
                    (edit.lines, edit.hunks) = (None, None);
                }
            }
            Action::Trace { .. } | Action::Compaction { .. } | Action::Reminder => {}
            Action::Unknown => return None,
        }
        Some(record)
    }
}
