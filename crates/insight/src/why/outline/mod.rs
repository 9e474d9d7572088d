//! Where a file's functions and classes begin and end.
//!
//! A row in `headers` recognises a definition's first line, and indentation gives the rest. That
//! serves most languages without a parser for each, and serves a file that does not compile.

mod headers;

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use headers::Header;

/// How many definitions of one name are looked at.
const MAX_NAMESAKES: usize = 200;

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Definition {
    /// Its own name, after those of the classes and functions around it.
    pub names: Vec<String>,
    /// Counted from 1, with its decorators.
    pub lines: RangeInclusive<usize>,
}

pub(super) struct Outline<'a> {
    lines: &'a [String],
    /// `None` for a line that says nothing of the structure: a blank, a comment, or part of a long string.
    indents: Vec<Option<usize>>,
}

impl<'a> Outline<'a> {
    pub(super) fn of(lines: &'a [String]) -> Self {
        let mut open_quote: Option<&str> = None;
        let indent = |line: &String| {
            let code = line.trim_start();
            let is_comment =
                ["#", "//", "/*", "* ", "*/", "--"].iter().any(|mark| code.starts_with(mark));
            let is_odd = |quote: &&str| code.matches(quote).count() % 2 == 1;
            if open_quote.is_some() {
                open_quote.take_if(|quote| is_odd(quote));
                return None;
            }
            if is_comment || ["", "*"].contains(&code.trim_end()) {
                return None;
            }
            open_quote = ["\"\"\"", "'''"].into_iter().find(is_odd);
            Some(line.len() - code.len())
        };
        Self { lines, indents: lines.iter().map(indent).collect() }
    }

    /// The definitions that `wanted` may mean: `f`, `A.f`, `A::f`, or a pytest id's `A::f[1-2]`.
    pub(super) fn named(&self, wanted: &str) -> Vec<Definition> {
        let wanted = wanted.split(['[', '(']).next().unwrap_or_default().trim();
        let wanted = Vec::from_iter(
            wanted.split([':', '.', '#']).filter(|it| !it.is_empty()).map(String::from),
        );
        let Some(own_name) = wanted.last() else { return Vec::new() };
        let mentions = (0..self.lines.len()).filter(|line| self.lines[*line].contains(own_name));
        let headers = mentions.filter_map(|line| {
            Some((line, self.header(line).filter(|it| it.names.last() == Some(own_name))?))
        });
        let mut found = Vec::from_iter(headers.take(MAX_NAMESAKES).map(|(line, header)| {
            let outer = self.around(line).into_iter().flat_map(|(_, it)| it.names);
            Definition { names: outer.chain(header.names).collect(), lines: self.extent(line) }
        }));
        let has_whole_name = found.iter().any(|it| it.names == wanted);
        found.retain(
            |it| if has_whole_name { it.names == wanted } else { it.names.ends_with(&wanted) },
        );
        // Overloads, a property and its setter, or a struct and its `impl`.
        found.dedup_by(|next, last| {
            let between =
                self.indents.get(*last.lines.end()..next.lines.start() - 1).unwrap_or_default();
            let is_one = next.names == last.names && between.iter().all(Option::is_none);
            if is_one {
                last.lines = *last.lines.start()..=*next.lines.end();
            }
            is_one
        });
        found
    }

    /// The defined name that is spelt most like `wanted`.
    pub(super) fn nearest_name(&self, wanted: &str) -> Option<&str> {
        let distance =
            |name: &str| strsim::osa_distance(&name.to_lowercase(), &wanted.to_lowercase());
        let names =
            self.lines.iter().enumerate().flat_map(|(line, code)| {
                tracer_model::text::names(code).map(move |name| (line, name))
            });
        let alike = names.filter(|(_, name)| {
            name.len().abs_diff(wanted.len()) <= 2 && wanted.len() < 100 && distance(name) <= 2
        });
        let defined = alike.filter(|(line, name)| {
            self.header(*line).is_some_and(|it| it.names.last().is_some_and(|own| own == name))
        });
        defined.map(|(_, name)| name).min_by_key(|name| distance(name))
    }

    /// The outermost function that holds the line, so that a closure counts as part of its function.
    pub(super) fn function_at(&self, line: usize) -> Option<RangeInclusive<usize>> {
        let own = self.header(line - 1).map(|header| (line - 1, header));
        let mut definitions = self.around(line - 1).into_iter().chain(own);
        definitions.find(|(_, header)| header.is_function).map(|(start, _)| self.extent(start))
    }

    fn header(&self, line: usize) -> Option<Header> {
        self.indents.get(line)?.and_then(|_| headers::at(&self.lines[line..]))
    }

    /// The definitions that hold the line, the outermost first. Lines count from 0 here and below.
    fn around(&self, line: usize) -> Vec<(usize, Header)> {
        let (mut found, mut depth) = (Vec::new(), usize::MAX);
        for above in (0..=line).rev() {
            let Some(indent) = self.indents[above].filter(|indent| *indent < depth) else {
                continue;
            };
            let code = self.lines[above].trim();
            depth = indent + usize::from(continues(code) || closes(code));
            let header =
                self.header(above).filter(|_| above < line && *self.extent(above).end() > line);
            found.extend(header.map(|header| (above, header)));
            if depth == 0 {
                break;
            }
        }
        found.sort_by_key(|(start, _)| Reverse(line - start));
        found
    }

    /// Of the definition whose header is at `start`. The result counts from 1.
    fn extent(&self, start: usize) -> RangeInclusive<usize> {
        let own_indent = self.indents[start].unwrap_or_default();
        let (mut end, mut is_in_braces) = (start, self.lines[start].trim_end().ends_with('{'));
        for line in start + 1..self.lines.len() {
            let (Some(indent), code) = (self.indents[line], self.lines[line].trim()) else {
                // Only the end of a long string can be the last line.
                end = if self.lines[line].contains("\"\"\"") || self.lines[line].contains("'''") {
                    line
                } else {
                    end
                };
                continue;
            };
            let is_level = indent == own_indent;
            if is_level && closes(code) && !code.ends_with(['{', '(']) {
                end = line;
                break;
            }
            if indent <= own_indent
                && !is_in_braces
                && !(is_level && (continues(code) || closes(code)))
            {
                break;
            }
            (end, is_in_braces) = (line, is_in_braces || is_level && code.ends_with('{'));
        }
        self.first_decorator(start) + 1..=end + 1
    }

    fn first_decorator(&self, start: usize) -> usize {
        let (mut first, mut is_in_arguments) = (start, false);
        for line in (0..start).rev() {
            let code = self.lines[line].trim_start();
            let is_level = Some(self.lines[line].len() - code.len()) == self.indents[start];
            if is_level && ["@", "#[", "["].iter().any(|mark| code.starts_with(mark)) {
                (first, is_in_arguments) = (line, false);
            } else if is_level && !is_in_arguments && code.starts_with([')', ']']) {
                is_in_arguments = true;
            } else if is_level || !is_in_arguments {
                break;
            }
        }
        first
    }
}

/// Whether a line as far in as a header still belongs to that definition.
fn continues(code: &str) -> bool {
    let first_word = code.split([' ', ':']).next().unwrap_or_default();
    code.starts_with([')', ']', '{', '>', ':'])
        || ["where", "rescue", "ensure"].contains(&first_word)
        || ["public:", "private:", "protected:"].contains(&code)
}

fn closes(code: &str) -> bool {
    code.starts_with('}') || code == "end"
}

#[cfg(test)]
mod tests;
