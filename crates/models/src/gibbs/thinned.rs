//! An evenly spaced record of a sequence of any length, in bounded memory.

/// Every `stride`-th item, from the first. When the store fills, the stride doubles.
pub(super) struct Thinned<T> {
    pub items: Vec<T>,
    pub stride: usize,
    capacity: usize,
    seen: usize,
}

impl<T> Thinned<T> {
    pub fn new(capacity: usize) -> Self {
        Self { items: Vec::new(), stride: 1, capacity: capacity.next_multiple_of(2), seen: 0 }
    }

    /// Counts an item, and says whether it should be pushed to `items`.
    pub fn wants_next(&mut self) -> bool {
        let due = self.seen & (self.stride - 1) == 0;
        self.seen += 1;
        if due && self.items.len() == self.capacity {
            self.items = std::mem::take(&mut self.items).into_iter().step_by(2).collect();
            self.stride *= 2;
        }
        due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_stay_evenly_spaced() {
        let mut thinned = Thinned::new(6);
        for item in 0..100 {
            if thinned.wants_next() {
                thinned.items.push(item);
            }
            assert!(thinned.items.len() <= 6);
            assert!(thinned.items.iter().copied().eq((0..=item).step_by(thinned.stride)));
        }
    }
}
