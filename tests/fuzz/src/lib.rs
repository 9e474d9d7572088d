//! What the targets that go through a store have in common.

mod mutator;
mod project;

pub use mutator::mutate_json;
pub use project::Project;
