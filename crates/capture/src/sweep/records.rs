//! Turns the changes that a call made into journal records.

use std::collections::HashMap;

use tracer_lineage::comparison::{self, FromGit};
use tracer_lineage::likeness::Contents;
use tracer_model::fingerprint::{Image, Line};
use tracer_model::record::{Action, Cause, Edit, Record, Style};
use tracer_model::text::excerpt;
use tracer_model::{RepoPath, Timestamp, file_kinds, stable_hash};
use tracer_shell::Writes;

use super::call::{Reach, Strength};
use super::content::Content;

const COMMAND_CHARS: usize = 300;
/// Every deleted file is compared with every new one, so there must not be too many pairs.
const RENAME_PAIRS: usize = 40_000;

/// A change that has been judged to be one call's.
pub(super) struct Claimed {
    pub path: RepoPath,
    pub before: Content,
    pub now: Content,
    pub changed_at: Timestamp,
    pub strength: Strength,
    /// The commit that was checked out before the call.
    pub head: Option<String>,
    pub from_git: FromGit,
}

/// The same for one call and one file, so that a sweep which is done again adds nothing.
pub(super) fn id_of(call: &str, subject: &str) -> String {
    format!("{:016x}", stable_hash(&[call.as_bytes(), subject.as_bytes()]))
}

/// `blank` has the time and the host. A rename is a deletion, and then an edit of the new name.
pub(super) fn of(reach: &Reach, changes: &[Claimed], blank: &Record) -> Vec<Record> {
    let renames = renames(changes);
    // A rename takes the file's tests along, and so counts as a deletion of them all and a new file.
    let census = |change: &Claimed| {
        let known = change
            .now
            .census()
            .zip(change.before.census())
            .filter(|_| change.from_git.versions.is_empty());
        known.map(|(now, before)| now - before).unwrap_or_default()
    };
    let record = |change: &Claimed, action| {
        let cause = Cause {
            kind: reach.call.kind(),
            call: reach.call.id.clone(),
            command: excerpt(&reach.call.command, COMMAND_CHARS).into(),
            changed_at: change.changed_at,
            tentative: change.strength == Strength::Tentative,
        };
        Record {
            id: id_of(&reach.call.id, &change.path),
            cause: Some(cause),
            census: census(change),
            action,
            ..blank.clone()
        }
    };
    let deletion = |change: &Claimed| record(change, Action::Delete { path: change.path.clone() });
    let mut records = Vec::new();
    for (index, change) in changes.iter().enumerate() {
        let former = renames.get(&index).map(|former| &changes[*former]);
        if change.now != Content::Absent {
            records.extend(former.map(deletion));
            records.extend(
                edit(&reach.writes, change, former).map(|edit| record(change, Action::Edit(edit))),
            );
        } else if !renames.values().any(|former| *former == index) {
            records.push(deletion(change));
        }
    }
    records
}

/// For each new file that is a deleted one under another name, the index of that one.
fn renames(changes: &[Claimed]) -> HashMap<usize, usize> {
    let contents = |content: &Content| Contents::of(&content.lines().unwrap_or_default());
    let (mut gone, mut new, mut renames) =
        (HashMap::<_, Vec<usize>>::new(), Vec::new(), HashMap::new());
    for (index, change) in
        changes.iter().enumerate().rev().filter(|(_, it)| it.now == Content::Absent)
    {
        gone.entry(change.before.hash()).or_default().push(index);
    }
    for (index, change) in changes.iter().enumerate().filter(|(_, it)| it.before == Content::Absent)
    {
        match gone.get_mut(&change.now.hash()).and_then(Vec::pop) {
            Some(former) => drop(renames.insert(index, former)),
            None => new.push(index),
        }
    }
    let mut gone = Vec::from_iter(gone.into_values().flatten());
    gone.sort_unstable();
    if gone.is_empty() || gone.len() * new.len() > RENAME_PAIRS {
        return renames;
    }
    let mut gone =
        Vec::from_iter(gone.into_iter().map(|index| (index, contents(&changes[index].before))));
    for index in new {
        let now = contents(&changes[index].now);
        let similar = (0..gone.len()).filter(|at| gone[*at].1.resembles(&now));
        renames.extend(
            similar
                .min_by_key(|at| gone[*at].1.distance(&now))
                .map(|best| (index, gone.remove(best).0)),
        );
    }
    renames
}

/// `None` if all that changed is git's work.
fn edit(writes: &Writes, change: &Claimed, former: Option<&Claimed>) -> Option<Edit> {
    let (before, has_gits_part) =
        (&former.unwrap_or(change).before, !change.from_git.versions.is_empty());
    let mut edit = Edit {
        path: change.path.clone(),
        created: *before == Content::Absent && !has_gits_part,
        renamed_from: former.map(|former| former.path.clone()),
        spacing: if let Content::Text { spacing, .. } = change.now { spacing } else { 0 },
        ..Edit::default()
    };
    // Only its mode has changed.
    let is_same = former.is_none() && before.is_same(&change.now);
    let Some((before, after)) = before.lines().zip(change.now.lines()).filter(|_| !is_same) else {
        return Some(edit);
    };
    let hunks = comparison::hunks(&before, &after, &change.from_git);
    if hunks.is_empty() && has_gits_part && former.is_none() {
        return None;
    }
    if !edit.created && (former.is_none() || !hunks.is_empty()) {
        edit.style = style(writes, change, &before, &after, hunks.is_empty());
    }
    // Whatever a formatter did to a file that it moved, the move needs a reason.
    edit.style =
        if edit.style == Style::Formatting && former.is_some() { Style::Mixed } else { edit.style };
    Some(Edit {
        lines: Some(Image(after).into()),
        hunks: Some(hunks),
        head: change.head.clone(),
        ..edit
    })
}

fn style(
    writes: &Writes,
    change: &Claimed,
    before: &[Line],
    after: &[Line],
    has_same_lines: bool,
) -> Style {
    let is_layout =
        || comparison::is_layout_only(before, after, file_kinds::depends_on_indent(&change.path));
    let may_be_written = writes.anywhere || change.strength == Strength::Named;
    match (writes.formats || writes.may_format, may_be_written) {
        (true, false) => Style::Formatting,
        (true, true) if change.strength != Strength::Named && is_layout() => Style::Formatting,
        (true, true) => Style::Mixed,
        // Spaces within a line leave no trace in its fingerprint, but the file has changed.
        (false, _) if has_same_lines => Style::Mixed,
        (false, _) => Style::Written,
    }
}

#[cfg(test)]
mod tests {
    use tracer_shell::CommandLine;

    use super::*;

    fn change(before: &str, now: &str, strength: Strength) -> Claimed {
        let content = |text: &str| {
            if text.is_empty() {
                Content::Absent
            } else {
                Content::of(&"a.py".into(), text.as_bytes())
            }
        };
        let (before, now, from_git) = (content(before), content(now), FromGit::default());
        Claimed {
            path: "a.py".into(),
            before,
            now,
            changed_at: Timestamp(0),
            strength,
            head: None,
            from_git,
        }
    }

    #[test]
    fn only_what_may_be_a_formatter_can_have_done_no_more_than_format() {
        let (split, dedented) =
            ("if a:\n    f(\n        b,\n    )\n    g()\n", "if a:\n    f(b)\ng()\n");
        for (command, now, strength, expected) in [
            ("black .", split, Strength::Possible, Style::Formatting),
            ("make tidy", split, Strength::Possible, Style::Formatting),
            ("make tidy", dedented, Strength::Possible, Style::Mixed),
            ("sed -i 3s/..// a.py && black .", dedented, Strength::Named, Style::Mixed),
            ("cp /tmp/b.py a.py", split, Strength::Named, Style::Written),
        ] {
            let change = change("if a:\n    f(b)\n    g()\n", now, strength);
            assert_eq!(
                edit(&CommandLine::parse(command).writes(&[]), &change, None).unwrap().style,
                expected,
                "{command}"
            );
        }
    }

    #[test]
    fn a_new_file_is_a_deleted_one_renamed_if_it_is_the_same_or_much_alike() {
        let changes = [("a\nb\nc\n", ""), ("x\n", ""), ("", "x\n"), ("", "a\nb\nd\n"), ("", "x\n")];
        let changes = changes.map(|(before, now)| change(before, now, Strength::Named));
        assert_eq!(renames(&changes), HashMap::from([(2, 1), (3, 0)]));
    }
}
