//! What a file held, as far as tracer may keep it.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_with::{Bytes, serde_as};
use tracer_model::fingerprint::{self, Image, Line, source_text};
use tracer_model::testing::Census;
use tracer_model::{RepoPath, limits, stable_hash};
use tracer_store::disk;
use tracer_syntax::{Parse, has_tests, layout};

use super::stamp::{Kind, Stamp};

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Content {
    Absent,
    Text {
        hash: u64,
        #[serde_as(as = "Bytes")]
        image: Vec<u8>,
        /// The fields of its `Census`. `None` if its tests could not be counted.
        census: Option<[i32; 7]>,
        words: u64,
        spacing: u32,
    },
    /// A binary or very large file, or a link.
    Opaque {
        hash: u64,
    },
    /// As a commit has it. git is asked only once the file has changed.
    Committed {
        commit: String,
        size: u64,
    },
    Unknown,
}

/// A text with what both the journal and the baseline keep of it.
pub(crate) struct Fingerprinted<'a> {
    pub text: &'a str,
    pub image: Arc<Image>,
    pub spacing: u32,
}

impl<'a> Fingerprinted<'a> {
    pub(crate) fn of(path: &RepoPath, text: &'a str) -> Self {
        Self { text, image: Image::of(text).into(), spacing: fingerprint::spacing(path, text) }
    }
}

impl Content {
    pub(super) fn read(root: &Path, path: &RepoPath, stamp: &Stamp, may_parse: bool) -> Self {
        let file = &root.join(path);
        let hashed = |bytes: &[u8]| Self::Opaque { hash: stable_hash(&[bytes]) };
        match stamp.kind {
            Kind::Link => file
                .read_link()
                .map_or(Self::Unknown, |target| hashed(target.as_os_str().as_encoded_bytes())),
            _ if stamp.size > limits::SOURCE_FILE.max as u64 => {
                hashed(format!("{} {}", stamp.size, stamp.modified).as_bytes())
            }
            _ => disk::read(file, &limits::SOURCE_FILE)
                .map_or(Self::Unknown, |bytes| Self::of(path, &bytes, may_parse)),
        }
    }

    /// Without `may_parse`, a file's tests are not counted.
    pub(crate) fn of(path: &RepoPath, bytes: &[u8], may_parse: bool) -> Self {
        let Some(text) = source_text(bytes) else {
            return Self::Opaque { hash: stable_hash(&[bytes]) };
        };
        let census = match has_tests(path, &text) {
            true if may_parse => Parse::of(path, &text).map(|parse| parse.census(path)),
            true => None,
            false => Some(Census::default()),
        };
        Self::of_text(path, bytes, &Fingerprinted::of(path, &text), census)
    }

    pub(crate) fn of_text(
        path: &RepoPath,
        bytes: &[u8],
        Fingerprinted { text, image, spacing }: &Fingerprinted,
        census: Option<Census>,
    ) -> Self {
        if image.0.len() > limits::COMPARED_LINES {
            return Self::Opaque { hash: stable_hash(&[bytes]) };
        }
        Self::Text {
            hash: stable_hash(&[bytes]),
            image: image.to_bytes(),
            spacing: *spacing,
            words: layout::words(path, text),
            census: census.map(Census::to_array),
        }
    }

    pub(super) fn words(&self) -> Option<u64> {
        if let Self::Text { words, .. } = self { Some(*words) } else { None }
    }

    pub(super) fn hash(&self) -> Option<u64> {
        match self {
            Self::Text { hash, .. } | Self::Opaque { hash } => Some(*hash),
            _ => None,
        }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        (self.hash().is_some() && self.hash() == other.hash())
            || matches!((self, other), (Self::Absent, Self::Absent))
    }

    pub(crate) fn census(&self) -> Option<Census> {
        match *self {
            Self::Absent => Some(Census::default()),
            Self::Text { census, .. } => census.map(Census::from_array),
            _ => None,
        }
    }

    pub(super) fn lines(&self) -> Option<Vec<Line>> {
        match self {
            Self::Absent => Some(Vec::new()),
            Self::Text { image, .. } => Some(Image::from_bytes(image)?.0),
            _ => None,
        }
    }
}
