//! Tells the frames of runtimes and libraries from the project's own.

use std::sync::LazyLock;

use regex_lite::Regex;
use tracer_model::text::is_among;

/// What follows one of these is somebody's package, and may be the project's own, installed.
pub(super) const PACKAGE_FOLDERS: &[&str] =
    &["site-packages/", "dist-packages/", "node_modules/", "/gems/", "/vendor/", "[GEM_ROOT]/"];

/// What marks a frame as a runtime's or a download's, with an example. Paths have `/` by now.
pub(super) const MARKS: &[(&str, &str)] = &[
    (r"/lib(?:64)?/(?:python|pypy|ruby/)", r#"  File "/usr/lib/python3.11/shop/cart.py", line 12"#),
    (r"(?i)/python ?3[\d.]*(?:-32)?/lib/", r#"  File "C:\Python311\Lib\shop\cart.py", line 12"#),
    (r"/rustc/|/rustlib/|\blibrary/(?:core|std|alloc)/", "  at /rustc/5980/shop/cart.rs:12:5"),
    (r"cargo/(?:registry|git)/", "  at /home/kim/.cargo/registry/src/x/shop/cart.rs:12:5"),
    (r"/pkg/mod/|\w@v\d+\.\d+\.\d+[^/]*/", "\texample.org/kit@v1.27.0/shop/cart.go:12 +0x466"),
    (
        r"/local/go/src/|/lib/go|/go/\d[^/]*/(?:\w+/)?src/|/go\d[^/]*/src/",
        "\t/opt/hostedtoolcache/go/1.22.1/x64/src/shop/cart.go:12 +0x1",
    ),
    (
        r"\b(?:node|dart|ext|bun):[\w/]+(?:\.\w+)?$|<internal:|\(internal/",
        "    at Module.load (internal/shop/cart.ts:12:3)",
    ),
    (
        r"\b[a-z][\w-]+ \(\d+\.\d[\w.]*\) (?:lib|app)/\S+\.rb$",
        "activerecord (7.0.4) lib/shop/cart.rb:12:in `find'",
    ),
    (
        r"^\s*\S+ (?:System|Microsoft)\.\S+\(",
        "   at System.Linq.Cart.First() in /_/src/shop/cart.cs:line 12",
    ),
    (r"/usr/include/|/\.pub-cache/", "/usr/include/shop/cart.h:12:3: note: here"),
];

/// The first folders of Go's own packages.
const GO_STANDARD: &str = "archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar \
                           flag fmt go hash html image index internal io iter log maps math mime net os path plugin reflect regexp \
                           runtime slices sort strconv strings sync syscall testing text time unicode unique vendor";
const JVM_LIBRARIES: &str = "java javax jakarta jdk sun kotlin kotlinx scala groovy android androidx dalvik akka okhttp3 retrofit2 \
                             com.android com.google io.ktor org.jetbrains org.gradle org.junit org.apache org.springframework";

/// `before` is the frame up to the end of its file's name.
pub(super) fn is_marked(before: &str) -> bool {
    static ANY: LazyLock<Option<Regex>> = LazyLock::new(|| {
        Regex::new(&Vec::from_iter(MARKS.iter().map(|(mark, _)| format!("(?:{mark})"))).join("|"))
            .ok()
    });
    ANY.as_ref().is_some_and(|any| any.is_match(before))
}

/// With `-trimpath`, a frame starts with its module's name, and one of Go's own with its package.
/// The compiler's paths may look the same, but they are not indented and have no offset.
pub(super) fn is_of_go_itself(before: &str, line: &str) -> bool {
    let path = before.rsplit(char::is_whitespace).next().unwrap_or(before);
    let is_frame = line.contains(" +0x")
        || (line.starts_with(char::is_whitespace) && line.split_whitespace().count() == 1);
    is_frame
        && path.ends_with(".go")
        && path.split_once('/').is_some_and(|(first, _)| is_among(GO_STANDARD, first))
}

pub(super) fn is_jvm_library(package: &str) -> bool {
    JVM_LIBRARIES.split_whitespace().any(|it| {
        package.strip_prefix(it).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    })
}
