//! What git tells a pre-push hook.

use std::io::{self, IsTerminal};

use tracer_git::{Git, Result};

/// For each branch that is being pushed, the range that `review` would take for it. `None` stands
/// for the current branch, where the hook's runner passes no input on.
pub fn ranges(git: &Git, shared_ref: &str) -> Result<Vec<Option<String>>> {
    let input = if io::stdin().is_terminal() {
        String::new()
    } else {
        io::read_to_string(io::stdin()).unwrap_or_default()
    };
    if input.trim().is_empty() {
        return Ok(vec![None]);
    }
    let default = tracer_git::default_branch(&git.branches()?);
    let mut ranges = Vec::new();
    for line in input.lines() {
        let [_, local, name, remote] = Vec::from_iter(line.split(' '))[..] else { continue };
        // A branch that is being deleted has zeros for its commit.
        if name.starts_with("refs/heads/") && name != shared_ref && git.resolve(local).is_ok() {
            let on_default =
                default.iter().map(|(_, tip)| tip.as_str()).filter(|tip| *tip != local);
            let base = on_default.chain([remote]).find(|base| git.resolve(base).is_ok());
            ranges.extend(base.map(|base| Some(format!("{base}..{local}"))));
        }
    }
    Ok(ranges)
}
