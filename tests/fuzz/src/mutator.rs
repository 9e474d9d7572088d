//! A change of random bytes nearly always breaks JSON, and would test only the refusal.

use std::sync::LazyLock;

use libfuzzer_sys::fuzzer_mutate;
use regex_lite::Regex;

/// A member whose value is a string, a number, a word or a flat list.
static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"("\w+"): ?("(?:[^"\\]|\\.)*"|[-\w.]+|\[[^\[\]{}]*\])"#).unwrap()
});
const EXTREMES: [&str; 22] = [
    "null",
    "true",
    "0",
    "1",
    "2",
    "-1",
    "4294967295",
    "18446744073709551615",
    "1e308",
    "{}",
    "[]",
    "[0]",
    "[3,1]",
    "[0,4294967295]",
    r#""""#,
    r#""pay.py""#,
    r#"["*"]"#,
    r#""\u001b[2J\u0000\n""#,
    r#""\ud83d""#,
    r#""AAAAAAAA/////w8""#,
    r#""0000-01-01T00:00:00+23:59""#,
    r#""9999-12-31T23:59:59-23:59""#,
];

/// Gives one member another value, or else leaves the change to libFuzzer.
pub fn mutate_json(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let changed =
        str::from_utf8(&data[..size]).ok().and_then(|text| with_other_value(text, seed as usize));
    match changed.filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => fuzzer_mutate(data, size, max_size),
    }
}

fn with_other_value(text: &str, seed: usize) -> Option<String> {
    let members: Vec<_> = MEMBER.captures_iter(text).collect();
    let chosen = members.get((seed / 4).checked_rem(members.len())?)?;
    let (old, dice) = (chosen.get(2)?, seed / 4 / members.len());
    let new = match seed % 4 {
        0 => return None,
        1 => EXTREMES[dice % EXTREMES.len()].to_owned(),
        2 => {
            let namesakes: Vec<_> =
                members.iter().filter(|member| member[1] == chosen[1]).collect();
            namesakes[dice % namesakes.len()][2].to_owned()
        }
        _ => {
            let mut bytes = serde_json::from_str::<String>(old.as_str()).ok()?.into_bytes();
            let size = bytes.len();
            bytes.resize(size + 32, 0);
            let size = fuzzer_mutate(&mut bytes, size, size + 32);
            serde_json::to_string(&String::from_utf8_lossy(&bytes[..size])).ok()?
        }
    };
    Some([&text[..old.start()], &new, &text[old.end()..]].concat())
}
