//! Decides whether the next image goes on from the last, or starts a chain of its own.

use tracer_model::limits;

use super::codec::{self, Entry};

/// No chain is longer, so reading an image takes bounded time, and damage costs no more images.
pub(super) const LONGEST: usize = 200;
/// About so many bytes of a whole image may fall to each edit in its chain.
const BYTES_PER_EDIT: usize = 200;
/// An image of more bytes is stored whole.
pub(super) const LARGEST_COMPARED: usize = limits::COMPARED_LINES * codec::LINE_BYTES;

/// The end of a chain.
#[derive(Default)]
pub(super) struct Chain {
    pub last: Option<Vec<u8>>,
    /// How many differences follow the whole image.
    pub length: usize,
}

impl Chain {
    /// Reads the chain at the end of a file. One that is damaged, or starts before `tail`, is not
    /// carried on.
    pub(super) fn ending(tail: &[u8]) -> Self {
        let read = || {
            let mut entries = Vec::new();
            for line in tail.trim_ascii_end().rsplit(|byte| *byte == b'\n').take(LONGEST + 1) {
                entries.push(Entry::parse(line)?);
                if entries.last()?.base().is_none() {
                    break;
                }
            }
            let bytes =
                entries.iter().rev().try_fold(Vec::new(), |base, entry| entry.apply(&base))?;
            let is_linked = entries.windows(2).all(|pair| pair[0].base() == Some(pair[1].id()));
            let is_whole =
                entries.last()?.base().is_none() && codec::id_of(&bytes) == entries[0].id();
            (is_linked && is_whole).then(|| Self { last: Some(bytes), length: entries.len() - 1 })
        };
        read().unwrap_or_default()
    }

    /// The line that stores `bytes`, without its line break.
    pub(super) fn push(&mut self, bytes: Vec<u8>) -> Vec<u8> {
        let has_room = self.length < (bytes.len() / BYTES_PER_EDIT).clamp(8, LONGEST);
        let is_comparable = |base: &&[u8]| base.len().max(bytes.len()) <= LARGEST_COMPARED;
        let base = self.last.as_deref().filter(|_| has_room).filter(is_comparable);
        let difference = base
            .map(|base| codec::line(&bytes, Some(base)))
            .filter(|line| line.len() < bytes.len());
        self.length = if difference.is_some() { self.length + 1 } else { 0 };
        let line = difference.unwrap_or_else(|| codec::line(&bytes, None));
        self.last = Some(bytes);
        line
    }
}
