//! Records an edit by one of the host's own tools: the image of the whole file, and its hunks.

use tracer_hosts::Write;
use tracer_lineage::comparison::{self, FromGit};
use tracer_model::fingerprint::{Image, Line, source_text};
use tracer_model::record::{Action, Edit, Hunk, Lines, Record, Style};
use tracer_model::testing::Census;
use tracer_model::{RepoPath, file_kinds, stable_hash};

use crate::destination::{Destination, Identity};
use crate::hunks;
use crate::sweep::{Content, EditWatch, Fingerprinted};
use crate::workspaces::Located;
use crate::world::World;

/// From 256 KiB on, a host may report every edit as if it had created the file. The margin is for a
/// file that was just above that size before the edit.
const WHOLE_FILE_BYTES: usize = 240 * 1024;

pub(crate) fn observe(
    destination: &Destination,
    write: &Write,
    file: &Located,
    renamed_from: Option<RepoPath>,
    watch: Option<EditWatch>,
    is_secret: bool,
) {
    let bytes = destination.world.after(write, &file.on_disk);
    let content = bytes.as_deref().and_then(source_text);
    let printed = content.as_deref().map(|text| Fingerprinted::of(&file.stored, text));
    let mut edit =
        Edit { path: file.stored.clone(), created: write.created, renamed_from, ..Edit::default() };
    let parsed = content.as_deref().map(|text| destination.world.parsed(&file.stored, write, text));
    let mut is_reported = false;
    if let (Some(bytes), Some(Fingerprinted { text, image, spacing })) = (&bytes, &printed) {
        let reported = reported_hunks(write, text, &image.0, &mut edit.created);
        is_reported = reported.is_some();
        edit.only_comments =
            is_reported && !edit.created && parsed.as_ref().is_some_and(|it| it.only_comments);
        if !is_secret {
            edit.hunks = reported;
            if !is_reported && !edit.created {
                let original = write.original.as_deref().map(|text| Image::of(text).0);
                let before = original.or_else(|| watch.as_ref()?.before(bytes));
                before.inspect(|before| compare(write, before, &image.0, &mut edit));
            }
            (edit.lines, edit.spacing) = (Some(Lines::Inline(image.clone())), *spacing);
            edit.head = destination.world.head(&file.on_disk);
        }
    }
    let census = parsed.as_ref().and_then(|it| it.census_after);
    let census_before = || match parsed?.census_before {
        _ if edit.created && write.original.is_none() => Some(Census::default()),
        None => known_census(destination.world, file, watch.as_ref(), bytes.as_deref()?),
        // The host has not said where the removed lines stood, so the baseline knows better.
        reported if watch.is_some() && has_unplaced_removal(write) => {
            known_census(destination.world, file, watch.as_ref(), bytes.as_deref()?).or(reported)
        }
        reported => reported,
    };
    let gained = census.and_then(|after| Some(after - census_before()?));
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
        let left = bytes.as_deref().map(|bytes| match &printed {
            Some(printed) => Content::of_text(&file.stored, bytes, printed, census),
            None => Content::Opaque { hash: stable_hash(&[bytes]) },
        });
        watch.finish(left, has_changed_it);
    }
}

pub(crate) fn observe_deletion(
    destination: &Destination,
    file: &Located,
    watch: Option<EditWatch>,
) {
    let lost = file_kinds::may_hold_tests(&file.stored)
        .then(|| known_census(destination.world, file, watch.as_ref(), b""))
        .flatten();
    let record = Record {
        census: Census::default() - lost.unwrap_or_default(),
        ..destination.blank(Action::Delete { path: file.stored.clone() })
    };
    destination.append(Identity::of("delete", &file.stored), record);
    watch.into_iter().for_each(|watch| watch.finish(None, true));
}

fn has_unplaced_removal(write: &Write) -> bool {
    let mut changes = write.replacements.iter().flatten();
    write.original.is_none() && changes.any(|it| it.line.is_none() && it.new.trim().is_empty())
}

/// That of a file of tests before it became `bytes`, where the host has not said what it held.
fn known_census(
    world: &World,
    file: &Located,
    watch: Option<&EditWatch>,
    bytes: &[u8],
) -> Option<Census> {
    watch.and_then(|watch| watch.census_before(bytes)).or_else(|| {
        let is_test = file_kinds::is_test(&file.stored);
        Content::of(&file.stored, &is_test.then(|| world.committed(&file.on_disk))??, true).census()
    })
}

/// Also sets `created` if the hunks add the whole file.
fn reported_hunks(
    write: &Write,
    content: &str,
    lines: &[Line],
    created: &mut bool,
) -> Option<Vec<Hunk>> {
    let hunks = hunks::locate(write.replacements.as_deref()?, content, lines)?;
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
