//! Earlier versions of files, out of git.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use tracer_git::{Git, Objects};
use tracer_model::fingerprint::{Image, Line, source_text};
use tracer_model::{limits, paths};
use tracer_workspace::checkout::Checkout;

use crate::error::Result;

/// The repository that a file lies in, which need not be the workspace's.
pub(crate) struct Repository {
    pub git: Git,
    pub top: PathBuf,
    pub objects: Objects,
    /// Many edits in a row have the same commit, so the last file that was read is kept.
    last_read: Option<LastRead>,
}

struct LastRead {
    commit: String,
    file: PathBuf,
    lines: Option<Rc<[Line]>>,
}

impl Repository {
    pub(crate) fn containing(file: &Path) -> Option<Self> {
        let top = Checkout::containing(file)?.top;
        let git = Git::at(&top);
        Some(Self { objects: git.objects(), git, top, last_read: None })
    }

    /// See `Git::fetching`.
    pub(crate) fn fetching(self) -> Self {
        let git = self.git.fetching();
        Self { objects: git.objects(), git, ..self }
    }

    pub(crate) fn blob(&mut self, id: &str) -> Result<Option<Vec<u8>>> {
        Ok(self.objects.blob(id, limits::SOURCE_FILE.max as u64)?)
    }

    pub(crate) fn name_of(&self, file: &Path) -> Option<String> {
        Some(paths::tidy(file.strip_prefix(&self.top).ok()?.to_str()?))
    }

    /// `None` if the commit or the file is not there, or the file is too large.
    pub(crate) fn read(&mut self, commit: &str, file: &Path) -> Result<Option<Vec<u8>>> {
        let Some(name) = self.name_of(file) else { return Ok(None) };
        Ok(self.objects.file(commit, &name, limits::PAYLOAD.max as u64)?)
    }

    pub(crate) fn lines(&mut self, commit: &str, file: &Path) -> Result<Option<Rc<[Line]>>> {
        if let Some(last) =
            self.last_read.as_ref().filter(|it| it.commit == commit && it.file == file)
        {
            return Ok(last.lines.clone());
        }
        let lines: Option<Rc<[Line]>> = self
            .read(commit, file)?
            .map(|bytes| Image::of(&source_text(&bytes).unwrap_or_default()).0.into());
        self.last_read =
            Some(LastRead { commit: commit.into(), file: file.into(), lines: lines.clone() });
        Ok(lines)
    }

    pub(crate) fn has(&mut self, commit: &str) -> Result<bool> {
        Ok(self.objects.has(commit)?)
    }
}
