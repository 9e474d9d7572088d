//! A SQLite cache of what the store holds, so that a question costs what its answer needs and not
//! what the store weighs. Everything in it can be rebuilt from the traces and the journals.

mod fill;
mod scan;

use std::path::PathBuf;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, TransactionBehavior};
use tracer_store::{Store, disk};

use crate::error::Result;

pub use scan::Freshness;

const SCHEMA: &str = include_str!("schema.sql");
/// Raise this when the schema or the join changes. Each version has a file of its own, so that two
/// releases can share a store.
const VERSION: u32 = 1;
const PATIENCE: Duration = Duration::from_secs(10);

fn file(store: &Store) -> PathBuf {
    store.cache_folder().join(format!("index-{VERSION}.sqlite"))
}

pub(crate) fn open(store: &Store) -> Result<Connection> {
    let mut index = Connection::open(file(store))?;
    index.busy_timeout(PATIENCE)?;
    let is_empty = |index: &Connection| {
        index.pragma_query_value(None, "schema_version", |row| Ok(row.get::<_, i64>(0)? == 0))
    };
    if is_empty(&index)? {
        let transaction = index.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if is_empty(&transaction)? {
            transaction.execute_batch(SCHEMA)?;
        }
        transaction.commit()?;
    }
    index.set_prepared_statement_cache_capacity(64);
    Ok(index)
}

pub(crate) fn in_memory() -> Result<Connection> {
    let index = Connection::open_in_memory()?;
    index.execute_batch(SCHEMA)?;
    index.set_prepared_statement_cache_capacity(64);
    Ok(index)
}

pub(crate) fn is_busy(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked))
}

pub(crate) fn discard(store: &Store) {
    let _ = disk::remove(&file(store));
    let _ = disk::remove(&file(store).with_extension("sqlite-journal"));
}
