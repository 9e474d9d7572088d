//! One spelling for a path, whichever platform or editor wrote it. Nothing here touches the disk.

use unicode_normalization::UnicodeNormalization;

/// Whose rules a path follows. It is a value, so that each platform's can be tested on the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    Unix,
    Mac,
    Windows,
}

impl Platform {
    pub const CURRENT: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Mac
    } else {
        Self::Unix
    };
}

/// Rewrites a path with `/`, a lower-case drive letter and no `.` or `..` that can be resolved.
pub fn tidy(spelling: &str) -> String {
    tidy_on(Platform::CURRENT, spelling)
}

fn tidy_on(platform: Platform, spelling: &str) -> String {
    let path = spelling
        .strip_prefix("file://")
        .map_or_else(|| spelling.to_owned(), |url| path_in_url(platform, url));
    // There `ö` and `o` with a combining mark name one file, and git too goes by the first.
    let path = if platform == Platform::Mac { path.nfc().collect() } else { path };
    let path = path.replace('\\', "/");
    let path = path.strip_prefix("//?/UNC/").map_or(path.clone(), |share| format!("//{share}"));
    let path = path.strip_prefix("//?/").unwrap_or(&path);
    let path = path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(path);
    let (root, rest) = if has_drive(path) {
        (format!("{}/", path[..2].to_ascii_lowercase()), &path[2..])
    } else if platform == Platform::Windows && path.starts_with("//") {
        ("//".to_owned(), path)
    } else {
        (if path.starts_with('/') { "/" } else { "" }.to_owned(), path)
    };

    let mut parts: Vec<&str> = Vec::new();
    for part in rest.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => drop(parts.pop()),
            ".." if !root.is_empty() => {}
            _ => parts.push(part),
        }
    }
    match root + &parts.join("/") {
        empty if empty.is_empty() => ".".to_owned(),
        tidied => tidied,
    }
}

/// `url` is what follows `file://`. On Windows, a host in it names a network share.
fn path_in_url(platform: Platform, url: &str) -> String {
    let path = percent_encoding::percent_decode_str(url).decode_utf8_lossy();
    match path.strip_prefix("localhost").filter(|rest| rest.starts_with('/')).unwrap_or(&path) {
        local if local.starts_with(['/', '.']) || has_drive(&local.replace('\\', "/")) => {
            local.into()
        }
        shared if platform == Platform::Windows => format!("//{shared}"),
        relative => relative.into(),
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

pub fn is_absolute(tidy_path: &str) -> bool {
    tidy_path.starts_with('/') || has_drive(tidy_path)
}

/// `path` relative to `root`, if it lies at or below it. Both must be tidy.
pub fn below<'a>(root: &str, path: &'a str) -> Option<&'a str> {
    let root = root.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(root.len())?;
    let is_on_windows = has_drive(root) || root.starts_with("//");
    let same = start == root || (is_on_windows && start.to_lowercase() == root.to_lowercase());
    match rest {
        _ if !same => None,
        "" | "/" => Some("."),
        _ => rest.strip_prefix('/'),
    }
}

/// Whether a path may reach another file than it seems to name. On Windows a colon names a stream,
/// a tilde may be part of a short name, and a trailing dot or space is dropped.
pub fn may_be_alias(platform: Platform, tidy_path: &str) -> bool {
    let is_odd = |part: &str| part.contains([':', '~']) || part.ends_with(['.', ' ']);
    platform == Platform::Windows && tidy_path.split('/').any(is_odd)
}

pub fn file_name(tidy_path: &str) -> &str {
    tidy_path.rsplit('/').next().unwrap_or(tidy_path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_comes_out_the_same() {
        for spelling in [
            r"C:\Work\app\src\a b.rs",
            "/c:/Work/app/src/a b.rs",
            "/C:/work/APP/./lib/../src//a b.rs",
            r"\\?\C:\Work\app\src\a b.rs",
            "file:///c%3A/Work/app/src/a%20b.rs",
        ] {
            assert_eq!(below(&tidy("/c:/Work/app/"), &tidy(spelling)), Some("src/a b.rs"));
        }
        assert_eq!(tidy(r".\src\a.rs"), "src/a.rs");
        assert_eq!(tidy("a/../../b"), "../b");
        assert_eq!(tidy("/../b"), "/b");
    }

    #[test]
    fn a_network_share_is_a_root_on_windows() {
        let root = tidy_on(Platform::Windows, r"\\wsl.localhost\Ubuntu\app");
        for spelling in [
            r"\\WSL.localhost\Ubuntu\app\src\größe.rs",
            r"\\?\UNC\wsl.localhost\Ubuntu\app\src\größe.rs",
            "file://wsl.localhost/Ubuntu/app/src/gr%C3%B6%C3%9Fe.rs",
        ] {
            assert_eq!(
                below(&root, &tidy_on(Platform::Windows, spelling)),
                Some("src/größe.rs"),
                "{spelling}"
            );
        }
        assert_eq!(tidy_on(Platform::Unix, "file://src/a.rs"), "src/a.rs");
        assert_eq!(tidy_on(Platform::Unix, "//srv/app"), "/srv/app");
        assert_eq!(tidy_on(Platform::Unix, "file://localhost/srv/app"), "/srv/app");
        assert_eq!(tidy_on(Platform::Windows, r"file://C:\app"), "c:/app");
    }

    #[test]
    fn only_a_mac_takes_two_spellings_of_an_accent_for_one() {
        let decomposed = "gro\u{308}ße.rs";
        assert_eq!(tidy_on(Platform::Mac, decomposed), "größe.rs");
        assert_eq!(tidy_on(Platform::Unix, decomposed), decomposed);
    }

    #[test]
    fn windows_has_other_names_for_a_file() {
        for alias in [".env::$DATA", "ENV~1", ".env.", "config /.env"] {
            assert!(
                may_be_alias(Platform::Windows, alias) && !may_be_alias(Platform::Unix, alias),
                "{alias}"
            );
        }
        assert!(!may_be_alias(Platform::Windows, "src/a b.rs"));
    }

    #[test]
    fn a_sibling_with_the_same_start_is_outside() {
        assert_eq!(below("/w/app", "/w/app2/a.rs"), None);
        assert_eq!(below("/w/app", "/w/APP/a.rs"), None);
    }
}
