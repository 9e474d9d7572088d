//! That Mermaid's own parser takes these diagrams is tested in `interop`.

use crate::support::{Project, assert_has, old_chain, old_step, old_trace};

#[test]
fn draws_a_shape_for_each_type_and_saves_the_diagram() {
    let project = Project::without_git();
    let kinds = [
        "decision",
        "file_read",
        "file_modify",
        "file_create",
        "file_delete",
        "tool_call",
        "checkpoint",
        "other",
    ];
    let steps = kinds.iter().enumerate().map(|(index, kind)| {
        old_step(index + 1, Some("step_001").filter(|_| index > 0), kind, "Use `Vec<\"T\">` #1;")
    });
    project.put_trace(&old_trace("a1b2c3d4", steps.collect()));
    let diagram = project.out(&["render", "--mode", "mermaid"]);
    assert_eq!(project.read(".cursor/traces/20260509/a1b2c3d4/diagram.mermaid"), diagram);
    insta::assert_snapshot!(diagram);
}

#[test]
fn stays_within_mermaids_limits_and_says_what_it_left_out() {
    for reason in ["short", &"<>".repeat(100)] {
        let project = Project::without_git();
        let mut steps = old_chain(600);
        steps.iter_mut().for_each(|step| step["reason"] = reason.into());
        project.put_trace(&old_trace("a1b2c3d4", steps));
        let run = project.run(&["render", "--mode", "mermaid"]);
        assert!(run.out.len() < 50_000 && run.out.matches("->").count() < 500);
        assert_has(&run.out, "steps of 600 left out");
        assert_has(&run.err, "--max-nodes 0");
        assert_has(
            &project.out(&["render", "--mode", "mermaid", "--max-nodes", "10"]),
            "590 steps of 600 left out",
        );
        assert_eq!(
            project
                .out(&["render", "--mode", "mermaid", "--max-nodes", "0"])
                .matches("-->")
                .count(),
            600
        );
    }
}
