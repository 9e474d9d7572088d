//! Counts the tests, skips and assertions in a file, by the words that the usual frameworks have for
//! them. What is commented out does not count.

use tracer_hosts::Replacement;
use tracer_model::testing::Census;
use tracer_model::{RepoPath, file_kinds};

#[rustfmt::skip]
const TEST_STARTS: &[&str] = &[
    "def test", "async def test", "func Test", "t.Run(", "it(", "it ", "it.each", "it.skip", "it.only", "it.todo", "xit(", "xit ",
    "test(", "test \"", "test '", "test.each", "test.skip(", "test.only(", "test.todo(", "xtest(", "specify ", "#[test]",
    "#[tokio::test", "#[rstest", "#[Test]", "@Test", "@ParameterizedTest", "[Fact", "[Theory", "[Test]", "[TestCase", "[TestMethod",
    "public function test", "function test",
];
const SKIP_STARTS: &[&str] = &[
    "xit(",
    "xit ",
    "xtest(",
    "xdescribe",
    "xcontext",
    "skip ",
    "skip(",
    "pending",
    "fit(",
    "fdescribe",
    "@skip",
    "[Ignore",
];
#[rustfmt::skip]
const SKIPS: &[&str] = &[
    "unittest.skip", "SkipTest", "skipTest(", "expectedFailure", "mark.skip", "mark.xfail", "pytest.skip(", "pytest.xfail(", "t.Skip",
    "#[ignore", "it.skip", "test.skip", "describe.skip", "this.skip(", "t.skip(", "it.todo", "test.todo", "it.only", "test.only",
    "describe.only", "test.failing", "it.failing", "test.fails", "it.fails", "skip: true", "@Ignore", "@Disabled", "(Skip =", "(Skip=",
    "markTestSkipped", "markTestIncomplete", "collect_ignore",
];
const ASSERTIONS: &[&str] = &[
    "assert", "Assert", "expect(", "expect {", "require.", "t.Error", "t.Fatal", ".should",
    ".Should", "raises(",
];
/// As they stand without spaces, in lower case.
const CANNOT_FAIL: &[&str] = &[
    "asserttrue",
    "assert!(true)",
    "asserttrue(true)",
    "assert(true)",
    "assert.ok(true)",
    "assert.true(true)",
    "expect(true).tobe(true)",
];
/// Undoing each replacement searches the whole file.
const MOST_UNDONE: usize = 200;

pub(crate) fn of(path: &RepoPath, text: &str) -> Census {
    let mut census = Census::default();
    if !file_kinds::may_hold_tests(path) {
        return census;
    }
    // Above its tests, a file of Rust has assertions of another kind.
    let start = if file_kinds::is_test(path) {
        0
    } else {
        text.find("#[cfg(test)]").or(text.find("#[test]")).unwrap_or(text.len())
    };
    let (mut closer, mut follows_a_start, mut previous) = (None, false, "");
    census.skips += i32::from(text.starts_with("//go:build ignore"));
    for line in text[start..].lines().map(str::trim).filter(|line| !line.is_empty()) {
        if let Some(end) = closer {
            closer = closer.filter(|_| !line.contains(end));
            continue;
        }
        let opened = [("/*", "*/"), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("=begin", "=end")]
            .into_iter()
            .find_map(|(open, end)| Some((line.strip_prefix(open)?, end)));
        // A string that an earlier line has opened ends at the start of a line too.
        let opened = opened.filter(|(rest, _)| !rest.starts_with([')', ',', '.']));
        closer = opened.filter(|(rest, end)| !rest.contains(end)).map(|(_, end)| end);
        closer = closer.or(["\"\"\"", "'''"].into_iter().find(|fence| {
            opened.is_none() && !line.starts_with(fence) && line.matches(fence).count() == 1
        }));
        if opened.is_some()
            || line.starts_with("//")
            || (line.starts_with('#') && !line.starts_with("#["))
        {
            continue;
        }
        let starts_with = |list: &[&str]| list.iter().any(|start| line.starts_with(start));
        let is_start =
            starts_with(TEST_STARTS) || (line.starts_with('@') && line.contains(" @Test"));
        let leaves_at_once = follows_a_start && line.trim_end_matches(';') == "return";
        census.tests += i32::from(is_start);
        census.skips += i32::from(
            leaves_at_once
                || starts_with(SKIP_STARTS)
                || SKIPS.iter().any(|skip| line.contains(skip)),
        );
        let is_error_check = previous.contains("err != nil") || line.contains(".NoError(");
        *if is_error_check { &mut census.error_checks } else { &mut census.assertions } +=
            i32::from(is_assertion(line));
        previous = line;
        // In Rust, Java and C#, the function's own line comes after its mark.
        follows_a_start = is_start || (follows_a_start && line.ends_with('{'));
    }
    census
}

fn is_assertion(line: &str) -> bool {
    let is_import = ["import ", "from ", "use ", "using ", "const assert", "\""]
        .iter()
        .any(|start| line.starts_with(start));
    !is_import && ASSERTIONS.iter().any(|word| line.contains(word)) && {
        let squeezed =
            line.split(" #").next().unwrap_or(line).replace([' ', ';'], "").to_lowercase();
        !CANNOT_FAIL.iter().any(|end| squeezed.ends_with(end)) && !squeezed.ends_with("ortrue")
    }
}

/// The file before the replacements, but for where the lines stood that were only removed.
pub(crate) fn undone(text: &str, replacements: &[Replacement]) -> Option<String> {
    let undo = |text: String, change: &Replacement| match change.new.trim().is_empty() {
        true => Some([&*text, "\n", &change.old].concat()),
        false => text.contains(&change.new).then(|| text.replacen(&change.new, &change.old, 1)),
    };
    (replacements.len() <= MOST_UNDONE)
        .then(|| replacements.iter().try_fold(text.to_owned(), undo))?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_of_weakening_a_test_shows_in_the_counts() {
        let python = "def test_a():\n    assert f() == 1\n";
        let go = "func TestA(t *testing.T) {\n\tif f() != 1 {\n\t\tt.Fatal(\"no\")\n\t}\n}\n";
        let js = "it('a', () => {\n  expect(f()).toBe(1);\n});\n";
        let rust = "fn f() { assert!(g()); }\n#[cfg(test)]\nmod tests {\n#[test]\nfn a() {\nassert_eq!(f(), 1);\n}\n}\n";
        let java = "@Test\nvoid a() {\n  assertEquals(1, f());\n}\n";
        for (path, text, old, new, expected) in [
            ("test_a.py", python, "1", "2", [0, 0, 0]),
            ("test_a.py", python, "def", "@pytest.mark.xfail\ndef", [0, 1, 0]),
            ("test_a.py", python, "def test", "def _test", [-1, 0, 0]),
            ("test_a.py", python, "assert f() == 1", "assert True", [0, 0, -1]),
            ("test_a.py", python, "    assert", "    # assert", [0, 0, -1]),
            ("test_a.py", python, "    assert", "    return\n    assert", [0, 1, 0]),
            ("a_test.go", go, "\tif", "\tt.Skip()\n\tif", [0, 1, 0]),
            ("a_test.go", go, "t.Fatal", "t.Log", [0, 0, -1]),
            ("a_test.go", go, "\tif", "\tif err != nil {\n\t\tt.Fatal(err)\n\t}\n\tif", [0, 0, 0]),
            ("a.spec.ts", js, "it(", "it.skip(", [0, 1, 0]),
            ("a.test.js", js, js, &format!("/*\n{js}*/\n"), [-1, 0, -1]),
            ("src/a.rs", rust, "#[test]", "#[test]\n#[ignore]", [0, 1, 0]),
            ("src/a.rs", rust, "assert!(g());", "", [0, 0, 0]),
            ("ATest.java", java, "@Test", "@Disabled @Test", [0, 1, 0]),
            ("app.py", python, "assert", "print", [0, 0, 0]),
        ] {
            let Census { tests, skips, assertions, .. } =
                of(&path.into(), &text.replacen(old, new, 1)) - of(&path.into(), text);
            assert_eq!([tests, skips, assertions], expected, "{path}: {new}");
        }
    }
}
