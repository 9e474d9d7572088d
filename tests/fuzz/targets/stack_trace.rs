//! A stack trace, or a `PATH:LINE`. Whatever is found must be a line in a file of the project.
#![no_main]

#[path = "../../../crates/insight/src/why/frames/mod.rs"]
#[allow(unused_imports)]
mod frames;

const FILES: [&str; 7] = [
    "a.py",
    "shop/a.py",
    "größe.py",
    "src/main.rs",
    "web/my app.ts",
    "app/(shop)/page.tsx",
    "src/com/shop/List.java",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (input, files) = (tracer_model::text::decode(bytes), FILES.map(String::from));
    for location in frames::Files::new(&files, "shop").locations(&input) {
        assert!(location.line > 0 && !location.files.is_empty());
        assert!(location.files.iter().all(|file| files.contains(file)));
    }
    if let Ok((_, Some(lines))) = tracer_insight::location::split(&input, |_| false) {
        assert!(*lines.start() > 0 && !lines.is_empty());
    }
});
