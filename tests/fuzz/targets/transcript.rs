//! A transcript, as each host would read it: from the start, and on from where that stopped.
#![no_main]

use tracer_hosts::{HOSTS, Reading};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    for host in HOSTS {
        std::fs::write(&file, &bytes[..bytes.len() / 2]).unwrap();
        let reading = Reading { file: file.path(), from: None, turns: 2, awaited: None };
        let Some(first) = host.transcript(&reading) else { continue };
        std::fs::write(&file, bytes).unwrap();
        host.transcript(&Reading { from: Some(&first.position), ..reading });
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    tracer_fuzz::mutate_json(data, size, max_size, seed)
});
