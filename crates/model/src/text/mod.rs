//! Text on its way in, and on its way out.

mod encoding;
mod wording;

pub use encoding::{Encoding, decode, decode_source, without_bom};
pub use wording::{count, excerpt, grouped};
