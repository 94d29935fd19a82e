//! Sets of nodes as the bits of one word, and graphs as one such set per node.

use std::ops::{BitAnd, BitOr, Sub};

use gaussnet_core::Graph;

/// The most variables that a set can hold.
pub const MAX_NODES: usize = 64;

/// A set of nodes. As an iterator it yields them in increasing order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nodes(u64);

impl Nodes {
    pub const NONE: Self = Self(0);

    pub fn only(i: usize) -> Self {
        Self(1 << i)
    }

    pub fn all(p: usize) -> Self {
        Self(((1u128 << p) - 1) as u64)
    }

    pub fn has(self, i: usize) -> bool {
        self.0 >> i & 1 == 1
    }

    pub fn with(self, i: usize) -> Self {
        self | Self::only(i)
    }

    pub fn without(self, i: usize) -> Self {
        self - Self::only(i)
    }

    #[inline(always)]
    pub fn size(self) -> usize {
        self.0.count_ones() as usize
    }
}

impl Iterator for Nodes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let first = (self.0 != 0).then_some(self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(first)
    }
}

impl BitAnd for Nodes {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Nodes {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Sub for Nodes {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// A graph as each node's neighbours.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Adjacency(Vec<Nodes>);

impl Adjacency {
    pub fn of(graph: &Graph) -> Self {
        let mut adjacency = Self(vec![Nodes::NONE; graph.p()]);
        graph.edges().for_each(|(i, j)| adjacency.flip(i, j));
        adjacency
    }

    pub fn p(&self) -> usize {
        self.0.len()
    }

    pub fn neighbours(&self, i: usize) -> Nodes {
        self.0[i]
    }

    pub fn flip(&mut self, i: usize, j: usize) {
        self.0[i].0 ^= 1 << j;
        self.0[j].0 ^= 1 << i;
    }

    pub fn edge_count(&self) -> usize {
        self.0.iter().map(|set| set.size()).sum::<usize>() / 2
    }

    pub fn is_complete(&self, set: Nodes) -> bool {
        set.into_iter().all(|i| set.without(i) - self.0[i] == Nodes::NONE)
    }

    /// The neighbours of any node of `set`.
    pub fn boundary(&self, set: Nodes) -> Nodes {
        set.fold(Nodes::NONE, |all, i| all | self.0[i])
    }

    /// `start`, and the nodes that it reaches by paths inside `within`.
    pub fn component(&self, start: usize, within: Nodes) -> Nodes {
        let mut reached = Nodes::only(start);
        let mut frontier = reached;
        while frontier != Nodes::NONE {
            frontier = (self.boundary(frontier) & within) - reached;
            reached = reached | frontier;
        }
        reached
    }

    /// The subgraph on these nodes, renumbered in the order given.
    pub fn induced(&self, nodes: &[usize]) -> Self {
        Self::of(&Graph::from_fn(nodes.len(), |i, j| self.0[nodes[i]].has(nodes[j])))
    }
}
