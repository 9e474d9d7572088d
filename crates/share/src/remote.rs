//! Which remote the sessions go to, or come from.

use tracer_git::{Git, RemoteRef};
use tracer_insight::{Error, Result};
use tracer_store::Workspace;

pub const REF: &str = "refs/tracer/sessions";

pub struct Remote {
    /// Safe to print: a URL has lost its credentials.
    pub name: String,
    pub(crate) git: Git,
    pub(crate) sessions: RemoteRef,
}

impl Remote {
    /// The given remote, or else the one that `git push` would use. Sessions must not go to a
    /// public `origin` while their branch goes to a private copy.
    pub fn for_push(workspace: &Workspace, given: Option<&str>) -> Result<Self> {
        let configured = Git::at(workspace.root()).push_remote()?;
        let remote = Self::for_pull(workspace, given.or(configured.as_deref()))?;
        Ok(Self { sessions: remote.sessions.for_pushing()?, ..remote })
    }

    /// The given remote, or else `origin`, or else the only one.
    pub fn for_pull(workspace: &Workspace, given: Option<&str>) -> Result<Self> {
        let git = Git::at(workspace.root());
        let remotes = git.remotes()?;
        let name = match (given, &remotes[..]) {
            (Some(given), _) => given,
            (None, [only]) => only,
            (None, _) if remotes.iter().any(|remote| remote == "origin") => "origin",
            (None, []) => {
                return Err(Error::question(
                    "this repository has no remote",
                    "add one with `git remote add origin URL`",
                ));
            }
            (None, _) => {
                return Err(Error::question(
                    "no remote is called origin",
                    format!("pass --remote with one of {}", remotes.join(", ")),
                ));
            }
        };
        let sessions = git.remote_ref(name, REF);
        Ok(Self { name: sessions.shown(), sessions, git })
    }
}
