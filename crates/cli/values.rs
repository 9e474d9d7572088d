//! Values on the command line that several commands take.

use std::path::Path;
use std::time::Duration;

use tracer_store::{Timestamp, Workspace, paths};

/// A moment, as a date or as an age.
pub fn moment(text: &str) -> Result<Timestamp, String> {
    let text = text.trim();
    let (number, unit) =
        text.split_at(text.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(text.len()));
    let seconds = match unit.trim().trim_end_matches('s') {
        "" if !unit.is_empty() => Some(1),
        "m" | "min" | "minute" => Some(60),
        "h" | "hour" => Some(3600),
        "d" | "day" => Some(24 * 3600),
        "w" | "week" => Some(7 * 24 * 3600),
        _ => None,
    };
    let age = seconds
        .zip(number.parse::<u64>().ok())
        .map(|(seconds, number)| Duration::from_secs(number.saturating_mul(seconds)));
    let day = || {
        (unit.is_empty() && number.len() == 8)
            .then(|| format!("{}-{}-{}", &number[..4], &number[4..6], &number[6..]))
    };
    age.map(|age| Timestamp::now().before(age))
        .or_else(|| Timestamp::parse(day().as_deref().unwrap_or(text)))
        .ok_or_else(|| {
            "give an age such as 30m, 12h, 90d or 2w, or a date such as 2026-05-09".into()
        })
}

/// The working directory as a stored path, or the root if it lies outside the workspace.
pub fn working_folder(workspace: &Workspace) -> String {
    let folder =
        std::env::current_dir().map(|folder| workspace.stored_path(&folder.to_string_lossy()));
    folder.ok().filter(|folder| paths::is_inside(folder)).unwrap_or(".".into())
}

/// A path that is relative to the working directory, as git takes them, in its stored form.
pub fn stored_path(workspace: &Workspace, given: &str) -> String {
    let path = paths::tidy(given);
    let in_folder =
        workspace.stored_path(&Path::new(&working_folder(workspace)).join(&path).to_string_lossy());
    // With --root, the working directory may be above the workspace.
    let from_outside =
        std::env::current_dir().ok().map(|folder| folder.join(&path)).filter(|file| file.exists());
    let from_outside = from_outside
        .map(|file| workspace.stored_path(&file.to_string_lossy()))
        .filter(|path| paths::is_inside(path));
    if paths::is_absolute(&path) {
        workspace.stored_path(&path)
    } else {
        from_outside.unwrap_or(in_folder)
    }
}
