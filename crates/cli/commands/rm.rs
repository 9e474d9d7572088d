use anyhow::Result;
use tracer_insight::{Archive, Freshness, Removal};
use tracer_render::page::{BOLD, PLAIN, one_line};
use tracer_store::text::count;
use tracer_store::{Timestamp, Workspace, disk};

use crate::failure::failure;
use crate::ui;

/// Delete sessions, with their journal records
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  tracer rm a1b2c3d4\n  tracer rm --older-than 90d --yes")]
pub struct Args {
    /// Each an id, a unique prefix, DATE/ID, a path, or "latest"
    #[arg(
        value_name = "SESSION",
        required_unless_present = "older_than",
        conflicts_with = "older_than"
    )]
    sessions: Vec<String>,
    /// Delete all that was last active before then: an age such as 90d, or a date
    #[arg(long, value_name = "WHEN", value_parser = Timestamp::parse_when)]
    older_than: Option<Timestamp>,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

pub fn run(workspace: &Workspace, args: &Args) -> Result<()> {
    let removal = Archive::ask(workspace, Freshness::Full, |archive| match args.older_than {
        Some(cutoff) => archive.removal_before(cutoff),
        None => archive.removal_of(
            &args
                .sessions
                .iter()
                .map(|given| archive.select(given))
                .collect::<Result<Vec<_>, _>>()?,
        ),
    })?;
    if removal.sessions.is_empty() && removal.records.is_empty() {
        ui::note("Nothing is that old.");
        return Ok(());
    }
    ui::show(|page| {
        removal
            .sessions
            .iter()
            .for_each(|(id, task)| page.row(&[(BOLD, id), (PLAIN, "  ")], (PLAIN, &one_line(task))))
    })?;
    let what = format!(
        "{} and {}",
        count(removal.sessions.len(), "session"),
        count(removal.record_count(), "journal record")
    );
    match if args.yes { Some(true) } else { ui::confirm(&format!("Delete {what}?")) } {
        None => {
            return Err(failure(
                format!("there is no terminal to ask before deleting {what}"),
                "pass --yes",
            ));
        }
        Some(false) => return Err(failure("nothing was deleted", "answer y, or pass --yes")),
        Some(true) => delete(workspace, &removal)?,
    }
    ui::note(&format!("Deleted {what}."));
    Ok(())
}

fn delete(workspace: &Workspace, removal: &Removal) -> Result<()> {
    let store = workspace.store();
    // Records first: after an interruption the session is still listed, and can be deleted again.
    removal.records.iter().try_for_each(|(journal, ids)| store.remove_records(journal, ids))?;
    removal.folders.iter().try_for_each(|folder| store.remove_session(folder))?;
    let ids = removal.sessions.iter().filter_map(|(id, _)| id.parse().ok());
    ids.map(|id| store.marks_file(&id)).try_for_each(|file| disk::remove(&file))?;
    // The index holds copies of the text, and a database does not wipe the rows it deletes.
    Ok(disk::remove(&store.cache_folder())?)
}
