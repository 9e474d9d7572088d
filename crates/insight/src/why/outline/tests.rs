use super::*;

fn found(source: &str, name: &str) -> Vec<(usize, usize)> {
    let lines = Vec::from_iter(source.lines().map(String::from));
    Outline::of(&lines).named(name).iter().map(|it| (*it.lines.start(), *it.lines.end())).collect()
}

const PYTHON: &str = r#"def total():
    text = """
def total(): in a string
"""

# about Cart
class Cart:
    @pytest.mark.parametrize(
        "a", [1, 2],
    )
    def total(
        self,
    ) -> int:
# a comment at the margin
        def add(a):
            return a
        return add(1)

    @property
    def tax(self): ...
    @tax.setter
    def tax(self, value):
        pass

class Other:
    def tax(self): ...
print(total())
"#;

#[test]
fn python() {
    assert_eq!(found(PYTHON, "total"), [(1, 4)]);
    assert_eq!(found(PYTHON, "Cart"), [(7, 23)]);
    for name in ["Cart::total", "Cart.total", "Cart::total[1-a::b]", "Cart.total()"] {
        assert_eq!(found(PYTHON, name), [(8, 17)], "{name}");
    }
    assert_eq!(found(PYTHON, "add"), [(15, 16)]);
    assert_eq!(found(PYTHON, "tax"), [(19, 23), (26, 26)]);
    assert_eq!(found(PYTHON, "print"), []);
}

#[test]
fn a_line_belongs_to_its_outermost_function() {
    let lines = Vec::from_iter(PYTHON.lines().map(String::from));
    let outline = Outline::of(&lines);
    let functions = [16, 13, 11, 7, 27].map(|line| outline.function_at(line));
    assert_eq!(functions, [Some(8..=17), Some(8..=17), Some(8..=17), None, None]);
    assert_eq!(outline.nearest_name("totl"), Some("total"));
    assert_eq!(outline.nearest_name("prin"), None);
}

#[test]
fn other_languages() {
    let cases = [
        (
            "impl Cart {\n    #[inline]\n    pub(crate) fn total<T>(a: T)\n    where\n        T: Add,\n    {\n        a\n    }\n}\n",
            (2, 8),
        ),
        ("func total() {}\n\nfunc (c *Cart) total() int {\n\ts := `\nraw\n`\n}\n", (3, 7)),
        (
            "export class Cart {\n  async total({\n    a,\n  }: Options): Promise<number> {\n    return a\n  }\n}\n",
            (2, 6),
        ),
        ("class Cart {\n  total = (a: number) => {\n    return a\n  }\n}\n", (2, 4)),
        (
            "public class Cart\n{\n    [Fact]\n    public List<int> total(int a)\n    {\n        total(a);\n    }\n}\n",
            (3, 7),
        ),
        ("class Cart {\npublic:\n    int total() const { return 1; }\n};\n", (3, 3)),
        (
            "int Cart::total(int a,\n                int b)\n{\nretry:\n#if A\n    a;\n#endif\n}\n",
            (1, 8),
        ),
        (
            "module Shop\n  class Cart\n    def self.total\n      1\n    rescue Error\n      2\n    end\n  end\nend\n",
            (3, 7),
        ),
        ("data class Cart(val a: Int) {\n    fun total() =\n        a\n}\n", (2, 3)),
    ];
    for (source, lines) in cases {
        assert_eq!(found(source, "Cart::total"), [lines], "{source}");
    }
}
