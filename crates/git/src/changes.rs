//! What a branch changed, and what git's attributes and ignore rules say of its files.

use std::collections::{BTreeSet, HashSet};

use crate::{Git, Result};

#[derive(Clone, Debug)]
pub struct Change {
    /// `None` for a new file.
    pub old_path: Option<String>,
    /// `None` for a deleted file.
    pub new_path: Option<String>,
    pub mode_changed: bool,
    /// A symlink or a submodule, which has no lines of its own.
    pub is_special: bool,
}

/// A commit's id, and when it was first written, in seconds since 1970. A rebase keeps that time.
pub type Authored = (String, i64);

impl Git {
    pub fn is_shallow(&self) -> bool {
        self.run(&["rev-parse", "--is-shallow-repository"])
            .is_ok_and(|answer| answer.trim() == "true")
    }

    pub fn merge_base(&self, commit: &str, other: &str) -> Option<String> {
        Some(self.run(&["merge-base", commit, other]).ok()?.trim().into())
    }

    /// Those of `heads` that descend from `commit`, and the commits between. Unknown ones are left out.
    pub fn descendants(&self, commit: &str, heads: &BTreeSet<&str>) -> HashSet<String> {
        let ids = heads.iter().filter(|head| head.bytes().all(|byte| byte.is_ascii_hexdigit()));
        let input: String = ids.flat_map(|head| [head, "\n"]).chain(["^", commit, "\n"]).collect();
        let listed = self.feed(
            self.command().args(["rev-list", "--ignore-missing", "--ancestry-path", "--stdin"]),
            input.as_bytes(),
            &[0],
        );
        listed.unwrap_or_default().lines().map(Into::into).collect()
    }

    /// The commits on any ref that descend from `commit`.
    pub fn all_descendants(&self, commit: &str) -> HashSet<String> {
        let listed =
            self.run(&["rev-list", "--ancestry-path", "--all", &format!("^{commit}"), "--"]);
        listed.unwrap_or_default().lines().map(Into::into).collect()
    }

    /// Every branch, local or remote, by its full name, with its commit.
    pub fn branches(&self) -> Result<Vec<(String, String)>> {
        let listed = self.run(&[
            "for-each-ref",
            "--format=%(refname) %(objectname)",
            "refs/heads",
            "refs/remotes",
        ])?;
        Ok(listed
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(name, id)| (name.into(), id.into()))
            .collect())
    }

    /// The commits after `base` up to `head`, and `base` itself.
    pub fn commits_from(&self, base: &str, head: &str) -> Result<Vec<Authored>> {
        let after = self.run(&["rev-list", "--format=%H %at", head, &format!("^{base}"), "--"])?;
        let own = self.run(&["rev-list", "--format=%H %ct", "-1", base, "--"])?;
        let pairs = after.lines().chain(own.lines()).filter_map(|line| line.split_once(' '));
        Ok(pairs.filter_map(|(id, time)| Some((id.into(), time.parse().ok()?))).collect())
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
        let raw = self.run(&arguments)?;
        let (mut fields, mut changes) = (raw.split_terminator('\0'), Vec::new());
        while let Some((header, path)) = fields.next().zip(fields.next()) {
            let [old_mode, new_mode, _, _, status] =
                header.trim_start_matches(':').split(' ').collect::<Vec<_>>()[..]
            else {
                continue;
            };
            let new_path = if status.starts_with(['R', 'C']) { fields.next() } else { Some(path) };
            changes.push(Change {
                old_path: (status != "A").then(|| path.into()),
                new_path: new_path.filter(|_| status != "D").map(Into::into),
                mode_changed: old_mode != new_mode && ![old_mode, new_mode].contains(&"000000"),
                is_special: [old_mode, new_mode]
                    .iter()
                    .any(|mode| matches!(*mode, "120000" | "160000")),
            });
        }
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
        let fields: Vec<&str> = answer.split_terminator('\0').collect();
        Ok(fields
            .chunks_exact(3)
            .filter(|row| matches!(row[2], "set" | "true"))
            .map(|row| row[0].into())
            .collect())
    }

    /// Those of the paths that git ignores, or that lie behind a symlink and so outside its sight.
    pub fn ignored(&self, paths: &[&str]) -> Result<HashSet<String>> {
        let (mut ignored, mut input) = (HashSet::new(), String::new());
        for &path in paths {
            let mut folders = path
                .match_indices('/')
                .map(|(end, _)| (&path[..end], self.folder.join(&path[..end])));
            // git refuses the whole question over one path behind a symlink or in a submodule.
            match folders.find(|(_, folder)| folder.is_symlink() || folder.join(".git").exists()) {
                _ if path.contains('\0') => drop(ignored.insert(path.to_owned())),
                Some((_, link)) if link.is_symlink() => drop(ignored.insert(path.to_owned())),
                Some((name, inner)) => {
                    let within = Self::at(&inner).ignored(&[&path[name.len() + 1..]]);
                    ignored.extend(
                        within.is_ok_and(|within| !within.is_empty()).then(|| path.to_owned()),
                    );
                }
                None => input.extend(["./", path, "\0"]),
            }
        }
        let mut command = self.command();
        command.env_remove("GIT_LITERAL_PATHSPECS").args(["check-ignore", "-z", "--stdin"]);
        let answer = self.feed(&mut command, input.as_bytes(), &[0, 1])?;
        ignored.extend(
            answer
                .split_terminator('\0')
                .map(|path| path.strip_prefix("./").unwrap_or(path).to_owned()),
        );
        Ok(ignored)
    }
}
