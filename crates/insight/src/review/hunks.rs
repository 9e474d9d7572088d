//! Splits a file's diff into pieces by cause. Each of git's lines is in exactly one piece.

use std::ops::Range as Lines;
use std::sync::Arc;

use tracer_model::fingerprint;

use super::causes::{Causes, Origin};
use super::files::{ChangedFile, Hunk, Status};
use super::lines::Judged;
use super::piece::{Piece, What};
use crate::error::Result;
use crate::history::Attribution;
use crate::why::{Evidence, Range};

#[derive(Default)]
pub(super) struct Split {
    pub pieces: Vec<Piece>,
    /// The added lines, as `why` gives them.
    pub ranges: Vec<Range>,
}

/// `attribution` is there for each file that has `texts`, and was not deleted.
pub(super) fn split(
    all: &mut Causes,
    file: &ChangedFile,
    attribution: Option<&Attribution>,
) -> Result<Split> {
    let (mut causes, whole) = all.of_file(file)?;
    let shows_text = all.with_diff && file.withheld().is_none();
    let mut split = Split::default();
    if let Some(attribution) = attribution {
        for (hunk, (removed, added)) in
            file.hunks.iter().zip(all.judge_lines(&mut causes, attribution)?)
        {
            for (line, judged) in hunk.new.clone().zip(&added) {
                let origin = if judged.is_formatters { &causes.fallback } else { &judged.origin };
                extend(
                    &mut split.ranges,
                    line + 1,
                    origin,
                    attribution.lineage.owners[line].is_some_and(|owner| owner.inferred),
                );
            }
            split.pieces.extend(pieces(file, hunk, &removed, &added, shows_text));
        }
    }
    // Fingerprints miss a space within a line, so it is not known in which.
    if attribution.is_some_and(|it| is_respaced_since(file, it))
        && !split.pieces.iter().any(|it| it.evidence == Evidence::None && it.weight > 0)
    {
        split.pieces.push(Piece {
            only_spacing: true,
            ..Piece::new(file, What::Lines, 1, causes.fallback.clone())
        });
    }
    let lines = || {
        file.hunks
            .iter()
            .flat_map(|hunk| signed('-', &hunk.removed).chain(signed('+', &hunk.added)))
    };
    let as_one = |what, origin: &Origin| {
        let weight = lines().filter(|line| !line[1..].trim().is_empty()).count();
        let weight = if what == What::Submodule { 1 } else { weight.max(1) };
        Piece {
            diff: lines().filter(|_| shows_text).collect(),
            ..Piece::new(file, what, weight, origin.clone())
        }
    };
    let mut first = Vec::from_iter(
        (file.status == Status::Renamed).then(|| Piece::new(file, What::Renamed, 1, whole.clone())),
    );
    if let (Some(old), Some(new)) = file.modes
        && old != new
    {
        let origin = all.of_mode(&mut causes)?;
        first.push(Piece {
            modes: Some([old.octal(), new.octal()]),
            ..Piece::new(file, What::Mode, 1, origin)
        });
    }
    first.extend(match file.status {
        Status::Deleted => Some(as_one(What::Deleted, &whole)),
        _ if file.binary => Some(as_one(What::Binary, &whole)),
        _ if file.is_submodule() => Some(as_one(What::Submodule, &whole)),
        _ if attribution.is_none() && !file.hunks.is_empty() => Some(as_one(What::Lines, &whole)),
        Status::Added if split.pieces.iter().all(|piece| piece.weight == 0) => {
            Some(Piece::new(file, What::Layout, 1, whole))
        }
        _ => None,
    });
    split.pieces.splice(0..0, first);
    Ok(split)
}

/// Whether the file is as its last edit left it, but for spaces that may matter.
fn is_respaced_since(
    file: &ChangedFile,
    Attribution { versions, spacing, .. }: &Attribution,
) -> bool {
    file.texts.as_ref().zip(versions.last()).is_some_and(|((_, new), last)| {
        *spacing != 0
            && !file.hunks.is_empty()
            && last.lines.iter().eq(&new.image)
            && fingerprint::spacing(&file.path, &new.whole) != *spacing
    })
}

fn signed(sign: char, lines: &[String]) -> impl Iterator<Item = String> {
    lines.iter().map(move |line| format!("{sign}{}", line.trim_end_matches('\r')))
}

/// The runs of added lines that have one cause. Lines that do not count go with their neighbours.
fn runs(added: &[Judged]) -> Vec<(Lines<usize>, &Judged)> {
    let mut runs: Vec<(Lines<usize>, &Judged)> = Vec::new();
    for (line, judged) in added.iter().enumerate() {
        match runs.last_mut() {
            Some((lines, last)) if !last.counts && (judged.counts || judged.is_formatters) => {
                (lines.end, *last) = (line + 1, judged)
            }
            Some((lines, last)) if !judged.counts || last.origin.is(&judged.origin) => {
                lines.end = line + 1
            }
            _ => runs.push((line..line + 1, judged)),
        }
    }
    runs
}

fn pieces(
    file: &ChangedFile,
    hunk: &Hunk,
    removed: &[Judged],
    added: &[Judged],
    shows_text: bool,
) -> Vec<Piece> {
    let piece = |what, lines: Lines<usize>, weight, first: &Judged| Piece {
        start: Some(hunk.new.start + lines.start + 1),
        end: Some(hunk.new.start + lines.end),
        is_formatters: first.is_formatters,
        ..Piece::new(file, what, weight, first.origin.clone())
    };
    let (mut pieces, mut texts) = (Vec::new(), Vec::new());
    for (lines, first) in runs(added) {
        let counted = || added[lines.clone()].iter().filter(|line| line.counts);
        let what = if counted().all(|line| line.is_relaid) && !first.counts {
            What::Layout
        } else {
            What::Lines
        };
        pieces.push(Piece {
            adds_lines: true,
            only_spacing: first.counts && counted().all(|line| line.is_relaid),
            ..piece(what, lines.clone(), counted().count(), first)
        });
        texts.push(&hunk.added[lines]);
    }
    let (adding, has_counted) = (pieces.len(), pieces.iter().any(|piece| piece.weight > 0));
    // A diff may pair the wrong closing brackets. So a removed line of mere punctuation decides
    // nothing, unless the hunk has no other kind.
    let has_text = has_counted || removed.iter().any(|line| line.counts && !line.is_punctuation);
    let decides = |line: &Judged| {
        line.counts && !(line.is_punctuation && has_text) && !(line.is_relaid && has_counted)
    };
    let mut homes = Vec::new();
    for line in removed {
        homes.push(decides(line).then(|| {
            let own = pieces
                .iter()
                .enumerate()
                .position(|(at, it)| it.origin.is(&line.origin) && (it.weight > 0 || at >= adding));
            let home = own.unwrap_or_else(|| {
                pieces.push(piece(What::Removed, 0..1, 0, line));
                pieces.len() - 1
            });
            pieces[home].removed += usize::from(home >= adding);
            // What a step removed is counted with the lines that stand in its place.
            pieces[home].weight +=
                usize::from(home >= adding && !(has_counted && line.origin.step.is_some()));
            home
        }));
    }
    if pieces.is_empty()
        && let Some(first) = removed.iter().find(|line| line.is_formatters).or(removed.first())
    {
        pieces.push(piece(What::Layout, 0..1, 0, first));
    }
    let usual = homes.iter().flatten().next().copied().filter(|_| !has_counted).unwrap_or(0);
    for ((line, text), home) in hunk.old.clone().zip(signed('-', &hunk.removed)).zip(homes) {
        let piece = &mut pieces[home.unwrap_or(usual)];
        piece.old_lines.push(line);
        piece.diff.extend(shows_text.then_some(text));
    }
    if shows_text {
        pieces.iter_mut().zip(texts).for_each(|(piece, text)| piece.diff.extend(signed('+', text)));
    }
    pieces
}

fn extend(ranges: &mut Vec<Range>, line: usize, origin: &Origin, inferred: bool) {
    match ranges.last_mut() {
        Some(last)
            if last.end + 1 == line
                && (last.inferred, &last.cause) == (inferred, &origin.cause)
                && Arc::ptr_eq(&last.decision, &origin.decision) =>
        {
            last.end = line
        }
        _ => ranges.push(Range {
            start: line,
            end: line,
            evidence: origin.evidence,
            decision: origin.decision.clone(),
            cause: origin.cause.clone(),
            inferred,
            respaced_by: None,
            history: None,
            commit: None,
        }),
    }
}
