//! Sets of temps that must share a register, because one instruction writes them or one operand reads them.
//!
//! Lifetimes are not known yet, so each member takes a lane of its own and a bundle holds four.
//!
//! This is a union-find with an undo log. `gather` and `pack` try out a choice by uniting all that it needs, and roll
//! back if some union does not fit. No tree has more than four lanes, so paths need no compression.

use dxshade_base::{IndexVec, Mask};

use crate::code::Code;
use crate::{File, Source, Temp};

#[derive(Clone, Copy)]
struct Node {
    parent: Temp,
    /// The lanes that it and the nodes below it take.
    size: u8,
    /// The lanes to which those are pinned.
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

    /// Gives each new temp a bundle of its own. The result of a copy into a variable takes that variable's lane.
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

    #[inline]
    pub(crate) fn are_one(&self, one: Temp, other: Temp) -> bool {
        self.root(one) == self.root(other)
    }

    /// Joins two bundles if they fit one register. Returns whether they now are one.
    #[inline]
    pub(crate) fn unite(&mut self, one: Temp, other: Temp) -> bool {
        let (root, child) = (self.root(one), self.root(other));
        if root == child {
            return true;
        }
        let (host, guest) = (self.nodes[root], self.nodes[child]);
        if host.size + guest.size > 4 || !(host.pins & guest.pins).is_empty() {
            return false;
        }
        self.nodes[root] = Node { size: host.size + guest.size, pins: host.pins | guest.pins, ..host };
        self.nodes[child].parent = root;
        self.joined.push(child);
        true
    }

    /// Unites what must be united for two lanes to be in one operand. Returns whether they can be.
    #[inline]
    pub(crate) fn unite_sources(&mut self, one: Source, other: Source) -> bool {
        one.goes_with(other)
            && (one.file != File::Temp || one.id == other.id || self.unite(Temp(one.id), Temp(other.id)))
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

    /// Commits if a trial has succeeded, and otherwise rolls back. Returns `succeeded`.
    #[inline]
    pub(crate) fn commit_if(&mut self, succeeded: bool) -> bool {
        if succeeded {
            self.commit()
        } else {
            self.roll_back()
        }
        succeeded
    }
}
