use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::command_line::CommandLine;

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    " ", " ", " ", "\n", "\r\n", "\t", ";", ";;", "&", "&&", "|", "||", "|&", "(", ")", "((", "))",
    "{ ", "; }", "$(", "${", "}", "$((", "`", "'", "\"", "$'", "\\", "\\\n", "#", "<", ">", ">&",
    "2>", "99999999999>", "<<", "<<-", "<<<", "<<E\n", "\nE\n", "''", "<(", "! ", "[[ ", " ]]", "a[",
    "if ", "; then ", "; fi", "for a in ", "; do ", "; done", "case a in ", " esac", "a=", "é", "~",
    "echo ", "echo ", "tee a", "pytest ", "make all", "rm ", "ls ", "sh -c ", "ssh a ", "a", "...",
];

fn soup() -> impl Strategy<Value = String> {
    prop::collection::vec(select(FRAGMENTS), 0..14).prop_map(|fragments| fragments.concat())
}

/// Valid lines, in which all of `SECRET` is text that is written to a file.
fn valid_line() -> impl Strategy<Value = String> {
    let simple = select(vec![
        "pytest -k 'a|b'",
        "ls é",
        "rm 'a b'",
        "git stash",
        "echo make all",
        "echo \"it's SECRET $(pytest)\" >> a",
        "printf 'SECRET; rm b'|sudo tee a",
        "{ echo SECRET; } &> a",
        "cat > a <<< SECRET",
        "{ cat <<'E' > a\n) it's \"SECRET\nE\n}",
    ]);
    simple.prop_map(String::from).prop_recursive(4, 12, 2, |inner| {
        let shapes = select(vec![
            "{ A; } && { B; }",
            "{ A; } || { B; }",
            "{ A; } | { B; }",
            "A\nB",
            "( A ) & B",
            "if A; then B; fi",
            "for a in b; do A; done > c",
            "ls \"$( A )\" <( B )",
            "bash -c Q",
        ]);
        (shapes, inner.clone(), inner).prop_map(|(shape, a, b)| {
            let fill = |letter| match letter {
                'A' => a.clone(),
                'B' => b.clone(),
                'Q' => format!("'{}'", a.replace('\'', r"'\''")),
                _ => letter.into(),
            };
            shape.chars().map(fill).collect()
        })
    })
}

/// Checks that storing changes no answer, and that storing again changes nothing.
fn checked_storage(text: &str) -> String {
    let configured = ["make all".into()];
    let answers = |line: &CommandLine| {
        let tests = (line.runs_tests(&configured), line.test_status(&configured));
        let removed: Vec<String> = line.removed_paths().map(String::from).collect();
        (
            line.for_storage(&configured),
            line.is_understood(),
            tests,
            line.may_write(&configured),
            removed,
        )
    };
    let original = answers(&CommandLine::parse(text));
    assert_eq!(answers(&CommandLine::parse(&original.0)), original, "{text:.200}");
    original.0
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 3000, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_the_answers_of_its_stored_form(text in soup()) {
        checked_storage(&text);
    }

    #[test]
    fn written_text_is_never_stored(line in valid_line()) {
        prop_assert!(CommandLine::parse(&line).is_understood());
        prop_assert!(!checked_storage(&line).contains("SECRET"));
    }

    #[test]
    fn a_damaged_line_gives_the_answers_of_its_stored_form(
        line in valid_line(), at in 0..200usize, damage in select(FRAGMENTS),
    ) {
        let (start, end) = line.split_at(line.floor_char_boundary(at % line.len()));
        checked_storage(&format!("{start}{damage}{end}"));
    }
}

/// A test's thread has a stack of 2 MiB. Exponential time would show as a test that never ends.
#[test]
fn nesting_of_any_depth_is_survived() {
    for (open, close) in [
        ("(", ")"),
        ("( ", " )"),
        ("$(", ")"),
        ("\"$(", ")\""),
        ("${a:-", "}"),
        ("$((", "))"),
        ("{ ", "; }"),
        ("cat <(", ")"),
        ("a() { ", "; }"),
        ("if ", "; then a; fi"),
        ("if echo fi; then ", "; fi"),
        ("while a; do ", "; done"),
        ("case a in b) ", "\nesac"),
        ("coproc ", ""),
        ("[[ ! ", " ]]"),
        ("[[ a =~ ( ", ""),
        ("! ", ""),
        ("a[", "]"),
        ("a && ", ""),
        ("a | ", ""),
    ] {
        for depth in [4, 8, 24, 48, 3000, 20_000] {
            checked_storage(&open.repeat(depth));
            checked_storage(&format!("{}a{}", open.repeat(depth), close.repeat(depth)));
        }
    }
}
