//! The patches that start with `*** Begin Patch`, a format that several hosts use. They have no
//! line numbers.

use serde_json::Value;

use crate::field::{self, Text};
use crate::observation::{Event, Replacement, Write};

/// Its paths start from `folder`, if there is one.
fn events(patch: &str, folder: &Text) -> Vec<Event> {
    let (mut events, mut in_run) = (Vec::new(), false);
    for line in patch.lines() {
        let was_in_run = std::mem::take(&mut in_run);
        let write = |path, created| Event::Write(Write { path, created, ..Write::default() });
        let header = line.strip_prefix("*** ").and_then(|header| header.split_once(": "));
        match (
            header.map(|(verb, path)| (verb, field::resolved(folder, path.trim()))),
            events.last_mut(),
        ) {
            (Some(("Delete File", path)), _) => events.push(Event::Delete(path)),
            (Some(("Add File", path)), _) => events.push(write(path, true)),
            (Some(("Update File", path)), _) => events.push(write(path, false)),
            (Some(("Move to", path)), Some(Event::Write(write))) => {
                let old = std::mem::replace(&mut write.path, path);
                write.moved_from = Some(old.clone());
                write.replacements.get_or_insert_default();
                events.insert(events.len() - 1, Event::Delete(old));
            }
            (None, Some(Event::Write(write))) if line.starts_with(['+', '-']) => {
                let runs = write.replacements.get_or_insert_default();
                runs.extend((!was_in_run).then(Replacement::default));
                if let Some(run) = runs.last_mut() {
                    let side = if line.starts_with('+') { &mut run.new } else { &mut run.old };
                    side.extend([&line[1..], "\n"]);
                }
                in_run = true;
            }
            _ => {}
        }
    }
    events
}

/// Of a tool whose input is a patch, or has one as a field.
pub(crate) fn events_in(input: &Value, folder: &Text) -> Vec<Event> {
    let fields = input.as_object().into_iter().flat_map(|object| object.values());
    let texts = [input].into_iter().chain(fields).filter_map(Value::as_str);
    texts.flat_map(|patch| events(patch, folder)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_is_a_deletion_and_a_write_with_the_runs_of_changed_lines() {
        let patch = "*** Begin Patch\n*** Update File: a\n*** Move to: b\n@@ def f\n-old\n+new\n kept\n+more\n*** End Patch";
        let run =
            |old: &str, new: &str| Replacement { old: old.into(), new: new.into(), line: None };
        let replacements = Some(vec![run("old\n", "new\n"), run("", "more\n")]);
        let write = Write {
            path: "b".into(),
            moved_from: Some("a".into()),
            replacements,
            ..Write::default()
        };
        assert_eq!(
            events(patch, &Text::default()),
            [Event::Delete("a".into()), Event::Write(write)]
        );
    }
}
