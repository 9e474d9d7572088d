//! The lines in which two texts differ.

use imara_diff::{Algorithm, Diff, InternedInput};

pub struct Hunk<'t> {
    pub removed: Vec<&'t str>,
    pub added: Vec<&'t str>,
}

pub fn hunks<'t>(old: &'t str, new: &'t str) -> Vec<Hunk<'t>> {
    let mut input = InternedInput::default();
    input.update_before(old.lines());
    input.update_after(new.lines());
    let lines = |text: &'t str, range: std::ops::Range<u32>| {
        text.lines().skip(range.start as usize).take(range.len()).collect()
    };
    let diff = Diff::compute(Algorithm::Myers, &input);
    diff.hunks()
        .map(|hunk| Hunk { removed: lines(old, hunk.before), added: lines(new, hunk.after) })
        .collect()
}
