//! Lines up two versions of a file as `git blame -w` does, from their fingerprints alone.

use std::ops::Range;

use imara_diff::{
    Algorithm, Diff, IndentHeuristic, IndentLevel, InternedInput, SliderHeuristic, Token,
};
use tracer_model::fingerprint::Line;

/// Most of a large file is the same at both ends, and is left out of a diff. So many lines of that
/// are kept, as room for a hunk to slide in.
pub(crate) const MARGIN: usize = 128;

/// Equal for two lines that differ only in white space.
pub fn key(line: &Line) -> u64 {
    (u64::from(line.substance.len) << 34)
        ^ (u64::from(line.punctuation) << 24)
        ^ u64::from(line.substance.hash)
}

/// For each new line, the old line that it is.
pub fn same_lines(old: &[Line], new: &[Line]) -> Vec<Option<usize>> {
    let shortest = old.len().min(new.len());
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let tail = old
        .iter()
        .rev()
        .zip(new.iter().rev())
        .take(shortest - head)
        .take_while(|(a, b)| a == b)
        .count();
    let (head, tail) = (head.saturating_sub(MARGIN), tail.saturating_sub(MARGIN));
    let middle = diff(&old[head..old.len() - tail], &new[head..new.len() - tail]);
    let middle = middle.into_iter().map(|source| Some(head + source?));
    (0..head).map(Some).chain(middle).chain((old.len() - tail..old.len()).map(Some)).collect()
}

fn diff(old: &[Line], new: &[Line]) -> Vec<Option<usize>> {
    let mut input = InternedInput::default();
    input.reserve(old.len() as u32, new.len() as u32);
    input.update_before(old.iter().map(key));
    input.update_after(new.iter().map(key));
    // This variant of Myers gives up on the shortest diff before its time can explode.
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_with(
        &input.before,
        &input.after,
        |tokens: &[Token], hunk: Range<u32>, earliest_end: u32| {
            // Equal lines share a token but not an indent, so the heuristic is given their positions.
            let lines = if std::ptr::eq(tokens, &*input.after) { new } else { old };
            let positions: Vec<Token> = (0..lines.len() as u32).map(Token).collect();
            IndentHeuristic::new(|position: Token| indent(lines[position.0 as usize]))
                .best_slider_end(&positions, hunk, earliest_end)
        },
    );
    let mut kept = (0..old.len()).filter(|line| !diff.is_removed(*line as u32));
    (0..new.len()).map(|line| if diff.is_added(line as u32) { None } else { kept.next() }).collect()
}

fn indent(line: Line) -> IndentLevel {
    let spaces = std::iter::repeat_n(b' ', usize::from(line.indent) * 2);
    IndentLevel::for_ascii_line(spaces.chain((!line.is_blank()).then_some(b'x')), 8)
}
