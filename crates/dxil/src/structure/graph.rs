//! A function's blocks and branches, their dominator tree and their loops.

use std::cmp::Ordering;
use std::ops::Range;

use super::NONE;

/// How a block chooses among its targets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Ending {
    /// It has one target, or none.
    #[default]
    Plain,
    /// The first if a condition holds, else the second.
    Branch,
    Switch,
}

/// What it would cost to run a block inside a loop that it has left, once for each iteration in which a thread leaves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Weight {
    /// Less than it would to get out first.
    #[default]
    Light,
    Heavy,
    /// It would change the result, since the block depends on which threads run it together.
    Convergent,
}

/// A branch that closes a cycle, to a block that is not the only way into it.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Irreducible {
    pub(crate) from: u32,
    pub(crate) to: u32,
}

#[derive(Clone, Default)]
pub(super) struct Node {
    pub(super) ending: Ending,
    /// Its own, and after analysis the greatest among the blocks that it dominates.
    pub(super) weight: Weight,
    targets: Range<u32>,
    /// The block that last added this one to its targets.
    added_by: u32,
    /// Its place in reverse postorder, in which only the branches that close a loop go back; `NONE` if unreachable.
    pub(super) rank: u32,
    /// The head of its list of predecessors, in `Graph::predecessors`.
    last_predecessor: u32,
    /// How many branches to it close no loop.
    pub(super) forward_edges: u32,
    /// Its parent in the dominator tree, and its depth there.
    pub(super) dominator: u32,
    depth: u32,
    /// A dominator further up, chosen so that any is reached in logarithmically many steps.
    leap: u32,
    /// The blocks that it dominates, itself included, are those with the next `size` numbers from `preorder`.
    preorder: u32,
    pub(super) size: u32,
    /// While the tree is numbered, the number for its next child.
    next_preorder: u32,
    /// A branch goes back to it.
    pub(super) is_header: bool,
    /// The header of the innermost loop around it, not counting its own.
    pub(super) outer: u32,
    /// While loops are found, a header that is at least as far out.
    outermost: u32,
}

/// Block 0 is the entry.
#[derive(Default)]
pub(crate) struct Graph {
    pub(super) nodes: Vec<Node>,
    targets: Vec<u32>,
    /// The reachable blocks, by rank.
    pub(super) order: Vec<u32>,
    /// A linked list for each block.
    predecessors: Vec<Predecessor>,
    /// The path of the search that ranks the blocks: each with the end of the targets that it has yet to visit.
    path: Vec<(u32, u32)>,
    /// The blocks that the loop being found has yet to claim.
    pending: Vec<u32>,
}

#[derive(Clone, Copy)]
struct Predecessor {
    block: u32,
    /// The entry before this one in its list, or `NONE`.
    previous: u32,
}

impl Graph {
    /// Starts a graph of blocks that go nowhere.
    pub(crate) fn reset(&mut self, blocks: usize) {
        let node = Node { added_by: NONE, rank: NONE, last_predecessor: NONE, outer: NONE, size: 1, ..Node::default() };
        self.nodes.clear();
        self.nodes.resize(blocks, Node { dominator: NONE, outermost: NONE, ..node });
        self.targets.clear();
        self.predecessors.clear();
    }

    /// A target that occurs again is dropped.
    pub(crate) fn set(&mut self, block: u32, ending: Ending, weight: Weight, targets: impl IntoIterator<Item = u32>) {
        let start = self.targets.len() as u32;
        for target in targets {
            if std::mem::replace(&mut self.nodes[target as usize].added_by, block) != block {
                self.targets.push(target);
            }
        }
        let node = &mut self.nodes[block as usize];
        let targets = start..self.targets.len() as u32;
        node.ending = if targets.len() < 2 { Ending::Plain } else { ending };
        node.weight = weight;
        node.targets = targets;
    }

    #[inline]
    pub(super) fn node(&self, block: u32) -> &Node {
        &self.nodes[block as usize]
    }

    #[inline]
    fn node_mut(&mut self, block: u32) -> &mut Node {
        &mut self.nodes[block as usize]
    }

    pub(super) fn targets(&self, block: u32) -> &[u32] {
        let Range { start, end } = self.node(block).targets;
        &self.targets[start as usize..end as usize]
    }

    /// Whether every path to `block` passes `dominator`. Both are reachable.
    #[inline]
    pub(crate) fn dominates(&self, dominator: u32, block: u32) -> bool {
        let dominator = self.node(dominator);
        self.node(block).preorder.wrapping_sub(dominator.preorder) < dominator.size
    }

    pub(super) fn analyse(&mut self) -> Result<(), Irreducible> {
        self.rank();
        self.find_dominators();
        self.number_tree();
        (0..self.order.len()).rev().try_for_each(|rank| self.find_loop(self.order[rank]))
    }

    /// Visits the last target first, so that the order is the source's where that is possible.
    fn rank(&mut self) {
        self.order.clear();
        // Until the search ends, a rank of 0 only says that a block has been reached.
        self.node_mut(0).rank = 0;
        self.path.clear();
        self.path.push((0, self.node(0).targets.end));
        while let Some((block, end)) = self.path.pop() {
            if end == self.node(block).targets.start {
                self.order.push(block);
                continue;
            }
            self.path.push((block, end - 1));
            let target = self.targets[end as usize - 1];
            let entry = self.predecessors.len() as u32;
            let previous = std::mem::replace(&mut self.node_mut(target).last_predecessor, entry);
            self.predecessors.push(Predecessor { block, previous });
            if std::mem::replace(&mut self.node_mut(target).rank, 0) == NONE {
                self.path.push((target, self.node(target).targets.end));
            }
        }
        self.order.reverse();
        for (rank, &block) in (0..).zip(&self.order) {
            self.nodes[block as usize].rank = rank;
        }
    }

    fn predecessors(&self, block: u32) -> impl Iterator<Item = u32> {
        let entry = |index: u32| self.predecessors.get(index as usize);
        let last = entry(self.node(block).last_predecessor);
        std::iter::successors(last, move |later| entry(later.previous)).map(|predecessor| predecessor.block)
    }

    /// In a reducible graph the branches that go back change no dominator, so one pass finds all.
    fn find_dominators(&mut self) {
        for rank in 1..self.order.len() as u32 {
            let block = self.order[rank as usize];
            let forward = self.predecessors(block).filter(|&predecessor| self.node(predecessor).rank < rank);
            let (dominator, forward_edges) = forward.fold((NONE, 0), |(common, count), predecessor| {
                (if common == NONE { predecessor } else { self.common_dominator(common, predecessor) }, count + 1)
            });
            let (depth, leap) = (self.node(dominator).depth + 1, self.leap_below(dominator));
            let node = self.node_mut(block);
            node.dominator = dominator;
            node.forward_edges = forward_edges;
            node.depth = depth;
            node.leap = leap;
        }
    }

    /// The leap of a child of `parent`. Where the two leaps above are equally long it spans both, and otherwise it is
    /// one step: the lengths are those of skew binary numbers.
    #[inline]
    fn leap_below(&self, parent: u32) -> u32 {
        let start = self.node(parent);
        let middle = self.node(start.leap);
        let end = self.node(middle.leap);
        if start.depth - middle.depth == middle.depth - end.depth { middle.leap } else { parent }
    }

    fn common_dominator(&self, mut a: u32, mut b: u32) -> u32 {
        while a != b {
            let (deep, other) = (self.node(a), self.node(b));
            (a, b) = match deep.depth.cmp(&other.depth) {
                Ordering::Less => (b, a),
                Ordering::Greater if self.node(deep.leap).depth >= other.depth => (deep.leap, b),
                Ordering::Greater => (deep.dominator, b),
                Ordering::Equal if deep.leap != other.leap => (deep.leap, other.leap),
                Ordering::Equal => (deep.dominator, other.dominator),
            };
        }
        a
    }

    /// Sums sizes and weights up the dominator tree, and then numbers it in preorder.
    fn number_tree(&mut self) {
        for &block in self.order[1..].iter().rev() {
            let Node { dominator, size, weight, .. } = self.nodes[block as usize];
            let parent = &mut self.nodes[dominator as usize];
            parent.size += size;
            parent.weight = parent.weight.max(weight);
        }
        self.node_mut(0).next_preorder = 1;
        for &block in &self.order[1..] {
            let Node { dominator, size, .. } = self.nodes[block as usize];
            let preorder = self.nodes[dominator as usize].next_preorder;
            self.nodes[dominator as usize].next_preorder += size;
            let node = &mut self.nodes[block as usize];
            (node.preorder, node.next_preorder) = (preorder, preorder + 1);
        }
    }

    /// If branches go back to `header`, claims the blocks that lead to them. Inner loops are already found, and each
    /// counts as its header alone.
    fn find_loop(&mut self, header: u32) -> Result<(), Irreducible> {
        let mut pending = std::mem::take(&mut self.pending);
        pending.clear();
        for from in self.predecessors(header).filter(|&from| self.node(from).rank >= self.node(header).rank) {
            if !self.dominates(header, from) {
                return Err(Irreducible { from, to: header });
            }
            pending.push(from);
        }
        self.node_mut(header).is_header = !pending.is_empty();
        while let Some(block) = pending.pop() {
            let member = self.outermost(block);
            if member != header {
                self.node_mut(member).outer = header;
                self.node_mut(member).outermost = header;
                pending.extend(self.predecessors(member));
            }
        }
        self.pending = pending;
        Ok(())
    }

    /// The header of the outermost loop found so far around a block, or the block. It shortens the path as it goes.
    fn outermost(&mut self, mut block: u32) -> u32 {
        while self.node(block).outermost != NONE {
            let next = self.node(block).outermost;
            if self.node(next).outermost != NONE {
                self.node_mut(block).outermost = self.node(next).outermost;
            }
            block = next;
        }
        block
    }
}
