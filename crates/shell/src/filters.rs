//! Whether a line's own filters can have hidden a failure in its output.

use crate::command_line::CommandLine;
use crate::parsed::Command;
use crate::programs::{self, program};
use crate::table::Fact;

impl CommandLine {
    pub(crate) fn has_search(&self) -> bool {
        self.commands().iter().any(|it| programs::starts_with(&it.words, Fact::Searches))
    }

    /// Whether it asks for coverage, and has cut off the place where a missed floor is reported. That
    /// is below the table, and fails a run in which every test has passed.
    pub(crate) fn may_hide_coverage(&self, output: &str) -> bool {
        let asks = |word: &String| word.starts_with("--cov") && !word.ends_with("=false");
        let is_tail = |it: &Command| it.words.first().is_some_and(|name| program(name) == "tail");
        let is_of_table = |line: &str| line.starts_with("TOTAL ") || line.contains("-|-");
        let has_table = || output.lines().any(is_of_table) || output.contains("Total coverage:");
        self.commands().iter().flat_map(|it| &it.words).any(asks)
            && (self.may_hide("coverage", output)
                || (self.commands().iter().any(is_tail) && !has_table()))
    }

    /// `failure` is the word by which the runner reports one.
    pub(crate) fn may_hide(&self, failure: &str, output: &str) -> bool {
        let hides = |Command { words, .. }: &Command| match &*program(&words[0]) {
            "head" => output.lines().count() + 1 >= lines_kept(words),
            "grep" | "egrep" | "rg" => !lets_through(failure, words),
            _ => true,
        };
        let filters =
            || self.commands().iter().filter(|it| programs::starts_with(&it.words, Fact::Filters));
        // A later filter shortens what `head` has kept, and so hides whether that was all.
        filters().any(hides)
            || (filters().count() > 1
                && filters().skip(1).any(|it| program(&it.words[0]) == "head"))
    }
}

/// 0 if it counts bytes.
fn lines_kept(head: &[String]) -> usize {
    let number = head[1..].iter().find_map(|word| word.trim_start_matches(['-', 'n']).parse().ok());
    if head.iter().any(|word| word.starts_with("-c")) { 0 } else { number.unwrap_or(10) }
}

/// Whether one of grep's alternatives is just this word.
fn lets_through(word: &str, grep: &[String]) -> bool {
    let has_flag =
        |letters: &[char]| grep[1..].iter().any(|it| it.starts_with('-') && it.contains(letters));
    let mut alternatives = grep[1..].iter().flat_map(|it| it.split(['|', '(', ')', '\\', '^']));
    !has_flag(&['v', 'c', 'm', 'o', 'q'])
        && alternatives.any(|it| it == word || (has_flag(&['i']) && it.eq_ignore_ascii_case(word)))
}
