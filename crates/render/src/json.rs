//! A session as JSON, for `render --json`, the API and the viewer.

use serde_json::{Value, json};
use tracer_insight::audit::Audit;
use tracer_insight::{Link, Observed, Timeline};
use tracer_model::record::Action;

use crate::actions;

/// Steps are referred to by their place in `steps`.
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
