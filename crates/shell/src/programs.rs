//! What the words of one command tell: whether it tests, prints or runs a script.

#[rustfmt::skip]
const RUNNERS: &[&str] = &[
    "pytest", "py.test", "unittest", "doctest", "nose2", "tox", "nox", "jest", "vitest", "mocha",
    "ava", "karma", "jasmine", "cypress", "rspec", "cucumber", "phpunit", "pest", "ctest", "bats",
    "prove", "nextest", "gotestsum", "ginkgo", "busted", "behave", "invoke-pester",
];
/// These run the script that they are given.
const INTERPRETERS: &[&str] =
    &["python", "py", "node", "tsx", "ts-node", "ruby", "php", "perl", "bash", "sh", "zsh", "pwsh"];
const BUILD_TOOLS: &[&str] = &["make", "just", "mvn", "mvnw", "gradle", "gradlew", "task", "rake"];
const PACKAGE_TOOLS: &[&str] = &["npm", "npx", "yarn", "pnpm", "bun", "cargo", "go", "uv"];
#[rustfmt::skip]
const READ_ONLY: &[&str] = &[
    "ls", "cat", "head", "tail", "grep", "rg", "wc", "pwd", "cd", "echo", "which", "tree", "stat",
    "file", "diff", "less", "true", "sleep", "test", "[", "printf", "export", "source", "[[", "((",
    "!", "date", "dirname", "basename", "realpath", "nproc", "seq",
];

/// These take a test's name or folder as a mere file name.
const FILE_TOOLS: &[&str] = &[
    "git", "gh", "rm", "mv", "cp", "mkdir", "touch", "sed", "awk", "find", "chmod", "tee", "curl",
];
/// So do these, which are often run through another program.
const LINTERS: &[&str] = &[
    "ruff", "black", "mypy", "eslint", "prettier", "flake8", "pylint", "isort", "rustfmt", "gofmt",
    "clippy",
];
/// These run the command line that follows `-c`.
const SHELLS: &[&str] = &["bash", "sh", "zsh", "dash", "ash", "ksh"];
/// These run a quoted argument as a command line.
const SCRIPT_TAKERS: &[&str] = &["eval", "ssh", "su", "nix-shell", "pwsh", "powershell", "cmd"];
/// These write their input to the file that they are given.
const SAVERS: &[&str] = &["tee", "sponge", "dd", "out-file", "set-content", "add-content"];

pub(crate) fn program(word: &str) -> String {
    let word = word.strip_prefix("$(which ").map_or(word, |name| name.trim_end_matches(')'));
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_lowercase();
    // The dots follow the last word of a line that was cut.
    name.trim_end_matches("...").trim_end_matches(".exe").trim_end_matches(".cmd").into()
}

fn is_one_of(word: &str, lists: &[&[&str]]) -> bool {
    let name = program(word);
    lists.iter().any(|list| list.contains(&&*name))
}

pub(crate) fn is_interpreter(word: &str) -> bool {
    let is_version = |last: char| last == '.' || last.is_ascii_digit();
    INTERPRETERS.contains(&program(word).trim_end_matches(is_version))
}

/// The words after the first of these programs. It may stand behind another, such as `sudo` or
/// `docker exec`, but not behind one whose arguments are known to be mere names.
fn arguments_of<'a>(words: &'a [String], programs: &[&str]) -> Option<&'a [String]> {
    let takes_names = |word: &str| word != "find" && is_one_of(word, &[READ_ONLY, FILE_TOOLS]);
    let candidates = if takes_names(words.first()?) { &words[..1] } else { words };
    let at = candidates.iter().position(|word| is_one_of(word, &[programs, RUNNERS]))?;
    is_one_of(&words[at], &[programs]).then(|| &words[at + 1..])
}

/// The index of the first word that an `echo` or `printf` prints.
pub(crate) fn printed_from(words: &[String]) -> Option<usize> {
    Some(words.len() - arguments_of(words, &["echo", "printf"])?.len())
}

/// The index of the word that is itself a command line, as in `sh -c 'ls'`.
pub(crate) fn script_among(words: &[String]) -> Option<usize> {
    let of_shell = arguments_of(words, SHELLS).and_then(|rest| {
        let is_flag = |word: &String| word.starts_with('-') && !word.starts_with("--");
        let flag = rest.iter().position(|word| is_flag(word) && word.contains('c'))?;
        let script = flag + rest[flag..].iter().position(|word| !word.starts_with('-'))?;
        Some(words.len() - rest.len() + script)
    });
    of_shell.or_else(|| {
        let is_last = !arguments_of(words, SCRIPT_TAKERS)?.is_empty();
        (is_last && words.last()?.contains(char::is_whitespace)).then(|| words.len() - 1)
    })
}

/// `$null` is PowerShell's `/dev/null`.
pub(crate) fn is_device(path: &str) -> bool {
    matches!(path, "/dev/null" | "/dev/stdout" | "/dev/stderr" | "/dev/tty" | "$null")
        || path.starts_with("/dev/fd/")
}

pub(crate) fn saves_its_input(words: &[String]) -> bool {
    let is_file = |word: &String| !word.starts_with('-') && !is_device(word);
    arguments_of(words, SAVERS).is_some_and(|rest| rest.iter().any(is_file))
        || arguments_of(words, &["patch"]).is_some()
        || is_git(words, &["apply"])
}

pub(crate) fn is_git(words: &[String], verbs: &[&str]) -> bool {
    matches!(words, [name, verb, ..] if program(name) == "git" && verbs.contains(&&**verb))
}

pub(crate) fn is_shell(words: &[String]) -> bool {
    words.first().is_some_and(|name| is_one_of(name, &[SHELLS]))
}

pub(crate) fn cannot_fail(words: &[String]) -> bool {
    words.first().is_none_or(|name| ["echo", "printf", "true"].contains(&&**name))
}

/// Whether a failure of a line is hardly ever this command's, which only prepares the way.
pub(crate) fn seldom_fails(words: &[String]) -> bool {
    words.first().is_none_or(|name| {
        is_one_of(
            name,
            &[&[
                "cd", "pushd", "export", "set", "unset", "source", ".", "echo", "printf", "true",
                "sleep", "mkdir", "rm",
            ]],
        )
    }) || is_git(words, &["stash"])
}

/// Whether the command takes the work out of the tree, or brings it back.
pub(crate) fn puts_work_aside(words: &[String]) -> Option<bool> {
    let has = |list: &[&str]| words[2..].iter().any(|word| list.contains(&&**word));
    match () {
        () if is_git(words, &["stash"]) && has(&["pop", "apply"]) => Some(false),
        () if is_git(words, &["stash"]) => {
            (!has(&["list", "show", "drop", "clear"])).then_some(true)
        }
        _ => None,
    }
}

pub(crate) fn removed_paths(words: &[String]) -> impl Iterator<Item = &str> {
    let removes =
        words.first().is_some_and(|name| is_one_of(name, &[&["rm", "del", "remove-item"]]));
    let operands = if removes { &words[1..] } else { &[] };
    operands.iter().map(|word| &**word).filter(|word| !word.is_empty() && !word.starts_with('-'))
}

/// If the command runs tests, a short command that says so and holds none of its own text.
pub(crate) fn test_name<'a>(words: &[String], configured: &'a [String]) -> Option<&'a str> {
    let words = &words[words.iter().position(|word| !word.contains('='))?..];
    let takes_names = is_one_of(&words[0], &[READ_ONLY, FILE_TOOLS]);
    // A quoted sentence, such as a commit's message, runs nothing.
    let plain = words.iter().filter(|word| !takes_names || !word.contains(char::is_whitespace));
    let line = plain.map(|word| &**word).collect::<Vec<_>>().join(" ");
    let mut commands = configured.iter().map(|command| command.trim());
    let known = commands.find(|command| !command.is_empty() && line.contains(command));
    if known.is_some() || takes_names {
        return known;
    }
    let words: Vec<&str> = words.iter().flat_map(|word| words_of_quoted_command(word)).collect();
    let names: Vec<String> = words.iter().map(|word| program(word)).collect();
    let runner = RUNNERS.iter().find(|runner| names.iter().any(|name| name == *runner));
    (!only_prepares(&words, &names) && (runner.is_some() || is_test_task(&words, &names)))
        .then(|| runner.map_or("run-tests", |runner| runner))
}

/// Splits the argument in `firebase emulators:exec "npm test"`, and leaves any other word whole.
fn words_of_quoted_command(word: &str) -> Vec<&str> {
    let is_tool = |name| is_one_of(name, &[RUNNERS, BUILD_TOOLS, PACKAGE_TOOLS]);
    match word.split_once(' ') {
        Some((name, _)) if is_tool(name) || is_interpreter(name) => word.split(' ').collect(),
        _ => vec![word],
    }
}

fn has(names: &[String], list: &[&str]) -> bool {
    names.iter().any(|name| list.contains(&&**name))
}

fn is_task(name: &str) -> bool {
    matches!(name, "test" | "tests" | "--test" | "spec" | "e2e")
        || ["test:", "test-"].iter().any(|start| name.starts_with(start))
        || name.ends_with(":test")
}

/// Whether the command installs, lints or lists, even if it names tests.
fn only_prepares(words: &[&str], names: &[String]) -> bool {
    // After the runner, as in `pytest -k add`, any word may be the name of a test.
    let before =
        &names[..names.iter().position(|name| RUNNERS.contains(&&**name)).unwrap_or(names.len())];
    let installs = has(before, &["install", "add", "uninstall", "i"]);
    (installs && !names.iter().any(|name| is_task(name)))
        || has(before, LINTERS)
        || words.starts_with(&["docker", "build"])
        || (words.starts_with(&["go", "test"]) && words.contains(&"-c"))
        || words
            .iter()
            .any(|word| ["--no-run", "--collect-only", "--version", "--help"].contains(word))
}

fn is_test_task(words: &[&str], names: &[String]) -> bool {
    let is_checking = has(names, BUILD_TOOLS)
        && (has(names, &["check", "verify", "ci"])
            || names.iter().any(|name| name.ends_with("test")));
    let script =
        words.iter().skip(is_interpreter(words[0]).into()).find(|word| !word.starts_with('-'));
    // What follows `python -c` is code and no path, so only its first word is looked at.
    let script = script.and_then(|script| script.split_whitespace().next()).unwrap_or_default();
    // What an agent builds in a temporary folder to try out is often called `app-test`.
    let script = if script.starts_with('/') && script.contains("/tmp/") && !script.contains('.') {
        ""
    } else {
        script
    };
    let mut parts = script.split(|letter: char| !letter.is_alphanumeric());
    is_checking
        || names[1..].iter().any(|name| is_task(name))
        || parts.any(|part| matches!(part, "test" | "tests" | "spec" | "runtests" | "ci"))
        || matches!(words, ["npm" | "cargo", "t", ..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_test(line: &str, configured: &[String]) -> bool {
        let words: Vec<String> = line.split(' ').map(String::from).collect();
        test_name(&words, configured).is_some()
    }

    #[test]
    fn knows_test_commands() {
        for line in [
            "cargo test --workspace",
            "cargo nextest run",
            "python3 -m pytest -q",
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
            "pytest -k add",
            "npm t",
            "cargo t",
            "cargo test...",
        ] {
            assert!(is_test(line, &[]), "{line}");
        }
        for line in [
            "cargo check",
            "cargo test --no-run",
            "go test -c ./a",
            "git commit -m test",
            "cat tests/a.py",
            "pip install pytest",
            "ruff check tests",
            "uv run ruff check tests",
            "npm install -D jest",
            "test -f a",
            "mkdir test",
            "npm ci",
            "grep -r pytest .",
            "/tmp/app-test --help-me",
            "python latest.py",
            "docker build -t test .",
        ] {
            assert!(!is_test(line, &[]), "{line}");
        }
        assert!(is_test("./verify all", &["./verify".into()]));
    }
}
