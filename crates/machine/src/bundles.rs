//! Sets of temps that must share a register, because one instruction writes them or one operand reads them.
//!
//! Lifetimes are not known yet, so each member takes a lane of its own and a bundle holds four.

use dxshade_base::{IndexVec, Mask};

use crate::Temp;
use crate::code::Code;

#[derive(Clone, Copy)]
struct Node {
    parent: Temp,
    size: u8,
    pins: Mask,
}

#[derive(Clone, Default)]
pub(crate) struct Bundles {
    nodes: IndexVec<Temp, Node>,
    /// The roots that joined another since the last [`commit`](Self::commit).
    joined: Vec<Temp>,
}

impl Bundles {
    pub(crate) fn clear(&mut self) {
        self.nodes.clear();
        self.joined.clear();
    }

    /// Gives each new temp a bundle of its own. A copy into a phi or an output takes the lane of that.
    pub(crate) fn grow(&mut self, code: &Code) {
        let new = code.temps.iter().skip(self.nodes.len());
        self.nodes.extend(new.map(|temp| Node {
            parent: temp.variable,
            size: 1,
            pins: temp.pin.map_or(Mask::NONE, Mask::lane),
        }));
    }

    #[inline]
    pub(crate) fn root(&self, mut temp: Temp) -> Temp {
        while self.nodes[temp].parent != temp {
            temp = self.nodes[temp].parent;
        }
        temp
    }

    #[inline]
    pub(crate) fn size(&self, temp: Temp) -> u8 {
        self.nodes[self.root(temp)].size
    }

    /// Joins two bundles if they fit one register.
    #[inline]
    pub(crate) fn unite(&mut self, one: Temp, other: Temp) -> bool {
        let (root, child) = (self.root(one), self.root(other));
        let (host, guest) = (self.nodes[root], self.nodes[child]);
        if root == child || host.size + guest.size > 4 || !(host.pins & guest.pins).is_empty() {
            return root == child;
        }
        self.nodes[root] = Node { size: host.size + guest.size, pins: host.pins | guest.pins, ..host };
        self.nodes[child].parent = root;
        self.joined.push(child);
        true
    }

    /// How many unions can still be undone.
    #[inline]
    pub(crate) fn pending(&self) -> usize {
        self.joined.len()
    }

    #[inline]
    pub(crate) fn commit(&mut self) {
        self.joined.clear();
    }

    /// Undoes the unions since the last commit.
    #[inline]
    pub(crate) fn roll_back(&mut self) {
        while let Some(child) = self.joined.pop() {
            let guest = self.nodes[child];
            let host = &mut self.nodes[guest.parent];
            host.size -= guest.size;
            host.pins &= !guest.pins;
            self.nodes[child].parent = child;
        }
    }

    /// Commits or rolls back.
    #[inline]
    pub(crate) fn settle(&mut self, keep: bool) -> bool {
        if keep {
            self.commit()
        } else {
            self.roll_back()
        }
        keep
    }
}
