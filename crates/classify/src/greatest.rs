//! Keeps the greatest few of many items.

use std::{cmp::Reverse, collections::BinaryHeap};

/// What it keeps does not depend on the order in which items come.
#[derive(Clone, Debug)]
pub(crate) struct Greatest<T> {
    kept: BinaryHeap<Reverse<T>>,
    room: usize,
    offered: usize,
}

impl<T: Ord> Greatest<T> {
    pub fn new(room: usize) -> Self {
        Self {
            kept: BinaryHeap::new(),
            room,
            offered: 0,
        }
    }

    pub fn offer(&mut self, item: T) {
        self.offered += 1;
        if self.kept.len() < self.room {
            self.kept.push(Reverse(item));
        } else if let Some(mut least) = self.kept.peek_mut().filter(|least| item > least.0) {
            *least = Reverse(item);
        }
    }

    pub fn offered(&self) -> usize {
        self.offered
    }

    /// The least item that is kept, if any was turned away.
    pub fn cutoff(&self) -> Option<&T> {
        self.kept
            .peek()
            .filter(|_| self.offered > self.room)
            .map(|least| &least.0)
    }

    /// In no fixed order.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.kept.iter().map(|item| &item.0)
    }
}
