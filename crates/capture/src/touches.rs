//! Tells a line that an edit has touched up from one that it has written in another's place. Only
//! the hook has the text for that.

/// Past this, the lines of a hunk are left to be paired by their positions.
const MOST_PAIRS: usize = 10_000;

/// See `Hunk::follows`.
pub(crate) fn follows(old: &str, new: &str) -> Vec<u32> {
    if !(1..=MOST_PAIRS).contains(&(old.lines().count() * new.lines().count())) {
        return Vec::new();
    }
    let old = Vec::from_iter(old.lines().map(words));
    let likest = |line: &str| {
        let new = words(line);
        let shares =
            old.iter().zip(1..).map(|(old, number)| (share(old, &new), std::cmp::Reverse(number)));
        shares.filter(|(share, _)| share.0 >= 50).max().map_or(0, |(_, number)| number.0)
    };
    new.lines().map(likest).collect()
}

fn words(line: &str) -> Vec<&str> {
    let mut words = Vec::from_iter(
        line.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()),
    );
    words.sort_unstable();
    words
}

/// How much of the old line is in the new one, and how much of the new in the old, in percent. Words
/// count singly or by their lengths, whichever gives more.
fn share(old: &[&str], new: &[&str]) -> (usize, usize) {
    let within = |own: &[&str], other: &[&str]| {
        let kept = || own.iter().filter(|word| other.binary_search(word).is_ok());
        let letters = (100 * kept().map(|word| word.len()).sum::<usize>())
            .checked_div(own.iter().map(|word| word.len()).sum());
        // Of two words, one is too little to go by, unless the other is a number or as short.
        let singly = (own.len() > 2).then(|| 100 * kept().count() / own.len());
        letters.max(singly).unwrap_or(0)
    };
    (within(old, new), within(new, old))
}

#[cfg(test)]
mod tests {
    use super::follows;

    #[test]
    fn a_line_follows_the_one_that_it_keeps_most_of() {
        assert_eq!(follows("if lo and x < lo:", "# The floor\nif lo and x < lo:  # floor"), [0, 1]);
        assert_eq!(
            follows("a = load(1)\nb = load(2)", "b = load(2, cache)\ntotal = load(1)"),
            [2, 1]
        );
        assert_eq!(follows("TIMEOUT = 60", "TIMEOUT = 30"), [1]);
        assert_eq!(follows("enqueue(send)", "retry(send)"), [0]);
        assert_eq!(follows("", "new"), [0; 0]);
    }
}
