/// A set of versions, by their numbers.
#[derive(Clone, Default)]
pub(super) struct VersionSet(Vec<u64>);

impl VersionSet {
    pub(super) fn contains(&self, version: usize) -> bool {
        self.0.get(version / 64).is_some_and(|word| word >> (version % 64) & 1 == 1)
    }

    pub(super) fn insert(&mut self, version: usize) {
        self.0.resize(self.0.len().max(version / 64 + 1), 0);
        self.0[version / 64] |= 1 << (version % 64);
    }

    pub(super) fn extend(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(word, more)| *word |= more);
    }
}
