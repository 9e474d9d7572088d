use std::borrow::Cow;
use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;
use tracer_insight::listing::Named;
use tracer_insight::review;
use tracer_insight::{Archive, Filter, Freshness, Timeline, timelines};
use tracer_model::SessionId;
use tracer_model::text::count;
use tracer_render::escape::safe;
use tracer_render::listing;
use tracer_share::{Bundle, Pushed, REF, Remote, Skipped};
use tracer_store::Workspace;

use crate::failure::failure;
use crate::records::{self, SESSION_HELP};
use crate::ui;

/// Share sessions through the repository's remote, under refs/tracer/sessions
///
/// Text is redacted again, and files that git ignores are left out.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  tracer push --dry-run\n  tracer push\n  tracer push --withdraw a1b2c3d4"
)]
pub struct Args {
    #[arg(value_name = "SESSION", help = format!("{SESSION_HELP} [default: those that explain the current branch]"))]
    sessions: Vec<String>,
    /// Send every session
    #[arg(long, conflicts_with = "sessions")]
    all: bool,
    /// Choose the sessions against this base, as `review` does
    #[arg(long, value_name = "BASE[..HEAD]", conflicts_with_all = ["sessions", "all"])]
    base: Option<String>,
    /// A remote's name or URL [default: the one that `git push` uses for this branch]
    #[arg(long)]
    remote: Option<String>,
    /// Also send prompts and the agent's thoughts
    #[arg(long)]
    with_prompts: bool,
    /// Take these sessions off the remote instead. One that is not here needs its whole id
    #[arg(long, requires = "sessions", conflicts_with = "with_prompts")]
    withdraw: bool,
    /// Print every byte that would leave the machine, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Answer<'a> {
    dry_run: bool,
    remote: &'a str,
    sent: &'a [SessionId],
    skipped: &'a [Skipped],
    files: Vec<SentFile<'a>>,
}

#[derive(Serialize)]
struct SentFile<'a> {
    path: &'a str,
    /// Null for a file that is removed.
    text: Option<Cow<'a, str>>,
}

pub fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let remote = Remote::for_push(workspace, args.remote.as_deref())?;
    if args.withdraw {
        return withdraw(workspace, &remote, args);
    }
    let archive = records::open(workspace, Freshness::Quick)?;
    let mut timelines = chosen(&archive, args)?;
    let whole = timelines.len();
    // A regression is found long after its branch has gone, and its mark must still travel.
    for id in workspace.store().marked_sessions().iter().filter(|_| args.sessions.is_empty()) {
        if !timelines[..whole].iter().any(|timeline| timeline.session.id == *id) {
            timelines.extend(timelines::by_id(&archive, id)?);
        }
    }
    if timelines.is_empty() {
        ui::note(
            "There is nothing to push: no session explains this branch. Name sessions, or pass --all.",
        );
        return present(&remote, &Pushed::default(), &[], args);
    }
    let mut bundles = Bundle::of(workspace, &timelines, args.with_prompts)?;
    bundles[whole..].iter_mut().for_each(|bundle| bundle.only_marks = true);
    let pushed = ui::with_progress("Preparing", |progress| {
        tracer_share::push(&remote, workspace.store(), &bundles, args.dry_run, progress)
    })?;
    ui::warn_skipped(&pushed.skipped);
    if pushed.sent.is_empty() && !pushed.skipped.is_empty() && !args.sessions.is_empty() {
        return Err(failure("nothing was pushed", "see the warnings above"));
    }
    let sent = bundles.iter().filter(|bundle| pushed.sent.contains(&bundle.id));
    let named =
        sent.map(|bundle| Named { session_id: bundle.id.clone(), task: bundle.task.clone() });
    present(&remote, &pushed, &Vec::from_iter(named), args)?;
    if pushed.has_too_large {
        return Err(failure(
            "a session is too large to be shared",
            "see the warnings above; the others were sent",
        ));
    }
    let (verb, prompts) = (
        if args.dry_run { "Would push" } else { "Pushed" },
        if args.with_prompts { "with" } else { "without" },
    );
    match pushed.sent.len() {
        0 => ui::note(&format!("{} is up to date.", remote.name)),
        sent => ui::note(&format!(
            "{verb} {} to {REF} on {}, {prompts} prompts and thoughts.",
            count(sent, "session"),
            remote.name
        )),
    }
    Ok(())
}

fn chosen(archive: &Archive, args: &Args) -> tracer_insight::Result<Vec<Timeline>> {
    if !args.sessions.is_empty() {
        return args.sessions.iter().map(|given| timelines::named(archive, given)).collect();
    }
    let ids: BTreeSet<SessionId> = match args.all {
        true => tracer_insight::listing::list(archive, &Filter::default())?
            .sessions
            .into_iter()
            .map(|session| session.session_id)
            .collect(),
        false => review::review(archive, args.base.as_deref(), false, &review::Gate::default())?
            .sessions
            .into_iter()
            .map(|task| task.session_id)
            .collect(),
    };
    ids.iter().filter_map(|id| timelines::by_id(archive, id).transpose()).collect()
}

fn present(remote: &Remote, pushed: &Pushed, named: &[Named], args: &Args) -> Result<()> {
    let edits = pushed.edits.iter().filter(|_| args.dry_run);
    let files = edits.map(|(path, bytes)| (path, bytes.as_deref().map(String::from_utf8_lossy)));
    if args.json {
        let files = files.map(|(path, text)| SentFile { path, text }).collect();
        let Pushed { sent, skipped, .. } = pushed;
        return Ok(ui::json(&Answer {
            dry_run: args.dry_run,
            remote: &remote.name,
            sent,
            skipped,
            files,
        })?);
    }
    ui::show(|page| listing::briefly(page, named))?;
    for (path, text) in files {
        ui::raw(&safe(&format!("\n==> {path} <==\n{}", text.unwrap_or("(removed)\n".into()))))?;
    }
    Ok(())
}

fn withdraw(workspace: &Workspace, remote: &Remote, args: &Args) -> Result<()> {
    let find = |given: &String| {
        given.parse().or_else(|_| {
            let archive = records::open(workspace, Freshness::Full)?;
            let id = timelines::named(&archive, given)?.session.id.parse();
            Ok(id.map_err(tracer_insight::Error::from)?)
        })
    };
    let ids: Vec<SessionId> = args.sessions.iter().map(find).collect::<Result<_>>()?;
    let pushed = tracer_share::withdraw(remote, &ids, args.dry_run)?;
    present(remote, &pushed, &[], args)?;
    if args.dry_run {
        return Ok(());
    }
    ui::note(&format!(
        "Withdrew {} from {}. The history of {REF} still has it, and so does whoever pulled it.",
        count(pushed.sent.len(), "session"),
        remote.name
    ));
    Ok(())
}
