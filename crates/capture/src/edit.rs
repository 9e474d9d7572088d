//! Fingerprints an edit: the lines of the whole file, and where the editor's hunks lie in it.

use std::borrow::Cow;

use tracer_hosts::Write;
use tracer_model::fingerprint::Image;
use tracer_model::record::{Edit, Hunk};
use tracer_model::{file_kinds, limits, stable_hash, text};
use tracer_store::checkout::Checkout;
use tracer_store::disk;

use crate::hunks;
use crate::workspaces::Located;

/// From 256 KiB on, a host may report every edit as if it had created the file. The margin is for a
/// file that was just above that size before the edit.
const WHOLE_FILE_BYTES: usize = 240 * 1024;

/// The record of an edit, and a hash of the file that it left.
pub(crate) fn describe(write: &Write, file: &Located) -> (Edit, u64) {
    let bytes = match &write.content {
        Some(content) => Some(Cow::Borrowed(content.as_bytes())),
        None => disk::read(&file.on_disk, &limits::SOURCE_FILE).ok().map(Cow::Owned),
    };
    let content = bytes.as_deref().filter(|bytes| bytes.len() <= limits::SOURCE_FILE.max);
    let content = content.and_then(text::decode_source);
    let mut edit = Edit { path: file.stored.clone(), created: write.created, ..Edit::default() };
    let Some(content) = content else { return (edit, 0) };
    let image = Image::of(&content);
    let changes = write.replacements.as_deref();
    let hunks = changes.and_then(|changes| hunks::locate(changes, &content, &image.0));
    let is_all_new = |hunks: &Vec<Hunk>| {
        let added: usize = hunks.iter().map(|hunk| hunk.added as usize).sum();
        let has_text = image.0.iter().rposition(|line| !line.is_blank()).map_or(0, |last| last + 1);
        added >= has_text && hunks.iter().all(|hunk| hunk.removed.is_empty())
    };
    let looks_created = hunks.as_ref().is_some_and(is_all_new);
    let is_unsure = looks_created && content.len() > WHOLE_FILE_BYTES;
    edit.created |= looks_created && !is_unsure;
    if !file_kinds::holds_secrets(&file.stored) {
        edit.hunks = hunks.filter(|_| !is_unsure);
        edit.lines = Some(image);
        edit.head = Checkout::containing(&file.on_disk).and_then(|checkout| checkout.head());
    }
    (edit, stable_hash(&[content.as_bytes()]))
}
