//! Earlier versions of files, out of git.

use std::path::{Path, PathBuf};

use tracer_git::{Git, Objects};
use tracer_model::fingerprint::{Image, Line};
use tracer_model::{limits, paths, text};
use tracer_store::checkout::Checkout;

/// The repository that a file lies in, which need not be the workspace's.
pub(crate) struct Repository {
    pub git: Git,
    pub top: PathBuf,
    objects: Objects,
}

impl Repository {
    pub(crate) fn containing(file: &Path) -> Option<Self> {
        let top = Checkout::containing(file)?.top;
        let git = Git::at(&top);
        Some(Self { objects: git.objects(), git, top })
    }

    pub(crate) fn name_of(&self, file: &Path) -> Option<String> {
        Some(paths::tidy(file.strip_prefix(&self.top).ok()?.to_str()?))
    }

    pub(crate) fn read(&mut self, commit: &str, file: &Path) -> Option<Vec<u8>> {
        let name = self.name_of(file)?;
        self.objects.file(commit, &name, limits::PAYLOAD.max as u64)
    }

    pub(crate) fn lines(&mut self, commit: &str, file: &Path) -> Option<Vec<Line>> {
        Some(Image::of(&text::decode(&self.read(commit, file)?)).0)
    }

    pub(crate) fn has(&mut self, commit: &str) -> bool {
        self.objects.has(commit)
    }
}
