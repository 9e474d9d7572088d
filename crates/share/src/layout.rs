//! The files under the shared ref. They are other people's input, and nothing here trusts them.
//!
//! ```text
//! 20260509/a1b2c3d4/143201_slug.json         a trace
//! 20260509/a1b2c3d4/0f3a9c1e5b7d2468.jsonl   the session's records of one conversation
//! 20260509/a1b2c3d4/marks                    the lines of its file of marks
//! 20260509/a1b2c3d4/withdrawn                empty; the session is not to be pushed again
//! ```

use std::path::Path;

use serde_json::Value;
use tracer_git::{Objects, TreeFile};
use tracer_store::journal::{self, Action, Record};
use tracer_store::marks::{self, Mark};
use tracer_store::trace::Trace;
use tracer_store::{SessionId, Store, limits, paths, text};

pub const MARKS: &str = "marks";
pub const WITHDRAWN: &str = "withdrawn";
pub const CONVERSATION_DIGITS: usize = 16;

pub enum Kind<'a> {
    Trace(&'a str),
    Journal(&'a str),
    Marks,
    Withdrawn,
}

pub struct Name<'a> {
    pub day: &'a str,
    pub id: SessionId,
    pub kind: Kind<'a>,
}

impl<'a> Name<'a> {
    pub fn parse(path: &'a str) -> Result<Self, String> {
        let is_number = |text: &str, length: usize| {
            text.len() == length && text.bytes().all(|byte| byte.is_ascii_digit())
        };
        let is_hex =
            |text: &str| text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        let parsed = || {
            let [day, id, file] = path.split('/').collect::<Vec<_>>()[..] else { return None };
            let kind = match file.split_once('.') {
                None if file == MARKS => Kind::Marks,
                None if file == WITHDRAWN => Kind::Withdrawn,
                Some((stem, "jsonl")) if stem.len() == CONVERSATION_DIGITS && is_hex(stem) => {
                    Kind::Journal(stem)
                }
                Some((stem, "json")) => {
                    let (time, slug) = stem.split_once('_')?;
                    let is_slug = slug.len() <= 60
                        && slug.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
                    (is_number(time, 6) && is_slug).then_some(Kind::Trace(file))?
                }
                _ => return None,
            };
            Some(Self {
                day,
                id: id.parse().ok().filter(|_| is_number(day, 8) && is_hex(id))?,
                kind,
            })
        };
        parsed().ok_or_else(|| "this release of tracer knows no such name".into())
    }
}

fn read(objects: &mut Objects, file: &TreeFile) -> Result<Vec<u8>, String> {
    let size = file.size.ok_or("it is not a regular file")?;
    within(&limits::TRACE_FILE, "it", usize::try_from(size).unwrap_or(usize::MAX))?;
    objects.blob(&file.id, size).ok_or_else(|| "git cannot read it".into())
}

fn within(limit: &limits::Limit, what: &str, size: usize) -> Result<(), String> {
    limit.check(what, size).map_err(|error| error.to_string())
}

fn check_path(path: &str) -> Result<(), String> {
    within(&limits::PATH, "a path", path.len())?;
    let is_plain = paths::is_inside(path) && paths::tidy(path) == path && !Store::owns(path);
    is_plain.then_some(()).ok_or_else(|| {
        format!("it names a file outside the project, {:?}", text::excerpt(path, 60))
    })
}

pub fn read_trace(objects: &mut Objects, file: &TreeFile, id: &SessionId) -> Result<Value, String> {
    let bytes = read(objects, file)?;
    let json = text::decode(&bytes);
    let mut trace = Trace::parse(Path::new("it"), &json).map_err(|error| error.to_string())?;
    if trace.session.session_id != id.as_str() {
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

pub fn read_marks(objects: &mut Objects, file: &TreeFile) -> Result<Vec<Mark>, String> {
    Ok(marks::parse(&read(objects, file)?).into_iter().collect::<Result<_, _>>()?)
}

pub fn read_records(
    objects: &mut Objects,
    file: &TreeFile,
    id: &SessionId,
) -> Result<Vec<Record>, String> {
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
    read(objects, file)?.split(|byte| *byte == b'\n').enumerate().filter_map(checked).collect()
}
