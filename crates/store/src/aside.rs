//! `git stash --all` takes the store away with the other ignored files, and `git stash pop` fails if
//! one of them is there again. So meanwhile tracer records in git's own folder, and brings those
//! records home afterwards.

use std::path::Path;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::layout::Store;
use crate::stored_trace::StoredTrace;
use crate::workspace::Workspace;
use crate::{disk, journal, received, trace_file};

/// The hook may be the one who waits.
const PATIENCE: Duration = Duration::from_secs(1);

impl Workspace {
    /// With the store that is to be used now. `is_stashed` is asked only about a missing folder.
    pub fn settled(mut self, is_stashed: fn(&Path) -> bool) -> Self {
        let Some(checkout) = &self.checkout else { return self };
        let usual = Store::new(self.store.home().into());
        let aside =
            usual.aside_in(&checkout.sheltered("tracer").join(self.package().unwrap_or_default()));
        if !usual.exists() && checkout.may_have_a_stash() && is_stashed(usual.folder()) {
            self.store = aside;
            return self;
        }
        if aside.exists()
            && let Err(error) = bring_home(&aside, &usual)
        {
            tracing::warn!(%error, "the records made during a stash are still aside");
        }
        self.store = usual;
        self
    }
}

/// After a kill it is done again, and a record that is there twice counts once.
fn bring_home(aside: &Store, usual: &Store) -> Result<()> {
    usual.create()?;
    let _lock = journal::lock_journals(usual, PATIENCE)?;
    for day in aside.days()? {
        for session in disk::children(&day)? {
            let id = (*session.file_name().unwrap_or_default().to_string_lossy()).into();
            for file in Store::trace_files(&session)? {
                let trace = StoredTrace::parse(&file, &trace_file::read_text(&file)?)?;
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                received::trace(usual, &aside.name_of(&day), &id, &name, trace)?;
            }
        }
    }
    for (from, to) in aside.folders_of_lines().iter().zip(usual.folders_of_lines()) {
        for file in disk::children(from)? {
            let lines = std::fs::read(&file).map_err(Error::io("read", &file))?;
            let target = to.join(file.file_name().unwrap_or_default());
            disk::create_ignored_folder(&to)?;
            disk::append_line(&target, lines.trim_ascii_end())?;
        }
    }
    disk::remove(&usual.cache_folder())?;
    disk::remove(aside.folder().parent().unwrap_or(aside.folder()))
}
