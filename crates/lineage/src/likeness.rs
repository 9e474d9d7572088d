//! Cheap ways to tell how alike two versions of a file are, without lining them up.

use std::cmp::Ordering;

use tracer_model::fingerprint::Line;

use crate::diff::key;

/// How many line hashes of a file the index keeps, and how many are looked up.
pub const STORED_SKETCH: usize = 8;
pub const ASKED_SKETCH: usize = 32;
const BUCKETS: usize = 256;

fn mixed(value: u64) -> u64 {
    let value = value.wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (value ^ (value >> 32)).wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

/// Whether a line is too long to be the same as another by chance, as `}` and `else:` are.
pub fn is_distinctive(line: &Line) -> bool {
    line.substance.len >= 6
}

/// A hash of the lines in any order. It can be worked out for the file before an edit, by taking
/// away the lines added and putting back those removed, with no need to know where they stood.
pub(crate) fn bag(lines: &[Line]) -> u64 {
    lines
        .iter()
        .filter(|line| !line.is_blank())
        .fold(0, |sum, line| sum.wrapping_add(mixed(key(line))))
}

/// The smallest hashes of the distinctive lines. Similar files share most of them.
pub fn sketch(lines: &[Line], size: usize) -> Vec<i64> {
    let hash = |line: &Line| (mixed(substance(line)) >> 16).cast_signed();
    let mut hashes: Vec<i64> = lines.iter().filter(|line| is_distinctive(line)).map(hash).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes.truncate(size);
    hashes
}

pub(crate) fn substance(line: &Line) -> u64 {
    u64::from(line.substance.len) << 24 | u64::from(line.substance.hash)
}

/// Counts of lines by hash, whose distance is a quick lower bound of `Contents::distance`.
pub(crate) struct Profile([u16; BUCKETS]);

impl Profile {
    pub(crate) fn of(lines: &[Line]) -> Self {
        let mut counts = [0u16; BUCKETS];
        for line in lines.iter().filter(|line| line.substance.len > 0) {
            let count = &mut counts[(mixed(substance(line)) >> 56) as usize];
            *count = count.wrapping_add(1);
        }
        Self(counts)
    }

    pub(crate) fn distance(&self, other: &Self) -> u32 {
        self.0.iter().zip(&other.0).map(|(a, b)| u32::from(a.abs_diff(*b))).sum()
    }
}

/// The substance of a file's lines, sorted.
pub struct Contents(Vec<u64>);

impl Contents {
    pub fn of(lines: &[Line]) -> Self {
        let mut contents: Vec<u64> =
            lines.iter().filter(|line| line.substance.len > 0).map(substance).collect();
        contents.sort_unstable();
        Self(contents)
    }

    /// How many lines both have, and how much substance those hold.
    fn shared(&self, other: &Self) -> (usize, u64) {
        let (mut i, mut j, mut shared) = (0, 0, (0, 0));
        while let (Some(a), Some(b)) = (self.0.get(i), other.0.get(j)) {
            let order = a.cmp(b);
            if order == Ordering::Equal {
                shared = (shared.0 + 1, shared.1 + (a >> 24));
            }
            i += usize::from(order != Ordering::Greater);
            j += usize::from(order != Ordering::Less);
        }
        shared
    }

    /// How many lines only one of the two has.
    pub fn distance(&self, other: &Self) -> usize {
        self.0.len() + other.0.len() - 2 * self.shared(other).0
    }

    /// Whether they share half their lines, which is also git's test for a rename.
    pub fn resembles(&self, other: &Self) -> bool {
        !self.0.is_empty() && 2 * self.shared(other).0 >= self.0.len().max(other.0.len())
    }

    /// A stricter test, for a rename that git does not confirm. Two short scripts may share half
    /// their lines as boilerplate.
    pub fn is_surely(&self, other: &Self) -> bool {
        const MORE_THAN_BOILERPLATE: u64 = 150;
        self.resembles(other)
            && (self.0 == other.0 || self.shared(other).1 >= MORE_THAN_BOILERPLATE)
    }
}
