//! Finds a least set of items whose removal makes the command pass.
//!
//! A failure may be only a broken build, so nothing is concluded from one but where to look next.
//! Every set that is kept has been seen to pass.

use std::collections::{BTreeMap, BTreeSet};

pub(crate) type Set = BTreeSet<usize>;

/// The items are `0..names.len()`, oldest first, and removing them all is known to pass. Those that
/// share a name may build only together. `seams` are the items before which the code most likely built.
pub(crate) fn least<E>(
    names: &[BTreeSet<String>],
    seams: &Set,
    passes: &mut impl FnMut(&Set) -> Result<bool, E>,
) -> Result<Set, E> {
    let mut found = by_halving(names.len(), seams, passes)?;
    'shrinking: while found.len() > 1 {
        for smaller in smaller_sets(&found, names) {
            if passes(&smaller)? {
                found = smaller;
                continue 'shrinking;
            }
        }
        break;
    }
    Ok(found)
}

/// Removes all items from some point on, since later work builds on earlier work, and finds the last
/// point that still passes. The item there is needed, and the search goes on behind it.
fn by_halving<E>(
    count: usize,
    seams: &Set,
    passes: &mut impl FnMut(&Set) -> Result<bool, E>,
) -> Result<Set, E> {
    let (mut needed, mut point) = (Set::new(), 0);
    while point < count {
        let mut failing_point = count;
        while point + 1 < failing_point {
            let between = Vec::from_iter(seams.range(point + 1..failing_point).copied());
            let middle =
                between.get(between.len() / 2).copied().unwrap_or(point.midpoint(failing_point));
            if passes(&needed.iter().copied().chain(middle..count).collect())? {
                point = middle;
            } else {
                failing_point = middle;
            }
        }
        needed.insert(point);
        // What was found before may have been needed only for the build.
        let alone = Set::from([point]);
        if needed.len() > 1 && passes(&alone)? {
            return Ok(alone);
        }
        point += 1;
        if point < count && passes(&needed)? {
            break;
        }
    }
    Ok(needed)
}

/// Without each group that shares a name, without each web of such groups, and without each item.
fn smaller_sets(found: &Set, names: &[BTreeSet<String>]) -> Vec<Set> {
    let mut by_name: BTreeMap<&str, Set> = BTreeMap::new();
    for item in found {
        for name in &names[*item] {
            by_name.entry(name).or_default().insert(*item);
        }
    }
    let groups =
        BTreeSet::from_iter(by_name.into_values().filter(|it| it.len() > 1 && it != found));
    let mut webs: Vec<Set> = Vec::new();
    for group in &groups {
        let touching = webs.extract_if(.., |web| !web.is_disjoint(group));
        let web = touching.fold(group.clone(), |all, web| &all | &web);
        webs.push(web);
    }
    let singles = found.iter().map(|item| Set::from([*item]));
    let left_out = webs.into_iter().chain(groups.into_iter().take(found.len() * 2)).chain(singles);
    left_out.map(|items| found - &items).filter(|rest| !rest.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The pairs build only if both are in, or both are out. Also returns how many sets were tried.
    fn search(count: usize, causes: &[usize], pairs: &[usize]) -> (Set, usize) {
        let name =
            |item| pairs.iter().position(|it| *it == item).map(|at| format!("pair {}", at / 2));
        let names = Vec::from_iter((0..count).map(|item| BTreeSet::from_iter(name(item))));
        let mut tried = BTreeSet::new();
        let found = least::<()>(&names, &Set::new(), &mut |out| {
            tried.insert(out.clone());
            let builds =
                pairs.chunks(2).all(|pair| out.contains(&pair[0]) == out.contains(&pair[1]));
            Ok(builds && causes.iter().all(|cause| out.contains(cause)))
        });
        (found.unwrap(), tried.len())
    }

    #[test]
    fn one_independent_cause_takes_one_run_for_each_halving() {
        for count in 1..=70_usize {
            for cause in 0..count {
                let (found, runs) = search(count, &[cause], &[]);
                assert_eq!(found, Set::from([cause]));
                assert!(
                    runs <= count.next_power_of_two().ilog2() as usize + 1,
                    "{cause} of {count}: {runs}"
                );
            }
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(20260509), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn finds_just_the_causes_among_items_that_build_only_together(
            items in Just(Vec::from_iter(0..24_usize)).prop_shuffle(), causes in 1..4_usize, pairs in 0..4_usize,
        ) {
            let (causes, pairs) = (&items[..causes], &items[causes..causes + 2 * pairs]);
            prop_assert_eq!(search(items.len(), causes, pairs).0, Set::from_iter(causes.iter().copied()));
        }
    }
}
