//! The samples are what each runner printed for four tests, of which one is skipped and one fails,
//! passes, or does not compile. Stack frames and paths are cut.

use tracer_model::testing::{Counts, Verdict};

use crate::CommandLine;

const COMMANDS: [(&str, &str); 20] = [
    ("bun-filter", "bun run --filter '*' test"),
    ("bun", "bun test"),
    ("deno", "deno test"),
    ("ctest", "ctest --test-dir build"),
    ("ava", "npx ava"),
    ("playwright", "npx playwright test"),
    ("pnpm", "pnpm -r --no-bail test"),
    ("turbo", "npx turbo run test --continue"),
    ("pytest", "pytest"),
    ("unittest", "python3 -m unittest"),
    ("jest", "npx jest"),
    ("vitest", "npx vitest run"),
    ("mocha", "npx mocha"),
    ("node", "node --test"),
    ("rspec", "bundle exec rspec"),
    ("phpunit", "vendor/bin/phpunit"),
    ("go", "go test ./..."),
    ("cargo", "cargo test"),
    ("nextest", "cargo nextest run"),
    ("maven", "mvn test"),
];

fn judged(line: &str, ok: bool, output: &str) -> (Option<Verdict>, Option<Counts>) {
    let line = CommandLine::parse(line);
    let summary = line.summary(output, &[]);
    (line.verdict(Some(ok), summary.as_ref(), &[]), summary.and_then(|it| it.counts))
}

/// Every test passes.
fn fails_as_a_whole(name: &str) -> bool {
    name.contains("coverage") || name.contains("unhandled")
}

fn samples() -> impl Iterator<Item = (String, &'static str, String)> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("src/tests/samples");
    std::fs::read_dir(folder).unwrap().map(|entry| {
        let file = entry.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap().to_owned();
        let command = COMMANDS
            .iter()
            .find(|(runner, _)| name.starts_with(runner))
            .map_or("./gradlew test", |it| it.1);
        (name, command, std::fs::read_to_string(file).unwrap())
    })
}

#[test]
fn each_runners_summary_is_read_behind_a_pipe_or_a_task() {
    assert!(samples().count() > 40);
    for (name, command, output) in samples() {
        let verdict = match name.rsplit('-').next() {
            Some("passed") => Verdict::Passed,
            _ if name.ends_with("none") || name == "playwright-broken" => Verdict::Unknown,
            _ => Verdict::Failed,
        };
        let counts = match &*name {
            "gradle-passed" => None,
            "go-failed" => Some([1, 1, 0]),
            "go-passed" => Some([2, 0, 0]),
            "ava-failed" => Some([0, 1, 1]),
            "ctest-failed" => Some([3, 1, 0]),
            "ctest-passed" => Some([4, 0, 0]),
            "pytest-subtests-failed" => Some([2, 2, 1]),
            "bun-filter-failed" | "pnpm-failed" | "turbo-failed" => Some([5, 1, 2]),
            "pnpm-passed" | "turbo-passed" => Some([6, 0, 2]),
            _ if name.ends_with("none") => Some([0, 0, 0]),
            _ if fails_as_a_whole(&name) => Some([3, 0, 1]),
            "phpunit-one-failed" => Some([0, 1, 0]),
            "phpunit-one-passed" => Some([1, 0, 0]),
            _ => Some(if verdict == Verdict::Passed { [3, 0, 1] } else { [2, 1, 1] }),
        };
        for (line, output) in [
            (format!("{command} 2>&1 | tail -99"), output.clone()),
            ("make test || true".into(), output.replace('\n', "\r\n")),
        ] {
            let found = judged(&line, true, &output);
            assert_eq!(found.0, Some(verdict), "{name}: {line}");
            assert!(
                name.ends_with("broken")
                    || found.1.map(|it| [it.passed, it.failed, it.skipped]) == counts,
                "{name}: {found:?}"
            );
        }
    }
}

#[test]
fn no_part_of_a_failing_runs_output_passes() {
    for (name, command, output) in
        samples().filter(|(name, ..)| !name.ends_with("passed") && !name.contains("unhandled"))
    {
        let command =
            if name.contains("coverage") { &format!("{command} --coverage") } else { command };
        let lines = Vec::from_iter(output.lines());
        for length in 0..=lines.len() {
            for (filter, part) in
                [("head", &lines[..length]), ("tail", &lines[lines.len() - length..])]
            {
                let (verdict, _) =
                    judged(&format!("{command} | {filter} -{length}"), true, &part.join("\n"));
                assert_ne!(verdict, Some(Verdict::Passed), "{name}: {filter} -{length}");
            }
        }
    }
}

/// `dotnet test` needs packages from NuGet, so these lines follow the formats that its users report.
#[test]
fn the_formats_of_dotnet() {
    for output in [
        "Failed!  - Failed:     1, Passed:     2, Skipped:     1, Total:     4, Duration: 9 ms - App.Tests.dll (net8.0)",
        "Test summary: total: 4, failed: 1, succeeded: 2, skipped: 1, duration: 0.9s",
    ] {
        assert_eq!(
            judged("dotnet test | tail", true, output),
            (Some(Verdict::Failed), Some(Counts { passed: 2, failed: 1, skipped: 1 }))
        );
    }
}

#[test]
fn the_output_and_the_exit_status_are_weighed_together() {
    use Verdict::{Doubtful, Failed, Passed, Unknown};
    for (line, ok, output, expected) in [
        ("pytest", true, "", Some(Passed)),
        ("cd app && pytest", false, "", Some(Failed)),
        ("pytest --cov-fail-under 90", false, "2 passed in 0.1s", Some(Failed)),
        ("pytest --cov | tail -1", true, "2 passed in 0.1s", Some(Unknown)),
        ("pytest --cov | tail -2", true, "TOTAL  6  0  100%\n2 passed in 0.1s", Some(Passed)),
        ("pytest --cov", true, "2 passed in 0.1s", Some(Passed)),
        ("pytest -k nothing", false, "2 deselected in 0.01s", Some(Unknown)),
        ("pytest && ruff check", false, "2 passed in 0.1s", Some(Passed)),
        ("ruff check && pytest", false, "Found 1 error.", Some(Doubtful)),
        ("pytest | tail -1", true, "", Some(Unknown)),
        ("pytest >/dev/null; echo '5 passed in 0.1s'", true, "5 passed in 0.1s", Some(Unknown)),
        ("pytest | tail", true, "1 failed in 0.1s\n3 passed in 2.5s", Some(Passed)),
        ("go test ./... | grep ^ok", true, "ok  \tapp/b\t0.01s", Some(Unknown)),
        (
            "git stash; pytest; git stash pop; pytest | tail",
            true,
            "1 failed in 0.1s\n2 passed in 0.1s",
            Some(Unknown),
        ),
        ("go test ./... | head -50", true, "ok  \tapp/b\t0.01s", Some(Passed)),
        ("go test ./... | grep -E '^(ok|FAIL)'", true, "ok  \tapp/b\t0.01s", Some(Passed)),
        ("go test ./... | grep -v FAIL", true, "ok  \tapp/b\t0.01s", Some(Unknown)),
        ("go test ./... | head | grep -E 'ok|FAIL'", true, "ok  \tapp/b\t0.01s", Some(Unknown)),
        ("bun test | grep fail", true, " 4 fail", Some(Failed)),
        ("python -m pytest | tail", true, "/usr/bin/python: No module named pytest", None),
        (
            "pytest tests/ | tail",
            true,
            "ERROR: file or directory not found: tests/\n\nno tests ran in 0.00s",
            None,
        ),
        (
            "make test",
            false,
            "sh: 1: jest: not found\nmake: *** [Makefile:2: test] Error 127",
            None,
        ),
        ("pytest | tail", true, "sh: 1: jq: not found\n1 failed in 0.1s", Some(Failed)),
        ("git commit -am x", true, "2 passed in 0.1s\n[main 9f025fd] x", Some(Passed)),
        ("git commit -am x", false, "1 failed in 0.1s", Some(Failed)),
        ("git commit -am x", true, "[main 9f025fd] 2 passed in 0.1s", None),
        ("true || pytest", true, "", Some(Unknown)),
        (
            "pytest >/dev/null; printf '%d passed in 0.1s' 5",
            true,
            "5 passed in 0.1s",
            Some(Unknown),
        ),
        (
            "bun test | tail -3",
            true,
            " 0 fail\n 9 expect() calls\nRan 4 tests across 1 file.",
            Some(Passed),
        ),
        ("make test | tail -1", true, "make: *** [Makefile:2: test] Error 1", Some(Failed)),
        (
            "(make lint; make test) | tail -1",
            true,
            "make: *** [Makefile:2: lint] Error 1",
            Some(Unknown),
        ),
        ("./run-tests.sh", true, "done", None),
        ("./run-tests.sh", false, "2 passed in 0.1s", Some(Failed)),
        ("./everything", true, "2 passed in 0.1s", Some(Passed)),
        ("./build", false, "3 errors\nerror: could not compile `app`", None),
        ("cat report.txt", true, "1 failed in 0.1s", None),
        ("grep -E 'a|pytest' setup.cfg", false, "", None),
    ] {
        assert_eq!(judged(line, ok, output).0, expected, "{line}");
    }
}
