//! What a file held, as far as tracer may keep it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_with::{Bytes, serde_as};
use tracer_model::fingerprint::{self, Image, Line};
use tracer_model::testing::Census;
use tracer_model::{RepoPath, limits, stable_hash, text};
use tracer_store::disk;

use super::stamp::{Kind, Stamp};
use crate::census;

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Content {
    Absent,
    Text {
        hash: u64,
        #[serde_as(as = "Bytes")]
        image: Vec<u8>,
        /// The fields of its `Census`.
        census: [i32; 4],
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

impl Content {
    pub(super) fn read(root: &Path, path: &RepoPath, stamp: &Stamp) -> Self {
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
                .map_or(Self::Unknown, |bytes| Self::of(path, &bytes)),
        }
    }

    pub(super) fn of(path: &RepoPath, bytes: &[u8]) -> Self {
        match text::decode_source(bytes) {
            Some(text) => Self::of_text(path, bytes, &text, &Image::of(&text)),
            None => Self::Opaque { hash: stable_hash(&[bytes]) },
        }
    }

    pub(super) fn of_text(path: &RepoPath, bytes: &[u8], text: &str, image: &Image) -> Self {
        if image.0.len() > limits::COMPARED_LINES {
            return Self::Opaque { hash: stable_hash(&[bytes]) };
        }
        let Census { tests, skips, assertions, error_checks } = census::of(path, text);
        Self::Text {
            hash: stable_hash(&[bytes]),
            image: image.to_bytes(),
            spacing: fingerprint::spacing(path, text),
            census: [tests, skips, assertions, error_checks],
        }
    }

    /// A file in a work tree, from its blob and the size that it had there. If the two do not
    /// agree, git keeps something else than the file, as with LFS, or was told not to look at it.
    pub(super) fn of_blob(path: &RepoPath, blob: &[u8], size: u64) -> Self {
        if blob.len() as u64 == size {
            return Self::of(path, blob);
        }
        let with_crlf = blob.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
        if with_crlf.len() as u64 == size { Self::of(path, &with_crlf) } else { Self::Unknown }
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

    pub(super) fn census(&self) -> Option<Census> {
        match *self {
            Self::Absent => Some(Census::default()),
            Self::Text { census: [tests, skips, assertions, error_checks], .. } => {
                Some(Census { tests, skips, assertions, error_checks })
            }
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
