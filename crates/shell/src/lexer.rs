//! Splits a line into the tokens that brush-parser's grammar reads.
//!
//! brush-parser 0.4 has a tokenizer too, but the hook cannot use it. It overflows the stack on
//! nested `$(`, never returns from `cat <<'' `, and garbles `cat <<EOF > "${dir}/a"`.

use std::ops::Range;
use std::sync::Arc;

use brush_parser::{SourcePosition, SourceSpan, Token};

use crate::limits::Limits;

/// Longest first, so that the first match is the whole operator.
const OPERATORS: &[&str] = &[
    "<<<", "<<-", "&>>", ";;&", "<<", ">>", "&&", "||", ";;", ";&", "|&", "&>", ">&", "<&", ">|",
    "<>", "<", ">", "|", "&", ";", "(", ")", "\n",
];
const BEFORE_A_COMMAND: &[&str] =
    &["if", "elif", "then", "else", "while", "until", "do", "{", "!", "time"];

#[derive(Default)]
pub(crate) struct Word {
    /// In bytes of the text.
    pub span: Range<usize>,
    /// Without quotes. Variables and substitutions stay as typed.
    pub value: String,
    /// What stands in each `$(...)` and between backticks.
    pub substitutions: Vec<Script>,
}

#[derive(Default)]
pub(crate) struct Script {
    /// The position of a word's token is its index in `words`.
    pub tokens: Vec<Token>,
    pub words: Vec<Word>,
    pub here_document_bodies: Vec<Range<usize>>,
}

pub(crate) fn split(text: &str, limits: &mut Limits) -> Option<Script> {
    Lexer { text, at: 0, limits }.script(false)
}

struct Lexer<'a> {
    text: &'a str,
    at: usize,
    limits: &'a mut Limits,
}

impl<'a> Lexer<'a> {
    /// Reads to the end of the text, or to the `)` that ends a substitution.
    fn script(&mut self, is_substitution: bool) -> Option<Script> {
        let mut script = Script::default();
        let mut terminators = Vec::new();
        let (mut open_parentheses, mut is_in_condition) = (0, false);
        while self.skip_blanks() {
            if let Some(word) = self.arithmetic_command() {
                self.push_word(&mut script, word, "_")?;
                continue;
            }
            let Some(&operator) = OPERATORS.iter().find(|operator| self.eat(operator)) else {
                let word = self.word()?;
                let typed = &self.text[word.span.clone()];
                // `[[ a < b ]]` goes to the parser as a plain command, without its operators.
                // The grammar's own rule for it nests without bound.
                is_in_condition |= typed == "[[" && starts_a_command(script.tokens.last());
                let token = if is_in_condition { "_" } else { token_text(typed, self.rest()) };
                is_in_condition &= typed != "]]";
                self.push_word(&mut script, word, token)?;
                continue;
            };
            match operator {
                _ if is_in_condition => self.limits.count("")?,
                ")" if is_substitution && open_parentheses == 0 => {
                    return terminators.is_empty().then_some(script);
                }
                // To the parser, a here-document is input from a file.
                "<<" | "<<-" => {
                    self.skip_blanks();
                    let word = self.word().filter(|word| !word.value.is_empty())?;
                    terminators.push((word.value.replace('\\', ""), operator == "<<-"));
                    self.push_operator(&mut script, "<")?;
                    self.push_word(&mut script, word, "_")?;
                }
                "\n" => {
                    for (terminator, may_be_indented) in terminators.drain(..) {
                        let body = self.body(&terminator, may_be_indented, is_substitution)?;
                        script.here_document_bodies.push(body);
                    }
                    self.push_operator(&mut script, operator)?;
                }
                _ => {
                    open_parentheses += i32::from(operator == "(") - i32::from(operator == ")");
                    // The parser would try `( (` as arithmetic, which takes exponential time.
                    if operator == "(" && script.tokens.last().map(Token::to_str) == Some("(") {
                        self.push_operator(&mut script, "\n")?;
                    }
                    self.push_operator(&mut script, operator)?;
                }
            }
        }
        (!is_substitution && !is_in_condition && terminators.is_empty()).then_some(script)
    }

    fn push_operator(&mut self, script: &mut Script, operator: &str) -> Option<()> {
        script.tokens.push(Token::Operator(operator.into(), position(script.words.len())));
        self.limits.count(operator)
    }

    fn push_word(&mut self, script: &mut Script, word: Word, token: &str) -> Option<()> {
        script.tokens.push(Token::Word(token.into(), position(script.words.len())));
        script.words.push(word);
        self.limits.count(token)
    }

    /// Reads a here-document up to the end of its terminator.
    fn body(&mut self, end: &str, may_be_indented: bool, is_nested: bool) -> Option<Range<usize>> {
        let start = self.at;
        loop {
            let (line_start, line) = (self.at, self.rest().split_inclusive('\n').next()?);
            self.at += line.len();
            let line = if may_be_indented { line.trim_start_matches('\t') } else { line };
            match line.strip_prefix(end) {
                Some("" | "\n" | "\r\n") => {}
                Some(rest) if is_nested && rest.starts_with(')') => self.at -= rest.len(),
                _ => continue,
            }
            return Some(start..line_start);
        }
    }

    /// Reads `((a + b))` as one word. `((a) || b)` is two subshells, and is left unread.
    fn arithmetic_command(&mut self) -> Option<Word> {
        let (start, mut word) = (self.at, Word::default());
        let is_closed = self.eat("((") && self.parenthesised(&mut word).is_some() && self.eat(")");
        if is_closed && !self.word_goes_on() {
            return Some(Word { span: start..self.at, value: "((".into(), ..word });
        }
        self.at = start;
        None
    }

    fn word(&mut self) -> Option<Word> {
        let (start, mut word) = (self.at, Word::default());
        while self.word_goes_on() {
            self.piece(&mut word, false)?;
        }
        let typed = &self.text[start..self.at];
        // An array, as in `files=(a b)`.
        if is_assignment(typed) && typed.ends_with('=') && self.eat("(") {
            self.parenthesised(&mut word).filter(|()| !self.word_goes_on())?;
        }
        Some(Word { span: start..self.at, ..word })
    }

    /// Reads one letter of a word, or all that a quote or a `$` opens.
    fn piece(&mut self, word: &mut Word, is_quoted: bool) -> Option<()> {
        let (start, length) = (self.at, word.value.len());
        match self.next()? {
            // This ends the folder in PowerShell's `cd .\api\; pytest`, and escapes nothing.
            '\\' if !is_quoted && self.rest().starts_with(';') && is_windows_path(&word.value) => {}
            '\\' => match self.next() {
                None | Some('\n') => {}
                Some(letter @ ('$' | '`' | '"' | '\\')) => word.value.push(letter),
                // No one escapes a plain letter, so this is a path such as `.venv\Scripts`.
                Some(letter) if is_quoted || letter.is_alphanumeric() || "._".contains(letter) => {
                    word.value.extend(['\\', letter]);
                }
                Some(letter) => word.value.push(letter),
            },
            '\'' if !is_quoted => {
                let (quoted, _) = self.rest().split_once('\'')?;
                word.value.push_str(quoted);
                self.at += quoted.len() + 1;
            }
            '"' => {
                while !self.eat("\"") {
                    self.piece(word, true)?;
                }
            }
            '$' if !is_quoted && self.eat("'") => {
                while !self.eat("'") {
                    let letter = if self.eat("\\n") { '\n' } else { self.next()? };
                    word.value.push(if letter == '\\' { self.next()? } else { letter });
                }
            }
            letter if letter == '`' || (letter == '$' && self.rest().starts_with(['(', '{'])) => {
                self.at = start;
                self.limits.descend()?;
                let read = self.expansion(word, is_quoted);
                self.limits.ascend();
                read?;
                word.value.replace_range(length.., &self.text[start..self.at]);
            }
            letter => word.value.push(letter),
        }
        Some(())
    }

    fn expansion(&mut self, word: &mut Word, is_quoted: bool) -> Option<()> {
        if self.eat("$((") {
            self.parenthesised(word).filter(|()| self.eat(")"))?;
        } else if self.eat("$(") {
            word.substitutions.push(self.script(true)?);
        } else if self.eat("${") {
            while !self.eat("}") {
                self.piece(word, is_quoted)?;
            }
        } else if self.eat("`") {
            let at = self.at;
            self.at += self.rest().find('`')? + 1;
            let mut inner = Lexer { text: &self.text[..self.at - 1], at, limits: self.limits };
            word.substitutions.push(inner.script(false)?);
        }
        Some(())
    }

    /// Reads past the `)` that matches a `(` which is already read.
    fn parenthesised(&mut self, word: &mut Word) -> Option<()> {
        let mut open = 1;
        while open > 0 {
            let rest = self.rest();
            open += i32::from(rest.starts_with('(')) - i32::from(rest.starts_with(')'));
            self.piece(word, false)?;
        }
        Some(())
    }

    /// Skips comments too. Returns whether any text is left.
    fn skip_blanks(&mut self) -> bool {
        while [" ", "\t", "\r", "\\\n"].iter().any(|blank| self.eat(blank)) {}
        if self.eat("#") {
            self.at += self.rest().find('\n').unwrap_or(self.rest().len());
        }
        !self.rest().is_empty()
    }

    fn word_goes_on(&self) -> bool {
        self.rest().starts_with(|next| !" \t\r\n;&|<>()".contains(next))
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn eat(&mut self, expected: &str) -> bool {
        self.rest().starts_with(expected).then(|| self.at += expected.len()).is_some()
    }

    fn next(&mut self) -> Option<char> {
        self.rest().chars().next().inspect(|letter| self.at += letter.len_utf8())
    }
}

/// What the parser sees of a word: only what the grammar depends on. It would panic on a
/// descriptor such as `9999999999>`, and overflow the stack on a long `a[a[a[`.
fn token_text<'a>(typed: &'a str, rest: &str) -> &'a str {
    let is_descriptor = typed.len() <= 3 && rest.starts_with(['<', '>']);
    let may_be_keyword = typed.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'{' | b'}' | b'!'));
    match typed {
        _ if may_be_keyword && typed.len() <= "function".len() => typed,
        _ if is_descriptor && typed.bytes().all(|byte| byte.is_ascii_digit()) => typed,
        _ if is_assignment(typed) => "name=value",
        _ => "_",
    }
}

fn is_assignment(typed: &str) -> bool {
    let rest = typed.trim_start_matches(|next: char| next.is_ascii_alphanumeric() || next == '_');
    rest.len() < typed.len() && (rest.starts_with('=') || rest.starts_with("+="))
}

fn is_windows_path(word: &str) -> bool {
    matches!(word.as_bytes(), [b'.', b'\\', ..] | [_, b'.' | b':', b'\\', ..])
}

fn starts_a_command(previous: Option<&Token>) -> bool {
    !matches!(previous, Some(Token::Word(word, _)) if !BEFORE_A_COMMAND.contains(&&**word))
}

/// The span ends where the next token starts, or the parser would not join the `2` and `>` of `2>`.
fn position(index: usize) -> SourceSpan {
    let at = |index| Arc::new(SourcePosition { index, line: 0, column: 0 });
    SourceSpan { start: at(index), end: at(index + 1) }
}
