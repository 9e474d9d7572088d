//! A list that shares its unchanged stretches with the version before it. A file's versions differ
//! in a few lines each, so thousands of them then take little more memory than a few.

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
        assert!(Shared::distinct([&first, &second].into_iter()).count() < 5000 + 4 * CHUNK);
    }
}
