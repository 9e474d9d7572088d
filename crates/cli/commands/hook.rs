//! `tracer hook` can never harm the agent: it prints `{}` and exits 0, soon, whatever happens.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use std::{panic, thread};

use tracer_model::Timestamp;

/// Inside the five seconds after which the editor would kill the hook and count a failure.
const DEADLINE: Duration = Duration::from_secs(4);
const TIME_TO_COUNT: Duration = Duration::from_millis(300);

pub fn run(arguments: &[OsString]) -> ExitCode {
    let _ = crate::ui::raw("{}\n");
    if io::stdin().is_terminal() {
        crate::ui::note(
            "The editor runs this command, with an event on stdin. See `tracer help hook`.",
        );
        return ExitCode::SUCCESS;
    }
    let (root, at) = (root_flag(arguments), Timestamp::now());
    crate::log::to_hook_file();
    let watched = root.clone();
    let _ = thread::Builder::new().spawn(move || {
        thread::sleep(DEADLINE);
        // What hangs may be the disk, and then counting would hang too.
        let _ = thread::Builder::new().spawn(move || {
            tracer_capture::count_dropped("the hook ran out of time", watched.as_deref(), at)
        });
        thread::sleep(TIME_TO_COUNT);
        std::process::exit(0);
    });
    if panic::catch_unwind(|| tracer_capture::capture(io::stdin().lock(), root.as_deref(), at))
        .is_err()
    {
        let _ = panic::catch_unwind(|| {
            tracer_capture::count_dropped("the hook hit a bug", root.as_deref(), at)
        });
    }
    ExitCode::SUCCESS
}

/// Every other argument is ignored: it may be meant for an older or a newer release.
fn root_flag(arguments: &[OsString]) -> Option<PathBuf> {
    let apart =
        arguments.iter().skip_while(|argument| *argument != "--root").nth(1).map(PathBuf::from);
    apart.or_else(|| {
        arguments
            .iter()
            .find_map(|argument| argument.to_str()?.strip_prefix("--root="))
            .map(PathBuf::from)
    })
}
