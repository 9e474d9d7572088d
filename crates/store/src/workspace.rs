//! Which project tracer is working in, and where a path lies in it.

use std::env;
use std::path::{Path, PathBuf};

use tracer_model::{RepoPath, paths};

use crate::checkout::Checkout;
use crate::error::{Error, Result};
use crate::layout::Store;
use crate::settings::Settings;

/// What may name the workspace, in order of precedence.
#[derive(Default)]
pub struct Search {
    named: Vec<(&'static str, PathBuf)>,
    from_host: Vec<PathBuf>,
    started_in: Vec<PathBuf>,
}

impl Search {
    /// Starts from `--root` and `TRACER_ROOT`.
    pub fn new(root_flag: Option<&Path>) -> Self {
        let named = [
            ("--root", root_flag.map(Path::to_owned)),
            ("TRACER_ROOT", env::var_os("TRACER_ROOT").map(PathBuf::from)),
        ];
        let named = named.into_iter().filter_map(|(origin, path)| Some((origin, given(&path?)?)));
        Self { named: named.collect(), ..Self::default() }
    }

    /// Adds what the host names in the environment of the processes it starts: the roots of its
    /// projects, and the folder that it was started in.
    pub fn with_host_folders(mut self, (roots, starts): &(Vec<PathBuf>, Vec<PathBuf>)) -> Self {
        self.from_host.extend(roots.iter().filter_map(|folder| given(folder)));
        self.started_in.extend(starts.iter().filter_map(|folder| given(folder)));
        self
    }

    /// The complaint about a `--root` or `TRACER_ROOT` that `find` has to pass over.
    pub fn mistake(&self) -> Option<Error> {
        let (origin, path) = self.named.first().filter(|(_, path)| !path.is_dir())?;
        Some(Error::NotAFolder { origin, path: path.clone() })
    }

    /// The workspace that the user named, if there is one.
    pub fn named(&self) -> Option<Workspace> {
        self.named.iter().find_map(|(_, path)| Workspace::at(path))
    }

    /// The workspace that the editor named, if there is one.
    pub fn hosted(&self) -> Option<Workspace> {
        let around = |folder: &PathBuf| Workspace::around(folder).ok();
        let named = self.from_host.iter().find_map(|path| Workspace::at(path));
        named.or_else(|| self.started_in.iter().find_map(around))
    }

    pub fn find(&self) -> Result<Workspace> {
        match self.named().or_else(|| self.hosted()) {
            Some(workspace) => Ok(workspace),
            None => {
                Workspace::around(&env::current_dir().map_err(Error::io("find", Path::new(".")))?)
            }
        }
    }
}

/// `None` for an empty value, and for one in which the editor left a variable unexpanded.
fn given(path: &Path) -> Option<PathBuf> {
    match path.to_str() {
        Some(text) if text.trim().is_empty() || text.contains("${") => None,
        Some(text) if !path.is_dir() => Some(paths::tidy(text).into()),
        _ => Some(path.to_owned()),
    }
}

#[derive(Clone, Debug)]
pub struct Workspace {
    root: PathBuf,
    store: Store,
    /// Tidy spellings of the root: resolved, as it was given, and in the main worktree.
    spellings: Vec<String>,
}

impl Workspace {
    /// The workspace whose root is `folder`, if that exists.
    pub fn at(folder: &Path) -> Option<Self> {
        let root = dunce::canonicalize(given(folder)?).ok().filter(|root| root.is_dir())?;
        let home = in_main_worktree(&root).unwrap_or_else(|| root.clone());
        let mut spellings: Vec<String> = [&root, folder, &home]
            .iter()
            .map(|path| paths::tidy(&path.to_string_lossy()))
            .filter(|spelling| paths::is_absolute(spelling))
            .collect();
        spellings.dedup();
        Some(Self { root, store: Store::new(home), spellings })
    }

    /// The nearest project at or above `folder`, or else `folder` itself.
    pub fn around(folder: &Path) -> Result<Self> {
        let folder = dunce::canonicalize(folder).map_err(Error::io("find", folder))?;
        let home = env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        // Editors start servers in the home folder or in `/`, and hooks in `~/.cursor`.
        let is_no_project = |path: &Path| {
            path.parent().is_none()
                || home.as_ref().is_some_and(|home| path == home || path == home.join(".cursor"))
        };
        let is_project =
            |path: &Path| path.join(".cursor/traces").is_dir() || Checkout::at(path).is_some();
        let project = folder.ancestors().find(|path| !is_no_project(path) && is_project(path));
        Some(project.unwrap_or(&folder))
            .filter(|root| !is_no_project(root))
            .and_then(Self::at)
            .ok_or_else(|| Error::NoWorkspace(folder.clone()))
    }

    /// The folder that stored paths are relative to.
    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    /// A worktree lacks untracked files, so its settings may be in the main worktree only.
    pub fn settings(&self) -> Settings {
        [self.root.as_path(), self.store.home()]
            .iter()
            .find_map(|root| Settings::load(&root.join(Settings::FILE)))
            .unwrap_or_default()
    }

    /// A repository of dotfiles in the home folder does not count: everything would lie in it.
    pub fn is_in_repository(&self) -> bool {
        let home = env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        Checkout::containing(&self.root).is_some_and(|checkout| Some(checkout.top) != home)
    }

    /// The form in which a path is stored: relative to the root where it lies below it.
    pub fn repo_path(&self, spelling: &str) -> RepoPath {
        let path = RepoPath::from(paths::tidy(spelling));
        if path.is_inside() {
            return path;
        }
        let full = if paths::is_absolute(&path) {
            path.to_string()
        } else {
            paths::tidy(&self.root.join(&path).to_string_lossy())
        };
        let below_root = |full: &str| {
            self.spellings.iter().find_map(|root| paths::below(root, full)).map(RepoPath::from)
        };
        let in_worktree = in_main_worktree(Path::new(&full));
        in_worktree
            .and_then(|main| below_root(&paths::tidy(&main.to_string_lossy())))
            .or_else(|| below_root(&full))
            .or_else(|| below_root(&resolve_links(Path::new(&full))?))
            .unwrap_or(path)
    }

    /// A path for the agent or the user to open: relative, unless it is in another worktree.
    pub fn shown_path(&self, path: &Path) -> String {
        paths::tidy(&path.strip_prefix(&self.root).unwrap_or(path).to_string_lossy())
    }
}

/// Where `path`, which lies in a linked worktree, would be in the main one.
fn in_main_worktree(path: &Path) -> Option<PathBuf> {
    let checkout = Checkout::containing(path)?;
    let below_top = path.strip_prefix(&checkout.top).ok()?;
    Some(checkout.main_worktree()?.components().chain(below_top.components()).collect())
}

/// Resolves the symlinks in as much of the path's folder as exists.
fn resolve_links(path: &Path) -> Option<String> {
    path.ancestors().skip(1).find_map(|folder| {
        let resolved = dunce::canonicalize(folder).ok()?.join(path.strip_prefix(folder).ok()?);
        Some(paths::tidy(&resolved.to_string_lossy()))
    })
}
