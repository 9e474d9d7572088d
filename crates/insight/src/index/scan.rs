//! Finds the traces and journals that have changed since they were indexed.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Transaction, TransactionBehavior};
use tracer_model::Timestamp;
use tracer_store::{Stamp, Store, disk};

use crate::archive::Archive;
use crate::error::Result;

/// A full scan of so few files takes about as long as starting a process.
const SMALL_STORE: i64 = 300;
const FULL_SCAN_EVERY: Duration = Duration::from_secs(600);
/// A folder that changed this recently may change again within one tick of the file system's clock.
const RACY: Duration = Duration::from_millis(50);
const LAST_FULL_SCAN: &str = "";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    /// Sees all that tracer wrote, and sessions and journals that others added or removed. In a
    /// large store, a file that another program edited in place can take ten minutes to show.
    Quick,
    /// Looks at every file.
    Full,
}

/// Sources by name, with their stamps. `None` for one that is gone.
pub(super) type Changed = BTreeMap<String, Option<i64>>;

impl Archive<'_> {
    pub(crate) fn refresh(&self, freshness: Freshness) -> Result<()> {
        let store = self.workspace.store();
        let now = Timestamp::now();
        let mut known: HashMap<String, i64> = self
            .rows("SELECT name, stamp FROM folders", [], |row| Ok((row.get(0)?, row.get(1)?)))?
            .into_iter()
            .collect();
        let last_full = known.remove(LAST_FULL_SCAN).map(Timestamp);
        let is_due =
            last_full.is_none_or(|last| now.since(last).max(last.since(now)) > FULL_SCAN_EVERY);
        let size: Vec<i64> =
            self.column("SELECT count(*) FROM (SELECT 1 FROM sources LIMIT ?)", [SMALL_STORE])?;
        let is_full = freshness == Freshness::Full || is_due || size != [SMALL_STORE];

        let mut changed = Changed::new();
        let mut folders = Changed::from_iter(is_due.then(|| (LAST_FULL_SCAN.into(), Some(now.0))));
        for folder in store.days()?.into_iter().chain([store.journal_folder()]) {
            let Some(stamp) = Stamp::of(&folder) else { continue };
            let name = store.name_of(&folder);
            let digest = if now.since(stamp.modified) < RACY { 0 } else { stamp.digest() };
            let before = known.remove(&name);
            if is_full || digest == 0 || before != Some(digest) {
                self.compare(&name, &sources_in(store, &folder), &mut changed)?;
            }
            if before != Some(digest) {
                folders.insert(name, Some(digest));
            }
        }
        for name in known.into_keys() {
            self.compare(&name, &[], &mut changed)?;
            folders.insert(name, None);
        }
        self.take_flags(&mut changed)?;
        if changed.is_empty() && folders.is_empty() {
            return Ok(());
        }

        let transaction = Transaction::new_unchecked(&self.index, TransactionBehavior::Immediate)?;
        self.fill(&changed)?;
        for (name, stamp) in folders {
            match stamp {
                Some(stamp) => self.execute("REPLACE INTO folders VALUES (?, ?)", (name, stamp))?,
                None => self.execute("DELETE FROM folders WHERE name = ?", [name])?,
            }
        }
        Ok(transaction.commit()?)
    }

    fn compare(&self, folder: &str, files: &[PathBuf], changed: &mut Changed) -> Result<()> {
        // `0` is the character after `/`.
        let sql =
            "SELECT source, stamp FROM sources WHERE source > ?1 || '/' AND source < ?1 || '0'";
        let mut indexed: HashMap<String, i64> =
            self.rows(sql, [folder], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect();
        for file in files {
            let (name, stamp) = (self.workspace.store().name_of(file), digest(file));
            if indexed.remove(&name) != stamp {
                changed.insert(name, stamp);
            }
        }
        changed.extend(indexed.into_keys().map(|gone| (gone, None)));
        Ok(())
    }

    /// A flag is cleared only once its file is indexed, so that an interrupted refresh loses none.
    fn take_flags(&self, changed: &mut Changed) -> Result<()> {
        let store = self.workspace.store();
        for name in store.flagged()? {
            let indexed = self.column("SELECT stamp FROM sources WHERE source = ?", [&name])?.pop();
            if self.index.path().is_some_and(|path| !path.is_empty())
                && digest(&self.file(&name)) == indexed
            {
                store.clear_flag(&name);
            }
            // A writer may have come between the look and the clearing.
            let stamp = digest(&self.file(&name));
            if stamp != indexed {
                changed.insert(name, stamp);
            }
        }
        Ok(())
    }
}

fn digest(file: &Path) -> Option<i64> {
    Stamp::of(file).map(Stamp::digest)
}

/// A folder that cannot be listed stands for its files, so that it is reported as unreadable.
fn sources_in(store: &Store, folder: &Path) -> Vec<PathBuf> {
    if folder == store.journal_folder() {
        return store.journal_files().unwrap_or_default();
    }
    let sessions = disk::children(folder).unwrap_or_default().into_iter();
    sessions.flat_map(|session| Store::trace_files(&session).unwrap_or(vec![session])).collect()
}
