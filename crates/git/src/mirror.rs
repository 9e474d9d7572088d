//! A second checkout of a repository, which leaves no trace in the first. It has an index and new
//! objects of its own. Its files are written with the first one's settings, so that line ends and
//! filters come out as they do for the user.

use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::output;
use crate::patch::Mode;
use crate::run::Git;

/// These would write to the user's repository, run their hooks, or leave files out.
const SETTINGS: &str = "core.hooksPath=/dev/null core.fsmonitor=false core.splitIndex=false core.sparseCheckout=false \
                        index.sparse=false submodule.recurse=false core.safecrlf=false gc.auto=0";

/// A path with its mode and its object, or `None` to remove it.
pub type Placed = (String, Option<(Mode, String)>);

pub struct Mirror {
    pub folder: PathBuf,
    /// In the user's work tree, and able to read the mirror's objects too.
    pub git: Git,
    /// With an index in which trees are put together.
    staging: Git,
    /// With the mirror's index and files.
    checkout: Git,
}

impl Mirror {
    /// `top` is that of the user's work tree.
    pub fn create(top: &Path, folder: &Path) -> Result<Self> {
        let (source, own, inner) = (Git::at(top), Git::at(folder), folder.join(".git"));
        fs::create_dir_all(folder).map_err(Error::NoScratch)?;
        let format = source.run(&["rev-parse", "--show-object-format"])?;
        own.run(&["init", "-q", "--template=", &format!("--object-format={}", format.trim())])?;
        let objects = source.git_path("objects")?;
        fs::write(inner.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())
            .map_err(Error::NoScratch)?;
        if source.is_shallow()? {
            fs::copy(source.git_path("shallow")?, inner.join("shallow"))
                .map_err(Error::NoScratch)?;
        }
        // Builds take their version from the tags.
        let tags = source.run(&[
            "for-each-ref",
            "--format=create %(refname) %(objectname)",
            "refs/tags",
        ])?;
        own.quietly(&["update-ref", "--stdin"], tags.as_bytes())?;
        let git_folder = source.run(&["rev-parse", "--absolute-git-dir"])?;
        let git = source.fetching().with("GIT_OBJECT_DIRECTORY", inner.join("objects"));
        let checkout =
            (own.fetching().with("GIT_DIR", git_folder.trim_end()).with("GIT_WORK_TREE", folder))
                .with("GIT_OBJECT_DIRECTORY", inner.join("objects"))
                .with("GIT_INDEX_FILE", inner.join("index"));
        let staging = git.clone().with("GIT_INDEX_FILE", inner.join("staging"));
        Ok(Self { folder: folder.into(), git, staging, checkout })
    }

    /// A commit on `head` of the user's work tree, with its untracked files. `None` if it has no changes.
    pub fn commit_work_tree(&self, head: &str) -> Result<Option<String>> {
        self.git.copy_index(&self.folder.join(".git/staging"))?;
        // A nested repository with no commit cannot be added, and git then exits 1.
        let mut add = self.staging.command();
        add.args(
            SETTINGS
                .split_whitespace()
                .filter(|it| !it.contains("parse"))
                .flat_map(|it| ["-c", it]),
        );
        self.staging.feed(add.args(["add", "--all", "--ignore-errors"]), b"", &[0, 1])?;
        let tree = self.staging.quietly(&["write-tree"], b"")?;
        if tree == self.git.quietly(&["rev-parse", &format!("{head}^{{tree}}")], b"")? {
            return Ok(None);
        }
        let who = "tracer <tracer@example.invalid> 4000000000 +0000";
        let commit = format!(
            "tree {tree}\nparent {head}\nauthor {who}\ncommitter {who}\n\nUncommitted work\n"
        );
        self.store("commit", commit.as_bytes()).map(Some)
    }

    pub fn store(&self, kind: &str, bytes: &[u8]) -> Result<String> {
        self.git.quietly(&["hash-object", "-w", "-t", kind, "--stdin"], bytes)
    }

    /// The tree of `commit` with these changes, and without the files and folders in `left_out`.
    pub fn tree(&self, commit: &str, changes: &[Placed], left_out: &[String]) -> Result<String> {
        self.staging.quietly(&["read-tree", commit], b"")?;
        let entry = |(path, object): &Placed| match object {
            Some((mode, id)) => format!("{} {id}\t{path}\0", mode.octal()),
            None => format!("0 {commit}\t{path}\0"),
        };
        // Removals come first, because a file may take a folder's place.
        let (added, removed): (Vec<_>, Vec<_>) =
            changes.iter().partition(|(_, object)| object.is_some());
        let entries: String = removed.into_iter().chain(added).map(entry).collect();
        self.staging.quietly(&["update-index", "-z", "--index-info"], entries.as_bytes())?;
        if !left_out.is_empty() {
            let remove = ["rm", "-qrf", "--cached", "--ignore-unmatch", "--"].into_iter();
            self.staging
                .quietly(&Vec::from_iter(remove.chain(left_out.iter().map(String::as_str))), b"")?;
        }
        self.staging.quietly(&["write-tree"], b"")
    }

    /// Writes only the files that differ from `tree`. Files that git does not know stay.
    pub fn check_out(&self, tree: &str, head: &str) -> Result<()> {
        self.checkout.quietly(&["read-tree", "--reset", "-u", tree], b"")?;
        Git::at(&self.folder).quietly(&["update-ref", "--no-deref", "HEAD", head], b"").map(drop)
    }

    /// After files have been given other times, so that the next checkout does not write them again.
    pub fn refresh(&self) -> Result<()> {
        self.checkout
            .quietly(&["update-index", "-q", "--ignore-submodules", "--refresh"], b"")
            .map(drop)
    }

    pub fn paths_that_differ(&self, tree: &str, other: &str) -> Result<Vec<String>> {
        let listed = self.git.run(&["diff-tree", "-r", "-z", "--name-only", tree, other])?;
        Ok(listed.split_terminator('\0').map(Into::into).collect())
    }

    /// The path and the commit of each.
    pub fn submodules(&self, tree: &str) -> Result<Vec<(String, String)>> {
        Ok(output::submodules(&self.git.run(&["ls-tree", "-r", "-z", tree])?))
    }

    pub fn patch(&self, from: &str, to: &str) -> Result<Vec<u8>> {
        let mut command = self.git.command();
        command
            .args(["diff-tree", "-r", "--patch", "--binary", "--find-renames", from, to])
            .env_remove("GIT_DIFF_OPTS");
        self.git.bytes("diff-tree", &mut command)
    }

    /// The tree of `commit` with the patch merged in. `None` if they conflict.
    pub fn patched(&self, commit: &str, patch: &[u8]) -> Result<Option<String>> {
        self.staging.quietly(&["read-tree", commit], b"")?;
        let merged =
            self.staging.quietly(&["apply", "--cached", "--3way", "--whitespace=nowarn"], patch);
        merged.ok().map(|_| self.staging.quietly(&["write-tree"], b"")).transpose()
    }
}

impl Git {
    /// Runs a command under `SETTINGS`, and returns the one value that it prints.
    fn quietly(&self, arguments: &[&str], input: &[u8]) -> Result<String> {
        let mut command = self.command();
        command
            .args(SETTINGS.split_whitespace().flat_map(|setting| ["-c", setting]))
            .args(arguments);
        Ok(self.feed(&mut command, input, &[0])?.trim().into())
    }
}
