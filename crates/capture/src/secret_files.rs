//! Which files hold secrets: by their names, or because git keeps them encrypted.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use tracer_git::Git;
use tracer_model::{RepoPath, file_kinds, limits, text};
use tracer_store::disk;
use tracer_workspace::checkout::Checkout;

pub(crate) struct SecretFiles {
    encrypted: HashSet<String>,
}

impl SecretFiles {
    /// Can answer for `paths` afterwards. git is started only where its configuration, or an
    /// attributes file above one of them, names an encrypting filter.
    pub(crate) fn among<'p>(root: &Path, paths: impl IntoIterator<Item = &'p str>) -> Self {
        let mut folders = HashMap::new();
        let mut suspects = Vec::from_iter(paths);
        suspects.retain(|path| {
            root.join(path).parent().is_some_and(|it| may_encrypt(it, &mut folders))
        });
        // Where git fails, a file goes without its fingerprints.
        let all = || suspects.iter().map(|path| path.to_string()).collect();
        Self { encrypted: Git::at(root).encrypted(&suspects).unwrap_or_else(|_| all()) }
    }

    pub(crate) fn has(&self, path: &RepoPath) -> bool {
        file_kinds::holds_secrets(path) || self.encrypted.contains(path.as_str())
    }
}

fn may_encrypt(folder: &Path, known: &mut HashMap<PathBuf, bool>) -> bool {
    if let Some(answer) = known.get(folder) {
        return *answer;
    }
    let answer = names_a_filter(folder.join(".gitattributes"))
        || match Checkout::at(folder) {
            // Attributes may lie anywhere, by `core.attributesFile`. Their filter is set up in these.
            Some(checkout) => {
                [checkout.exclude_file().with_file_name("attributes"), checkout.config_file()]
                    .into_iter()
                    .chain(tracer_git::users_config_files())
                    .any(names_a_filter)
            }
            None => folder.parent().is_some_and(|above| may_encrypt(above, known)),
        };
    known.insert(folder.into(), answer);
    answer
}

/// Whether a file of attributes or of git's configuration names an encrypting filter.
fn names_a_filter(file: PathBuf) -> bool {
    let bytes = disk::read(&file, &limits::CONFIG_FILE).unwrap_or_default();
    text::decode(&bytes)
        .lines()
        .filter_map(|line| line.split_once("filter=").or(line.split_once("[filter")))
        .any(|(_, name)| tracer_git::names_encryption(name))
}
