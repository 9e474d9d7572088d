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
