//! What must not leave the machine, or must go to one place only.

use crate::serve::Served;
use crate::share::{author, shared};
use crate::support::{Chat, Project};

#[test]
fn an_ignored_file_stays_private_whichever_repository_ignores_it() {
    let project = author();
    project.write(".gitignore", "private/\nnotes/*\nvendor/\n");
    for nested in ["private", "notes", "tool", "vendor/lib", "tool/inner"] {
        project.at(nested).git(&["init", "-q"]);
    }
    project.write("tool/.gitignore", "*.log\ninner/\n");
    project.at("vendor/lib").commit("first");
    project.git(&["add", "--force", "vendor/lib"]);
    let private = ["private/a.md", "notes/b.md", "tool/c.log", "tool/inner/d.md"];
    let public = ["tool/e.py", "vendor/lib/f.py"];
    let chat = Chat::new(&project);
    private.iter().chain(&public).for_each(|path| chat.write(path, "value = 41\n"));

    project.out(&["push", "--all"]);
    let (pushed, served) = (shared(&project), Served::start(&project));
    for (paths, status) in [(&private[..], 400), (&public, 200)] {
        for path in paths {
            assert_eq!(pushed.contains(path), status == 200, "{path}");
            served.get(&format!("/api/why?path={path}"), status);
        }
    }
}

#[test]
fn a_folder_above_several_repositories_serves_none_of_their_ignored_files() {
    let project = Project::without_git();
    project.at("api").git(&["init", "-q"]);
    for (path, text) in [("api/.gitignore", "*.log\n"), ("api/a.log", "a\n"), ("api/a.py", "a\n")] {
        project.write(path, text);
    }
    let served = Served::start(&project);
    served.get("/api/why?path=api/a.log", 400);
    served.get("/api/why?path=api/a.py", 200);
}

#[test]
fn a_secret_files_text_reaches_no_comment_and_its_fingerprints_no_remote() {
    let project = author();
    project.write("secrets.conf", "user = shop\nhost = db\npin = 48213\n");
    project.commit("a secret that should not have been committed");
    project.git(&["branch", "-f", "main"]);
    project.git(&["mv", "secrets.conf", "shop.conf"]);
    project.replace("shop.conf", "pin = 48213\n", "");
    let chat = Chat::new(&project);
    for path in ["terraform.tfstate.backup", "prod.tfvars.json", "credentials.csv"] {
        chat.write(path, "pin is 48213\n");
    }
    assert!(!project.stored().contains("\"lines\""));
    for format in ["markdown", "html", "terminal"] {
        let review = project.out(&["review", "main", "--diff", "--format", format]);
        assert!(review.contains("credentials.csv") && !review.contains("48213"), "{format}");
    }

    // As a release recorded it that did not know this name.
    chat.write("plain.csv", "pin is 48213\n");
    let journal = project.files_in(".cursor/traces/journal").pop().unwrap();
    project.replace(journal.to_str().unwrap(), "plain.csv", "secrets.csv");
    project.out(&["push", "--all"]);
    let pushed = shared(&project);
    assert!(pushed.contains("secrets.csv") && !pushed.contains("\"lines\""));
}

#[test]
fn sessions_go_where_git_pushes_the_branch() {
    let project = author();
    let mut chat = Chat::new(&project);
    let remotes = ["origin", "tracked", "default", "branchs"];
    for name in &remotes[1..] {
        project.git(&["init", "-q", "--bare", &format!("../{name}.git")]);
        project.git(&["remote", "add", name, &format!("../{name}.git")]);
    }
    // Each setting outranks those before it.
    for (key, value, expected) in [
        ("branch.feature.remote", ".", "origin"),
        ("branch.feature.remote", "tracked", "tracked"),
        ("remote.pushDefault", "default", "default"),
        ("branch.feature.pushRemote", "branchs", "branchs"),
    ] {
        project.git(&["config", key, value]);
        let id = chat.task(expected, "a.py", &format!("{expected} = 1\n"));
        let tips = || remotes.map(|name| project.git(&["ls-remote", name, "refs/tracer/*"]));
        let before = tips();
        let said = project.run(&["push", &id]).err;
        assert!(said.contains(&format!("refs/tracer/sessions on {expected},")), "{said}");
        let changed = (0..remotes.len()).filter(|number| tips()[*number] != before[*number]);
        assert_eq!(changed.map(|number| remotes[number]).collect::<Vec<_>>(), [expected]);
    }
    assert_eq!(project.json(&["push", "--all", "--remote", "origin"])["remote"], "origin");
}

#[test]
fn a_remote_with_a_push_url_is_read_where_it_is_written() {
    let project = author();
    project.git(&["init", "-q", "--bare", "../private.git"]);
    project.git(&["remote", "set-url", "--push", "origin", "../private.git"]);
    let mut chat = Chat::new(&project);
    for reason in ["first", "second"] {
        let id = chat.task(reason, "a.py", &format!("{reason} = 1\n"));
        assert_eq!(project.json(&["push", &id])["sent"][0], id);
    }
    assert_eq!(project.git(&["ls-remote", "origin", "refs/tracer/*"]), "");
}
