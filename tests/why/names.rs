use serde_json::json;

use crate::support::{Chat, Project, assert_has, column};

const CART: &str = "class Cart:\n    def total(self):\n        a = 1\n        b = 2\n        c = 3\n        return a\n\n\nclass Bill:\n    def total(self): ...\n";

/// A person wrote the function in two commits, and an agent then changed its last line.
fn cart() -> Project {
    let project = Project::new();
    project.write("cart.py", CART);
    project.commit("base");
    project.replace("cart.py", "b = 2", "b = 20");
    project.commit("more");
    Chat::new(&project).task(
        "Add b",
        "cart.py",
        &project.read("cart.py").replace("return a", "return a + b"),
    );
    project
}

#[test]
fn a_function_is_asked_about_by_name_or_by_a_pytest_id() {
    let project = cart();
    for name in ["cart.py::Cart.total", "cart.py::Cart::total[1-x:2]"] {
        let ranges = &project.json(&["why", name])["ranges"];
        assert_eq!(column(ranges, "start"), ["2", "4", "5", "6"]);
        assert_eq!((&ranges[3]["end"], &ranges[3]["history"]), (&json!(6), &json!([])));
    }
    project
        .run(&["why", "cart.py::total"])
        .fails(1, "cart.py:2-6 (Cart::total), cart.py:10-10 (Bill::total)");
    project.run(&["why", "cart.py::Crat"]).fails(1, "did you mean cart.py::Cart?");
    project.run(&["why", "cart.py::"]).fails(1, "found no function or class");
}

#[test]
fn lines_with_no_record_are_folded_or_left_out() {
    let project = cart();
    let folded = project.out(&["why", "cart.py:2-6"]);
    assert!(folded.starts_with("cart.py:2-5  no record; 2 commits"), "{folded}");
    assert_has(&folded, "return a + b observed: written by step_001");
    assert_has(&project.out(&["why", "cart.py:2-6", "--verbose"]), "b = 20");
    for asked in ["cart.py", "cart.py:2-6", "cart.py::Cart"] {
        assert_eq!(
            column(&project.json(&["why", asked, "--agent-only"])["ranges"], "start"),
            ["6"]
        );
        assert!(!project.out(&["why", asked, "--agent-only"]).contains("a = 1"));
    }
    assert_has(&project.out(&["why", "cart.py::Bill", "--agent-only"]), "No record says");
}
