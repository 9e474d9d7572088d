//! A list that shares its unchanged stretches with the version before it. A file's versions differ
//! in a few lines each, so thousands of them then take little more memory than a few.

use std::ops::Range;
use std::rc::Rc;

const CHUNK: usize = 64;
/// After a change, so many of the earlier version's next chunks are looked for.
const LOOKAHEAD: usize = 4;

#[derive(Clone, Debug)]
pub struct Shared<T>(Rc<[Rc<[T]>]>);

impl<T> Default for Shared<T> {
    fn default() -> Self {
        Self(Rc::default())
    }
}

impl<T: Copy + PartialEq> From<Vec<T>> for Shared<T> {
    fn from(items: Vec<T>) -> Self {
        Self::new(&items, &Self::default())
    }
}

impl<T: Copy + PartialEq> Shared<T> {
    pub fn new(items: &[T], earlier: &Self) -> Self {
        let (mut chunks, mut earlier) = (Vec::new(), &*earlier.0);
        let (mut done, mut at) = (0, 0);
        while at < items.len() && !earlier.is_empty() {
            match earlier.iter().take(LOOKAHEAD).position(|chunk| items[at..].starts_with(chunk)) {
                Some(skipped) => {
                    chunks.extend(Self::split(&items[done..at]));
                    chunks.push(earlier[skipped].clone());
                    at += earlier[skipped].len();
                    (done, earlier) = (at, &earlier[skipped + 1..]);
                }
                None => at += 1,
            }
        }
        chunks.extend(Self::split(&items[done..]));
        Self(chunks.into())
    }

    /// Into equal parts, so that a chunk which has grown by a line leaves no scrap behind.
    fn split(items: &[T]) -> impl Iterator<Item = Rc<[T]>> {
        let parts = (items.len() / CHUNK).max(1);
        items.chunks(items.len().div_ceil(parts).max(1)).map(Rc::from)
    }

    pub fn to_vec(&self) -> Vec<T> {
        self.0.concat()
    }

    pub(crate) fn len(&self) -> usize {
        self.0.iter().map(|chunk| chunk.len()).sum()
    }

    /// The stretch of each list outside which the two are known to be equal, with a margin.
    pub(crate) fn differing(&self, other: &Self, margin: usize) -> (Range<usize>, Range<usize>) {
        let shared = |(a, b): (&Rc<[T]>, &Rc<[T]>)| Rc::ptr_eq(a, b).then_some(a.len());
        let head: usize = self.0.iter().zip(other.0.iter()).map_while(shared).sum();
        let tail: usize = self.0.iter().rev().zip(other.0.iter().rev()).map_while(shared).sum();
        let tail = tail.min(self.len().min(other.len()) - head).saturating_sub(margin);
        let head = head.saturating_sub(margin);
        (head..self.len() - tail, head..other.len() - tail)
    }

    /// Each chunk, with where it starts.
    fn chunks(&self) -> impl Iterator<Item = (usize, &Rc<[T]>)> {
        self.0
            .iter()
            .scan(0, |next, chunk| Some((std::mem::replace(next, *next + chunk.len()), chunk)))
    }

    pub(crate) fn slice(&self, range: Range<usize>) -> Vec<T> {
        let within = |(start, chunk): (usize, &Rc<[T]>), at: usize| {
            at.clamp(start, start + chunk.len()) - start
        };
        Vec::from_iter(
            self.chunks().map(|it| &it.1[within(it, range.start)..within(it, range.end)]),
        )
        .concat()
    }

    /// With `items` in place of that stretch.
    pub(crate) fn spliced(&self, range: Range<usize>, items: &[T]) -> Self {
        let first =
            self.chunks().take_while(|(start, chunk)| start + chunk.len() <= range.start).count();
        let end = self.chunks().take_while(|(start, _)| *start < range.end).count().max(first);
        let (touched, start) =
            (Self(self.0[first..end].into()), Self(self.0[..first].into()).len());
        let mut middle = touched.to_vec();
        middle.splice(range.start - start..range.end - start, items.iter().copied());
        Self([&self.0[..first], &Self::new(&middle, &touched).0, &self.0[end..]].concat().into())
    }

    pub fn get(&self, mut index: usize) -> Option<T> {
        self.0.iter().find_map(|chunk| {
            let item = chunk.get(index).copied();
            index = index.saturating_sub(chunk.len());
            item
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().flat_map(|chunk| chunk.iter())
    }

    /// The items of all the lists, going through each shared chunk once.
    pub fn distinct<'a>(lists: impl Iterator<Item = &'a Self>) -> impl Iterator<Item = &'a T>
    where
        T: 'a,
    {
        let mut seen = std::collections::HashSet::new();
        let chunks = lists.flat_map(|list| list.0.iter());
        chunks.filter(move |chunk| seen.insert(chunk.as_ptr())).flat_map(|chunk| chunk.iter())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_holds_anew_only_what_lies_around_its_changes() {
        let mut items: Vec<u32> = (0..5000).collect();
        let first = Shared::from(items.clone());
        items.splice(100..103, [7; 20]);
        items.remove(4000);
        let second = Shared::new(&items, &first);
        assert_eq!(second.to_vec(), items);
        let (old, new) = first.differing(&second, 10);
        assert!(old.start > 0 && old.end < 4200);
        assert_eq!(first.spliced(old, &second.slice(new)).to_vec(), items);
        assert!(Shared::distinct([&first, &second].into_iter()).count() < 5000 + 4 * CHUNK);
    }
}
