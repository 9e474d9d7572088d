//! Text for a terminal of a known width. All text passes `safe` on its way in, so the only escape
//! sequences on a page are its own styles.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use tracer_model::Timestamp;
use tracer_model::kinds::{Outcome, State};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::escape::{is_printable_ascii, safe};

pub const PLAIN: Style = Style::new();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();
pub(crate) const BLUE: Style = AnsiColor::Blue.on_default();
pub(crate) const MAGENTA: Style = AnsiColor::Magenta.on_default();

const RESET: &str = "\x1b[0m";
/// However deep the indent, this many columns are left for text.
const NARROWEST: usize = 8;

pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// At most `columns` of one line, ending in `…` if it was cut.
pub(crate) fn fitted(text: &str, columns: usize) -> String {
    if text.len() <= columns && is_printable_ascii(text) {
        return text.into();
    }
    let text = safe(text).replace('\n', " ");
    if text.width() <= columns {
        return text;
    }
    let mut used = 0;
    let fits = |letter: &char| {
        used += letter.width().unwrap_or(0);
        used < columns
    };
    text.chars().take_while(fits).chain(['…']).collect()
}

/// `a, b, c and 4 more`
pub fn listed<T: AsRef<str>>(items: &[T], max: usize) -> String {
    let shown: Vec<&str> = items.iter().take(max).map(AsRef::as_ref).collect();
    match items.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// `2026-05-09 14:32`
/// `by_time` is for a change that only its time ties to the command.
pub(crate) fn by_command(command: &str, by_time: bool) -> String {
    if by_time {
        format!("changed while {} ran", quoted(command))
    } else {
        format!("by {}", quoted(command))
    }
}

pub(crate) fn minute(at: Timestamp) -> String {
    format!("{} {}", at.date(), &at.clock()[..5])
}

pub(crate) fn state_style(state: &State) -> Style {
    match state {
        State::Finished(Outcome::Completed) => GREEN,
        State::Finished(Outcome::Aborted) => RED,
        State::Open => CYAN,
        _ => YELLOW,
    }
}

pub type Span<'a> = (Style, &'a str);

pub struct Page {
    text: String,
    pub width: usize,
    coloured: bool,
}

impl Page {
    pub fn new(width: usize, coloured: bool) -> Self {
        Self { text: String::new(), width, coloured }
    }

    pub fn into_text(self) -> String {
        self.text
    }

    pub fn blank(&mut self) {
        self.text.push('\n');
    }

    pub fn fits(&self, spans: &[Span]) -> bool {
        columns(spans) <= self.width
    }

    pub fn line(&mut self, spans: &[Span]) {
        self.hanging("", "", spans);
    }

    /// Wraps `spans` behind a dim margin, which is `first` on the first line and `rest` after it.
    pub fn hanging(&mut self, first: &str, rest: &str, spans: &[Span]) {
        self.behind(&[(DIM, first)], rest, spans);
    }

    /// `label: text`, with the text's later lines below its first.
    pub fn field(&mut self, margin: &str, label: &str, spans: &[Span]) {
        self.hanging(
            &[margin, label].concat(),
            &[margin, &" ".repeat(label.width())].concat(),
            spans,
        );
    }

    pub fn behind(&mut self, first: &[Span], rest: &str, spans: &[Span]) {
        let used = columns(first).max(rest.width());
        let options = textwrap::Options::new(self.width.saturating_sub(used).max(NARROWEST))
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        let text = self.styled(spans);
        // A style that runs past the end of a line is closed there and opened again after the margin.
        let mut open = String::new();
        for (number, line) in textwrap::wrap(text.trim_end(), options).iter().enumerate() {
            let margin = if number == 0 { self.styled(first) } else { self.styled(&[(DIM, rest)]) };
            let line = [&open, &**line].concat();
            let since_reset = line.rsplit(RESET).next().unwrap_or_default();
            let sequences =
                since_reset.split('\x1b').skip(1).filter_map(|after| after.split_once('m'));
            open = sequences.map(|(code, _)| format!("\x1b{code}m")).collect();
            let _ =
                writeln!(self.text, "{margin}{line}{}", if open.is_empty() { "" } else { RESET });
        }
    }

    fn styled(&self, spans: &[Span]) -> String {
        let mut text = String::new();
        add_styled(&mut text, spans, self.coloured);
        text
    }

    /// One line that is cut to the width and not wrapped, for tables and source code.
    pub fn row(&mut self, cells: &[Span], last: Span) {
        let used = columns(cells);
        let cut = fitted(last.1, self.width.saturating_sub(used).max(NARROWEST));
        add_styled(&mut self.text, cells, self.coloured);
        add_styled(&mut self.text, &[(last.0, &cut)], self.coloured);
        self.blank();
    }
}

fn add_styled(text: &mut String, spans: &[Span], coloured: bool) {
    for (style, part) in spans.iter().filter(|(_, part)| !part.is_empty()) {
        match coloured {
            true => text.push_str(&format!("{style}{}{style:#}", safe(part))),
            false => text.push_str(&safe(part)),
        }
    }
}

fn columns(spans: &[Span]) -> usize {
    spans.iter().map(|(_, text)| safe(text).width()).sum()
}

pub(crate) fn short_id(commit: &str) -> &str {
    commit.get(..8).unwrap_or(commit)
}

/// A command on one line, cut short, between backticks.
pub(crate) fn quoted(command: &str) -> String {
    format!("`{}`", tracer_model::text::excerpt(&one_line(command), 60))
}
