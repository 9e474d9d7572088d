//! What came of the tests in a command line, by its output and its exit status.

use std::collections::HashSet;

use tracer_model::testing::{Counts, Report, Summary, Verdict};
use tracer_model::text::is_among;

use crate::command_line::CommandLine;
use crate::git_use::{StashUse, stash_use};
use crate::invocation::{Certainty, Effect, Invocation};
use crate::parsed::{Command, Failure};
use crate::programs;
use crate::runners::{self, Kind, Reading};
use crate::selection::Selection;
use crate::table::Fact;

const FANNING_OUT: &str = "-r --recursive --filter --workspaces turbo nx";

/// What the exit status of a line says of the tests in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestStatus {
    /// The line's exit status is that of its tests.
    OfTests,
    /// As in `pytest && ruff`, a failure may be another command's.
    Shared,
    /// As in `pytest | tail`, the status says nothing of the tests.
    Hidden,
}

/// Whether a line puts the work aside, so that tests run on other code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stashing {
    pub during_first_tests: bool,
    pub during_last_tests: bool,
    pub afterwards: bool,
}

impl CommandLine {
    fn tests<'a>(&'a self, configured: &'a [String]) -> impl Iterator<Item = &'a Command> {
        self.commands().iter().filter(move |command| self.is_test(command, configured))
    }

    pub fn test_status(&self, configured: &[String]) -> TestStatus {
        if !self.is_understood() && self.runs_tests(configured).is_some() {
            return TestStatus::Shared;
        }
        self.status_of(|command| self.is_test(command, configured))
    }

    /// The same for any of its commands.
    pub(crate) fn status_of(&self, is_it: impl Fn(&Command) -> bool) -> TestStatus {
        let heeded = Vec::from_iter(
            self.commands().iter().filter(|command| command.failure > Failure::Ignored),
        );
        let Some(last) = heeded.iter().rposition(|command| is_it(command)) else {
            return TestStatus::Hidden;
        };
        let is_last = heeded[last].failure == Failure::FailsLine
            && heeded[last + 1..].iter().all(|command| {
                command.words.first().is_none_or(|it| is_among("echo printf true", it))
            });
        let is_first = heeded[..last]
            .iter()
            .all(|it| is_it(it) || seldom_fails(&it.words) || it.script_length > 0);
        if is_last && is_first { TestStatus::OfTests } else { TestStatus::Shared }
    }

    /// `before` is whether the work was aside when the line began.
    pub fn stashing(&self, before: bool, configured: &[String]) -> Stashing {
        let (mut is_aside, mut during) = (before, Vec::new());
        for command in self.commands() {
            is_aside = match stash_use(&command.words) {
                Some(StashUse::Saves) => true,
                Some(StashUse::Restores) => false,
                _ => is_aside,
            };
            during.extend(self.is_test(command, configured).then_some(is_aside));
        }
        let at = |run: Option<&bool>| run.copied().unwrap_or(is_aside);
        Stashing {
            during_first_tests: at(during.first()),
            during_last_tests: at(during.last()),
            afterwards: is_aside,
        }
    }

    /// Whether it checks out another commit, and makes no new branch.
    pub fn switches_commit(&self) -> bool {
        let stays = |word: &String| ["-b", "-B", "-c", "-C", "--", "."].contains(&&**word);
        self.commands().iter().any(|it| {
            Invocation::of(&it.words, &[]).is_git("checkout switch") && !it.words.iter().any(stays)
        })
    }

    /// One for each command in it that runs tests.
    pub fn selections(&self, configured: &[String]) -> Vec<Selection> {
        let (mut folder, mut selections) = ("", Vec::new());
        for command in self.commands() {
            match &command.words[..] {
                [name, target] if name == "cd" => folder = target,
                words if self.is_test(command, configured) => {
                    selections.push(Selection::of(&Invocation::of(words, configured), folder))
                }
                _ => {}
            }
        }
        selections
    }

    /// `None` if the line runs neither tests nor a script nor git's hooks, or its output has no runner's summary.
    pub fn summary(&self, output: &str, configured: &[String]) -> Option<Summary> {
        let printed = |command: &Command| {
            Some(command.words[programs::printed_from(&command.words)?..].join(" "))
        };
        let has_made_it_up = || {
            self.commands().iter().filter_map(printed).any(|text| {
                !runners::read(&text.replace("\\n", "\n").replace("%d", "1").replace("%s", "1"))
                    .is_empty()
            })
        };
        let selections = self.selections(configured);
        if (selections.is_empty() && !self.may_run_anything(configured)) || has_made_it_up() {
            return None;
        }
        let mut readings = runners::read(output);
        let is_unstarted = readings.iter().any(|it| it.report == Report::Unstarted);
        if is_unstarted
            && !selections.is_empty()
            && readings
                .iter()
                .all(|it| it.runner == runners::TASK || it.counts.is_some_and(|it| it.total() == 0))
        {
            return Some(Summary {
                runner: runners::TASK.into(),
                report: Report::Unstarted,
                counts: None,
                by_package: false,
            });
        }
        // A task that fails beside the tests may be a linter's.
        let is_other_task = |it: &Command| {
            let effect = Invocation::of(&it.words, configured).effect;
            !self.is_test(it, configured)
                && matches!(effect, Effect::Unknown | Effect::Checks | Effect::Installs)
        };
        if self.runs_tests(configured) != Some(Certainty::Known)
            || self.commands().iter().any(is_other_task)
        {
            readings.retain(|reading| reading.runner != runners::TASK);
        }
        // Tests of a test tool print other summaries before their own.
        if let Some(named) = selections
            .iter()
            .map(|it| it.runner)
            .collect::<Option<Vec<_>>>()
            .filter(|it| !it.is_empty())
        {
            readings.retain(|reading| named.contains(&reading.runner));
            let totals = readings.iter().filter(|it| it.kind == Kind::Total).count();
            let mut is_spare = (0..totals).map(|number| number + named.len() < totals);
            readings.retain(|it| it.kind != Kind::Total || is_spare.next() == Some(false));
        }
        // Each package of a workspace has a total of its own, and `head` may have cut others off.
        if self.commands().iter().flat_map(|it| &it.words).any(|it| is_among(FANNING_OUT, it))
            && selections.iter().all(|it| it.runner.is_none())
        {
            readings
                .iter_mut()
                .filter(|it| it.kind == Kind::Total)
                .for_each(|it| it.kind = Kind::Part);
        }
        // A script that only builds prints some of the same.
        let shows_tests = readings.iter().any(|reading| reading.counts.is_some());
        let is_filtered = self.may_hide(
            if readings.iter().any(|it| it.runner == "bun") { "fail" } else { "FAIL" },
            output,
        );
        // Only these two have that word on a line of its own whenever anything fails.
        let is_filtered = is_filtered
            || (self.has_search() && readings.iter().any(|it| !is_among("go bun task", it.runner)));
        if !shows_tests && self.runs_tests(configured) != Some(Certainty::Known) {
            return None;
        }
        let mut summary = summed_up(&readings, is_filtered)?;
        if summary.report == Report::Passed && self.may_hide_coverage(output) {
            summary.report = Report::Partial;
        }
        Some(summary)
    }

    /// `None` if the line ran no tests. `ok` is whether it succeeded, if that is known.
    pub fn verdict(
        &self,
        ok: Option<bool>,
        summary: Option<&Summary>,
        configured: &[String],
    ) -> Option<Verdict> {
        let status = match (self.runs_tests(configured), summary) {
            (Some(Certainty::Known), _) | (Some(Certainty::Guessed), Some(_)) => {
                self.test_status(configured)
            }
            (None, Some(_)) => TestStatus::Hidden,
            (_, None) => return None,
        };
        let stashing = self.stashing(false, configured);
        // The output then has a run on other code in it too.
        let summary = summary.filter(|_| stashing.during_first_tests == stashing.during_last_tests);
        let is_go = summary.is_some_and(|it| it.runner == "go")
            && self.selections(configured).iter().all(|it| it.runner == Some("go"));
        Some(match (summary.map(|it| it.report), status, ok) {
            // A Go test may print another run's lines.
            (_, TestStatus::OfTests, Some(true))
                if is_go && summary.is_some_and(|it| it.report > Report::Passed) =>
            {
                Verdict::Passed
            }
            (Some(Report::Unstarted), ..) if (status, ok) != (TestStatus::OfTests, Some(true)) => {
                return None;
            }
            (Some(Report::Failed | Report::Unbuilt), ..) => Verdict::Failed,
            (Some(Report::Empty), ..) => Verdict::Unknown,
            (_, TestStatus::OfTests, Some(false)) => Verdict::Failed,
            (Some(Report::Passed), ..) => Verdict::Passed,
            (_, TestStatus::Hidden, _) | (.., None) => Verdict::Unknown,
            (.., Some(false)) => Verdict::Doubtful,
            (.., Some(true))
                if self.tests(configured).all(|it| it.failure == Failure::FailsLine) =>
            {
                Verdict::Passed
            }
            (.., Some(true)) => Verdict::Unknown,
        })
    }
}

fn seldom_fails(words: &[String]) -> bool {
    words.is_empty()
        || programs::starts_with(words, Fact::Prepares)
        || Invocation::of(words, &[]).is_git("stash")
}

fn summed_up(readings: &[Reading], is_filtered: bool) -> Option<Summary> {
    // A line that only says that something failed must not hide that nothing was built.
    let is_vague = |reading: &&Reading| reading.kind == Kind::Package && reading.counts.is_none();
    let with_a_total: HashSet<&str> =
        readings.iter().filter(|it| it.kind == Kind::Total).map(|it| it.runner).collect();
    let telling = || {
        readings.iter().filter(|it| {
            !(is_vague(it) || it.kind == Kind::Test && with_a_total.contains(&it.runner))
        })
    };
    let graveness = |it: &&Reading| (it.report, it.runner != runners::TASK);
    let gravest = telling().max_by_key(graveness).filter(|it| it.report > Report::Passed);
    let gravest = gravest.or(readings.iter().find(is_vague)).or(telling().max_by_key(graveness))?;
    let sum = |runner: &str, kind: Kind| {
        readings
            .iter()
            .filter(|it| it.runner == runner && it.kind == kind)
            .filter_map(|it| it.counts)
            .reduce(|a, b| a + b)
    };
    let mut runners = Vec::from_iter(readings.iter().map(|reading| reading.runner));
    runners.sort_unstable();
    runners.dedup();
    let of_tests = |runner: &&str| {
        [Kind::Total, Kind::Part, Kind::Test].into_iter().find_map(|kind| sum(runner, kind))
    };
    let (mut counts, packages) =
        (runners.iter().filter_map(of_tests).reduce(|a, b| a + b), sum("go", Kind::Package));
    let by_package =
        packages.is_some() && counts.is_none_or(|it| it.passed == 0 && it.skipped == 0);
    if let Some(packages) = packages.filter(|_| by_package) {
        counts =
            Some(Counts { failed: counts.map_or(packages.failed, |it| it.failed), ..packages });
    }
    let has_an_end = readings.iter().any(|it| it.kind != Kind::Test);
    let is_whole = sum(gravest.runner, Kind::Total).is_some() || (has_an_end && !is_filtered);
    let report = if gravest.report <= Report::Passed && !is_whole {
        Report::Partial
    } else {
        gravest.report
    };
    Some(Summary { runner: gravest.runner.into(), report, counts, by_package })
}
