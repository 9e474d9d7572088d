//! Lines that git brings keep their writers.

use super::{BASE, MINE, NEW, RAISE, alarms, assert_nobodys, declaring, with_files};
use crate::support::Project;
use crate::why::assert_signed;

/// On the branch `side`, a colleague has added to `a.py`, made `c.py` and deleted `old.py`.
fn with_a_colleague() -> Project {
    let project = with_files(&["a.py", "b.py", "old.py"]);
    project.git(&["switch", "-qc", "side"]);
    project.write("a.py", format!("{MINE}{BASE}"));
    project.write("c.py", MINE);
    project.git(&["rm", "-q", "old.py"]);
    project.commit("colleague");
    project.git(&["switch", "-q", "feature"]);
    project.write("d.py", "mine = 1\n");
    project.commit("mine");
    project
}

#[test]
fn whichever_way_they_come() {
    for command in [
        "git merge -q --no-ff --no-edit side",
        "git merge -q --no-commit side",
        "git merge -q --squash side",
        "git rebase -q side",
        "git pull -q --no-rebase --no-edit . side",
        "git switch -q side",
        "git checkout side -- a.py",
        "git restore --source=side a.py",
        "git cherry-pick side",
        "git cherry-pick -n side",
        "git reset -q --hard side",
        "sh ../update",
    ] {
        let project = with_a_colleague();
        project.write("../update", "git merge -q --no-edit side");
        let chat = declaring(&project, &[]);
        chat.run(command);
        chat.end("completed");
        assert!(project.read("a.py").starts_with(MINE), "{command}");
        assert_nobodys(&project, "a.py");
        assert_eq!(alarms(&project), [""; 0], "{command}");
    }
}

#[test]
fn an_edit_on_the_same_line_as_a_merge_takes_only_its_own_lines() {
    let (merge, edit) = ("git merge -q --no-edit side", format!("{RAISE} a.py"));
    for command in [
        format!("{merge} && {edit}"),
        format!("{merge} && {edit} && git commit -qam limit"),
        format!("{edit} && git commit -qam limit && git rebase -q side"),
    ] {
        let project = with_a_colleague();
        let chat = declaring(&project, &["a.py"]);
        chat.run(&command);
        assert_eq!(chat.end("completed")["undeclared_files"], serde_json::json!([]), "{command}");
        assert_signed(&project, "a.py");
        assert_nobodys(&project, "c.py");
    }
}

#[test]
fn a_stash_and_its_pop_change_no_owner() {
    for commands in [
        &["git stash -qu", "git stash pop -q"][..],
        &["git stash -qu && sh ../check; git stash pop -q"],
    ] {
        let project = with_files(&["a.py"]);
        project.write("a.py", format!("{MINE}{BASE}"));
        project.write("notes.txt", MINE);
        project.write("../check", "true");
        let chat = declaring(&project, &["a.py"]);
        chat.run(&format!("{RAISE} a.py"));
        chat.shell("pytest", true);
        commands.iter().for_each(|command| chat.run(command));
        chat.end("completed");
        assert_signed(&project, "a.py");
        assert_nobodys(&project, "notes.txt");
        assert_eq!(alarms(&project), [""; 0]);
    }
}

#[test]
fn a_conflict_that_the_agent_resolves_leaves_both_sides_their_lines() {
    let project = with_a_colleague();
    project.write("a.py", format!("DEBUG = False\n{BASE}"));
    project.commit("mine too");
    let chat = declaring(&project, &["a.py"]);
    chat.run("git merge side");
    chat.run(&format!(
        "perl -ni -e 'print unless /^[<=>]{{7}}/' a.py; cat >> a.py <<'END'\n{NEW}END"
    ));
    chat.run("git commit -qam merge");
    assert_signed(&project, "a.py");
}

#[test]
fn a_sweep_takes_no_lock_and_leaves_the_index_alone() {
    let project = with_files(&["a.py", "b.py"]);
    project.write("b.py", BASE);
    project.write(".git/index.lock", "");
    let index = std::fs::read(project.path(".git/index")).unwrap();
    declaring(&project, &["a.py"]).run(&format!("{RAISE} a.py"));
    assert_eq!(std::fs::read(project.path(".git/index")).unwrap(), index);
    assert_eq!(project.git(&["status", "--porcelain"]), "M a.py");
    assert_signed(&project, "a.py");
}
