//! Finds the summaries of test runners in a command's output. It is often cut by `tail`, `head` or
//! `grep`, so each line is read by itself.

use tracer_model::testing::{Counts, Report};

/// No summary is longer.
const LONGEST_LINE: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Reading {
    pub runner: &'static str,
    pub report: Report,
    pub counts: Option<Counts>,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Of a whole run.
    Total,
    /// Of one of a run's binaries, modules or kinds of result. They add up.
    Part,
    /// Of a single test, which counts only where there is no total and no part.
    Test,
    Package,
}

type Reader = fn(&str, &[&str]) -> Option<Reading>;

const READERS: [Reader; 11] = [
    go,
    cargo,
    nextest,
    jest_or_vitest,
    phpunit,
    maven,
    gradle,
    dotnet,
    rspec,
    mocha_or_node,
    pytest,
];

pub(crate) fn read(output: &str) -> Vec<Reading> {
    let (mut readings, mut ran) = (Vec::new(), None);
    let is_unloaded = output.contains("unittest.loader._FailedTest");
    for line in
        output.split(['\n', '\r']).filter(|line| !line.is_empty() && line.len() <= LONGEST_LINE)
    {
        let line = anstream::adapter::strip_str(line).to_string();
        let line = without_task_name(&line);
        let words = Vec::from_iter(
            line.split([' ', '\t', ',', ';', '|', '(', ')', '=']).filter(|word| !word.is_empty()),
        );
        match words[..] {
            ["Ran", count, "test" | "tests", "in", _] => ran = count.parse().ok(),
            _ => readings.extend(
                unittest(&words, &mut ran, is_unloaded)
                    .or_else(|| READERS.iter().find_map(|read| read(line, &words))),
            ),
        }
    }
    readings
}

/// Task runners put `[test] ` or `web:test: ` before each line, and Maven its level.
fn without_task_name(line: &str) -> &str {
    let is_name = |word: &str| {
        (word.starts_with('[') && word.ends_with(']')) || word.ends_with("test:") && word.len() > 5
    };
    line.split_once(' ').filter(|(first, _)| is_name(first)).map_or(line, |(_, rest)| rest)
}

/// The sum of the numbers that stand before one of the names, as in `3 passed`.
fn before(words: &[&str], names: &str) -> u32 {
    sum(words.windows(2).map(|pair| (pair[1], pair[0])), names)
}

/// The same for those after one, as in `Passed: 3`.
fn after(words: &[&str], names: &str) -> u32 {
    sum(words.windows(2).map(|pair| (pair[0], pair[1])), names)
}

fn sum<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>, names: &str) -> u32 {
    let named = pairs.filter(|(name, _)| {
        names.split(' ').any(|known| name.trim_end_matches([':', '.']).eq_ignore_ascii_case(known))
    });
    named
        .filter_map(|(_, number)| number.trim_end_matches('.').parse().ok())
        .fold(0, u32::saturating_add)
}

fn is_number(word: &str) -> bool {
    word.parse::<u32>().is_ok()
}

fn counted(
    runner: &'static str,
    kind: Kind,
    [passed, failed, skipped]: [u32; 3],
) -> Option<Reading> {
    let report = match (passed, failed) {
        (_, 1..) => Report::Failed,
        (1.., _) => Report::Passed,
        _ => Report::Empty,
    };
    Some(Reading { runner, report, counts: Some(Counts { passed, failed, skipped }), kind })
}

/// For a runner that gives the total in place of those that passed.
fn of_total(
    runner: &'static str,
    kind: Kind,
    [total, failed, skipped]: [u32; 3],
) -> Option<Reading> {
    counted(runner, kind, [total.saturating_sub(failed).saturating_sub(skipped), failed, skipped])
}

fn said(runner: &'static str, report: Report) -> Option<Reading> {
    Some(Reading { runner, report, counts: None, kind: Kind::Part })
}

fn unittest(words: &[&str], ran: &mut Option<u32>, is_unloaded: bool) -> Option<Reading> {
    let failed = after(words, "failures errors successes").saturating_sub(
        words.windows(3).find(|it| it[0] == "expected").map_or(0, |it| after(it, "failures")),
    );
    let is_end = match words {
        ["OK", ..] => ran.is_some(),
        ["FAILED", "failures" | "errors" | "unexpected", ..] => true,
        _ => false,
    };
    let total = ran.take_if(|_| is_end).or(is_end.then_some(0))?;
    let reading = of_total("unittest", Kind::Total, [total, failed, after(words, "skipped")])?;
    Some(if is_unloaded && after(words, "failures") == 0 {
        Reading { report: Report::Unbuilt, ..reading }
    } else {
        reading
    })
}

fn pytest(line: &str, words: &[&str]) -> Option<Reading> {
    const NAMES: &str = "passed failed skipped error errors xfailed xpassed deselected warning warnings rerun flaky";
    let counts = &words[..words.iter().position(|word| *word == "in").unwrap_or(words.len())];
    let is_count = |pair: &[&str]| {
        pair.len() == 2 && is_number(pair[0]) && NAMES.split(' ').any(|name| name == pair[1])
    };
    let has_time = counts.len() < words.len();
    match counts {
        ["FAILED", id, ..] if id.contains(".py::") => counted("pytest", Kind::Test, [0, 1, 0]),
        ["no", "tests", "ran"] => counted("pytest", Kind::Total, [0; 3]),
        // Compilers and linters count errors and warnings too.
        _ if counts.is_empty()
            || !counts.chunks(2).all(is_count)
            || !(line.ends_with(['s', '=', ')']) && has_time
                || before(counts, "passed failed") > 0) =>
        {
            None
        }
        _ if has_time
            && !words
                .get(counts.len() + 1)
                .is_some_and(|time| time.starts_with(char::is_numeric) && time.contains('.')) =>
        {
            None
        }
        _ => {
            let reading = counted(
                "pytest",
                Kind::Total,
                [
                    before(counts, "passed xpassed"),
                    before(counts, "failed error errors"),
                    before(counts, "skipped xfailed"),
                ],
            )?;
            let is_unbuilt =
                before(counts, "passed failed") == 0 && reading.report == Report::Failed;
            Some(if is_unbuilt { Reading { report: Report::Unbuilt, ..reading } } else { reading })
        }
    }
}

fn go(line: &str, words: &[&str]) -> Option<Reading> {
    let is_time = |word: &str| {
        word == "cached" || word.strip_suffix('s').is_some_and(|time| time.parse::<f32>().is_ok())
    };
    match words {
        // Subtests are indented, and count with their parents. Any that fails is worth hearing of.
        ["---", "FAIL:", ..] if line.starts_with(' ') => {
            Some(Reading { kind: Kind::Test, ..said("go", Report::Failed)? })
        }
        _ if line.starts_with(' ') => None,
        ["---", "PASS:", ..] => counted("go", Kind::Test, [1, 0, 0]),
        ["---", "FAIL:", ..] => counted("go", Kind::Test, [0, 1, 0]),
        ["---", "SKIP:", ..] => counted("go", Kind::Test, [0, 0, 1]),
        ["ok", _, time, ..] if is_time(time) => {
            counted("go", Kind::Package, [(!line.ends_with("[no tests to run]")).into(), 0, 0])
        }
        ["FAIL", _, "[build" | "[setup", "failed]"] => said("go", Report::Unbuilt),
        ["FAIL", _, time] if is_time(time) => counted("go", Kind::Package, [0, 1, 0]),
        // It follows a failure of either kind, and does not tell which.
        ["FAIL"] => Some(Reading { kind: Kind::Package, ..said("go", Report::Failed)? }),
        _ => None,
    }
}

fn cargo(line: &str, words: &[&str]) -> Option<Reading> {
    match words {
        ["test", "result:", ..] => counted(
            "cargo",
            Kind::Part,
            [before(words, "passed"), before(words, "failed"), before(words, "ignored")],
        ),
        ["test", _, "...", "FAILED"] => counted("cargo", Kind::Test, [0, 1, 0]),
        ["error:", "could", "not", "compile", ..] => said("cargo", Report::Unbuilt),
        ["error:", "test" | "doctest", "failed", ..] | ["error:", "test", "run", "failed"] => {
            said("cargo", Report::Failed)
        }
        ["error:", _, "target" | "targets", "failed:"] if line.starts_with("error") => {
            said("cargo", Report::Failed)
        }
        _ => None,
    }
}

fn nextest(_: &str, words: &[&str]) -> Option<Reading> {
    let counts =
        [before(words, "passed"), before(words, "failed timed exec"), before(words, "skipped")];
    (words.first() == Some(&"Summary") && words.contains(&"run:"))
        .then(|| counted("cargo", Kind::Total, counts))?
}

fn jest_or_vitest(_: &str, words: &[&str]) -> Option<Reading> {
    let counts = [before(words, "passed"), before(words, "failed"), before(words, "skipped todo")];
    match words {
        ["Tests:", .., "total"] => counted("jest", Kind::Total, counts),
        ["Tests", count, "passed" | "failed" | "skipped" | "todo", ..] if is_number(count) => {
            counted("vitest", Kind::Total, counts)
        }
        // A file that does not load has no tests to count.
        ["Test", "Suites:", _, "failed", ..] => said("jest", Report::Unbuilt),
        ["Test", "Files", _, "failed", ..] => said("vitest", Report::Unbuilt),
        _ => None,
    }
}

fn mocha_or_node(line: &str, words: &[&str]) -> Option<Reading> {
    let only = |at: usize, count: &str| {
        Some(std::array::from_fn(|own| if own == at { count.parse().unwrap_or(0) } else { 0 }))
            .filter(|_| is_number(count))
    };
    match words {
        [count, "passing", ..] if words.len() <= 3 => counted("mocha", Kind::Part, only(0, count)?),
        [count, "failing"] => counted("mocha", Kind::Part, only(1, count)?),
        [count, "pending"] => counted("mocha", Kind::Part, only(2, count)?),
        _ if line.starts_with(' ') => None,
        ["#" | "ℹ", "pass", count] => counted("node", Kind::Part, only(0, count)?),
        ["#" | "ℹ", "fail" | "cancelled", count] => counted("node", Kind::Part, only(1, count)?),
        ["#" | "ℹ", "skipped" | "todo", count] => counted("node", Kind::Part, only(2, count)?),
        ["✖", "failing", "tests:"] => said("node", Report::Failed),
        _ => None,
    }
}

fn rspec(line: &str, words: &[&str]) -> Option<Reading> {
    match words {
        [_, "example" | "examples", _, "failure" | "failures", ..]
            if line.ends_with("outside of examples") =>
        {
            said("rspec", Report::Unbuilt)
        }
        [_, "example" | "examples", _, "failure" | "failures", ..] => of_total(
            "rspec",
            Kind::Total,
            [
                before(words, "example examples"),
                before(words, "failure failures"),
                before(words, "pending"),
            ],
        ),
        ["rspec", place, "#", ..] if place.starts_with("./") => {
            counted("rspec", Kind::Test, [0, 1, 0])
        }
        _ => None,
    }
}

fn phpunit(_: &str, words: &[&str]) -> Option<Reading> {
    match words {
        ["OK", _, "test" | "tests", _, "assertion" | "assertions"] => {
            counted("phpunit", Kind::Total, [before(words, "test tests"), 0, 0])
        }
        ["Tests:", _, "Assertions:", ..] => of_total(
            "phpunit",
            Kind::Total,
            [
                after(words, "Tests"),
                after(words, "Failures Errors"),
                after(words, "Skipped Incomplete"),
            ],
        ),
        _ => None,
    }
}

fn maven(line: &str, words: &[&str]) -> Option<Reading> {
    match words {
        ["Tests", "run:", ..] => {
            let kind = if line.contains("Time elapsed") { Kind::Test } else { Kind::Part };
            of_total(
                "maven",
                kind,
                [after(words, "run"), after(words, "Failures Errors"), after(words, "Skipped")],
            )
        }
        ["BUILD", "SUCCESS"] => said("maven", Report::Passed),
        ["COMPILATION", "ERROR", ..] => said("maven", Report::Unbuilt),
        ["Failed", "to", "execute", "goal", goal, ..] if goal.contains("compiler") => {
            said("maven", Report::Unbuilt)
        }
        ["Failed", "to", "execute", "goal", goal, ..]
            if goal.contains("surefire") || goal.contains("failsafe") =>
        {
            said("maven", Report::Failed)
        }
        // The last line of every failed build, and all that a short tail shows of one.
        [.., link] if link.ends_with("/MojoFailureException") => {
            Some(Reading { kind: Kind::Package, ..said("maven", Report::Failed)? })
        }
        _ => None,
    }
}

fn gradle(line: &str, words: &[&str]) -> Option<Reading> {
    match words {
        [_, "test" | "tests", "completed", ..] => of_total(
            "gradle",
            Kind::Part,
            [before(words, "test tests"), before(words, "failed"), before(words, "skipped")],
        ),
        ["BUILD", "SUCCESSFUL", "in", ..] => said("gradle", Report::Passed),
        ["Execution", "failed", "for", "task", _] if line.contains("compile") => {
            said("gradle", Report::Unbuilt)
        }
        ["BUILD", "FAILED", "in", ..] => {
            Some(Reading { kind: Kind::Package, ..said("gradle", Report::Failed)? })
        }
        _ => None,
    }
}

fn dotnet(_: &str, words: &[&str]) -> Option<Reading> {
    let counts =
        [after(words, "Passed succeeded"), after(words, "Failed"), after(words, "Skipped")];
    match words {
        ["Passed!" | "Failed!", "-", "Failed:", ..] => counted("dotnet", Kind::Part, counts),
        ["Test", "summary:", "total:", ..] => counted("dotnet", Kind::Total, counts),
        ["Test", "Run", "Successful."] | ["Test", "run", "summary:", "Passed!", ..] => {
            said("dotnet", Report::Passed)
        }
        ["Test", "Run", "Failed."] | ["Test", "run", "summary:", "Failed!", ..] => {
            said("dotnet", Report::Failed)
        }
        [_, _, _, ":", "error", code, ..] if code.starts_with("CS") => {
            said("dotnet", Report::Unbuilt)
        }
        _ => None,
    }
}
