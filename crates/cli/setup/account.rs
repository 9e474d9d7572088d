//! Tells what a plan changes.

use schemars::JsonSchema;
use serde::Serialize;
use tracer_model::text;
use tracer_render::Page;
use tracer_render::page::{BOLD, DIM, GREEN, PLAIN, RED};

use super::plan::{Change, Plan};
use crate::diff;

/// What `init` and `uninstall` print under `--json`.
#[derive(Serialize, JsonSchema)]
pub struct Account<'a> {
    dry_run: bool,
    files: Vec<FileChange<'a>>,
    warnings: &'a [String],
    /// What only the user can do.
    pub next_steps: Vec<String>,
    /// Those that are used here, and not set up.
    pub other_agents: Vec<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct FileChange<'a> {
    path: &'a str,
    change: &'static str,
}

impl<'a> Account<'a> {
    pub fn of(plan: &'a Plan, dry_run: bool) -> Self {
        let file = |change: &'a Change| FileChange { path: &change.name, change: change.verbs().0 };
        Self {
            dry_run,
            files: plan.changes.iter().map(file).collect(),
            warnings: &plan.warnings,
            next_steps: Vec::new(),
            other_agents: Vec::new(),
        }
    }
}

impl Change {
    /// As done, and as planned.
    fn verbs(&self) -> (&'static str, &'static str) {
        match (&self.before, &self.after) {
            (before, after) if before == after => ("unchanged", "unchanged"),
            (None, _) => ("created", "would create"),
            (_, None) => ("removed", "would remove"),
            _ => ("updated", "would update"),
        }
    }

    fn write_diff(&self, page: &mut Page) {
        let [before, after] = [&self.before, &self.after]
            .map(|bytes| text::decode(bytes.as_deref().unwrap_or_default()));
        for hunk in diff::hunks(&before, &after) {
            for (style, sign, lines) in [(RED, "  - ", hunk.removed), (GREEN, "  + ", hunk.added)] {
                lines
                    .iter()
                    .for_each(|line| page.behind(&[(style, sign)], "    ", &[(style, line)]));
            }
        }
    }
}

impl Plan<'_> {
    pub fn describe(&self, page: &mut Page, dry_run: bool) {
        for change in &self.changes {
            let (done, planned) = change.verbs();
            let style = if change.before == change.after { DIM } else { GREEN };
            if dry_run {
                page.line(&[(style, &format!("{planned:<14}")), (BOLD, &change.name)]);
                change.write_diff(page);
            } else {
                page.line(&[(style, &format!("{done:<11}")), (PLAIN, &change.name)]);
            }
        }
    }
}
