//! Which commit last changed each line, and what the file was called then.

use std::collections::HashMap;
use std::ops::Range;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Commit {
    pub id: String,
    pub author: String,
    /// When it was committed, in seconds since 1970.
    pub time: i64,
    pub summary: String,
    /// What the file was called then, from the top of the repository.
    pub file: String,
}

#[derive(Debug, Default)]
pub struct Blame {
    commits: HashMap<String, Commit>,
    /// Runs of lines, counted from 0 and in order, with the id of their commit.
    runs: Vec<(Range<usize>, String)>,
}

impl Blame {
    /// The commit of a line, counted from 0. `None` for a line that is not committed.
    pub fn commit_of(&self, line: usize) -> Option<&Commit> {
        let (run, id) = self.runs.get(self.runs.partition_point(|(run, _)| run.end <= line))?;
        self.commits.get(id).filter(|_| run.contains(&line))
    }

    /// The commits that have lines in the file, the latest first.
    pub fn commits(&self) -> Vec<&Commit> {
        let mut commits: Vec<&Commit> = self.commits.values().collect();
        commits.sort_by_key(|commit| (std::cmp::Reverse(commit.time), &commit.id));
        commits
    }

    pub(crate) fn parse(output: &str) -> Self {
        let mut blame = Self::default();
        let mut lines = output.split('\n');
        while let Some((id, run)) = lines.next().and_then(header) {
            blame.runs.push((run, id.into()));
            let commit = blame.commits.entry(id.into()).or_default();
            commit.id = id.into();
            for line in lines.by_ref() {
                match line.split_once(' ').unwrap_or((line, "")) {
                    ("author", name) => commit.author = name.into(),
                    ("committer-time", time) => commit.time = time.parse().unwrap_or_default(),
                    ("summary", summary) => commit.summary = summary.into(),
                    ("filename", name) => {
                        commit.file = unquote(name);
                        break;
                    }
                    _ => {}
                }
            }
        }
        // Lines that are not committed are given an id of zeros.
        blame.commits.retain(|id, _| id.bytes().any(|digit| digit != b'0'));
        blame.runs.sort_by_key(|(run, _)| run.start);
        blame
    }
}

fn header(line: &str) -> Option<(&str, Range<usize>)> {
    let mut words = line.split(' ');
    let id = words.next()?;
    let start = words.nth(1)?.parse::<usize>().ok()?.checked_sub(1)?;
    Some((id, start..start.checked_add(words.next()?.parse().ok()?)?))
}

/// blame has no `-z`. With `core.quotepath` off, it quotes only `"`, `\` and control characters.
fn unquote(name: &str) -> String {
    match name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(quoted) => {
            let unescape =
                |part: &str| part.replace("\\\"", "\"").replace("\\t", "\t").replace("\\n", "\n");
            quoted.split("\\\\").map(unescape).collect::<Vec<_>>().join("\\")
        }
        None => name.into(),
    }
}
