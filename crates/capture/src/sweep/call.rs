//! A command or an MCP call, and whether a change that a sweep has found is its work.

use std::path::Path;
use std::time::Duration;

use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};
use tracer_model::record::CallKind;
use tracer_model::{RepoPath, Timestamp, file_kinds, paths};
use tracer_shell::{CommandLine, Writes};

/// How long after a call's end its hook may start. On Windows a hook runs through PowerShell.
const HOOK_DELAY: Duration = Duration::from_millis(if cfg!(windows) { 2500 } else { 1000 });
const READING_VERBS: &str = "get list search read find fetch query describe view show lookup resolve recall trace \
                             check count snapshot status";
const WRITING_VERBS: &str = "write edit create replace update apply delete remove move rename insert patch fix format \
                             generate save run exec execute";

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Call {
    /// That of its record.
    pub id: String,
    pub is_shell: bool,
    /// The command line or the tool's name, as it is stored.
    pub command: String,
    /// In microseconds since 1970: when it began, by its duration, and when its hook did.
    pub since: i64,
    pub until: i64,
}

/// Which record has taken a change.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Claim {
    pub journal: String,
    pub call: String,
    pub strength: Strength,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Strength {
    /// The call was running, and is not known to write such a file.
    Tentative,
    /// The call may write any file.
    Possible,
    /// The command line names the file as one that it writes.
    Named,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Verdict {
    pub strength: Strength,
    /// The earlier claim on the change becomes tentative.
    pub displaces: bool,
}

/// What a call may have changed.
pub(super) struct Reach {
    pub call: Call,
    pub writes: Writes,
    names: Vec<String>,
    patterns: Vec<GlobMatcher>,
}

impl Call {
    pub(crate) fn kind(&self) -> CallKind {
        if self.is_shell { CallKind::Shell } else { CallKind::Mcp }
    }

    pub(crate) fn writes(&self, test_commands: &[String]) -> Writes {
        if self.is_shell {
            CommandLine::parse(&self.command).writes(test_commands)
        } else {
            Self::of_tool(&self.command)
        }
    }

    /// Of another server's tool, only the name is known.
    pub(crate) fn of_tool(name: &str) -> Writes {
        let spaced: String = name
            .chars()
            .flat_map(|it| it.is_uppercase().then_some('_').into_iter().chain(it.to_lowercase()))
            .collect();
        let has = |verbs: &str| {
            spaced.split(['_', '-', '.']).any(|word| verbs.split(' ').any(|verb| verb == word))
        };
        if has(READING_VERBS) && !has(WRITING_VERBS) {
            Writes::default()
        } else {
            Writes::unknown()
        }
    }
}

impl Reach {
    pub(super) fn new(call: Call, writes: Writes, root: &Path) -> Self {
        let (mut names, mut patterns) = (Vec::new(), Vec::new());
        let top = paths::tidy(&root.to_string_lossy());
        for target in &writes.targets {
            let resolved =
                dunce::canonicalize(root.join(target)).map(|it| it.to_string_lossy().into_owned());
            for spelling in [target].into_iter().chain(&resolved).map(|it| paths::tidy(it)) {
                // The folder that the command ran in is unknown, so a name may stand at any depth.
                let name = paths::below(&top, &spelling)
                    .unwrap_or(&spelling)
                    .trim_start_matches("../")
                    .to_lowercase();
                let glob = name.contains(['*', '?', '[']).then(|| {
                    GlobBuilder::new(&format!("**/{name}")).literal_separator(true).build()
                });
                patterns.extend(glob.and_then(Result::ok).map(|glob| glob.compile_matcher()));
                names.push(name);
            }
        }
        Self { call, writes, names, patterns }
    }

    /// Also a file in a folder that it names, and the copy that `sed -i.bak` leaves.
    fn names(&self, path: &RepoPath) -> bool {
        let path = RepoPath::from(path.to_lowercase());
        let original = path
            .rsplit_once('.')
            .map(|(original, _)| original)
            .filter(|it| paths::file_name(it).contains('.'));
        path.with_folders().chain(original).any(|part| {
            let ends_with = |name: &String| {
                part.strip_suffix(&**name)
                    .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
            };
            self.names.iter().any(ends_with)
                || self.patterns.iter().any(|pattern| pattern.is_match(part))
        })
    }

    pub(super) fn covers(&self, changed_at: Timestamp) -> bool {
        (Timestamp(self.call.since).before(HOOK_DELAY).0..=self.call.until).contains(&changed_at.0)
    }

    fn strength(&self, path: &RepoPath) -> Option<Strength> {
        let Writes { anywhere, formats, checks, installs, .. } = self.writes;
        let is_dependency_file =
            || file_kinds::is_lock_file(path) || (installs && file_kinds::is_manifest(path));
        match () {
            () if self.names(path) => Some(Strength::Named),
            () if anywhere || formats => Some(Strength::Possible),
            () if (checks || installs) && is_dependency_file() => Some(Strength::Possible),
            () => (checks || installs).then_some(Strength::Tentative),
        }
    }

    /// For a change that this sweep is the first to find.
    pub(super) fn judge(&self, path: &RepoPath, changed_at: Timestamp) -> Option<Verdict> {
        let strength = self.strength(path).filter(|_| self.covers(changed_at))?;
        Some(Verdict { strength, displaces: false })
    }

    /// For a change that another sweep found while this call was still running.
    pub(super) fn judge_again(
        &self,
        path: &RepoPath,
        changed_at: Timestamp,
        claim: Option<&Claim>,
        journal: &str,
    ) -> Option<Verdict> {
        let strength = self.judge(path, changed_at)?.strength;
        // With the hook's delay counted in, every call would contest the one just before it.
        if strength < Strength::Named && changed_at.0 < self.call.since {
            return None;
        }
        match claim {
            None => Some(Verdict { strength, displaces: false }),
            Some(claim) if claim.call == self.call.id => None,
            Some(claim) if claim.strength < strength => Some(Verdict { strength, displaces: true }),
            // Two conversations may each have done it, and nothing decides.
            Some(claim)
                if claim.journal != journal
                    && claim.strength == strength
                    && strength < Strength::Named =>
            {
                Some(Verdict { strength: Strength::Tentative, displaces: true })
            }
            Some(_) => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Strength::{Named, Possible, Tentative};
    use super::*;

    const SECOND: i64 = 1_000_000;

    /// A command that ran from the tenth second to the twentieth.
    fn reach(command: &str) -> Reach {
        let call = Call {
            id: "own".into(),
            is_shell: true,
            command: command.into(),
            since: 10 * SECOND,
            until: 20 * SECOND,
        };
        Reach::new(call.clone(), call.writes(&[]), Path::new("/nonesuch/app"))
    }

    #[test]
    fn a_change_is_a_commands_as_far_as_the_line_says() {
        for (command, path, expected) in [
            ("cd src && sed -i s/a/b/ a.py", "src/a.py", Some(Named)),
            ("sed -i.bak s/a/b/ /nonesuch/app/a.py", "a.py.bak", Some(Named)),
            ("rm -r ../lib 'src/*.py'", "lib/deep/x.c", Some(Named)),
            ("rm -r ../lib src/*.py", "src/b.py", Some(Named)),
            ("sed -i s/a/b/ a.py", "data.py", None),
            ("python gen.py", "a.py", Some(Possible)),
            ("pytest", "a.py", Some(Tentative)),
            ("npm install left-pad", "package.json", Some(Possible)),
            ("npm install left-pad", "a.js", Some(Tentative)),
            ("git pull", "a.py", None),
        ] {
            let verdict = reach(command).judge(&path.into(), Timestamp(15 * SECOND));
            assert_eq!(verdict.map(|it| it.strength), expected, "{command}: {path}");
        }
        assert_eq!(reach("python gen.py").judge(&"a.py".into(), Timestamp(5 * SECOND)), None);
    }

    #[test]
    fn of_two_conversations_the_stronger_claim_wins_and_a_tie_is_nobodys() {
        let again = |command, at, other| {
            let claim = Claim { journal: "theirs".into(), call: "other".into(), strength: other };
            let verdict =
                reach(command).judge_again(&"a.py".into(), Timestamp(at), Some(&claim), "ours");
            verdict.map(|it| it.strength)
        };
        assert_eq!(again("echo > a.py", 15 * SECOND, Possible), Some(Named));
        assert_eq!(again("make", 15 * SECOND, Named), None);
        assert_eq!(again("make", 15 * SECOND, Possible), Some(Tentative));
        assert_eq!(again("pytest", 15 * SECOND, Possible), None);
        assert_eq!(again("make", 10 * SECOND - 1, Possible), None, "they ran one after the other");
    }

    #[test]
    fn a_tool_may_write_unless_its_name_says_that_it_reads() {
        let reads = |name| Call::of_tool(name).is_nothing();
        assert!(["search_docs", "getIssue", "append_trace", "recall"].into_iter().all(reads));
        assert!(!["write_file", "find_and_replace", "codemod"].into_iter().any(reads));
    }
}
