//! Which changes of white space are known to be harmless. All others count as changes.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};
use tracer_model::text::is_among;
use tracer_model::{RepoPath, file_kinds};

use super::files::Hunk;

/// Outside strings, a space in these only ever parts two tokens.
const FREE_SPACES: &str = "rs go java kt js jsx mjs cjs ts tsx mts cts c h cc cpp cxx hpp cs dart zig sol proto json jsonc py pyi";
/// In these a space within a line may matter, but an indent does not.
const FREE_INDENT: &str = "css scss less sql rb php lua pl swift m mm ex exs erl clj r jl toml tf hcl gradle vue svelte html xml";
const SHELLS: &str = "sh bash zsh";
const PROSE: &str = "md rst";
/// Each of these opens a string of many lines, and closes it.
const FENCES: [&str; 3] = ["\"\"\"", "'''", "`"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Weight {
    Harmless,
    /// It counts, unless a formatter is recorded as having made the change.
    Counts,
    /// A space in a string has changed, which no formatter does.
    InString,
}

/// One for each of a hunk's removed lines, and one for each of its added lines.
pub(super) type Weights = (Vec<Weight>, Vec<Weight>);

struct Rules {
    extension: String,
    has_free_spaces: bool,
    has_free_indent: bool,
    has_free_blank_lines: bool,
    is_shell: bool,
}

pub(super) fn weigh(path: &RepoPath, old: &str, new: &str, hunks: &[Hunk]) -> Vec<Weights> {
    let rules = Rules::of(path);
    let (old_literal, new_literal) = (rules.literal_lines(old), rules.literal_lines(new));
    let essences = |lines: &[String], range: &Range<usize>, literal: &[bool]| {
        let is_literal = |line: usize| literal.get(line).copied().unwrap_or(true);
        Vec::from_iter(
            lines
                .iter()
                .zip(range.clone())
                .map(|(text, line)| rules.essence(text, is_literal(line), is_literal(line + 1))),
        )
    };
    // When a whole file is re-indented, git pairs the wrong brackets, and no hunk is harmless by itself.
    let whole = |text: &str, literal: &[bool]| {
        let lines = text.split_terminator('\n').enumerate();
        Vec::from_iter(
            lines.filter_map(|(line, text)| rules.essence(text, literal[line], literal[line + 1])),
        )
    };
    let letters = |side: fn(&Hunk) -> &Vec<String>| {
        hunks
            .iter()
            .flat_map(side)
            .map(|line| line.split_whitespace().map(str::len).sum::<usize>())
            .sum::<usize>()
    };
    let is_all_layout = !rules.is_shell
        && letters(|it| &it.removed) == letters(|it| &it.added)
        && whole(old, &old_literal) == whole(new, &new_literal);
    let weigh_hunk = |hunk: &Hunk| {
        if is_all_layout {
            return (
                vec![Weight::Harmless; hunk.removed.len()],
                vec![Weight::Harmless; hunk.added.len()],
            );
        }
        let (before, after) = (
            essences(&hunk.removed, &hunk.old, &old_literal),
            essences(&hunk.added, &hunk.new, &new_literal),
        );
        let mut input = InternedInput::default();
        input.update_before(before.iter().map(Option::as_deref));
        input.update_after(after.iter().map(Option::as_deref));
        let diff = Diff::compute(Algorithm::Myers, &input);
        let weight = |essence: &Option<String>, has_changed| {
            if has_changed && essence.is_some() { Weight::Counts } else { Weight::Harmless }
        };
        let removed = before
            .iter()
            .zip(0..)
            .map(|(essence, at)| weight(essence, diff.is_removed(at)))
            .collect();
        let mut added = Vec::from_iter(
            after.iter().zip(0..).map(|(essence, at)| weight(essence, diff.is_added(at))),
        );
        for ((weight, new), old) in added.iter_mut().zip(&hunk.added).zip(&hunk.removed) {
            let is_respaced = old
                .split_whitespace()
                .flat_map(str::chars)
                .eq(new.split_whitespace().flat_map(str::chars));
            if *weight == Weight::Counts
                && is_respaced
                && !new.contains(FENCES[0])
                && strings(old).ne(strings(new))
            {
                *weight = Weight::InString;
            }
        }
        (removed, added)
    };
    hunks.iter().map(weigh_hunk).collect()
}

fn strings(line: &str) -> impl Iterator<Item = &str> {
    line.split(['"', '\'']).skip(1).step_by(2)
}

impl Rules {
    fn of(path: &RepoPath) -> Self {
        let extension = path.extension().to_string();
        let is = |list| is_among(list, &extension);
        let (has_free_spaces, is_shell, is_nested) =
            (is(FREE_SPACES), is(SHELLS), file_kinds::depends_on_indent(path));
        let has_free_indent = (has_free_spaces || is(FREE_INDENT) || is_shell) && !is_nested;
        let has_free_blank_lines = has_free_indent || is_nested || is(PROSE);
        Self { has_free_spaces, has_free_indent, has_free_blank_lines, is_shell, extension }
    }

    /// For each line, and for one past the last: whether it starts within a string, or goes on from
    /// a backslash. In doubt it does.
    fn literal_lines(&self, text: &str) -> Vec<bool> {
        let has_backticks =
            is_among("go js jsx mjs cjs ts tsx mts cts vue svelte", &self.extension);
        let fences = &FENCES[..if has_backticks { 3 } else { 2 }];
        let has_here_documents = self.is_shell || is_among("rb php pl tf hcl", &self.extension);
        let has_long_quotes = self.is_shell || is_among("rs rb php sql", &self.extension);
        let (mut literal, mut closer) = (vec![false], None::<&str>);
        for line in text.split_terminator('\n') {
            let is_comment = line.trim_start().starts_with(['#', '/', '*']) && closer.is_none();
            let code = line.replace("\\\\", "").replace("\\\"", "").replace("'\"'", "");
            let is_odd = |fence: &&str| code.matches(*fence).count() % 2 == 1;
            let here_document = || {
                let word = line
                    .split_once("<<")
                    .filter(|_| has_here_documents)?
                    .1
                    .trim_start_matches(['<', '-', '~', '\'', '"', '\\']);
                let word =
                    if self.is_shell { word.trim_start_matches([' ', '\'', '"']) } else { word };
                word.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                    .next()
                    .filter(|word| word.starts_with(char::is_alphabetic))
            };
            closer = match closer {
                Some(word) if word.starts_with(char::is_alphabetic) => {
                    closer.filter(|_| !line.trim_start().starts_with(word))
                }
                Some(fence) => closer.filter(|_| !is_odd(&fence)),
                None if is_comment => None,
                None => fences
                    .iter()
                    .copied()
                    .chain(has_long_quotes.then_some("\""))
                    .find(is_odd)
                    .or_else(here_document),
            };
            literal.push(closer.is_some() || line.trim_end().ends_with('\\'));
        }
        literal
    }

    /// The line without the white space that is known not to matter. `None` if that is all of it.
    fn essence(&self, line: &str, starts_literal: bool, ends_literal: bool) -> Option<String> {
        let is_makefile = self.has_free_blank_lines
            && !self.has_free_indent
            && ["mk", ""].contains(&&*self.extension);
        let keeps_returns = self.is_shell || is_makefile || !self.has_free_blank_lines;
        let line = if keeps_returns { line } else { line.trim_end_matches('\r') };
        if starts_literal || !self.has_free_blank_lines {
            return Some(line.into());
        } else if line.trim_matches([' ', '\t']).is_empty() {
            return None;
        }
        let (indent, text) = line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len());
        let keeps_end = ends_literal || is_makefile || is_among(PROSE, &self.extension);
        let text = if keeps_end { text } else { text.trim_end_matches([' ', '\t']) };
        let indent = if self.has_free_indent { "" } else { indent };
        // In C, `#define F (x)` is not `#define F(x)`.
        let is_directive = text.starts_with("#define");
        Some(
            indent.to_owned()
                + &if self.has_free_spaces && !ends_literal && !is_directive {
                    self.tokens(text)
                } else {
                    text.into()
                },
        )
    }

    /// All from the first quote to the last is kept as it is.
    fn tokens(&self, text: &str) -> String {
        let has_regexes = is_among("js jsx mjs cjs ts tsx mts cts", &self.extension);
        let is_quote = |letter: char| "\"'`".contains(letter) || (has_regexes && letter == '/');
        let quoted =
            text.find(is_quote).zip(text.rfind(is_quote)).map_or(0..0, |(first, last)| first..last);
        let class = |letter: char| match letter {
            _ if letter.is_alphanumeric() || "_$\"'".contains(letter) => 1,
            _ if "+-*/%&|^<>=!:.?".contains(letter) => 2,
            _ => 0,
        };
        let (mut tokens, mut has_space) = (String::new(), false);
        for (at, letter) in text.char_indices() {
            if matches!(letter, ' ' | '\t') && !quoted.contains(&at) {
                has_space = true;
                continue;
            }
            let would_join =
                tokens.ends_with(|last| class(last) > 0 && class(last) == class(letter));
            tokens.extend((std::mem::take(&mut has_space) && would_join).then_some(' '));
            tokens.push(letter);
        }
        tokens
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each text is one hunk, after `context`.
    fn is_harmless(path: &str, context: &str, old: &str, new: &str) -> bool {
        let (start, lines) = (context.lines().count(), |text: &str| {
            Vec::from_iter(text.split_terminator('\n').map(String::from))
        });
        let (removed, added) = (lines(old), lines(new));
        let hunk = Hunk {
            old: start..start + removed.len(),
            new: start..start + added.len(),
            removed,
            added,
        };
        let weights =
            weigh(&path.into(), &format!("{context}{old}"), &format!("{context}{new}"), &[hunk]);
        weights[0].0.iter().chain(&weights[0].1).all(|weight| *weight == Weight::Harmless)
    }

    #[test]
    fn layout_is_harmless_where_the_language_is_known_to_ignore_it() {
        for (path, old, new) in [
            ("a.rs", "f(a,b);\n", "\tf( a, b );  \r\n\n"),
            ("a.py", "    x=f('a b')\n", "    x = f( 'a b' )\n\n"),
            ("a.sh", "rm x\n", "    rm x \n"),
            ("a.yml", "a: 1\n", "a: 1 \n\n"),
            ("a.md", "Text\n", "Text\r\n\n"),
        ] {
            assert!(is_harmless(path, "", old, new), "{path}: {new:?}");
        }
    }

    #[test]
    fn anywhere_else_it_counts() {
        for (path, context, old, new) in [
            ("a.py", "if a:\n", "    f()\n", "f()\n"),
            ("a.yaml", "a:\n", "  b: 1\n", "b: 1\n"),
            ("Makefile", "all:\n", "\tcc a.c\n", "    cc a.c\n"),
            ("a.sh", "", "rm -r $A/tmp\n", "rm -r $A /tmp\n"),
            ("a.sh", "", "make\n", "make\r\n"),
            ("a.sh", "cat <<END\n", "a\n", "  a\n"),
            ("a.sh", "rm \\\n", "x\n", "\nx\n"),
            ("a.sh", "", "rm \\\n", "rm \\ \n"),
            ("a.js", "", "f('a b')\n", "f('ab')\n"),
            ("a.js", "", "f(/a b/)\n", "f(/a  b/)\n"),
            ("a.go", "x := `\n", "a\n", "\ta\n"),
            ("a.py", "x = \"\"\"\n", "a\n", "a\n\n"),
            ("a.c", "", "a - -b;\n", "a --b;\n"),
            ("a.c", "", "#define F(x) x\n", "#define F (x) x\n"),
            ("a.css", "", "a:hover {\n", "a :hover {\n"),
            ("a.csv", "", "a,b\n", "a, b\n"),
            ("a.txt", "", "a\n", "a\n\n"),
            ("a.rs", "", "f();\ng();\n", "g();\nf();\n"),
        ] {
            assert!(!is_harmless(path, context, old, new), "{path}: {new:?}");
        }
    }
}
