use serde_json::json;

use super::{WITH_FEE, assert_fee_is_explained, begin, editor_on, with_files};
use crate::support::{Chat, Project, assert_has, column};

#[track_caller]
fn assert_review_explains(project: &Project, path: &str) {
    let review = project.json(&["review", "main"]);
    let step = &review["sessions"][0]["steps"][0];
    assert_eq!(column(&step["pieces"], "path"), [path], "{review:#}");
    assert_eq!(review["gaps"], json!([]));
}

#[test]
fn a_package_of_a_monorepo_answers_from_everywhere() {
    let project = with_files(&["packages/api/a.py", "packages/web/a.py"]);
    let api = project.at("packages/api");
    editor_on(&api).task("Add a fee", "a.py", WITH_FEE);
    project.commit("fee");
    assert_fee_is_explained(&api, "a.py");
    assert_fee_is_explained(&project, "packages/api/a.py");
    assert_fee_is_explained(&project.at("packages/web"), "../api/a.py");
    assert_review_explains(&project, "packages/api/a.py");
    assert_eq!(project.json(&["why", "packages/web/a.py"])["ranges"][0]["evidence"], "none");

    let within = project.json(&["why", "packages/api/a.py:3", "--root", "packages/api"]);
    assert_eq!([&within["path"], &within["ranges"][0]["reason"]], ["a.py", "Add a fee"]);
}

#[test]
fn a_folder_above_several_repositories_answers_inside_each() {
    let top = Project::without_git();
    let (api, web) = (top.at("api"), top.at("web"));
    [&api, &web].into_iter().for_each(|repository| begin(repository, &["a.py"]));
    editor_on(&top).task("Add a fee", "api/a.py", WITH_FEE);
    api.commit("fee");
    assert_fee_is_explained(&top, "api/a.py");
    assert_fee_is_explained(&api, "a.py");
    assert_review_explains(&api, "a.py");
    assert_eq!(web.json(&["review", "main"])["sessions"], json!([]));
}

#[test]
fn another_repository_keeps_the_reason_whether_or_not_it_is_a_second_root() {
    for is_a_root in [true, false] {
        let api = with_files(&["a.py"]);
        let web = api.at("../web");
        begin(&web, &["a.py"]);
        web.out(&["init"]);
        let (mut chat, file) = (editor_on(&api), web.path("a.py"));
        chat.other_roots.extend(is_a_root.then(|| web.root.clone()));
        chat.task("Add a fee", file.to_str().unwrap(), WITH_FEE);
        assert_fee_is_explained(&web, "a.py");
    }
}

#[test]
fn an_edit_in_a_submodule_is_explained_inside_it() {
    let project = with_files(&["b.py"]);
    begin(&project.at("../library"), &["a.py"]);
    project.git(&["-c", "protocol.file.allow=always", "submodule", "add", "../library", "vendor"]);
    project.commit("submodule");
    editor_on(&project).task("Add a fee", "vendor/a.py", WITH_FEE);
    assert_fee_is_explained(&project.at("vendor"), "a.py");
    assert_fee_is_explained(&project, "vendor/a.py");
}

#[test]
fn records_outlive_a_worktree_of_a_bare_clone() {
    let top = with_files(&["a.py"]).at("../top");
    top.git(&["clone", "-q", "--bare", "../app", ".bare"]);
    top.write(".git", "gitdir: ./.bare\n");
    top.git(&["worktree", "add", "-q", "main", "main"]);
    top.git(&["worktree", "add", "-qb", "side", "side"]);
    Chat::new(&top.at("side")).task("Add a fee", "a.py", WITH_FEE);
    top.at("side").commit("fee");
    top.at("main").git(&["merge", "-q", "side"]);
    top.git(&["worktree", "remove", "--force", "side"]);
    assert_fee_is_explained(&top.at("main"), "a.py");
}

#[test]
fn a_store_that_the_first_release_left_in_such_a_worktree_still_opens() {
    let project = with_files(&["a.py"]);
    Chat::new(&project).task("Add a fee", "a.py", WITH_FEE);
    project.commit("fee");
    let top = project.at("../top");
    top.git(&["clone", "-q", "--bare", "../app", ".bare"]);
    top.git(&["-C", ".bare", "worktree", "add", "-q", "../topic", "topic"]);
    std::fs::rename(project.path(".cursor"), top.path("topic/.cursor")).unwrap();
    assert_fee_is_explained(&top.at("topic"), "a.py");
}

#[test]
fn a_worktree_inside_the_project_is_a_worktree() {
    let project = with_files(&["a.py"]);
    project.git(&["worktree", "add", "-qb", "side", ".claude/worktrees/w"]);
    Chat::new(&project).task("Add a fee", ".claude/worktrees/w/a.py", WITH_FEE);
    assert_fee_is_explained(&project.at(".claude/worktrees/w"), "a.py");
}

#[test]
fn stashing_everything_and_popping_it_loses_nothing() {
    let project = with_files(&["a.py"]);
    let mut chat = Chat::new(&project);
    chat.prompt("Fees");
    let id = chat.start("Fees", &[]);
    chat.declare("Add a fee", &["a.py"]);
    chat.write("a.py", WITH_FEE);
    chat.run("git stash -aq");
    chat.decide("Decided during the stash");
    chat.run("echo during");
    chat.run("git stash pop -q");
    chat.end("completed");

    assert_eq!(project.git(&["stash", "list"]), "");
    assert_fee_is_explained(&project, "a.py");
    assert_review_explains(&project, "a.py");
    assert_eq!(
        column(&project.trace(&id)["events"], "reason"),
        ["Add a fee", "Decided during the stash"]
    );
    assert_has(&project.out(&["render", "--verbose"]), "echo during");
}

#[test]
fn three_clones_and_two_editors_end_with_one_review() {
    let first = with_files(&["packages/api/a.py", "b.py"]);
    first.git(&["clone", "-q", "--bare", ".", "../remote.git"]);
    first.git(&["remote", "add", "origin", first.at("../remote.git").root.to_str().unwrap()]);
    first.git(&["fetch", "-q"]);
    let [second, third] = ["second", "third"].map(|name| crate::share::clone(&first, name));
    let hand_in = |clone: &Project, folder: &Project| {
        clone.git(&["commit", "-qam", "fee"]);
        clone.git(&["push", "-q", "origin", "topic"]);
        folder.out(&["push", "--base", "origin/main"]);
    };
    let api = first.at("packages/api");
    editor_on(&api).task("Add a fee", "a.py", WITH_FEE);
    hand_in(&first, &api);
    second.git(&["pull", "-q"]);
    editor_on(&second).task("Add another fee", "b.py", WITH_FEE);
    hand_in(&second, &second);

    let reviews = [&first, &api, &second, &third].map(|folder| {
        folder.git(&["pull", "-q", "origin", "topic"]);
        folder.out(&["pull"]);
        folder.out(&["review", "origin/main..HEAD", "--diff", "--format", "markdown"])
    });
    assert!(reviews.iter().all(|review| *review == reviews[0]), "{reviews:#?}");
    assert_has(&reviews[0], "Add another fee");
    assert_fee_is_explained(&third, "packages/api/a.py");
    assert_eq!(first.json(&["ls"])["total"], 2);
}
