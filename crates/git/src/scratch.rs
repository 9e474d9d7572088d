//! The throw-away repository of `tracer demo`.

use crate::error::Result;
use crate::run::Git;

impl Git {
    /// Starts a branch in a scratch repository.
    pub fn branch_scratch(&self, name: &str) -> Result<()> {
        self.run(&["-c", "core.hooksPath=.git/no-hooks", "checkout", "-q", "-b", name]).map(drop)
    }

    /// Commits all files of a scratch folder, which first becomes a repository if it is none.
    /// The user's hooks, signing and identity stay out of it.
    pub fn commit_scratch(&self, message: &str) -> Result<()> {
        self.run(&["-c", "init.defaultBranch=main", "init", "-q", "--template="])?;
        self.run(&["add", "-A"])?;
        let settings = [
            "user.name=tracer demo",
            "user.email=demo@example.invalid",
            "commit.gpgsign=false",
            "core.hooksPath=.git/no-hooks",
        ];
        let mut arguments: Vec<&str> =
            settings.iter().flat_map(|setting| ["-c", setting]).collect();
        arguments.extend(["commit", "-q", "-m", message]);
        self.run(&arguments).map(drop)
    }
}
