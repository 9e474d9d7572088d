//! A path as tracer stores it.

use std::path::Path;

use crate::paths;

crate::macros::text_type! {
    /// Relative to the workspace's root, with `/`. An agent may also list a folder, a pattern, or
    /// a file outside the workspace, which stays absolute.
    pub struct RepoPath(String);
}

impl From<String> for RepoPath {
    /// Takes the text as it is. `Workspace::repo_path` is for a path as an agent or a user spells it.
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl AsRef<Path> for RepoPath {
    fn as_ref(&self) -> &Path {
        Path::new(&self.0)
    }
}

impl RepoPath {
    pub fn root() -> Self {
        Self(".".into())
    }

    pub fn is_root(&self) -> bool {
        self.0 == "."
    }

    /// Whether it names something in the work tree.
    pub fn is_inside(&self) -> bool {
        !paths::is_absolute(self) && self.split('/').next() != Some("..")
    }

    /// Whether it is `folder`, or lies below it.
    pub fn is_within(&self, folder: &str) -> bool {
        paths::below(folder, self).is_some()
    }

    /// Whether it is one of tracer's own records.
    pub fn is_tracers_own(&self) -> bool {
        [".cursor/traces", ".cursor/hook-logs"].iter().any(|own| self.is_within(own))
    }

    /// Whether it plainly names a part of the project: it is inside, has no `..` or other odd
    /// spelling, and is not tracer's own. Only such paths are shared.
    pub fn is_plain(&self) -> bool {
        self.is_inside() && paths::tidy(self) == self.0 && !self.is_tracers_own()
    }

    pub fn file_name(&self) -> &str {
        paths::file_name(self)
    }

    /// The lower-case text after the last dot of the file's name.
    pub fn extension(&self) -> String {
        self.file_name().rsplit_once('.').map_or(String::new(), |(_, end)| end.to_lowercase())
    }

    /// The path itself, then each folder above it.
    pub fn with_folders(&self) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(self.as_str()), |path| Some(path.rsplit_once('/')?.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_path_names_a_part_of_the_project() {
        for path in ["../a", "c:/a", "/etc/passwd", "a/../../b", "./a", ".cursor/traces/x"] {
            assert!(!RepoPath::from(path).is_plain(), "{path}");
        }
        assert!(RepoPath::from("..a/b c.py").is_plain());
    }
}
