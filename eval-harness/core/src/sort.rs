//! Stable sorts that are compiled once.
//!
//! Each call of `slice::sort_by` compiles a whole sort for its own item and comparison, and so does
//! each `collect` into a B-tree. Users wait for that, so these sort positions, with one instance.

use std::cmp::Ordering;

use serde::{Serialize, Serializer};

pub fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

pub fn sort_by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    sort_by(items, |a, b| key(a).cmp(&key(b)));
}

pub fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if items.len() > 1 {
        let swaps = swaps(items.len(), &|a, b| compare(&items[a], &items[b]));
        apply(items, &swaps);
    }
}

/// For a key that is costly to make.
pub fn sort_by_cached_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    let keys: Vec<_> = items.iter().map(key).collect();
    apply(items, &swaps(keys.len(), &|a, b| keys[a].cmp(&keys[b])));
}

/// Each of `items` once, in order.
pub fn distinct<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items = Vec::from_iter(items);
    sort(&mut items);
    items.dedup();
    items
}

/// The entries of a map, in the order of their keys.
pub fn in_key_order<K: Ord, V>(map: impl IntoIterator<Item = (K, V)>) -> Vec<(K, V)> {
    let mut entries = Vec::from_iter(map);
    sort_by(&mut entries, |a, b| a.0.cmp(&b.0));
    entries
}

/// Writes such entries as a JSON object.
pub(crate) fn as_map<K: Serialize, V: Serialize, S: Serializer>(
    entries: &[(K, V)],
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_map(entries.iter().map(|(key, value)| (key, value)))
}

/// For each position in turn, the one to swap it with.
#[expect(clippy::disallowed_methods, reason = "this is the one instance")]
fn swaps(count: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<usize> {
    let mut from: Vec<_> = (0..count).collect();
    from.sort_by(|a, b| compare(*a, *b));
    for to in 0..count {
        // An earlier swap may have moved the item on.
        while from[to] < to {
            from[to] = from[from[to]];
        }
    }
    from
}

fn apply<T>(items: &mut [T], swaps: &[usize]) {
    for (to, &from) in swaps.iter().enumerate() {
        items.swap(to, from);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn items_end_as_the_standard_stable_sort_leaves_them(
            keys in prop::collection::vec(0..12u8, 0..60)
        ) {
            let items: Vec<_> = keys.into_iter().enumerate().collect();
            let (mut expected, mut plain, mut cached) = (items.clone(), items.clone(), items);
            expected.sort_by_key(|item| item.1);
            sort_by_key(&mut plain, |item| item.1);
            sort_by_cached_key(&mut cached, |item| item.1);
            prop_assert_eq!(&plain, &expected);
            prop_assert_eq!(&cached, &expected);
        }
    }
}
