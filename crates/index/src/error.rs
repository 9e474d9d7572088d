pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the index of sessions failed: {0}")]
    Database(#[from] rusqlite::Error),
    #[error(transparent)]
    Store(#[from] tracer_store::Error),
}
