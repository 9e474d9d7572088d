//! What a file's name says about its contents.

use crate::paths;

/// Whether a file is of a kind that holds secrets. A short line can be guessed from its
/// fingerprint, so such a file gets none.
pub fn holds_secrets(stored_path: &str) -> bool {
    const NAMES: &[&str] = &[
        ".npmrc",
        ".pypirc",
        ".netrc",
        "_netrc",
        ".pgpass",
        ".htpasswd",
        ".git-credentials",
        ".dockercfg",
        ".dev.vars",
        "kubeconfig",
        "credentials",
        "secrets",
    ];
    const STARTS: &[&str] = &[".env", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];
    const KEY_ENDINGS: &[&str] =
        &["env", "pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "tfvars", "tfstate"];
    const DATA_ENDINGS: &[&str] =
        &["json", "yaml", "yml", "toml", "ini", "txt", "xml", "properties"];
    let name = paths::file_name(stored_path).to_lowercase();
    let ending = paths::extension(stored_path);
    let is_named_secret = ["secret", "credential", "service-account", "service_account"]
        .iter()
        .any(|word| name.contains(word));
    NAMES.contains(&name.as_str())
        || STARTS.iter().any(|start| name.starts_with(start))
        || KEY_ENDINGS.contains(&ending.as_str())
        || (is_named_secret && DATA_ENDINGS.contains(&ending.as_str()))
}

/// Whether a package manager writes this file.
pub fn is_lock_file(stored_path: &str) -> bool {
    const LOCK_FILES: &[&str] = &[
        "package-lock.json",
        "npm-shrinkwrap.json",
        "pnpm-lock.yaml",
        "go.sum",
        "go.work.sum",
        "packages.lock.json",
        "Package.resolved",
        ".terraform.lock.hcl",
    ];
    const LOCK_ENDINGS: &[&str] = &["lock", "lockb", "lockfile"];
    LOCK_FILES.contains(&paths::file_name(stored_path))
        || LOCK_ENDINGS.contains(&&*paths::extension(stored_path))
}

pub fn is_code(stored_path: &str) -> bool {
    const ENDINGS: &str = "rs py pyi js jsx mjs cjs ts tsx mts cts go java kt kts scala rb php c h cc cpp cxx hpp cs fs \
                           swift m mm dart ex exs erl hs ml clj lua pl r jl zig nim vue svelte sol";
    let ending = paths::extension(stored_path);
    ENDINGS.split_whitespace().any(|known| known == ending)
}
