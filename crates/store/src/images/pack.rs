//! A file of images, in memory.

use std::collections::HashMap;
use std::ops::Range;

use tracer_model::fingerprint::Image;
use tracer_model::record::{ImageId, Lines};

use super::chain::{self, Chain};
use super::codec::{self, Entry};

/// An image is stored again when a file returns to an earlier state. So many copies are tried.
const COPIES_TRIED: usize = 3;

#[derive(Default)]
pub struct Pack {
    bytes: Vec<u8>,
    entries: Vec<Listed>,
    /// The entries that hold each image, in order.
    by_id: HashMap<ImageId, Vec<usize>>,
    /// The image that was last read or added. Images are mostly asked for in their order.
    current: Option<(ImageId, Vec<u8>)>,
}

struct Listed {
    id: ImageId,
    line: Range<usize>,
    /// The entry that it is a difference from, which always comes earlier.
    base: Option<usize>,
    /// How many differences lie between it and a whole image.
    depth: usize,
}

impl Pack {
    /// A damaged line is passed over, and costs the images that are differences from it.
    pub fn parse(bytes: Vec<u8>) -> Self {
        let mut pack = Self { bytes, ..Self::default() };
        let ends: Vec<usize> =
            memchr::memchr_iter(b'\n', &pack.bytes).chain([pack.bytes.len()]).collect();
        ends.into_iter().fold(0, |start, end| {
            pack.list(start..end);
            end + 1
        });
        pack
    }

    fn list(&mut self, line: Range<usize>) -> Option<()> {
        let entry = Entry::parse(&self.bytes[line.clone()])?;
        let base = match entry.base() {
            Some(base) => Some(*self.by_id.get(&base)?.last()?),
            None => None,
        };
        let depth = Some(base.map_or(0, |base| self.entries[base].depth + 1))
            .filter(|it| *it <= chain::LONGEST)?;
        self.by_id.entry(entry.id()).or_default().push(self.entries.len());
        self.entries.push(Listed { id: entry.id(), line, base, depth });
        Some(())
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn has(&self, id: ImageId) -> bool {
        self.by_id.contains_key(&id)
    }

    /// Each image in order, with where its line starts.
    pub(super) fn listing(&self) -> Vec<(ImageId, usize)> {
        self.entries.iter().map(|entry| (entry.id, entry.line.start)).collect()
    }

    /// `None` if it is missing or damaged.
    pub fn image(&mut self, id: ImageId) -> Option<Image> {
        Image::from_bytes(self.image_bytes(id)?)
    }

    pub(super) fn image_bytes(&mut self, id: ImageId) -> Option<&[u8]> {
        if self.current.as_ref().is_none_or(|(current, _)| *current != id) {
            let mut copies = self.by_id.get(&id)?.iter().rev().take(COPIES_TRIED);
            let bytes =
                copies.find_map(|entry| self.decode(*entry).filter(|it| codec::id_of(it) == id))?;
            self.current = Some((id, bytes));
        }
        self.current.as_ref().map(|(_, bytes)| &**bytes)
    }

    fn decode(&self, entry: usize) -> Option<Vec<u8>> {
        let (mut chain, mut start) = (Vec::new(), &[][..]);
        for entry in std::iter::successors(Some(entry), |entry| self.entries[*entry].base) {
            match &self.current {
                Some((id, bytes)) if *id == self.entries[entry].id => {
                    start = bytes;
                    break;
                }
                _ => chain.push(&self.bytes[self.entries[entry].line.clone()]),
            }
        }
        let first = Entry::parse(chain.pop()?)?.apply(start)?;
        chain.iter().rev().try_fold(first, |base, line| Entry::parse(line)?.apply(&base))
    }

    /// Adds an image, unless it is there, as its difference from `previous`.
    pub fn add(&mut self, image: &Image, previous: Option<ImageId>) -> Lines {
        Lines::Stored { id: self.add_bytes(image.to_bytes(), previous), count: image.0.len() }
    }

    pub(super) fn add_bytes(&mut self, bytes: Vec<u8>, previous: Option<ImageId>) -> ImageId {
        let id = codec::id_of(&bytes);
        if self.has(id) && self.image_bytes(id).is_some() {
            return id;
        }
        let depth = |id| Some(self.entries[*self.by_id.get(&id)?.last()?].depth);
        let length = previous.and_then(depth).unwrap_or(0);
        let mut chain =
            Chain { last: previous.and_then(|id| Some(self.image_bytes(id)?.to_vec())), length };
        if self.bytes.last().is_some_and(|last| *last != b'\n') {
            self.bytes.push(b'\n');
        }
        let start = self.bytes.len();
        self.bytes.extend(chain.push(bytes));
        self.list(start..self.bytes.len());
        self.bytes.push(b'\n');
        self.current = chain.last.map(|bytes| (id, bytes));
        id
    }

    pub(super) fn last(&self) -> Option<ImageId> {
        self.entries.last().map(|entry| entry.id)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::Index;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn packed(images: &[Image]) -> (Vec<u8>, Vec<ImageId>) {
        let mut pack = Pack::default();
        let ids =
            images.iter().map(|image| pack.add_bytes(image.to_bytes(), pack.last())).collect();
        (pack.bytes, ids)
    }

    fn edited_line_by_line(lines: usize, edits: usize) -> Vec<Image> {
        let mut image = Image::of(
            &(0..lines).map(|line| format!("value_{line} = {line}\n")).collect::<String>(),
        );
        let edit = |edit: usize| {
            image.0[edit * 37 % lines] =
                tracer_model::fingerprint::Line::of(&format!("edited = {edit}"));
            image.clone()
        };
        (0..edits).map(edit).collect()
    }

    #[test]
    fn an_edit_of_one_line_takes_a_few_hundred_bytes() {
        assert!(packed(&edited_line_by_line(5000, 350)).0.len() / 350 < 400);
    }

    #[test]
    fn a_damaged_line_costs_only_the_rest_of_its_chain() {
        let images = edited_line_by_line(100, 20);
        let (bytes, ids) = packed(&images);
        let mut lines: Vec<&[u8]> = bytes.split(|byte| *byte == b'\n').collect();
        lines[5] = &lines[5][..30];
        let mut pack = Pack::parse(lines.join(&b"\r\n"[..]));
        let lost: Vec<usize> =
            (0..20).filter(|at| pack.image(ids[*at]).as_ref() != Some(&images[*at])).collect();
        assert_eq!(lost, [5, 6, 7, 8]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn every_image_comes_back_in_any_order(
            edits in prop::collection::vec((any::<Index>(), 0..4usize, "([a-c]{0,3}\n|x{130}\n){0,40}"), 1..30),
            order in any::<Index>(),
        ) {
            let mut image = Image::default();
            let images: Vec<Image> = edits.iter().map(|(at, removed, added)| {
                let at = at.index(image.0.len() + 1);
                image.0.splice(at..(at + removed).min(image.0.len()), Image::of(added).0);
                image.clone()
            }).collect();
            let (bytes, ids) = packed(&images);
            let mut pack = Pack::parse(bytes);
            for at in (0..ids.len()).rev().chain(order.index(ids.len())..ids.len()) {
                prop_assert_eq!(pack.image(ids[at]), Some(images[at].clone()));
            }
        }
    }
}
