//! The viewer: served, or as one self-contained page with its data inside.
//!
//! Stored text reaches the page only as JSON, and the script puts it there only as text nodes.

use serde_json::{Value, json};
use tracer_insight::audit::Audit;
use tracer_insight::review::Review;
use tracer_insight::source::Surviving;
use tracer_insight::{Link, Observed, Timeline};
use tracer_store::journal::Action;
use tracer_store::stable_hash;

use crate::actions;

pub const STYLE: &str = concat!(include_str!("viewer/base.css"), include_str!("viewer/views.css"));
/// Joined here, so that there is no build step and an exported page needs no other file.
pub const SCRIPT: &str = concat!(
    "\"use strict\";\n",
    include_str!("viewer/dom.js"),
    include_str!("viewer/list.js"),
    include_str!("viewer/graph.js"),
    include_str!("viewer/step.js"),
    include_str!("viewer/session.js"),
    include_str!("viewer/file.js"),
    include_str!("viewer/review.js"),
    include_str!("viewer/stats.js"),
    include_str!("viewer/app.js"),
);

fn page(head: &str, scripts: &str) -> String {
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>tracer</title>\n{head}\n\
         <link rel=\"icon\" href=\"data:,\">\n<body>\n<noscript>This page needs JavaScript.</noscript>\n{scripts}\n</body>\n</html>\n"
    )
}

pub fn served_page() -> String {
    page("<link rel=\"stylesheet\" href=\"/viewer.css\">", "<script src=\"/viewer.js\"></script>")
}

fn exported(data: &Value) -> String {
    // `<` could end the script element.
    let data = crate::page::inert_json(&data.to_string()).replace('<', "\\u003c");
    let nonce = format!("{:016x}", stable_hash(&[data.as_bytes()]));
    let policy = format!(
        "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; script-src 'nonce-{nonce}'; style-src 'nonce-{nonce}'"
    );
    page(
        &format!(
            "<meta http-equiv=\"Content-Security-Policy\" content=\"{policy}\">\n<style nonce=\"{nonce}\">\n{STYLE}</style>"
        ),
        &format!(
            "<script type=\"application/json\" id=\"data\">{data}</script>\n<script nonce=\"{nonce}\">\n{SCRIPT}</script>"
        ),
    )
}

pub fn session_page(
    timeline: &Timeline,
    audit: &Audit,
    surviving: &[Surviving],
    with_prompts: bool,
) -> String {
    exported(&json!({ "session": session(timeline, audit, with_prompts), "surviving": surviving }))
}

/// A page is made to be passed on, so it has no prompts and no thoughts.
pub fn review_page(review: &Review) -> String {
    let mut review = json!(review);
    review["files"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .for_each(|file| file["ranges"] = json!([]));
    review["undeclared"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .for_each(|item| item["prompt"] = Value::Null);
    let untraced = review["sessions"]
        .as_array_mut()
        .into_iter()
        .flatten()
        .filter(|task| task["state"] == "untraced");
    untraced.for_each(|task| task["task"] = Value::Null);
    exported(&json!({ "review": review }))
}

/// A session as the viewer and the API give it. Steps are referred to by their place in `steps`.
pub fn session(timeline: &Timeline, audit: &Audit, with_prompts: bool) -> Value {
    let (session, header) = (&timeline.session, timeline.session.header());
    let steps = session.steps.iter().zip(&session.links).map(|(step, link)| {
        let mut value = json!(step);
        (value["parent"], value["problem"]) = match link {
            Link::Parent(parent) => (json!(parent), Value::Null),
            Link::Root => (Value::Null, Value::Null),
            Link::Orphan => (Value::Null, json!("orphan")),
            Link::Cycle => (Value::Null, json!("cycle")),
        };
        value
    });
    json!({
        "session_id": session.id,
        "task": header.task,
        "state": session.state(),
        "marks": session.marks,
        "started_at": header.started_at,
        "ended_at": header.ended_at,
        "git": header.git,
        "cursor_stats": header.cursor_stats,
        "usage": crate::session::usage(&header.cursor_stats),
        "observed": timeline.is_observed(),
        "steps": steps.collect::<Vec<_>>(),
        "actions": timeline.actions.iter().filter_map(|observed| action(observed, with_prompts)).collect::<Vec<_>>(),
        "findings": audit.findings,
        "unreadable": timeline.unreadable,
    })
}

fn action(observed: &Observed, with_prompts: bool) -> Option<Value> {
    let options = actions::Options { verbose: true, marks_undeclared: true };
    let (kind, ok) = match &observed.record.action {
        Action::Prompt { .. } | Action::Thought { .. } | Action::Subagent { task: Some(_), .. }
            if !with_prompts =>
        {
            return None;
        }
        Action::Prompt { .. } => ("prompt", None),
        Action::Thought { .. } => ("thought", None),
        Action::Read { .. } => ("read", None),
        Action::Edit(_) => ("edit", None),
        Action::Delete { .. } => ("delete", None),
        Action::Shell { ok, .. } => ("shell", *ok),
        Action::Mcp { ok, .. } => ("mcp", Some(*ok)),
        Action::TurnEnd { .. } => ("turn_end", None),
        _ => ("other", None),
    };
    let (text, (_, result)) = actions::is_shown(&observed.record.action, options)
        .then(|| actions::describe(observed, options))?;
    Some(json!({
        "kind": kind, "at": observed.record.at, "text": text, "result": result.trim_matches([' ', '(', ')']), "ok": ok,
        "path": observed.touch().map(|(_, path)| path), "step": observed.step, "after": observed.after,
        "undeclared": observed.is_undeclared(), "subagent": observed.record.subagent,
    }))
}
