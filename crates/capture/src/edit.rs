//! Records an edit by one of the host's own tools: the image of the whole file, and its hunks.

use std::borrow::Cow;
use std::sync::Arc;

use tracer_git::Git;
use tracer_hosts::{Replacement, Write};
use tracer_lineage::comparison::{self, FromGit};
use tracer_model::fingerprint::{self, Image, Line};
use tracer_model::record::{Action, Edit, Hunk, Lines, Record, Style};
use tracer_model::testing::Census;
use tracer_model::{RepoPath, file_kinds, limits, paths, stable_hash, text};
use tracer_store::checkout::Checkout;
use tracer_store::disk;

use crate::destination::{Destination, Identity};
use crate::sweep::EditWatch;
use crate::workspaces::Located;
use crate::{census, comments, garbled, hunks};

/// From 256 KiB on, a host may report every edit as if it had created the file. The margin is for a
/// file that was just above that size before the edit.
const WHOLE_FILE_BYTES: usize = 240 * 1024;

pub(crate) fn observe(
    destination: &Destination,
    write: &Write,
    file: &Located,
    renamed_from: Option<RepoPath>,
    watch: Option<EditWatch>,
) {
    let bytes = new_bytes(write, file);
    let content = bytes.as_deref().and_then(text::decode_source);
    let image = content.as_deref().map(Image::of).map(Arc::new);
    let mut edit =
        Edit { path: file.stored.clone(), created: write.created, renamed_from, ..Edit::default() };
    let mut is_reported = false;
    if let (Some(bytes), Some(content), Some(image)) = (&bytes, &content, &image) {
        let reported = reported_hunks(write, content, &image.0, &mut edit.created);
        is_reported = reported.is_some();
        edit.only_comments = is_reported
            && !edit.created
            && write
                .replacements
                .as_ref()
                .is_some_and(|it| comments::are_all_that_changed(&file.stored, it));
        if !file_kinds::holds_secrets(&file.stored) {
            edit.hunks = reported;
            if !is_reported && !edit.created {
                let original = write.original.as_deref().map(|text| Image::of(text).0);
                let before = original.or_else(|| watch.as_ref()?.before(bytes));
                before.inspect(|before| compare(write, before, &image.0, &mut edit));
            }
            (edit.lines, edit.spacing) =
                (Some(Lines::Inline(image.clone())), fingerprint::spacing(&file.stored, content));
            edit.head = Checkout::containing(&file.on_disk).and_then(|checkout| checkout.head());
        }
    }
    let census = content.as_deref().map(|text| census::of(&file.stored, text));
    let gained = census
        .zip(content.as_deref())
        .filter(|_| file_kinds::may_hold_tests(&file.stored))
        .and_then(|(census, text)| {
            let reported = write
                .original
                .clone()
                .or_else(|| census::undone(text, write.replacements.as_deref()?));
            let before = reported
                .map(|text| census::of(&file.stored, &text))
                .or(edit.created.then(Census::default));
            Some(
                census
                    - before.or_else(|| known_census(file, watch.as_ref(), bytes.as_deref()?))?,
            )
        });
    // Hunks from a comparison count for nothing here. An edit's second event is compared with what
    // its first has left, and must not replace it.
    let detail = u8::from(edit.lines.is_some()) + u8::from(is_reported || edit.created);
    let result = content.as_ref().map_or(0, |content| stable_hash(&[content.as_bytes()]));
    let (identity, action) =
        (Identity { result, detail, ..Identity::of("edit", &file.stored) }, Action::Edit(edit));
    let has_changed_it = action.changes_a_file();
    let record = Record { census: gained.unwrap_or_default(), ..destination.blank(action) };
    let is_written =
        destination.append(identity, record).is_some_and(|appended| appended.is_written);
    if let Some(watch) = watch.filter(|_| is_written) {
        watch.finish(bytes.as_deref(), content.as_deref().zip(image.as_deref()), has_changed_it);
    }
}

pub(crate) fn observe_deletion(
    destination: &Destination,
    file: &Located,
    watch: Option<EditWatch>,
) {
    let lost = file_kinds::may_hold_tests(&file.stored)
        .then(|| known_census(file, watch.as_ref(), b""))
        .flatten();
    let record = Record {
        census: Census::default() - lost.unwrap_or_default(),
        ..destination.blank(Action::Delete { path: file.stored.clone() })
    };
    destination.append(Identity::of("delete", &file.stored), record);
    watch.into_iter().for_each(|watch| watch.finish(None, None, true));
}

/// That of a file of tests before it became `bytes`, where the host has not said what it held.
fn known_census(file: &Located, watch: Option<&EditWatch>, bytes: &[u8]) -> Option<Census> {
    watch.and_then(|watch| watch.census_before(bytes)).or_else(|| {
        let checkout =
            Checkout::containing(&file.on_disk).filter(|_| file_kinds::is_test(&file.stored))?;
        let name = paths::tidy(file.on_disk.strip_prefix(&checkout.top).ok()?.to_str()?);
        let committed = Git::at(&checkout.top)
            .objects()
            .file(&checkout.head()?, &name, limits::SOURCE_FILE.max as u64)
            .ok()?;
        Some(census::of(&file.stored, &text::decode(&committed.unwrap_or_default())))
    })
}

/// The payload's text is the safer, since the file may have been edited again by now.
fn new_bytes<'a>(write: &'a Write, file: &Located) -> Option<Cow<'a, [u8]>> {
    let on_disk = || disk::read(&file.on_disk, &limits::SOURCE_FILE).ok().map(Cow::Owned);
    let Some(sent) = write.content.as_ref().map(String::as_bytes) else { return on_disk() };
    let ungarbled = (!sent.is_ascii())
        .then(on_disk)
        .flatten()
        .filter(|bytes| garbled::may_be_same(sent, bytes));
    ungarbled.or(Some(sent.into())).filter(|bytes| bytes.len() <= limits::SOURCE_FILE.max)
}

/// Also sets `created` if the hunks add the whole file.
fn reported_hunks(
    write: &Write,
    content: &str,
    lines: &[Line],
    created: &mut bool,
) -> Option<Vec<Hunk>> {
    let changes = write.replacements.as_deref()?;
    let mended = |text: &String| garbled::mended(text).unwrap_or_else(|| text.clone());
    let mend = |change: &Replacement| Replacement {
        old: mended(&change.old),
        new: mended(&change.new),
        line: change.line,
    };
    let is_garbled = || changes.iter().any(|change| garbled::mended(&change.new).is_some());
    let hunks = hunks::locate(changes, content, lines).or_else(|| {
        hunks::locate(
            &Vec::from_iter(is_garbled().then_some(changes)?.iter().map(mend)),
            content,
            lines,
        )
    })?;
    let added: usize = hunks.iter().map(|hunk| hunk.added as usize).sum();
    let with_text = lines.iter().rposition(|line| !line.is_blank()).map_or(0, |last| last + 1);
    let is_all_new = added >= with_text && hunks.iter().all(|hunk| hunk.removed.is_empty());
    if is_all_new && content.len() > WHOLE_FILE_BYTES {
        return None;
    }
    *created |= is_all_new;
    Some(hunks)
}

/// Finds the hunks that the host did not report, or that a formatter has made unrecognisable.
fn compare(write: &Write, before: &[Line], after: &[Line], edit: &mut Edit) {
    let reported =
        write.replacements.iter().flatten().filter(|change| change.new.len() <= WHOLE_FILE_BYTES);
    let reported = Vec::from_iter(reported.map(|change| Image::of(&change.new).0));
    let hunks = comparison::narrowed(
        comparison::hunks(before, after, &FromGit::default()),
        after,
        &reported,
    );
    edit.inferred = write.original.is_none();
    edit.style =
        if reported.is_empty() || hunks.is_empty() { Style::Written } else { Style::Mixed };
    edit.hunks = Some(hunks);
}
