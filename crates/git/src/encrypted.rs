//! Which files git keeps encrypted. In the work tree they are plain text, and secret.

use std::collections::{BTreeMap, HashSet};
use std::env;
use std::path::PathBuf;

use crate::error::Result;
use crate::run::Git;

/// Parts of the names of filters: git-crypt, transcrypt (`crypt`), git-agecrypt, sops and their kin.
const FILTERS: [&str; 7] = ["crypt", "sops", "secret", "strongbox", "vault", "gpg", "cipher"];

/// Whether the name of a filter, or the text of an attributes file, names one that encrypts.
pub fn names_encryption(text: &str) -> bool {
    let text = text.to_lowercase();
    FILTERS.iter().any(|part| text.contains(part))
        || text.split(|it: char| !it.is_alphabetic()).any(|word| word == "age")
}

/// Where git looks for the user's own configuration.
pub fn users_config_files() -> Vec<PathBuf> {
    let named = |variable| env::var_os(variable).filter(|it| !it.is_empty()).map(PathBuf::from);
    if let Some(file) = named("GIT_CONFIG_GLOBAL") {
        return vec![file];
    }
    let home = named("HOME").or_else(env::home_dir);
    let folder = named("XDG_CONFIG_HOME").or_else(|| Some(home.as_ref()?.join(".config")));
    let files = [home.map(|it| it.join(".gitconfig")), folder.map(|it| it.join("git/config"))];
    files.into_iter().flatten().collect()
}

impl Git {
    /// Those of the paths that have an encrypting filter, in this repository or one nested in it.
    pub fn encrypted(&self, paths: &[&str]) -> Result<HashSet<String>> {
        let mut by_repository: BTreeMap<Option<&str>, Vec<&str>> = BTreeMap::new();
        for &path in paths.iter().filter(|path| !path.contains('\0')) {
            by_repository.entry(self.boundary_above(path)).or_default().push(path);
        }
        let mut encrypted = HashSet::new();
        for (repository, paths) in by_repository {
            if let Some(folder) = repository {
                let within = Vec::from_iter(paths.iter().map(|path| &path[folder.len() + 1..]));
                let found = Self::at(&self.folder.join(folder)).encrypted(&within);
                // A nested `.git` may be a fixture, and a link may lead anywhere.
                encrypted.extend(
                    found.unwrap_or_default().iter().map(|path| format!("{folder}/{path}")),
                );
            } else if self.is_in_repository() {
                encrypted.extend(self.with_attribute(
                    "filter",
                    names_encryption,
                    paths.into_iter(),
                )?);
            }
        }
        Ok(encrypted)
    }
}
