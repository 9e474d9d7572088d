//! Whole lines in, answers out.

mod answers;
mod properties;
mod runners;
mod storage;
