//! Sorting that costs little code.
//!
//! The standard library compiles a whole sort, of 5 to 10 KB, for each key. Sixty of them were a tenth of the C library,
//! and nearly all sorted a handful of items. Here each key gets only an insertion sort, and longer lists share one sort.

use std::cmp::Ordering;

const MOST_TO_INSERT: usize = 16;

/// As the stable sorts of a slice.
pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|left, right| key(left).cmp(&key(right)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        if self.len() > MOST_TO_INSERT {
            for (left, right) in swaps_to_order(self.len(), &|left, right| compare(&self[left], &self[right])) {
                self.swap(left, right);
            }
            return;
        }
        for mut place in 1..self.len() {
            while place > 0 && compare(&self[place], &self[place - 1]).is_lt() {
                self.swap(place, place - 1);
                place -= 1;
            }
        }
    }
}

#[inline(never)]
fn swaps_to_order(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|&left, &right| compare(left, right));
    let mut swaps = Vec::new();
    // The first item of each cycle is carried round it, and leaves the right item behind at each step.
    for first in 0..length {
        let mut place = first;
        while sources[place] != first {
            swaps.push((place, sources[place]));
            place = std::mem::replace(&mut sources[place], place);
        }
        sources[place] = place;
    }
    swaps
}

#[cfg(test)]
mod tests {
    use super::Order;

    #[test]
    fn it_agrees_with_the_standard_stable_sort() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..100 {
            let mut ours: Vec<(u8, usize)> = (0..length).map(|index| (random.u8(..12), index)).collect();
            let mut expected = ours.clone();
            ours.order_by_key(|item| item.0);
            expected.sort_by_key(|item| item.0);
            assert_eq!(ours, expected);
        }
    }
}
