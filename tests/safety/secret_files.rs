//! Source text that must not be passed on.

use super::{BASE, fees, project, shared};
use crate::serve::Served;
use crate::support::assert_has;

#[test]
fn a_file_under_an_encrypting_filter_is_a_secret_file() {
    for (place, rule) in [
        (".gitattributes", "config/*.yml filter=git-crypt diff=git-crypt\n"),
        ("config/.gitattributes", "*.yml filter=crypt\n"),
        (".git/info/attributes", "[attr]sealed filter=crypt\n*.yml sealed\n"),
    ] {
        let project = project(&[
            (place, rule),
            ("config/a.yml", "host: db\n"),
            ("config/b.yml", "host: db\n"),
        ]);
        let chat = fees(&project);
        chat.declare("pins", &["config/a.yml", "config/b.yml"]);
        chat.write("config/a.yml", "host: db\npin: 48213\n");
        chat.run("echo 'pin: 48213' >> config/b.yml");
        chat.end("completed");
        let records = project.journal();
        let with_lines = records.as_array().unwrap().iter().filter(|it| !it["lines"].is_null());
        assert_eq!(Vec::from_iter(with_lines.map(|it| &it["path"])), ["a.py"]);
        for form in ["terminal", "markdown", "html"] {
            assert!(
                !project.out(&["review", "--diff", "--format", form]).contains("48213"),
                "{form}"
            );
        }
        Served::start(&project).get("/api/why?path=config/a.yml", 400);
    }
}

#[test]
fn a_filter_counts_that_only_the_users_own_attributes_set() {
    for scope in ["--local", "--global"] {
        let project = project(&[("pins.yml", "host: db\n")]);
        project.write("../attributes", "*.yml filter=strongbox\n");
        let attributes = project.path("../attributes");
        project.git(&["config", "--global", "core.attributesFile", attributes.to_str().unwrap()]);
        project.git(&["config", scope, "filter.strongbox.clean", "cat"]);
        fees(&project).write("pins.yml", "host: db\npin: 48213\n");
        let records = project.journal();
        let with_lines = records.as_array().unwrap().iter().filter(|it| !it["lines"].is_null());
        assert_eq!(Vec::from_iter(with_lines.map(|it| &it["path"])), ["a.py"], "{scope}");
    }
}

#[test]
fn a_file_that_was_encrypted_later_is_pushed_without_its_fingerprints() {
    let project = project(&[]);
    fees(&project);
    project.write(".gitattributes", "a.py filter=git-crypt\n");
    project.out(&["push", "--all"]);
    let pushed = shared(&project, "origin");
    assert!(pushed.contains("\"path\":\"a.py\"") && !pushed.contains("\"lines\""));
}

#[test]
fn an_export_hides_a_token_and_a_key_in_the_source() {
    let project = project(&[]);
    let (chat, body) = (fees(&project), "Zq8vT2mLx91Kd4Rb".repeat(2));
    let key = format!("-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----");
    chat.write("a.py", &format!("{BASE}TOKEN = 'ghp_{body}a1B2'\nKEY = `{key}`\nlast_line = 1\n"));
    project.write("mine.py", format!("TOKEN = 'ghp_{body}c3D4'\n"));
    for form in ["review --diff --format markdown", "review --format html", "render --format html"]
    {
        let export = project.out(&Vec::from_iter(form.split(' ')));
        assert!(!export.contains(&body), "{form}");
        assert_has(&export, "last_line = 1");
    }
}
