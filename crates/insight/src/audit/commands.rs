//! What can be told from a shell command's text: whether it runs tests, and whether it may write.

use tracer_model::paths;

const RUNNERS: &[&str] = &[
    "pytest",
    "py.test",
    "unittest",
    "doctest",
    "nose2",
    "tox",
    "nox",
    "jest",
    "vitest",
    "mocha",
    "ava",
    "karma",
    "jasmine",
    "cypress",
    "rspec",
    "cucumber",
    "phpunit",
    "pest",
    "ctest",
    "bats",
    "prove",
    "nextest",
    "gotestsum",
    "ginkgo",
    "busted",
    "behave",
    "invoke-pester",
];
/// These run the script that they are given.
const INTERPRETERS: &[&str] =
    &["python", "py", "node", "tsx", "ts-node", "ruby", "php", "perl", "bash", "sh", "zsh", "pwsh"];
const READ_ONLY: &[&str] = &[
    "ls", "cat", "head", "tail", "grep", "rg", "wc", "pwd", "cd", "echo", "which", "tree", "stat",
    "file", "diff", "less", "true", "sleep", "test", "[", "printf", "export", "source",
];
const GIT_READ_ONLY: &[&str] =
    &["status", "diff", "log", "show", "blame", "grep", "branch", "add", "push", "rev-parse"];
/// These take a test's name or folder as a mere file name.
const FILE_TOOLS: &[&str] = &[
    "git", "gh", "rm", "mv", "cp", "mkdir", "touch", "sed", "awk", "find", "chmod", "tee", "curl",
];
/// So do these, which are often run through another program.
const LINTERS: &[&str] = &[
    "ruff", "black", "mypy", "eslint", "prettier", "flake8", "pylint", "isort", "rustfmt", "gofmt",
    "clippy",
];

/// The simple commands of a command line, as words. Quoting is ignored.
fn simple_commands(line: &str) -> impl Iterator<Item = Vec<&str>> {
    let parts = line.split(['|', ';', '\n']).flat_map(|part| part.split("&&"));
    let commands = parts.map(|part| {
        let words = part.split_whitespace().map(|word| word.trim_matches(['"', '\'', '(', ')']));
        words.skip_while(|word| word.contains('=')).collect::<Vec<_>>()
    });
    commands.filter(|words| !words.is_empty())
}

fn program(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    name.trim_end_matches(".exe").trim_end_matches(".cmd").into()
}

fn is_test(words: &[&str], configured: &[String]) -> bool {
    let line = words.join(" ");
    if configured.iter().any(|command| !command.trim().is_empty() && line.contains(command.trim()))
    {
        return true;
    }
    let names: Vec<String> = words.iter().map(|word| program(word)).collect();
    let has = |list: &[&str]| names.iter().any(|name| list.contains(&&**name));
    let only_prepares = words
        .iter()
        .any(|word| matches!(*word, "--no-run" | "--collect-only" | "--version" | "--help"));
    let is_task = |name: &String| {
        matches!(&**name, "test" | "tests" | "--test" | "spec" | "e2e")
            || ["test:", "test-"].iter().any(|start| name.starts_with(start))
            || name.ends_with(":test")
    };
    let is_build_tool = has(&["make", "just", "mvn", "mvnw", "gradle", "gradlew", "task", "rake"]);
    let is_checking = is_build_tool
        && (has(&["check", "verify", "ci"]) || names.iter().any(|name| name.ends_with("test")));
    if words.starts_with(&["docker", "build"])
        || READ_ONLY.contains(&&*names[0])
        || FILE_TOOLS.contains(&&*names[0])
        || only_prepares
    {
        return false;
    }
    let interpreted = INTERPRETERS
        .contains(&names[0].trim_end_matches(|last: char| last == '.' || last.is_ascii_digit()));
    let script = words.iter().skip(interpreted.into()).find(|word| !word.starts_with('-'));
    let is_test_script = script.is_some_and(|script| {
        let mut parts = script.split(|letter: char| !letter.is_alphanumeric());
        parts.any(|part| matches!(part, "test" | "tests" | "spec" | "runtests" | "ci"))
    });
    let installs = has(&["install", "add", "uninstall", "i"]) && !names.iter().any(is_task);
    !installs
        && !has(LINTERS)
        && (has(RUNNERS)
            || names[1..].iter().any(is_task)
            || is_checking
            || is_test_script
            || matches!(words, ["npm" | "cargo", "t", ..]))
}

pub(super) fn runs_tests(line: &str, configured: &[String]) -> bool {
    simple_commands(line).any(|words| is_test(&words, configured))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Status {
    /// The line's exit status is that of its tests.
    OfTests,
    /// As in `pytest && ruff`, a failure may be another command's.
    Shared,
    /// As in `pytest | tail`, the status says nothing of the tests.
    Hidden,
}

pub(super) fn status(line: &str, configured: &[String]) -> Status {
    let last = line.trim().rsplit(['|', ';', '\n']).next().unwrap_or_default();
    let commands: Vec<Vec<&str>> = simple_commands(last).collect();
    let Some(tests) = commands.iter().rposition(|words| is_test(words, configured)) else {
        return Status::Hidden;
    };
    let cannot_fail = |words: &Vec<&str>| ["echo", "printf", "true"].contains(&words[0]);
    // Tests of stashed code are meant to fail.
    let is_of_other_code =
        commands[..tests].iter().any(|words| words.starts_with(&["git", "stash"]));
    if commands[tests + 1..].iter().all(cannot_fail) && !is_of_other_code {
        Status::OfTests
    } else {
        Status::Shared
    }
}

fn removals(line: &str) -> impl Iterator<Item = Vec<&str>> {
    simple_commands(line)
        .filter(|words| ["rm", "del", "remove-item"].contains(&&*program(words[0])))
}

pub(super) fn is_removal(line: &str) -> bool {
    removals(line).next().is_some()
}

/// Whether the line removes a file of this name, or a folder above it.
pub(super) fn removes(line: &str, path: &str) -> bool {
    removals(line).flatten().any(|word| {
        paths::file_name(word) == paths::file_name(path) || paths::below(word, path).is_some()
    })
}

pub(super) fn may_write(line: &str, configured: &[String]) -> bool {
    let redirects = line
        .replace("2>&1", "")
        .replace("/dev/null", "&")
        .split('>')
        .skip(1)
        .any(|to| !to.trim_start().starts_with('&'));
    let is_harmless = |words: Vec<&str>| match (&*program(words[0]), words.get(1)) {
        ("git", Some(verb)) => GIT_READ_ONLY.contains(verb),
        (name, _) if READ_ONLY.contains(&name) => true,
        _ => {
            is_test(&words, configured)
                && !words.iter().any(|word| *word == "-u" || word.contains("update"))
        }
    };
    redirects || !simple_commands(line).all(is_harmless)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn knows_test_commands() {
        for line in [
            "cargo test --workspace",
            "cargo nextest run",
            "cd api && python3 -m pytest -q 2>&1 | tail",
            "go test ./...",
            "CI=1 npm run test:unit",
            "npx vitest run",
            "./gradlew integrationTest",
            "mvn -q verify",
            "make check",
            "python3.11 test_app.py",
            "uv run pytest",
            "bash scripts/run-tests.sh",
            "node --test",
            ".ci/run",
            "docker compose run web bundle exec rspec",
            "dotnet test",
            r".venv\Scripts\pytest.exe",
            "npm t",
            "cargo t",
        ] {
            assert!(runs_tests(line, &[]), "{line}");
        }
        for line in [
            "cargo check",
            "cargo test --no-run",
            "git commit -m 'fix test'",
            "cat tests/a.py",
            "pip install pytest",
            "ruff check tests",
            "uv run ruff check tests",
            "npm install -D jest",
            "test -f a",
            "mkdir test",
            "npm ci",
            "grep -r pytest .",
            "python latest.py",
            "docker build -t test .",
        ] {
            assert!(!runs_tests(line, &[]), "{line}");
        }
        assert!(runs_tests("./verify all", &["./verify".into()]));
    }

    #[test]
    fn knows_what_cannot_write() {
        assert!(!may_write("cd a && git status; pytest 2>&1 | tail -3; ls 2>/dev/null", &[]));
        for line in ["echo a > b.txt", "npm install", "git mv a b", "sed -i s/a/b/ c", "jest -u"] {
            assert!(may_write(line, &[]), "{line}");
        }
    }
}
