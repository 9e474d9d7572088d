//! The ways in which programs write a line's number after a file's name.

use std::sync::LazyLock;

use regex_lite::Regex;

/// What stands between the name and the number, with an example that names line 12 of `shop/cart.*`.
pub(super) const FORMS: &[(&str, &str)] = &[
    (r#"\\?",? line "#, r#"  File "/srv/shop/cart.py", line 12, in total"#),
    (r#""? in \S+ at line "#, r#"  File "shop/cart.py" in total at line 12"#),
    (r#""\}, ?\{line, ?"#, r#"{cart,total,1,[{file,"shop/cart.erl"},{line,12}]}"#),
    (r"(?:\?[^\s:()]*)?:\[?", "    at total (http://localhost:5173/shop/cart.ts?t=1712345:12:5)"),
    (r":\s?line ", "./shop/cart.sh: line 12: total: command not found"),
    (
        r":[^\s\d:/\\\[(]{1,12}[ :]{1,2}",
        r"   bei Shop.Cart.Total() in D:\src\shop\cart.cs:Zeile 12.",
    ),
    (r"(?:,| on| at| -)? [Ll]ine:? ", "Fatal error: in /var/www/shop/cart.php on line 12"),
    (r",line=", "::error file=shop/cart.ts,line=12,col=5::Unused"),
    (r"#L", "https://example.test/acme/blob/main/shop/cart.py#L12"),
    (r"\(", "shop/cart.ts(12,5): error TS2322"),
];
/// The row for .NET, which translates the word for a line. Other files may be followed by any word.
const TRANSLATED: usize = 5;

/// A line number, and where the text before it ends.
pub(super) struct Number {
    pub name_end: usize,
    pub line: usize,
}

pub(super) fn numbers(text: &str) -> impl Iterator<Item = Number> {
    static ANY: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let forms = Vec::from_iter(FORMS.iter().enumerate().map(|(row, (form, _))| match row {
            TRANSLATED => format!(r"(?<dotnet>\.(?:cs|vb|fs|cshtml|razor)){form}"),
            _ => (*form).into(),
        }));
        Regex::new(&format!(r"(?:{})(?<line>\d{{1,9}})\b", forms.join("|"))).ok()
    });
    let has_digit = text.bytes().any(|byte| byte.is_ascii_digit());
    ANY.iter().filter(move |_| has_digit).flat_map(|any| any.captures_iter(text)).filter_map(
        |found| {
            let name_end =
                found.name("dotnet").map_or(found.get(0)?.start(), |ending| ending.end());
            Some(Number { name_end, line: found["line"].parse().ok().filter(|line| *line > 0)? })
        },
    )
}
