//! Paths as agents list them: mostly files, sometimes a folder or a pattern with `*`.

use std::collections::{HashMap, HashSet};

use wildmatch::WildMatch;

#[derive(Debug)]
pub(crate) struct PathSet<T> {
    named: HashMap<String, Vec<T>>,
    patterns: Vec<(WildMatch, String)>,
}

impl<'a, T: PartialEq> FromIterator<(&'a String, T)> for PathSet<T> {
    fn from_iter<I: IntoIterator<Item = (&'a String, T)>>(entries: I) -> Self {
        let mut set = Self { named: HashMap::new(), patterns: Vec::new() };
        for (path, value) in entries {
            let values = set.named.entry(path.clone()).or_default();
            if values.is_empty() && path.contains('*') {
                set.patterns.push((pattern(path), path.clone()));
            }
            if values.last() != Some(&value) {
                values.push(value);
            }
        }
        set
    }
}

impl<T> PathSet<T> {
    /// The values under the most exact entry that covers `path`.
    pub(crate) fn get(&self, path: &str) -> &[T] {
        let by_pattern = || self.patterns.iter().find(|(pattern, _)| pattern.matches(path));
        with_folders(path)
            .find_map(|name| self.named.get(name))
            .or_else(|| self.named.get(&by_pattern()?.1))
            .map_or(&[], Vec::as_slice)
    }
}

/// Files that really changed, with the folders above them.
pub(crate) struct Covered(HashSet<String>);

impl<'a> FromIterator<&'a str> for Covered {
    fn from_iter<I: IntoIterator<Item = &'a str>>(paths: I) -> Self {
        Self(paths.into_iter().flat_map(with_folders).map(Into::into).collect())
    }
}

impl Covered {
    /// Whether what an agent listed is one of them, or a pattern that matches one.
    pub(crate) fn bears_out(&self, claim: &str) -> bool {
        let matches_one = |pattern: WildMatch| self.0.iter().any(|path| pattern.matches(path));
        self.0.contains(claim) || (claim.contains('*') && matches_one(pattern(claim)))
    }
}

/// `*` also matches `/`, so `**/` adds nothing but a slash that may be missing.
fn pattern(text: &str) -> WildMatch {
    WildMatch::new(&text.replace("**/", "*"))
}

/// A path, then each folder above it.
pub(crate) fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}
