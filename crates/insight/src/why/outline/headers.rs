//! The first lines of definitions, a row for each form.

use std::sync::LazyLock;

use regex_lite::Regex;
use tracer_model::text;

const BYTES_READ: usize = 300;
const SIGNATURE_LINES: usize = 30;
const MODIFIERS: &str = r#"(?:(?:pub(?:\([^)]*\))?|export|default|declare|async|public|private|protected|internal|static|final|abstract|sealed|open|override|suspend|inline|data|case|const|unsafe|extern(?: "\w+")?|local|partial|readonly|typedef|enum|mutating|@\w+) +)*"#;
/// What may stand before a bracket and a block, and yet is no definition.
const STATEMENTS: &str = "if elif else for foreach while switch when match catch except return throw new await yield with \
                          using lock synchronized try go defer assert function func fn";

pub(super) struct Header {
    /// With its owner's before it, where the line names one.
    pub names: Vec<String>,
    pub is_function: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Function,
    /// It looks like a call, and is a function only if a block follows.
    Signature,
    Container,
}

/// An example, and its pattern. `~` stands for any modifiers. The first row that matches decides.
const FORMS: [(Kind, &str, &str); 10] = [
    (
        Kind::Function,
        "func (c *Cart[T]) total() int {",
        r"^func \((?:\w+ )?\*?(?<owner>\w+)[^)]*\) ?(?<name>\w+)[(\[]",
    ),
    (
        Kind::Container,
        "impl<T> fmt::Display for total<T> {",
        r"^\s*~impl(?:<.*?>)? (?:.* for )?&?(?:\w+::)*(?<name>\w+)",
    ),
    (
        Kind::Function,
        "pub async fn total<T>(",
        r"^\s*~(?:defp?|fn|fun|func|function\*?|sub) +(?:<[^>]*> )?[*&]?(?:self\.|(?<owner>[\w.]+)[.:])?(?<name>[\w$]+)",
    ),
    (
        Kind::Signature,
        "static struct cart *total(void) {",
        r"^~(?:struct|enum|union) \w+[ *]+(?<name>\w+) ?\(",
    ),
    (
        Kind::Container,
        "export class total extends Sum {",
        r"^\s*~(?:class|struct|enum|union|trait|interface|protocol|extension|module|defmodule|mod|namespace|object|record|type) +(?:(?<owner>[\w.:]+)[.:])?(?<name>[\w$]+)",
    ),
    (
        Kind::Function,
        "Cart.prototype.total = async function () {",
        r"^\s*~(?:let |var )?(?:(?:module\.)?exports\.|this\.|(?<owner>[\w$]+)(?:\.prototype)?\.)?(?<name>[\w$]+)(?:: [^=]+)? ?[=:] ?(?:async )?(?:function\b|(?:<.*>)?\(.*\)(?:: .+)? =>|[\w$]+ =>)",
    ),
    (
        Kind::Function,
        "export const total = memo(",
        r"^(?:export )?(?:const|let|var) (?<name>[\w$]+)(?::.+)? = ",
    ),
    (
        Kind::Function,
        "it('total', async () => {",
        r#"^\s*(?:it|test)(?:\.\w+)?\(['"`](?<name>[^'"`]+)"#,
    ),
    (
        Kind::Signature,
        "std::vector<int> Cart::total(int tax) const {",
        r"^\s*(?:[\w$<>\[\],.:*&?@]+ +)*[*&#]*(?:(?<owner>[\w:]+)::)?(?<name>[\w$]+)(?:<.*>)? ?\(",
    ),
    (Kind::Container, "TOTAL = {", r"^(?<name>[A-Z][A-Z0-9_]+)(?::.+)? = "),
];

static PATTERNS: LazyLock<Vec<(Kind, Regex)>> = LazyLock::new(|| {
    let compiled = |(kind, _, pattern): &(Kind, &str, &str)| {
        Some((*kind, Regex::new(&pattern.replace('~', MODIFIERS)).ok()?))
    };
    FORMS.iter().filter_map(compiled).collect()
});

/// The definition that starts on the first of `lines`.
pub(super) fn at(lines: &[String]) -> Option<Header> {
    let line = lines.first()?;
    let line = &line[..line.floor_char_boundary(BYTES_READ)];
    let (kind, found) =
        PATTERNS.iter().find_map(|(kind, pattern)| Some((*kind, pattern.captures(line)?)))?;
    if kind == Kind::Signature {
        let before_bracket = found.get(0)?;
        let is_statement =
            text::names(before_bracket.as_str()).any(|word| text::is_among(STATEMENTS, word));
        if is_statement || !has_body(&line[before_bracket.end()..], &lines[1..]) {
            return None;
        }
    }
    let owners = found.name("owner").into_iter().flat_map(|owner| text::names(owner.as_str()));
    let names = owners.chain([found.name("name")?.as_str()]).map(String::from).collect();
    Some(Header { names, is_function: kind != Kind::Container })
}

/// Whether a block follows the bracket that has just been opened.
fn has_body(rest: &str, below: &[String]) -> bool {
    let below = below
        .iter()
        .take(SIGNATURE_LINES)
        .flat_map(|line| line.chars().take(BYTES_READ).chain(['\n']));
    let mut depth = 1;
    let mut letters = rest.chars().chain(['\n']).chain(below).skip_while(|letter| {
        depth += i32::from(*letter == '(') - i32::from(*letter == ')');
        depth > 0
    });
    letters.next();
    let after: String = letters.collect();
    let (same_line, next) = after.split_once('\n').unwrap_or((&after, ""));
    let goes_on = same_line.trim_start().starts_with(['.', ',', ')', ';']);
    !goes_on
        && (same_line.contains('{')
            || !same_line.contains(';') && next.trim_start().starts_with(['{', ':']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_reads_its_example() {
        assert_eq!(PATTERNS.len(), FORMS.len());
        for (row, (kind, example, _)) in FORMS.iter().enumerate() {
            assert_eq!(
                PATTERNS.iter().position(|(_, it)| it.is_match(example)),
                Some(row),
                "{example}"
            );
            let header = at(&[example.to_string()]).unwrap();
            assert_eq!(header.names.last().unwrap().to_lowercase(), "total", "{example}");
            assert_eq!(header.is_function, *kind != Kind::Container);
        }
    }

    #[test]
    fn a_call_or_a_statement_defines_nothing() {
        for code in [
            "total(a, b);",
            "if (total(a)) {",
            "} else if (a) {",
            "return total(a).then(() => {",
            "total(() => {",
            "print(total)",
            "x = total(1)",
        ] {
            assert!(at(&[code.into(), "  y".into()]).is_none(), "{code}");
        }
    }
}
