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
