//! Whole lines in, answers out.

mod answers;
mod storage;
