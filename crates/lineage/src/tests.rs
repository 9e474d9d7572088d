use tracer_model::fingerprint::{Image, Line};
use tracer_model::record::{Hunk, Style};

use crate::attribute::attribute;
use crate::removals::{Removal, removals};
use crate::respacing::respacers;
use crate::version::{Version, Versions};

/// Each letter stands for a line that is too long to recur by chance. A space indents the next.
fn file(letters: &str) -> Vec<Line> {
    let lines = letters.split_inclusive(char::is_alphabetic);
    lines
        .map(|line| {
            Line::of(&format!(
                "{line} = compute_the_value(\"{}\", precisely=True, again=False)",
                line.trim()
            ))
        })
        .collect()
}

fn created(letters: &str) -> Version {
    Version { lines: file(letters).into(), created: true, ..Version::default() }
}

/// An edit with one hunk, as an editor without line numbers reports it.
fn edited(letters: &str, removed: &str, added: &str) -> Version {
    let (lines, added) = (file(letters), file(added));
    let at = (0..lines.len()).filter(|at| !added.is_empty() && lines[*at..].starts_with(&added));
    let at = at.map(|at| at as u32).collect();
    let hunk =
        Hunk { at, added: added.len() as u32, removed: Image(file(removed)), follows: Vec::new() };
    Version { lines: lines.into(), hunks: Some(vec![hunk]), ..Version::default() }
}

fn based(version: Version, base: &str) -> Version {
    Version { base: Some(file(base).into()).into(), ..version }
}

/// A digit for each line's version, or a dot.
fn owners_of(versions: Vec<Version>, text: &[Line]) -> String {
    let owners = attribute(&versions.into(), text, &|_| None).owners.into_iter();
    owners
        .map(|owner| owner.map_or(".".into(), |owner| owner.version.index().to_string()))
        .collect()
}

fn owners(versions: Vec<Version>, letters: &str) -> String {
    owners_of(versions, &file(letters))
}

#[test]
fn an_edit_owns_what_it_added_and_nothing_that_a_person_did() {
    assert_eq!(owners(vec![], "ab"), "..");
    assert_eq!(owners(vec![created("abc"), edited("axc", "b", "x")], "axc"), "010");
    // The example in docs/architecture.md: a person adds p between the edits, and q after them.
    let versions = vec![edited("abx", "", "x"), edited("pabxy", "", "y")];
    assert_eq!(owners(versions, "pabqxy"), "....01");
}

#[test]
fn a_merge_keeps_the_owners_of_both_branches() {
    let versions = || vec![created("abc"), edited("xabc", "", "x"), edited("abcy", "", "y")];
    assert_eq!(owners(versions(), "xabcy"), "10002");
    assert_eq!(owners(versions(), "xabc"), "1000");
}

#[test]
fn a_copy_of_an_agents_line_is_not_the_agents() {
    assert_eq!(owners(vec![edited("axb", "", "x")], "axbx"), ".0..");
}

#[test]
fn only_the_base_tells_which_of_two_copies_is_new() {
    let edit = || edited("xabx", "", "x");
    let read = attribute(&vec![edit()].into(), &file("xabx"), &|_| Some(file("xab").into()));
    assert!(read.owners[3].is_some());
    assert_eq!(owners(vec![edit()], "xabx"), "....");
    assert_eq!(owners(vec![based(edit(), "xab")], "xabx"), "...0");
    attribute(&vec![created("xab"), edit()].into(), &file("xabx"), &|_| panic!("not needed"));
    assert_eq!(owners(vec![created("xab"), edit()], "xabx"), "0001");
}

#[test]
fn without_hunks_a_line_is_new_only_by_comparison_and_marked_so() {
    let whole = || Version { lines: file("axb").into(), ..Version::default() };
    assert_eq!(owners(vec![whole()], "axb"), "...");
    let found = attribute(&vec![based(whole(), "ab")].into(), &file("axb"), &|_| None).owners;
    assert_eq!(
        found.iter().map(|owner| owner.map(|it| it.inferred)).collect::<Vec<_>>(),
        [None, Some(true), None]
    );
}

#[test]
fn a_line_that_a_formatter_splits_keeps_its_owner() {
    let lines = Image::of("total = add(first_value, second_value)\n").0;
    let formatted =
        Image::of("total = add(\n    first_value,\n    second_value,\n)\nother = 1\n").0;
    assert_eq!(
        owners_of(vec![Version { lines: lines.into(), ..created("") }], &formatted),
        "0000."
    );
}

#[test]
fn a_hunk_that_does_not_fit_its_file_owns_nothing() {
    let hunk = Hunk { at: vec![u32::MAX], added: 3, ..Hunk::default() };
    assert_eq!(
        owners(vec![Version { hunks: Some(vec![hunk]), ..edited("ab", "", "") }], "ab"),
        ".."
    );
}

#[test]
fn a_removal_is_found_until_something_fills_its_place() {
    let found = |versions: &Versions, text| {
        removals(versions, &file(text), &|_| panic!("not needed"))
            .iter()
            .map(|it| (it.line, it.count))
            .collect::<Vec<_>>()
    };
    let recorded = vec![created("axyb"), edited("ab", "xy", "")].into();
    assert_eq!((found(&recorded, "pab"), found(&recorded, "apb")), (vec![(2, 2)], vec![]));

    let committed = vec![based(edited("ab", "x", ""), "axb")].into();
    assert_eq!(found(&committed, "ab"), [(1, 1)]);
    let unread = vec![edited("ab", "x", "")].into();
    let read = removals(&unread, &file("ab"), &|_| Some(file("axb").into()));
    assert_eq!(read, [Removal { version: 0_usize.into(), line: 1, count: 1 }]);
}

#[test]
fn a_change_of_indent_is_named_beside_the_owner() {
    let versions = vec![created("ab"), edited("a    b", "b", "    b")];
    assert_eq!(owners(versions.clone(), "a    b"), "00");
    assert_eq!(respacers(&versions.into(), &file("a    b")), [None, Some(1_usize.into())]);
}

#[test]
fn a_formatter_takes_no_line_even_when_it_sorts_them() {
    let swept = |before: &str, after: &str, style| Version {
        lines: file(after).into(),
        hunks: Some(crate::comparison::hunks(&file(before), &file(after), &Default::default())),
        style,
        ..Version::default()
    };
    let then = |style| vec![edited("pqx", "", "x"), swept("pqx", "xpqn", style)];
    assert_eq!(owners(then(Style::Written), "xpqn"), "1..1");
    assert_eq!(owners(then(Style::Mixed), "xpqn"), "0..1");
    assert_eq!(owners(then(Style::Formatting), "xpqn"), "0...");
}
