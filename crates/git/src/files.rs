//! The files of a commit or a work tree: which there are, which changed, and which are
//! marked as generated.

use std::collections::HashSet;

use crate::error::Result;
use crate::output::{self, Change, TreeFile};
use crate::run::Git;

impl Git {
    /// The files of a commit, or else those of the work tree that git does not ignore.
    pub fn files(&self, commit: Option<&str>) -> Result<Vec<String>> {
        let names = match commit {
            Some(commit) => self.run(&["ls-tree", "-r", "-z", "--name-only", commit])?,
            None => self.run(&["ls-files", "-z", "--cached", "--others", "--exclude-standard"])?,
        };
        Ok(names.split_terminator('\0').map(str::to_owned).collect())
    }

    pub fn tree(&self, commit: &str) -> Result<Vec<TreeFile>> {
        Ok(output::tree(&self.run(&["ls-tree", "-r", "-l", "-z", "--full-tree", commit])?))
    }

    /// From `base` to `head`, or else to the work tree with its untracked files. A file that was
    /// only touched may be among them: finding that out would mean refreshing the index.
    pub fn changes(&self, base: &str, head: Option<&str>) -> Result<Vec<Change>> {
        let command = if head.is_some() { "diff-tree" } else { "diff-index" };
        let mut arguments = vec![
            command,
            "-r",
            "--raw",
            "-z",
            "-M",
            "--relative",
            "--ignore-submodules=dirty",
            base,
        ];
        arguments.extend(head.into_iter().chain(["--"]));
        let mut changes = output::changes(&self.run(&arguments)?);
        if head.is_none() {
            for path in self
                .run(&["ls-files", "-z", "--others", "--exclude-standard"])?
                .split_terminator('\0')
            {
                let is_special = path.ends_with('/') || self.folder.join(path).is_symlink();
                changes.push(Change {
                    old_path: None,
                    new_path: Some(path.trim_end_matches('/').into()),
                    mode_changed: false,
                    is_special,
                });
            }
        }
        Ok(changes)
    }

    /// Those of the paths that are marked `linguist-generated`.
    pub fn generated<'p>(&self, paths: impl Iterator<Item = &'p str>) -> Result<HashSet<String>> {
        let input: String = paths.flat_map(|path| [path, "\0"]).collect();
        let answer = self.feed(
            self.command().args(["check-attr", "-z", "--stdin", "linguist-generated"]),
            input.as_bytes(),
            &[0],
        )?;
        Ok(output::with_attribute(&answer).map(Into::into).collect())
    }
}
