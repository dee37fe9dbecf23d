//! Keeps the greatest few of many items.

use std::{cmp::Reverse, collections::BinaryHeap};

/// The greatest `capacity` of the items that it is offered. What it keeps does not depend on the
/// order in which items come.
#[derive(Clone, Debug)]
pub(crate) struct Greatest<T> {
    kept: BinaryHeap<Reverse<T>>,
    capacity: usize,
    offered: usize,
}

impl<T: Ord> Greatest<T> {
    pub fn new(capacity: usize) -> Self {
        Self {
            kept: BinaryHeap::new(),
            capacity,
            offered: 0,
        }
    }

    pub fn offer(&mut self, item: T) {
        self.offered += 1;
        if self.kept.len() < self.capacity {
            self.kept.push(Reverse(item));
        } else if let Some(mut least) = self.kept.peek_mut().filter(|least| item > least.0) {
            *least = Reverse(item);
        }
    }

    /// How many items were offered, kept or not.
    pub fn offered(&self) -> usize {
        self.offered
    }

    /// The least item that is kept, if any was turned away.
    pub fn cutoff(&self) -> Option<&T> {
        if self.offered <= self.capacity {
            return None;
        }
        self.kept.peek().map(|Reverse(least)| least)
    }

    /// In no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.kept.iter().map(|Reverse(item)| item)
    }
}
