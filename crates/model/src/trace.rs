//! A trace as it is read: what the agent said. Reading is lenient, because the Python original
//! stored whatever a model sent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use serde_with::{DefaultOnError, DefaultOnNull, DeserializeAs, Same};

use crate::id::{SessionId, StepId};
use crate::kinds::{Outcome, State, StepType};
use crate::lenient::{AnyText, OptionalText, TextList};
use crate::repo_path::RepoPath;
use crate::timestamp::Timestamp;
use crate::usage::Stats;

pub const FORMAT: u64 = 1;

/// One task of a coding agent, as the agent declared it.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Trace {
    /// The version of this format. The Python original's traces have none.
    #[serde(default)]
    pub format: Option<u64>,
    pub session: Header,
    /// The steps, in the order they were declared.
    #[serde(default, deserialize_with = "DefaultOnNull::<Same>::deserialize_as")]
    pub events: Vec<Step>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Header {
    /// Eight hex digits.
    #[serde(deserialize_with = "AnyText::deserialize_as")]
    pub session_id: SessionId,
    /// The first five words of the task, as in the file's name.
    #[serde(deserialize_with = "AnyText::deserialize_as")]
    pub slug: String,
    #[serde(deserialize_with = "AnyText::deserialize_as")]
    pub task: String,
    /// The decision record that the task implements.
    #[serde(deserialize_with = "OptionalText::deserialize_as")]
    pub adr_id: Option<String>,
    /// UTC, to the second.
    #[serde(deserialize_with = "AnyText::deserialize_as")]
    pub started_at: String,
    /// Null while the session is open.
    #[serde(deserialize_with = "OptionalText::deserialize_as")]
    pub ended_at: Option<String>,
    /// `completed`, `partial` or `aborted`; null while the session is open.
    #[serde(deserialize_with = "OptionalText::deserialize_as")]
    #[schemars(with = "Option<String>")]
    pub outcome: Option<Outcome>,
    /// The `files_in_scope` given at the start.
    #[serde(deserialize_with = "TextList::deserialize_as")]
    pub repo_snapshot: Vec<RepoPath>,
    #[serde(deserialize_with = "DefaultOnNull::<Same>::deserialize_as")]
    pub cursor_stats: Stats,
    /// What was checked out at the start.
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "DefaultOnError::<Same>::deserialize_as"
    )]
    pub git: Option<GitStart>,
    /// git's `user.name` where it was recorded.
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "OptionalText::deserialize_as"
    )]
    pub author: Option<String>,
    /// Present where the paths have been made relative to the repository: the folder that the editor was opened on.
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "OptionalText::deserialize_as"
    )]
    pub package: Option<RepoPath>,
    /// Present if the agent was started where its host runs no hooks of tracer's.
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "DefaultOnError::<Same>::deserialize_as"
    )]
    pub without_hooks: Option<WithoutHooks>,
    /// `started_at` in microseconds since 1970, which orders the sessions of one second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub started_us: Option<i64>,
    /// `ended_at` in microseconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_us: Option<i64>,
    /// Arguments of `start_trace` and `end_trace` that tracer could not use.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub other_arguments: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct GitStart {
    /// Null when HEAD is detached.
    pub branch: Option<String>,
    /// Null before the first commit.
    pub commit: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Step {
    /// `step_001` to `step_999`, then `step_1000` and on.
    #[serde(deserialize_with = "AnyText::deserialize_as")]
    pub step_id: StepId,
    /// The step that this one follows from; null for a root.
    #[serde(deserialize_with = "OptionalText::deserialize_as")]
    pub parent_step_id: Option<StepId>,
    /// `decision`, `file_read`, `file_modify`, `file_create`, `file_delete`, `tool_call`,
    /// `checkpoint`, or whatever else the agent sent.
    #[serde(rename = "type", deserialize_with = "AnyText::deserialize_as")]
    #[schemars(with = "String")]
    pub kind: StepType,
    /// UTC, to the second.
    #[serde(deserialize_with = "AnyText::deserialize_as")]
    pub timestamp: String,
    #[serde(deserialize_with = "AnyText::deserialize_as")]
    pub reason: String,
    #[serde(deserialize_with = "TextList::deserialize_as")]
    pub files_read: Vec<RepoPath>,
    #[serde(deserialize_with = "TextList::deserialize_as")]
    pub files_modified: Vec<RepoPath>,
    #[serde(deserialize_with = "TextList::deserialize_as")]
    pub files_created: Vec<RepoPath>,
    #[serde(deserialize_with = "TextList::deserialize_as")]
    pub files_deleted: Vec<RepoPath>,
    #[serde(deserialize_with = "AnyText::deserialize_as")]
    pub notes: String,
    /// Written by the Python original when the model changed within a session.
    #[serde(
        skip_serializing_if = "Option::is_none",
        deserialize_with = "OptionalText::deserialize_as"
    )]
    pub model_override: Option<String>,
    /// Arguments of `append_trace` that tracer could not use.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub other_arguments: Map<String, Value>,
}

/// What happened to a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Touch {
    Read,
    Created,
    Modified,
    Deleted,
}

impl Touch {
    pub fn label(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Created => "created",
            Self::Modified => "modified",
            Self::Deleted => "deleted",
        }
    }
}

impl Step {
    pub fn file_lists(&self) -> [(Touch, &[RepoPath]); 4] {
        [
            (Touch::Read, &self.files_read),
            (Touch::Modified, &self.files_modified),
            (Touch::Created, &self.files_created),
            (Touch::Deleted, &self.files_deleted),
        ]
    }

    pub fn files_mut(&mut self) -> impl Iterator<Item = &mut RepoPath> {
        let changed = [&mut self.files_modified, &mut self.files_created, &mut self.files_deleted];
        self.files_read.iter_mut().chain(changed.into_iter().flatten())
    }

    pub fn files_changed(&self) -> impl Iterator<Item = &RepoPath> {
        self.files_modified.iter().chain(&self.files_created).chain(&self.files_deleted)
    }

    pub fn at(&self) -> Option<Timestamp> {
        Timestamp::parse(&self.timestamp)
    }
}

/// Some hosts run a project's hooks only when they are started at its root.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct WithoutHooks {
    /// The host's id, as `tracer init --agent` takes it.
    pub host: String,
    /// The subfolder that it was started in.
    pub folder: RepoPath,
}

impl WithoutHooks {
    pub fn cause(&self) -> String {
        format!(
            "the agent was started in the subfolder {}, where it does not run the project's hooks",
            self.folder
        )
    }

    pub fn cure(&self) -> String {
        format!("start it at the project's root, or run `tracer init --user --agent {}`", self.host)
    }

    pub fn sentence(&self) -> String {
        format!("No hook runs, because {}. To cure that, {}.", self.cause(), self.cure())
    }
}

impl Header {
    pub fn started(&self) -> Option<Timestamp> {
        Some(refined(Timestamp::parse(&self.started_at)?, self.started_us))
    }

    pub fn ended(&self) -> Option<Timestamp> {
        Some(refined(Timestamp::parse(self.ended_at.as_ref()?)?, self.ended_us))
    }

    pub fn state(&self) -> State {
        State::of_trace(self.outcome.as_ref(), self.ended_at.is_some())
    }
}

/// The readable time is the truth, since a person may have edited it. The exact one only refines it.
fn refined(second: Timestamp, exact: Option<i64>) -> Timestamp {
    exact.filter(|exact| exact / 1_000_000 == second.0 / 1_000_000).map_or(second, Timestamp)
}

/// The task's first five words in lower case, with only their letters and digits.
pub fn slug(task: &str) -> String {
    let words = task.split_whitespace().map(|word| {
        word.to_lowercase().chars().filter(|letter| letter.is_alphanumeric()).collect::<String>()
    });
    let slug = words.take(5).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
    match slug[..slug.floor_char_boundary(60)].trim_end_matches('_') {
        "" => "unnamed_task".to_owned(),
        slug => slug.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::slug;

    #[test]
    fn slugs() {
        assert_eq!(slug("Refactor all API clients to use tokens"), "refactor_all_api_clients_to");
        assert_eq!(slug("Überprüfe 认证 模块 café 🚀"), "überprüfe_认证_模块_café");
        assert_eq!(slug("../../etc/passwd - now"), "etcpasswd_now");
        assert_eq!(slug("🚀 !!!"), "unnamed_task");
        assert_eq!(slug(&format!("a {}", "认".repeat(40))), format!("a_{}", "认".repeat(19)));
    }
}
