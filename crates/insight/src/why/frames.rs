//! Finds the locations that a stack trace or a compiler names, and the project's files that they mean.
//!
//! Nothing marks where a path starts: it may hold spaces, and follow any text. So each line number
//! is found first, and the text before it is compared with the project's paths from the end.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex_lite::Regex;
use serde::Serialize;
use tracer_model::{limits, paths};

/// How many bytes of a name are compared before the whole of it is.
const ENDING: usize = 6;
/// What follows one of these is somebody's package, and may be the project's own, installed.
const PACKAGE_FOLDERS: &[&str] =
    &["site-packages/", "dist-packages/", "node_modules/", "/gems/", "/vendor/"];
/// What follows one of these is a language's own library or a download.
const FOREIGN_FOLDERS: &[&str] = &[
    "/lib/python",
    "/rustc/",
    "/rustlib/",
    "/.cargo/registry/",
    "/.cargo/git/",
    "/pkg/mod/",
    "/local/go/src/",
    "/lib/go",
    "node:internal",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Match {
    /// Only the file's name is the same, so it may be another file.
    Name,
    /// One of the two paths ends with the other, or they share the name and a folder.
    Path,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Location {
    /// The line of the input.
    pub text: String,
    /// More than one where the input does not say which is meant.
    pub files: Vec<String>,
    pub matched: Match,
    pub line: usize,
    /// The code that a Python traceback prints below the frame.
    pub code: Option<String>,
}

pub(super) struct Files<'a> {
    by_name: HashMap<&'a str, Vec<&'a str>>,
    /// The last bytes of each name. Most numbers in a log follow none of them.
    endings: HashSet<&'a [u8]>,
    /// The working directory, as a stored path. Compilers name files relative to it.
    folder: &'a str,
}

fn is_delimiter(letter: char) -> bool {
    letter.is_whitespace() || "\"'`([<{@=,:|>".contains(letter)
}

impl<'a> Files<'a> {
    pub(super) fn new(files: &'a [String], folder: &'a str) -> Self {
        let mut by_name: HashMap<&str, Vec<&str>> = HashMap::new();
        files.iter().for_each(|file| by_name.entry(paths::file_name(file)).or_default().push(file));
        let endings = by_name
            .keys()
            .map(|name| &name.as_bytes()[name.len().saturating_sub(ENDING)..])
            .collect();
        Self { by_name, endings, folder }
    }

    pub(super) fn locations(&self, input: &str) -> Vec<Location> {
        static PATTERNS: LazyLock<Option<[Regex; 3]>> = LazyLock::new(|| {
            let escape = Regex::new(r"\x1b\[[0-9;?]*[ -/]*[@-~]").ok()?;
            let number =
                Regex::new(r#"(?:\\?", line |:line | on line |, line |:\[?|\()(\d{1,9})\b"#)
                    .ok()?;
            let java = Regex::new(
                r"((?:[\w$]+\.)*)[\w$]+\.[\w$<>-]+\(([\w$-]+\.(?:java|kt|scala|groovy))$",
            )
            .ok()?;
            Some([escape, number, java])
        });
        let Some([escape, number, java]) = &*PATTERNS else { return Vec::new() };
        // A trace that was copied from a web page has spaces that do not break.
        let input = escape.replace_all(input, "").replace('\u{a0}', " ");
        let lines: Vec<&str> = input.split(['\n', '\r']).filter(|line| !line.is_empty()).collect();
        let mut locations = Vec::new();
        for (index, text) in lines.iter().enumerate() {
            for found in number.captures_iter(text) {
                let (Some(marker), Ok(line @ 1..)) = (found.get(0), found[1].parse()) else {
                    continue;
                };
                let start =
                    text.ceil_char_boundary(marker.start().saturating_sub(limits::PATH.max));
                let before = &text[start..marker.start()];
                if !self.may_end_in_a_name(before) {
                    continue;
                }
                let last_word = before.rsplit(char::is_whitespace).next().unwrap_or(before);
                let is_jvm = [".java", ".kt", ".scala", ".groovy"]
                    .iter()
                    .any(|ending| before.ends_with(ending));
                let resolved = match is_jvm.then(|| java.captures(last_word)).flatten() {
                    Some(frame) => self
                        .in_package(&(frame[1].replace('.', "/") + &frame[2]))
                        // Kotlin and Scala files need not lie in their package's folder.
                        .or_else(|| {
                            self.resolve(&frame[2])
                                .filter(|_| !before.ends_with(".java"))
                                .map(|(files, _)| (files, Match::Name))
                        }),
                    None => self.resolve(before),
                };
                let Some((files, matched)) = resolved else { continue };
                let is_python = text.trim_start().starts_with("File \"");
                let code =
                    lines.get(index + 1).filter(|next| is_python && indent(next) > indent(text));
                let text = tracer_model::text::excerpt(text.trim(), 300).into();
                locations.push(Location {
                    text,
                    files,
                    matched,
                    line,
                    code: code.map(|code| code.trim().into()),
                });
            }
        }
        locations
    }

    /// A URL may have encoded the name's end.
    fn may_end_in_a_name(&self, before: &str) -> bool {
        let tail = &before.as_bytes()[before.len().saturating_sub(ENDING)..];
        tail.contains(&b'%') || (0..tail.len()).any(|start| self.endings.contains(&tail[start..]))
    }

    fn resolve(&self, before: &str) -> Option<(Vec<String>, Match)> {
        let url = before.rfind("file://").map(|start| paths::tidy(&before[start..]));
        let before = url
            .unwrap_or_else(|| before.replace("\\\\", "/").replace('\\', "/").replace("/./", "/"));
        let path =
            before.rsplit(['"', '(', '\'']).find(|part| part.contains('/')).unwrap_or(&before);
        if let Some(inner) =
            PACKAGE_FOLDERS.iter().find_map(|folder| Some(path.rsplit_once(folder)?.1))
        {
            return self.in_package(inner).filter(|_| inner.contains('/'));
        }
        if FOREIGN_FOLDERS.iter().any(|folder| path.contains(folder)) {
            return None;
        }
        let last = paths::file_name(&before);
        let starts = [0]
            .into_iter()
            .chain(last.match_indices(is_delimiter).map(|(at, found)| at + found.len()));
        let named = starts.filter_map(|start| self.by_name.get(&last[start..])).next()?;
        let ranked = named.iter().map(|file| (self.rank(&before, file), *file));
        let best = ranked.clone().map(|(rank, _)| rank).max()?;
        Some((
            ranked.filter(|(rank, _)| *rank == best).map(|(_, file)| file.into()).collect(),
            best.3,
        ))
    }

    /// Higher for the likelier file.
    fn rank(&self, before: &str, file: &str) -> (usize, bool, bool, Match) {
        let mut tails =
            [file].into_iter().chain(file.match_indices('/').map(|(at, _)| &file[at + 1..]));
        let ends_at_boundary = |tail: &&str| {
            before.strip_suffix(tail).is_some_and(|rest| {
                rest.chars().next_back().is_none_or(|last| last == '/' || is_delimiter(last))
            })
        };
        let shared = tails.find(ends_at_boundary).unwrap_or_default();
        let rest = &before[..before.len() - shared.len()];
        let is_relative = !rest.strip_suffix("./").unwrap_or(rest).ends_with('/');
        let is_here = self.folder != "." && paths::below(self.folder, file) == Some(shared);
        let is_sure = shared.contains('/') || shared == file || is_relative;
        (
            shared.matches('/').count(),
            is_here,
            shared == file,
            if is_sure { Match::Path } else { Match::Name },
        )
    }

    /// The files that end with the whole of `path`.
    fn in_package(&self, path: &str) -> Option<(Vec<String>, Match)> {
        let ends_with_it = |file: &&&str| {
            file.strip_suffix(path).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        let files: Vec<String> = self
            .by_name
            .get(paths::file_name(path))?
            .iter()
            .filter(ends_with_it)
            .map(|file| (*file).into())
            .collect();
        (!files.is_empty()).then_some((files, Match::Path))
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(input: &str) -> Vec<String> {
        let files = [
            "shop/a.py",
            "other/a.py",
            "auth.py",
            "src/main.rs",
            "web/src/my app.ts",
            "cmd/serve/main.go",
            "größe.py",
            "api/src/main/java/com/shop/List.java",
            "src/pkg/core.py",
            "Api/Pay.cs",
            "app/(shop)/page.tsx",
        ];
        let files = files.map(String::from);
        Files::new(&files, ".")
            .locations(input)
            .iter()
            .map(|location| format!("{}:{}", location.files.join("|"), location.line))
            .collect()
    }

    #[test]
    fn reads_each_language() {
        for (input, expected) in [
            ("  File \"/srv/app/shop/a.py\", line 12, in pay", "shop/a.py:12"),
            (
                r#"{"error": "Traceback\n  File \"/srv/app/shop/a.py\", line 12, in pay"}"#,
                "shop/a.py:12",
            ),
            (r#"  File "C:\srv\größe.py", line 3"#, "größe.py:3"),
            (
                "  File \"/venv/lib/python3.11/site-packages/pkg/core.py\", line 4",
                "src/pkg/core.py:4",
            ),
            ("    at pay (/app/src/my app.ts:7:15)", "web/src/my app.ts:7"),
            ("    at file:///app/src/my%20app.ts:7:15", "web/src/my app.ts:7"),
            ("    at Page (/var/task/app/(shop)/page.tsx:9:1)", "app/(shop)/page.tsx:9"),
            ("src/my app.ts(7,15): error TS2322", "web/src/my app.ts:7"),
            ("thread 'main' panicked at src/main.rs:5:9:", "src/main.rs:5"),
            ("\x1b[1m\x1b[38;5;12m --> \x1b[0m./src/main.rs:5:9", "src/main.rs:5"),
            ("\t/go/src/shop/cmd/serve/main.go:31 +0x1d", "cmd/serve/main.go:31"),
            (
                "\tat app//com.shop.List$Item.<init>(List.java:44)",
                "api/src/main/java/com/shop/List.java:44",
            ),
            (r"   at Api.Pay.Run() in D:\build\Api\Pay.cs:line 8", "Api/Pay.cs:8"),
            (
                "[ERROR] /b/src/main/java/com/shop/List.java:[2,3] x",
                "api/src/main/java/com/shop/List.java:2",
            ),
            ("\u{a0}File\u{a0}\"/srv/auth.py\",\u{a0}line\u{a0}2", "auth.py:2"),
            ("a.py:3: in pay", "shop/a.py|other/a.py:3"),
        ] {
            assert_eq!(found(input), [expected], "{input}");
        }
    }

    #[test]
    fn leaves_other_peoples_files_alone() {
        for input in [
            "  File \"/venv/lib/python3.11/site-packages/requests/auth.py\", line 12",
            "  File \"/usr/lib/python3.11/auth.py\", line 12",
            "\tat java.base/java.util.List.of(List.java:44)",
            "  at /home/u/.cargo/registry/src/x/clap-4/src/main.rs:5:9",
            "oauth.py:3 at 12:30:45",
        ] {
            assert_eq!(found(input), [""; 0], "{input}");
        }
    }
}
