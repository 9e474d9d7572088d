//! The demo app, before and after its refactor. It is built in, so the demo needs no checkout.

macro_rules! files {
    ($($path:literal),*) => {
        [$(File {
            path: $path,
            before: include_str!(concat!("../../../demo/", $path)),
            after: include_str!(concat!("../../../demo_post_changes/", $path)),
        }),*]
    };
}

pub struct File {
    pub path: &'static str,
    pub before: &'static str,
    pub after: &'static str,
}

pub const FILES: [File; 7] = files!(
    "auth.py",
    "clients/__init__.py",
    "clients/github.py",
    "clients/stripe.py",
    "main.py",
    "settings.py",
    "test_app.py"
);
