//! Undoes what happens to a trace on its way through a log, a console or a web page.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::json;

/// The escape character as it is, as logs and pagers spell it, or lost.
const COLOUR: &str =
    r"(?:\x1b|\\u001[bB]|\\x1[bB]|\\033|\\e|\^\[|␛|\x{fffd})\[[0-9;?]*[ -/]*[@-~]|\[[0-9;]+m";

/// What logs put before each line, with an example.
pub(super) const PREFIXES: &[(&str, &str)] = &[
    (
        r"(?:[^\t]+\t[^\t]+\t)?\x{feff}?\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[\d.,]*(?:Z|[+-]\d\d:?\d\d)?\]?",
        "test\tRun tests\t2026-03-02T10:11:12.1234567Z",
    ),
    (r"\[?\d\d:\d\d:\d\d[\d.]*\]?", "[10:11:12]"),
    (r"std(?:out|err) F|\d\d[OE]", "2026-03-02T10:11:12.123456Z 01O"),
    (r"\w+\[[\w.]+\]:", "2026-03-02T10:11:12.123+00:00 app[web.1]:"),
    (r"[\w.-]+[_-]\d+ +\|", "shop-web-1  |"),
    (r"#\d+ \d+\.\d+", "#12 3.456"),
];
const CONSOLE_WIDTHS: [usize; 6] = [79, 80, 100, 119, 120, 132];
const NARROWEST_CONSOLE: usize = 60;

pub(super) fn lines(input: &str) -> Vec<String> {
    static PATTERNS: LazyLock<Option<[Regex; 2]>> = LazyLock::new(|| {
        let prefixes = Vec::from_iter(PREFIXES.iter().map(|(prefix, _)| *prefix));
        Some([
            Regex::new(COLOUR).ok()?,
            Regex::new(&format!("^(?:(?:{})(?: |\t|$))+", prefixes.join("|"))).ok()?,
        ])
    });
    let Some([colour, prefix]) = &*PATTERNS else { return Vec::new() };
    let plain = |line: &str| {
        let line = if line.contains('[') { colour.replace_all(line, "") } else { line.into() };
        // A trace that was copied from a web page has spaces that do not break.
        prefix.replace(&line, "").replace('\u{a0}', " ")
    };
    let split = |text: &str| {
        Vec::from_iter(text.split(['\n', '\r']).map(plain).filter(|line| !line.is_empty()))
    };
    let text = unwrapped(split(input)).join("\n");
    with_their_headings(if text.contains('{') {
        split(&json::expanded(&text))
    } else {
        text.lines().map(Into::into).collect()
    })
}

/// Joins the lines that a console has broken in the middle of a location.
fn unwrapped(lines: Vec<String>) -> Vec<String> {
    let widths = Vec::from_iter(lines.iter().map(|line| line.chars().count()));
    let widest = widths.iter().copied().max().unwrap_or_default();
    let is_console =
        widest >= NARROWEST_CONSOLE && widths.iter().filter(|width| **width == widest).count() > 1;
    let (mut whole, mut was_full) = (Vec::<String>::new(), false);
    for (line, width) in lines.into_iter().zip(widths) {
        match whole.last_mut().filter(|start| goes_on(start, &line, was_full)) {
            Some(start) => *start += &line,
            None => whole.push(line),
        }
        was_full = CONSOLE_WIDTHS.contains(&width) || (is_console && width == widest);
    }
    whole
}

fn goes_on(start: &str, next: &str, is_full: bool) -> bool {
    if next.starts_with("  ")
        || next.starts_with('\t')
        || start.len() > tracer_model::limits::PATH.max
    {
        return false;
    }
    if let Some(frame) = start.trim_start().strip_prefix("File \"") {
        return is_full || !frame.contains('"');
    }
    let start = start.replace(":line ", ":");
    let word = start.rsplit(char::is_whitespace).next().unwrap_or_default();
    let is_numbered = |text: &str| {
        text.split(':').skip(1).any(|after| after.starts_with(|it: char| it.is_ascii_digit()))
    };
    let tail = word.rsplit(['/', '\\', '(']).next().unwrap_or_default();
    let number_goes_on = !is_numbered(tail.trim_end_matches(|it: char| it.is_ascii_digit()))
        && next.starts_with(|it: char| it.is_ascii_digit());
    is_full && tail != word && (!is_numbered(tail) || number_goes_on)
}

/// ESLint and its kin name a file on one line, and list `48:7  error` below it.
fn with_their_headings(mut lines: Vec<String>) -> Vec<String> {
    let mut heading = String::new();
    for line in &mut lines {
        let place = line.split_whitespace().next().and_then(|word| word.split_once(':'));
        let is_place = place
            .is_some_and(|(row, column)| [row, column].iter().all(|it| it.parse::<u32>().is_ok()));
        if is_place && !heading.is_empty() {
            *line = format!("{heading}:{}", line.trim_start());
        } else if !line.starts_with(char::is_whitespace)
            && line.len() <= tracer_model::limits::PATH.max
        {
            heading = line.trim_end().into();
        }
    }
    lines
}
