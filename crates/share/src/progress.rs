//! What a push or a pull tells its caller along the way.

/// Something that was passed over, and why.
#[derive(Debug, serde::Serialize, schemars::JsonSchema)]
pub struct Skipped {
    pub name: String,
    pub problem: String,
}

/// Told how many items are done, and of how many.
pub type Progress<'a> = &'a dyn Fn(usize, usize);
