//! Checks the files under the shared ref. They are other people's input, and nothing here trusts them.

use std::path::Path;

use serde_json::Value;
use tracer_git::{Objects, TreeFile};
use tracer_model::mark::Mark;
use tracer_model::record::{Action, Record};
use tracer_model::{RepoPath, SessionId, limits, text};
use tracer_store::{journal, marks, trace_file};

pub(crate) fn bytes(objects: &mut Objects, file: &TreeFile) -> Result<Vec<u8>, String> {
    let size = file.size.ok_or("it is not a regular file")?;
    within(&limits::TRACE_FILE, "it", usize::try_from(size).unwrap_or(usize::MAX))?;
    objects
        .blob(&file.id, size)
        .map_err(|error| error.to_string())?
        .ok_or_else(|| "git cannot read it".into())
}

fn within(limit: &limits::Limit, what: &str, size: usize) -> Result<(), String> {
    limit.check(what, size).map_err(|error| error.to_string())
}

fn check_path(path: &RepoPath) -> Result<(), String> {
    within(&limits::PATH, "a path", path.len())?;
    path.is_plain().then_some(()).ok_or_else(|| {
        format!("it names a file outside the project, {:?}", text::excerpt(path, 60))
    })
}

pub(crate) fn trace(bytes: &[u8], id: &SessionId) -> Result<Value, String> {
    let json = text::decode(bytes);
    let mut trace = trace_file::parse(Path::new("it"), &json).map_err(|error| error.to_string())?;
    if trace.session.session_id != *id {
        return Err("it holds another session than its folder says".into());
    }
    within(&limits::STEPS, "the session", trace.events.len())?;
    let texts = trace
        .events
        .iter()
        .flat_map(|step| [&step.reason, &step.notes])
        .chain([&trace.session.task]);
    within(&limits::TEXT, "a text", texts.map(String::len).max().unwrap_or(0))?;
    let listed = trace.events.iter_mut().flat_map(|step| step.files_mut());
    listed.chain(&mut trace.session.repo_snapshot).try_for_each(|path| check_path(path))?;
    serde_json::from_str(&json)
        .ok()
        .filter(|trace: &Value| trace["session"].is_object())
        .ok_or_else(|| "it is not a readable trace".into())
}

pub(crate) fn marks(bytes: &[u8]) -> Result<Vec<Mark>, String> {
    Ok(marks::parse(bytes).into_iter().collect::<Result<_, _>>()?)
}

pub(crate) fn records(bytes: &[u8], id: &SessionId) -> Result<Vec<Record>, String> {
    let checked = |(index, line): (usize, &[u8])| {
        let record =
            journal::parse_line(line)?.map_err(|problem| format!("line {} {problem}", index + 1));
        Some(record.and_then(|record| {
            match &record.action {
                Action::Trace { session, .. } if session != id => {
                    return Err("it has actions of another session".into());
                }
                Action::Unknown => {
                    return Err("it has records of a kind that is new; upgrade tracer".into());
                }
                Action::Read { path } => check_path(path)?,
                action => action.changed_path().map(check_path).transpose().map(drop)?,
            }
            Ok(record)
        }))
    };
    bytes.split(|byte| *byte == b'\n').enumerate().filter_map(checked).collect()
}
