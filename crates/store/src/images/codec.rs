//! One image as a line of JSON.

use std::borrow::Cow;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use imara_diff::{Algorithm, Diff, InternedInput};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use serde_with::{hex::Hex, serde_as};
use tracer_model::limits;
use tracer_model::record::ImageId;

/// That of a source file of nothing but line breaks.
const LARGEST_IMAGE: usize = 7 * limits::SOURCE_FILE.max;
/// Most fingerprints take this many bytes.
pub(super) const LINE_BYTES: usize = 7;

#[serde_as]
#[derive(Serialize, Deserialize)]
pub(super) struct Entry<'a> {
    #[serde_as(as = "Hex")]
    image: [u8; 8],
    #[serde_as(as = "Option<Hex>")]
    #[serde(skip_serializing_if = "Option::is_none")]
    base: Option<[u8; 8]>,
    #[serde(borrow)]
    parts: Vec<Part<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Part<'a> {
    /// These bytes of the base.
    Copied(usize, usize),
    Base64(Cow<'a, str>),
}

/// serde's own way tries each variant in turn, and words an error for each that fails.
impl<'de: 'a, 'a> Deserialize<'de> for Part<'a> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let json = <&RawValue>::deserialize(input)?.get();
        let part = match json.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
            Some(text) if !text.contains('\\') => Ok(Self::Base64(text.into())),
            Some(_) => serde_json::from_str(json).map(Self::Base64),
            None => serde_json::from_str(json).map(|(start, end)| Self::Copied(start, end)),
        };
        part.map_err(D::Error::custom)
    }
}

pub(super) fn id_of(bytes: &[u8]) -> ImageId {
    ImageId(tracer_model::stable_hash(&[bytes]))
}

impl<'a> Entry<'a> {
    pub(super) fn parse(line: &'a [u8]) -> Option<Self> {
        serde_json::from_slice(line.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(line)).ok()
    }

    pub(super) fn id(&self) -> ImageId {
        ImageId(u64::from_be_bytes(self.image))
    }

    pub(super) fn base(&self) -> Option<ImageId> {
        self.base.map(|base| ImageId(u64::from_be_bytes(base)))
    }

    /// `None` if the entry does not fit `base`. The caller checks the result against its hash.
    pub(super) fn apply(&self, base: &[u8]) -> Option<Vec<u8>> {
        let mut bytes = Vec::with_capacity(base.len() + 64);
        for part in &self.parts {
            match part {
                Part::Copied(start, end) => bytes.extend_from_slice(base.get(*start..*end)?),
                Part::Base64(text) => STANDARD_NO_PAD.decode_vec(&**text, &mut bytes).ok()?,
            }
            if bytes.len() > LARGEST_IMAGE {
                return None;
            }
        }
        Some(bytes)
    }
}

pub(super) fn line(bytes: &[u8], base: Option<&[u8]>) -> Vec<u8> {
    let (mut parts, mut done) = (Vec::new(), 0);
    let literal = |bytes: &[u8]| {
        (!bytes.is_empty()).then(|| Part::Base64(STANDARD_NO_PAD.encode(bytes).into()))
    };
    for (old, at) in base.map(|base| shared_runs(base, bytes)).unwrap_or_default() {
        parts.extend(literal(&bytes[done..at]));
        parts.push(Part::Copied(old.start, old.end));
        done = at + old.len();
    }
    parts.extend(literal(&bytes[done..]));
    let name = |bytes| id_of(bytes).0.to_be_bytes();
    serde_json::to_vec(&Entry { image: name(bytes), base: base.map(name), parts })
        .unwrap_or_default()
}

/// Each run of `old` that `new` has too, with where it starts there. Runs are in order.
fn shared_runs(old: &[u8], new: &[u8]) -> Vec<(Range<usize>, usize)> {
    let [(old_lines, old_starts), (new_lines, new_starts)] = [old, new].map(fingerprints);
    // Most edits are in one place, and interning the rest of the file would cost more than all else.
    let head = old_lines.iter().zip(&new_lines).take_while(|(a, b)| a == b).count();
    let tail = old_lines[head..]
        .iter()
        .rev()
        .zip(new_lines[head..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let mut input = InternedInput::default();
    input.update_before(old_lines[head..old_lines.len() - tail].iter().copied());
    input.update_after(new_lines[head..new_lines.len() - tail].iter().copied());
    let diff = Diff::compute(Algorithm::Myers, &input);
    let lines = |range: Range<u32>| head + range.start as usize..head + range.end as usize;
    let hunks = diff.hunks().map(|hunk| (lines(hunk.before), lines(hunk.after)));
    let end = (old_lines.len()..old_lines.len(), new_lines.len()..new_lines.len());
    let (mut runs, mut from) = (Vec::new(), (0, 0));
    for (removed, added) in hunks.chain([end]) {
        runs.push((old_starts[from.0]..old_starts[removed.start], new_starts[from.1]));
        from = (removed.end, added.end);
    }
    // A shorter run takes more room to name than to repeat.
    runs.retain(|(run, _)| run.len() >= 2 * LINE_BYTES);
    runs
}

/// The bytes of each fingerprint, and where each starts and the last ends.
fn fingerprints(bytes: &[u8]) -> (Vec<&[u8]>, Vec<usize>) {
    let most = bytes.len() / LINE_BYTES + 2;
    let (mut lines, mut starts, mut start) =
        (Vec::with_capacity(most), Vec::with_capacity(most), 0);
    starts.push(0);
    while start < bytes.len() {
        // Six fixed bytes, then a length whose last byte is the first below 0x80.
        let last = (start + 6..bytes.len()).find(|at| bytes[*at] < 0x80).unwrap_or(bytes.len() - 1);
        lines.push(&bytes[start..=last]);
        start = last + 1;
        starts.push(start);
    }
    (lines, starts)
}
