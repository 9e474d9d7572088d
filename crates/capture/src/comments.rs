//! Tells an edit that changed only comments, after which the tests need not run again.

use tracer_hosts::Replacement;
use tracer_model::{RepoPath, file_kinds};

const WITH_HASHES: [&str; 8] = ["py", "pyi", "rb", "pl", "r", "jl", "ex", "exs"];

pub(crate) fn are_all_that_changed(path: &RepoPath, replacements: &[Replacement]) -> bool {
    let marker = if WITH_HASHES.contains(&&*path.extension()) { "#" } else { "//" };
    let is_same = |change: &Replacement| code(&change.old, marker).eq(code(&change.new, marker));
    file_kinds::is_code(path) && !replacements.is_empty() && replacements.iter().all(is_same)
}

/// Block comments count as code, since a replacement may start or end within one.
fn code<'a>(text: &'a str, marker: &'a str) -> impl Iterator<Item = &'a str> {
    let without_comment = move |line: &'a str| {
        let is_outside_strings = |at: &usize| {
            ['"', '\'', '`']
                .iter()
                .all(|quote| line[..*at].matches(*quote).count().is_multiple_of(2))
        };
        let starts_a_word = |at: &usize| *at == 0 || line[..*at].ends_with([' ', '\t']);
        let start = line
            .match_indices(marker)
            .map(|(at, _)| at)
            .find(|at| starts_a_word(at) && is_outside_strings(at));
        line[..start.filter(|at| !line[*at..].starts_with("//go:")).unwrap_or(line.len())]
            .trim_end()
    };
    text.lines().map(without_comment).filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_follows_a_comments_marker_may_differ() {
        for (path, old, new, expected) in [
            ("a.go", "f()", "// Why.\nf() //nolint", true),
            ("a.py", "# Old\n", "\n# New\n", true),
            ("a.py", "f()", "# f()", false),
            ("a.py", "    f()", "f()", false),
            ("a.py", "a // 2", "a // 3", false),
            ("a.js", "f('a // b')", "f('a // c')", false),
            ("a.go", "", "//go:build ignore", false),
        ] {
            let change = Replacement { old: old.into(), new: new.into(), line: None };
            assert_eq!(are_all_that_changed(&path.into(), &[change]), expected, "{new}");
        }
    }
}
