//! What a file held, as far as tracer may keep it.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_with::{Bytes, serde_as};
use tracer_model::fingerprint::{Image, Line};
use tracer_model::{limits, stable_hash, text};
use tracer_store::disk;

use super::stamp::{Kind, Stamp};

#[serde_as]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Content {
    Absent,
    Text {
        hash: u64,
        #[serde_as(as = "Bytes")]
        image: Vec<u8>,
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
    pub(super) fn read(file: &Path, stamp: &Stamp) -> Self {
        let hashed = |bytes: &[u8]| Self::Opaque { hash: stable_hash(&[bytes]) };
        match stamp.kind {
            Kind::Link => file
                .read_link()
                .map_or(Self::Unknown, |target| hashed(target.as_os_str().as_encoded_bytes())),
            _ if stamp.size > limits::SOURCE_FILE.max as u64 => {
                hashed(format!("{} {}", stamp.size, stamp.modified).as_bytes())
            }
            _ => disk::read(file, &limits::SOURCE_FILE)
                .map_or(Self::Unknown, |bytes| Self::of(&bytes)),
        }
    }

    pub(super) fn of(bytes: &[u8]) -> Self {
        match text::decode_source(bytes) {
            Some(text) => Self::of_text(bytes, &Image::of(&text)),
            None => Self::Opaque { hash: stable_hash(&[bytes]) },
        }
    }

    pub(super) fn of_text(bytes: &[u8], image: &Image) -> Self {
        Self::Text { hash: stable_hash(&[bytes]), image: image.to_bytes() }
    }

    /// A file in a work tree, from its blob and the size that it had there. If the two do not
    /// agree, git keeps something else than the file, as with LFS, or was told not to look at it.
    pub(super) fn of_blob(blob: &[u8], size: u64) -> Self {
        if blob.len() as u64 == size {
            return Self::of(blob);
        }
        let with_crlf = blob.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(&b"\r\n"[..]);
        if with_crlf.len() as u64 == size { Self::of(&with_crlf) } else { Self::Unknown }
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

    pub(super) fn lines(&self) -> Option<Vec<Line>> {
        match self {
            Self::Absent => Some(Vec::new()),
            Self::Text { image, .. } => Some(Image::from_bytes(image)?.0),
            _ => None,
        }
    }
}
