//! One spelling for a path, whichever platform or editor wrote it. Nothing here touches the disk.

/// Rewrites a path with `/`, a lower-case drive letter and no `.` or `..` that can be resolved.
pub fn tidy(spelling: &str) -> String {
    let path = match spelling.strip_prefix("file://") {
        Some(url) => percent_encoding::percent_decode_str(url).decode_utf8_lossy().into_owned(),
        None => spelling.to_owned(),
    };
    let path = path.replace('\\', "/");
    let path = path.strip_prefix("//?/").unwrap_or(&path);
    let path = path.strip_prefix('/').filter(|rest| has_drive(rest)).unwrap_or(path);
    let (root, rest) = if has_drive(path) {
        (format!("{}/", path[..2].to_ascii_lowercase()), &path[2..])
    } else if cfg!(windows) && path.starts_with("//") {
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

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/', ..] if letter.is_ascii_alphabetic())
}

pub fn is_absolute(tidy_path: &str) -> bool {
    tidy_path.starts_with('/') || has_drive(tidy_path)
}

/// Whether a stored path names something in the work tree.
pub fn is_inside(tidy_path: &str) -> bool {
    !is_absolute(tidy_path) && tidy_path.split('/').next() != Some("..")
}

/// `path` relative to `root`, if it lies at or below it. Both must be tidy.
pub fn below<'a>(root: &str, path: &'a str) -> Option<&'a str> {
    let root = root.trim_end_matches('/');
    let (start, rest) = path.split_at_checked(root.len())?;
    let same = start == root || (has_drive(root) && start.to_lowercase() == root.to_lowercase());
    match rest {
        _ if !same => None,
        "" | "/" => Some("."),
        _ => rest.strip_prefix('/'),
    }
}

pub fn file_name(tidy_path: &str) -> &str {
    tidy_path.rsplit('/').next().unwrap_or(tidy_path)
}

/// The lower-case text after the last dot of the file's name.
pub fn extension(tidy_path: &str) -> String {
    file_name(tidy_path).rsplit_once('.').map_or(String::new(), |(_, end)| end.to_lowercase())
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
    fn a_sibling_with_the_same_start_is_outside() {
        assert_eq!(below("/w/app", "/w/app2/a.rs"), None);
        assert_eq!(below("/w/app", "/w/APP/a.rs"), None);
        assert!(!is_inside("../a") && !is_inside("c:/a") && is_inside("..a"));
    }
}
