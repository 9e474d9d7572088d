//! How much one line may hold. A line that goes past a limit is not understood.
//!
//! The parser calls itself for whatever is nested, and a stack overflow cannot be caught. So the
//! lexer counts against these limits before the parser sees anything.

pub(crate) const MAX_BYTES: usize = 1 << 20;

/// What is left for the rest of the line, scripts and substitutions included.
pub(crate) struct Limits {
    tokens: usize,
    /// Groups, loops and the like. All are counted, nested or not, because only the parser can
    /// tell a `fi` that closes one from a `fi` that is an argument.
    compounds: usize,
    /// The parser reads the last branch of a `case` twice, so each nested one doubles its time.
    cases: usize,
    /// Levels of `$(`, `${` and `sh -c`.
    depth: usize,
}

impl Limits {
    pub(crate) fn new() -> Self {
        Self { tokens: 10_000, compounds: 48, cases: 4, depth: 8 }
    }

    pub(crate) fn count(&mut self, token: &str) -> Option<()> {
        if matches!(token, "(" | "{" | "if" | "for" | "while" | "until" | "coproc") {
            self.compounds = self.compounds.checked_sub(1)?;
        } else if token == "case" {
            self.cases = self.cases.checked_sub(1)?;
        }
        self.tokens.checked_sub(1).map(|left| self.tokens = left)
    }

    pub(crate) fn descend(&mut self) -> Option<()> {
        self.count("")?;
        self.depth.checked_sub(1).map(|left| self.depth = left)
    }

    pub(crate) fn ascend(&mut self) {
        self.depth += 1;
    }
}
