//! A command line, and after a NUL what it printed.
#![no_main]

use tracer_shell::CommandLine;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (line, output) = text.split_once('\0').unwrap_or((text, ""));
    // Questions read the stored form, so that is parsed too.
    let stored = CommandLine::parse(line).for_storage(&[]);
    for line in [line, &stored].map(CommandLine::parse) {
        line.writes(&[]);
        line.selections(&[]);
        line.removed_paths().count();
        line.verdict(Some(true), line.summary(output, &[]).as_ref(), &[]);
    }
});
