//! What one command may do to a project's files, told from its words.

use tracer_model::text::is_among;

use crate::programs::{self, program};

const READERS: &str = "ls cat head tail grep egrep fgrep rg ag wc pwd cd pushd popd echo which type tree stat file diff \
                       cmp comm less true false : sleep test [ [[ (( ! printf export unset set date dirname basename \
                       realpath readlink nproc seq cut tr nl od jq du df ps whoami uname id md5sum sha1sum sha256sum \
                       column tac printenv read wait exit kill lsof get-childitem get-content select-string";
const GIT_READERS: &str = "status diff log show blame grep branch add push fetch rev-parse rev-list ls-files ls-tree \
                           ls-remote merge-base cat-file remote config tag describe shortlog reflog check-ignore";
/// What these put in a file was written earlier, by whoever made the commit or the stash.
const GIT_BRINGERS: &str = "merge rebase pull checkout switch restore stash cherry-pick reset clone bisect submodule worktree";
/// These change the files that they are given, and no others.
const FILE_TOOLS: &str = "rm rmdir unlink del remove-item mv mkdir touch chmod tee sponge truncate";
const COPIERS: &str = "cp ln rsync";
/// These put text in files that they choose themselves, and never reformat.
const TEXT_TOOLS: &str = "patch tar unzip curl wget dd ed ex awk gawk sed perl sort uniq find";
/// These only run the program that follows.
const WRAPPERS: &str = "sudo time timeout env nice command xargs uv uvx npx pnpx bunx poetry pipenv pdm hatch bundle \
                        run exec dlx tool";
const FORMATTERS: &str = "black isort yapf autopep8 prettier rustfmt gofmt gofumpt goimports clang-format shfmt stylua \
                          google-java-format ktfmt swiftformat scalafmt csharpier nixfmt mdformat";
/// These have a subcommand `fmt` or `format` that is a formatter, and not a script of the project's.
const WITH_A_FORMATTER: &str =
    "cargo go ruff biome deno dart dotnet mix terraform tofu taplo zig dprint buf";
const CHECKERS: &str =
    "mypy pyright flake8 pylint tsc eslint ruff shellcheck golangci-lint rubocop";
const PACKAGE_TOOLS: &str = "npm pnpm yarn bun cargo go pip pip3 uv poetry bundle composer dotnet";
const CHECKING_VERBS: &str =
    "build check clippy vet doc lint typecheck type-check list ls show tree info outdated";
const INSTALLING_VERBS: &str =
    "install i ci add remove uninstall update upgrade sync lock get mod require restore";

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Effect<'a> {
    Reads,
    Tests,
    /// A build or a linter. Like a test, it is not meant to change the project.
    Checks,
    Installs,
    /// With the words that may name a revision.
    BringsFromGit(Vec<&'a str>),
    Formats,
    WritesTo(Vec<&'a str>),
    WritesText,
    /// A script or an unknown program, which may write, and reformat, anything.
    Unknown,
}

fn operands(arguments: &[String]) -> Vec<&str> {
    arguments
        .iter()
        .map(|word| &**word)
        .filter(|word| !word.is_empty() && !word.starts_with('-'))
        .collect()
}

fn has_flag(arguments: &[String], flags: &str) -> bool {
    arguments.iter().any(|word| is_among(flags, word.split('=').next().unwrap_or(word)))
}

/// Also within a group, as in `-pi`. What follows perl's `-M` and `-I` is a name.
fn has_short_flag(arguments: &[String], letter: char) -> bool {
    let groups = arguments.iter().filter_map(|word| word.strip_prefix('-'));
    groups
        .filter_map(|group| group.split(|it: char| !it.is_alphanumeric()).next())
        .any(|group| !group.starts_with(['M', 'I']) && group.contains(letter))
}

pub(crate) fn of<'a>(words: &'a [String], configured: &[String]) -> Effect<'a> {
    if programs::test_name(words, configured).is_some() {
        let updates_snapshots = words.iter().any(|word| word == "-u" || word.contains("update"));
        return if updates_snapshots { Effect::WritesText } else { Effect::Tests };
    }
    let (wrappers, words) = words.split_at(wrapper_length(words));
    let is_lookup = wrappers == ["command", "-v"];
    let Some((name, arguments)) = words.split_first().filter(|_| !is_lookup) else {
        return Effect::Reads;
    };
    match of_program(&program(name), arguments) {
        // `xargs` adds files that the line does not show.
        Effect::WritesTo(_) if wrappers.iter().any(|word| word == "xargs") => Effect::WritesText,
        effect => effect,
    }
}

/// How many words only lead up to the program, as `uv run` and `python -m` do.
fn wrapper_length(words: &[String]) -> usize {
    let is_wrapper = |(at, word): &(usize, &String)| {
        let (name, next) = (program(word), words.get(at + 1).map_or("", |next| next));
        // PowerShell's `$env:CI=1` reads as a program's name.
        word.contains('=')
            || (*at > 0 && word.starts_with(|first: char| first == '-' || first.is_ascii_digit()))
            || (is_among(WRAPPERS, &name) && !is_among(INSTALLING_VERBS, next))
            || (programs::is_interpreter(word) && next == "-m")
            || (is_among("pnpm yarn bun", &name) && (next == "exec" || is_among(FORMATTERS, next)))
    };
    words.iter().enumerate().take_while(is_wrapper).count()
}

fn of_program<'a>(name: &str, arguments: &'a [String]) -> Effect<'a> {
    let named = operands(arguments);
    let is_filler = |word: &str| word == "run" && is_among("npm pnpm yarn bun", name);
    let verb = named
        .iter()
        .copied()
        .find(|word| !is_filler(word) && !word.starts_with('+'))
        .unwrap_or_default();
    let fixes =
        arguments.iter().any(|word| word.starts_with("--fix") || is_among("--write -a -A", word));
    match name {
        "git" => of_git(arguments),
        "source" | "." if verb.ends_with("activate") || verb.ends_with("env") => Effect::Reads,
        "sed" | "perl" if has_short_flag(arguments, 'i') || has_flag(arguments, "--in-place") => {
            Effect::WritesTo(edited_in_place(arguments))
        }
        "sed" => Effect::Reads,
        "find" if has_flag(arguments, "-exec -execdir -ok") => Effect::Unknown,
        "find" if !has_flag(arguments, "-delete -fprint -fprintf") => Effect::Reads,
        "sort" if !has_short_flag(arguments, 'o') && !has_flag(arguments, "--output") => {
            Effect::Reads
        }
        "uniq" if named.len() < 2 => Effect::Reads,
        "awk"
            if !arguments
                .iter()
                .any(|word| ["inplace", ">", "system"].iter().any(|it| word.contains(it))) =>
        {
            Effect::Reads
        }
        "gh" if named.get(1) == Some(&"checkout") => Effect::BringsFromGit(Vec::new()),
        "gh" => Effect::Checks,
        _ if is_among(READERS, name) || arguments == ["--version"] => Effect::Reads,
        _ if is_among(FILE_TOOLS, name) => Effect::WritesTo(named),
        _ if is_among(COPIERS, name) && !has_short_flag(arguments, 't') && named.len() > 1 => {
            Effect::WritesTo(named[named.len() - 1..].into())
        }
        _ if is_among(COPIERS, name) || is_among(TEXT_TOOLS, name) => Effect::WritesText,
        _ if is_among(FORMATTERS, name)
            || (is_among(WITH_A_FORMATTER, name) && is_among("fmt format", verb)) =>
        {
            if has_flag(arguments, "--check --check-only") {
                Effect::Checks
            } else {
                Effect::Formats
            }
        }
        _ if fixes => Effect::Unknown,
        _ if is_among(CHECKERS, name) => Effect::Checks,
        _ if is_among(PACKAGE_TOOLS, name) && is_among(CHECKING_VERBS, verb) => Effect::Checks,
        _ if is_among(PACKAGE_TOOLS, name) && is_among(INSTALLING_VERBS, verb) => Effect::Installs,
        // A script that is typed on the line is an edit, like `sed`.
        _ if programs::is_interpreter(name)
            && (named.is_empty() || has_flag(arguments, "-c -e")) =>
        {
            Effect::WritesText
        }
        _ => Effect::Unknown,
    }
}

fn of_git(mut arguments: &[String]) -> Effect<'_> {
    while let [flag, rest @ ..] = arguments
        && flag.starts_with('-')
    {
        arguments = rest.get(usize::from(is_among("-C -c", flag))..).unwrap_or_default();
    }
    match operands(arguments)[..] {
        [] | ["stash" | "worktree", "list" | "show", ..] => Effect::Reads,
        [verb, ..] if is_among(GIT_READERS, verb) => Effect::Reads,
        [verb, ..] if is_among(GIT_BRINGERS, verb) => {
            let words =
                arguments[1..].iter().map(|word| word.strip_prefix("--source=").unwrap_or(word));
            Effect::BringsFromGit(words.filter(|word| !word.starts_with('-')).collect())
        }
        ["mv" | "rm", ref files @ ..] => Effect::WritesTo(files.into()),
        // Its hooks may lint or format.
        ["commit" | "init", ..] => Effect::Checks,
        _ => Effect::WritesText,
    }
}

/// The operands of `sed -i` or `perl -i`, without the script.
fn edited_in_place(arguments: &[String]) -> Vec<&str> {
    let takes_script = |word: &str| {
        is_among("--expression --file", word)
            || (word.starts_with('-') && !word.starts_with("--") && word.ends_with(['e', 'f']))
    };
    let follows_flag = |at: usize| at > 0 && takes_script(&arguments[at - 1]);
    let is_flagged =
        arguments.iter().any(|word| takes_script(word) || word.starts_with("--expression="));
    let files = arguments
        .iter()
        .enumerate()
        .filter(|(at, word)| !follows_flag(*at) && !word.is_empty() && !word.starts_with('-'));
    files.skip(usize::from(!is_flagged)).map(|(_, word)| &**word).collect()
}
