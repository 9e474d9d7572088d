//! A guess never hides a change, passes a check or stands as a fact.

use std::time::Duration;

use serde_json::{Value, json};

use super::{BASE, MINE, NEW, alarms, assert_nobodys, declaring, let_time_pass, with_files};
use crate::support::{Chat, Project, Server, TRACER, assert_has, flowed};
use crate::why::{assert_signed, owners};

const LONG: Duration = Duration::from_secs(9);

fn another(first: &Chat, paths: &[&str]) -> Chat {
    let mut second = first.beside();
    second.prompt("The other one");
    second.start("Other", &[]);
    second.declare("b", paths);
    second
}

fn fails_strictly(project: &Project) -> bool {
    project.run(&["review", "--fail-on", "undeclared,unrecorded"]).code == 1
}

#[test]
fn code_that_changes_while_a_formatter_runs_is_code() {
    let brackets = BASE.replace("return 3", "return (1 + 2) * 3");
    for (is_committed, saved) in [
        (true, format!("{brackets}{NEW}")),
        (true, brackets.replace("(1 + 2)", "1 + 2")),
        (false, brackets.replace("(1 + 2)", "1 + 2")),
    ] {
        let project = Project::new();
        project.write("a.py", &brackets);
        project.commit("base");
        project.git(&["switch", "-qc", "feature"]);
        let chat = declaring(&project, if is_committed { &[] } else { &["a.py"] });
        let head = if is_committed { "" } else { "import by_a_tax\n" };
        if !is_committed {
            chat.write("a.py", &format!("{head}{brackets}"));
        }
        chat.end("completed");
        chat.prompt("Tidy up");
        project.write("a.py", format!("{head}{saved}"));
        chat.ran("pytest -q && black .", true, LONG);
        assert!(fails_strictly(&project), "{saved}");
    }
}

#[test]
fn a_change_that_rests_on_time_alone_says_so() {
    let project = with_files(&["a.py"]);
    let chat = declaring(&project, &[]);
    project.write("a.py", format!("{BASE}{NEW}"));
    chat.ran("python3 gen.py", true, LONG);
    for question in [&["why", "a.py:10"][..], &["review"], &["render"]] {
        assert_has(
            &flowed(&project.out(question)).replace('`', ""),
            "changed while python3 gen.py ran",
        );
    }
}

#[test]
fn a_program_that_writes_no_sources_takes_nothing() {
    for command in ["curl -s localhost:3000/health", "docker build .", "kubectl logs api"] {
        let project = with_files(&["a.py", "b.py"]);
        let first = declaring(&project, &["a.py"]);
        let second = another(&first, &[]);
        project.write("a.py", format!("{BASE}{NEW}"));
        second.ran(command, true, LONG);
        first.shell("python3 gen.py", true);
        project.write("b.py", format!("{BASE}{MINE}"));
        second.ran(&format!("{command} "), true, LONG);
        assert_eq!(second.end("completed")["undeclared_files"], json!([]), "{command}");
        assert_nobodys(&project, "b.py");
    }
}

#[test]
fn what_two_chats_can_have_made_is_neithers_though_both_list_it() {
    for [own, other] in [["sed -i s/3/30/ a.py", "sed -i s/rates/fees/ a.py"], ["./one", "./two"]] {
        let project = with_files(&["a.py"]);
        let first = declaring(&project, &["a.py"]);
        let second = another(&first, &["a.py"]);
        project.write("a.py", BASE.replace('3', "30").replace("rates", "fees"));
        first.ran(own, true, LONG);
        second.ran(other, true, LONG);
        assert!(!project.out(&["why", "a.py", "--json"]).contains("observed"), "{own}");
    }
}

#[test]
fn an_unsettled_change_names_both_chats() {
    let project = with_files(&["a.py"]);
    let first = declaring(&project, &[]);
    let second = another(&first, &[]);
    project.write("a.py", MINE);
    first.ran("./one", true, LONG);
    second.ran("./two", true, LONG);
    assert_has(
        &flowed(&project.out(&["audit", &first.session])),
        "who changed a.py: `./one` in this chat, or a command of chat",
    );
}

#[test]
fn a_late_hook_leaves_a_gap() {
    for command in ["sed -i s/3/30/ a.py", "python3 gen.py"] {
        let project = with_files(&["a.py"]);
        let chat = declaring(&project, &[]);
        project.replace("a.py", "3", "30");
        let_time_pass();
        chat.shell(command, true);
        assert_has(&flowed(&project.out(&["audit"])), "may have started late");
    }
}

#[test]
fn a_name_makes_no_test_run() {
    for command in
        ["du -sh tests", "pytest --co", "bash ci/bump_version.sh", "python3 rewrite.py tests"]
    {
        let project = with_files(&["a.py"]);
        declaring(&project, &[]).shell(command, true);
        assert_eq!(project.json(&["audit"])["last_test_run"], Value::Null, "{command}");
    }
}

#[test]
fn a_move_of_many_files_writes_only_the_lines_that_change() {
    let project = Project::new();
    for file in 0..250 {
        let values =
            String::from_iter((0..9).map(|line| format!("value_{file}_{line} = load({line})\n")));
        project.write(&format!("old/m{file}.py"), format!("import oldlib\n{values}"));
    }
    project.commit("base");
    declaring(&project, &["old/", "new/"])
        .run("git mv old new && perl -pi -e s/oldlib/by_a_lib/ new/*.py");
    ["new/m0.py", "new/m249.py"].iter().for_each(|path| assert_signed(&project, path));
}

#[test]
fn what_git_brings_is_nobodys_however_it_is_kept_or_asked_for() {
    for (before, command) in [
        ("git stash -q && git gc -q", "git stash pop -q && sh ../idle"),
        ("git stash -q && git gc -q", "sh ../pop"),
        ("git commit -qam mine && git sparse-checkout set other", "sh ../widen"),
        ("git commit -qam mine && git reset -q --hard HEAD^", "sh ../jj"),
        ("git commit -qam mine && git switch -q main", "git show feature:src/a.py > src/a.py"),
        ("git commit -qam mine && git switch -q main", "git diff main feature | git apply"),
        (":", "mv src/a.py src/b.py && ln -s b.py src/a.py"),
    ] {
        let project = with_files(&["src/a.py"]);
        let jj = "git read-tree -u --reset ORIG_HEAD && git update-ref --no-deref -m 'export from jj' HEAD ORIG_HEAD";
        for (name, script) in [
            ("idle", ":"),
            ("pop", "git stash pop -q"),
            ("widen", "git sparse-checkout disable"),
            ("jj", jj),
        ] {
            project.write(&format!("../{name}"), script);
        }
        project.write("src/a.py", format!("{BASE}{MINE}"));
        let earlier = project.with("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z");
        assert!(earlier.command("sh").args(["-c", before]).status().unwrap().success());
        declaring(&project, &[]).run(command);
        assert_nobodys(&project, "src/a.py");
    }
}

#[test]
fn what_jj_edit_brings_is_nobodys_beside_a_script_that_writes() {
    let project = with_files(&["src/a.py"]);
    project.write("src/a.py", format!("{BASE}{MINE}"));
    // As jj 0.40 does it: the commit is kept under a ref, and HEAD stays on its parent.
    let put_aside =
        "git commit -qam mine && git update-ref refs/jj/keep/x HEAD && git reset -q --hard HEAD^";
    let earlier = project.with("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z");
    assert!(earlier.command("sh").args(["-c", put_aside]).status().unwrap().success());
    project.write(".jj/.gitignore", "/*\n");
    project.write("../jj", "git show refs/jj/keep/x:src/a.py > src/a.py");
    project.write("../generate", "echo 'made_by_the_script = 1' > made.py");
    assert!(project.command("chmod").args(["+x", "../jj"]).status().unwrap().success());
    declaring(&project, &[]).run("../jj edit x && sh ../generate");
    assert_nobodys(&project, "src/a.py");
    assert_eq!(project.json(&["why", "made.py"])["ranges"][0]["evidence"], "observed");
}

#[test]
fn a_file_under_a_filter_gets_its_lines() {
    let project = Project::new();
    project.git(&["config", "filter.big.clean", "gzip -n"]);
    project.git(&["config", "filter.big.smudge", "gzip -d"]);
    project.write(".gitattributes", "*.py filter=big\n");
    project.write("a.py", BASE);
    project.commit("base");
    declaring(&project, &["a.py"]).run(&format!("{} a.py", super::RAISE));
    assert_eq!(owners(&project, "a.py")[7..], ["none", "a"]);
}

#[test]
fn gits_settings_say_what_is_ignored() {
    for (setting, value, folder) in
        [("core.excludesFile", "../rules", "scratch"), ("core.ignorecase", "true", "OUT")]
    {
        let project = with_files(&["a.py"]);
        project.write("../rules", "scratch/\n");
        project.write(".gitignore", "out/\n");
        let chat = declaring(&project, &[]);
        project.git(&["config", setting, value]);
        chat.run(&format!("mkdir {folder} && echo built > {folder}/x.txt"));
        assert_eq!(alarms(&project), [""; 0], "{setting}");
    }
}

#[test]
fn an_edit_through_a_link_belongs_to_the_real_file() {
    for (link, target, used) in [("lib", "pkg", "lib/a.py"), ("b.py", "pkg/a.py", "b.py")] {
        let project = with_files(&["pkg/a.py"]);
        std::os::unix::fs::symlink(target, project.path(link)).unwrap();
        declaring(&project, &[used]).write(used, &format!("{BASE}{NEW}"));
        assert_eq!(owners(&project, "pkg/a.py")[9..], ["a"; 3]);
    }
}

#[test]
fn a_server_that_is_told_no_root_follows_its_hook_into_a_package() {
    let package = with_files(&["api/a.py"]).at("api");
    let mut chat = Chat::new(&package);
    let server = Server::of(package.command(TRACER).args(["mcp", "--root", "${workspaceFolder}"]));
    chat.server = std::rc::Rc::new(server.into());
    chat.prompt("Fees");
    chat.task("a", "a.py", &format!("{BASE}{NEW}"));
    assert_signed(&package, "a.py");
}

#[test]
fn a_function_that_a_person_moves_still_leads_to_its_decision() {
    let project = with_files(&["a.py", "b.py"]);
    project.git(&["config", "i18n.logOutputEncoding", "ISO-8859-1"]);
    Chat::new(&project).task("per region", "a.py", &format!("{BASE}{NEW}"));
    project.commit("fees");
    project.write("a.py", BASE);
    project.write("b.py", format!("{BASE}{NEW}"));
    assert_has(&project.out(&["why", "b.py::by_a_fee"]), "per region");
    project.commit("Gebühr");
    ["per region", "Gebühr"]
        .iter()
        .for_each(|part| assert_has(&project.out(&["why", "b.py:11"]), part));
}

#[test]
fn a_range_has_both_squashed_tasks_and_no_abandoned_one() {
    let project = with_files(&["a.py"]);
    let base = project.git(&["rev-parse", "HEAD"]);
    for (branch, text) in [
        ("one", BASE.replace("import rates\n\n\n", "")),
        ("two", BASE.replace("return 3", "return by_two")),
    ] {
        project.git(&["switch", "-qc", branch, base.trim()]);
        Chat::new(&project).task(branch, "a.py", &text);
        project.commit(branch);
    }
    project.git(&["switch", "-q", "main"]);
    for branch in ["one", "two"] {
        project.git(&["merge", "-q", "--squash", branch]);
        project.commit(branch);
    }
    project.git(&["switch", "-qc", "abandoned"]);
    let late = Chat::new(&project).task("late", "a.py", NEW);
    project.git(&["switch", "-qf", "main"]);
    let review = project.out(&["review", "main~2..main"]);
    assert!(!review.contains("no record") && !review.contains(&late), "{review}");
}

#[test]
fn one_line_that_a_formatter_restyles_keeps_its_owner() {
    for (written, formatted) in [
        ("const by_a = x => x;\n", "const by_a = (x) => x;\n"),
        ("f({'by_a': 3});\n", "f({ by_a: 3 });\n"),
    ] {
        let project = Project::new();
        project.write("a.ts", "let z;\n");
        project.commit("base");
        project.git(&["switch", "-qc", "feature"]);
        let chat = declaring(&project, &["a.ts"]);
        chat.write("a.ts", &format!("let z;\n{written}"));
        project.write("a.ts", format!("let z;\n{formatted}"));
        chat.shell("prettier --write a.ts", true);
        assert_eq!(owners(&project, "a.ts"), ["none", "a"]);
        assert!(!fails_strictly(&project));
    }
}
