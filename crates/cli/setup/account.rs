//! Tells what a plan changes.

use serde_json::{Value, json};
use tracer_model::text;
use tracer_render::Page;
use tracer_render::page::{BOLD, DIM, GREEN, PLAIN, RED};

use super::plan::{Change, Plan};
use crate::diff;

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
                page.line(&[(style, &format!("{planned:<14}")), (BOLD, change.name)]);
                change.write_diff(page);
            } else {
                page.line(&[(style, &format!("{done:<11}")), (PLAIN, change.name)]);
            }
        }
    }

    pub fn to_json(&self, dry_run: bool) -> Value {
        let files = self
            .changes
            .iter()
            .map(|change| json!({ "path": change.name, "change": change.verbs().0 }));
        json!({ "dry_run": dry_run, "files": Vec::from_iter(files), "warnings": self.warnings })
    }
}
