//! The verbs in which a target selects instructions.
//!
//! A target need not think of registers. It names lanes wherever they are, and may compute what is never read. So to
//! match a pattern, it looks back at what computed its operands, with [`Machine::operands_of`], and builds the shorter
//! form from their operands. Pruning drops what that leaves unread.

use dxshade_base::{IndexVec, Mask};
use dxshade_ir::Value;
use rustc_hash::FxHashMap;

use crate::code::{Code, InstId, Site};
use crate::numbering::Numbering;
use crate::source::lanes_where;
use crate::{File, Fixed, FixedId, Lanes, Machine, Modifiers, Op, Operation, Purpose, Source, Temp, Traits};

#[derive(Clone, Default)]
pub(crate) struct Building {
    /// The lanes of each value. The second table has the high words of 64-bit ones.
    pub(crate) values: [IndexVec<Value, Lanes>; 2],
    pub(crate) numbering: Numbering,
    fixed: FxHashMap<Fixed, FixedId>,
    /// The first of the four temps that stand for each output register.
    pub(crate) outputs: Vec<Temp>,
    /// What the copies into variables in this block have written. Each gets a [`Keep`](Op::Keep) when the block ends.
    assigned: Vec<(Lanes, Purpose)>,
    /// The block and the place of the next instruction.
    pub(crate) block: u32,
    pub(crate) place: u32,
    /// Counts the instructions that write, and those that end a block.
    epoch: u32,
    /// Whether there is a move that only applies modifiers.
    has_modifiers: bool,
}

impl Building {
    pub(crate) fn clear(&mut self) {
        self.numbering.clear();
        self.fixed.clear();
        self.outputs.clear();
        self.assigned.clear();
        self.block = 0;
        self.place = 0;
        self.epoch = 0;
        self.has_modifiers = false;
    }
}

impl Machine {
    /// The lanes of a value that has been selected. Of a 64-bit value, these are the low words.
    #[inline]
    pub fn lanes(&self, value: Value) -> Lanes {
        self.building.values[0][value]
    }

    pub fn high_words(&self, value: Value) -> Lanes {
        self.building.values[1][value]
    }

    /// Says what a value is. The lanes have no modifiers.
    #[inline]
    pub fn bind(&mut self, value: Value, lanes: Lanes) {
        self.building.values[0][value] = lanes;
    }

    pub fn bind_high_words(&mut self, value: Value, lanes: Lanes) {
        self.building.values[1][value] = lanes;
    }

    /// The lanes of a float, read through any move that only applies modifiers.
    #[inline]
    pub fn float(&self, value: Value) -> Lanes {
        let lanes = self.lanes(value);
        if self.building.has_modifiers { self.through_modifiers(lanes) } else { lanes }
    }

    /// What the lanes were moved from, if each is the result of such a move and all have the same modifiers.
    fn through_modifiers(&self, lanes: Lanes) -> Lanes {
        let mut modifiers = None;
        let mut through = lanes;
        for lane in lanes.mask().lanes().filter(|&lane| lanes[lane].file != File::Immediate) {
            let Some((mov, at)) = self.code.definition(lanes[lane]) else { return lanes };
            if mov.op() != Op::Mov || mov.is(Traits::SATURATED) {
                return lanes;
            }
            through[lane] = self.code.copied(mov)[at];
            if *modifiers.get_or_insert(through[lane].modifiers) != through[lane].modifiers {
                return lanes;
            }
        }
        through
    }

    /// If the lanewise operation `op` computes every one of these lanes, its first `N` operands in those lanes.
    #[inline]
    pub fn operands_of<const N: usize>(&self, op: Op, lanes: Lanes) -> Option<[Lanes; N]> {
        let mut operands = [Lanes::NONE; N];
        for lane in lanes.mask().lanes() {
            let (inst, at) = self.code.definition(lanes[lane]).filter(|(inst, _)| inst.op() == op)?;
            if !lanes[lane].modifiers.is_empty() {
                return None;
            }
            operands.iter_mut().zip(self.code.operands(inst)).for_each(|(operand, from)| operand[lane] = from[at]);
        }
        Some(operands)
    }

    /// The lanewise operation that computes one source, and that lane of its operands.
    pub fn computation(&self, source: Source) -> Option<(Op, [Source; 4])> {
        let (inst, at) = self.code.definition(source).filter(|(inst, _)| inst.is(Traits::LANEWISE))?;
        let operands = self.code.operands(inst);
        let sources = std::array::from_fn(|index| operands.get(index).map_or(Source::NONE, |operand| operand[at]));
        source.modifiers.is_empty().then_some((inst.op(), sources))
    }

    /// Whether a source is the [second](Traits::SECOND) result of its opcode.
    pub fn is_second(&self, source: Source) -> bool {
        self.code.definition(source).is_some_and(|(inst, lane)| inst.second.has(lane))
    }

    /// All four lanes of a fixed register.
    pub fn fixed(&mut self, register: Fixed) -> Lanes {
        self.code.has_indices |= register.relative != [Temp::NONE; 3];
        let id = *self.building.fixed.entry(register).or_insert_with(|| self.code.fixed.add(register));
        Lanes([0, 1, 2, 3].map(|lane| Source::new(File::Fixed, id.0, lane)))
    }

    /// A temp that holds a source, as a relative index must be.
    pub fn in_temp(&mut self, source: Source) -> Temp {
        let copy = Operation::new(Op::Copy(Purpose::Operand), Traits::LANEWISE);
        source.temp().unwrap_or_else(|| Temp(self.lanewise(copy, &[source.into()])[0].id))
    }

    /// A copy in which lane `n` will be lane `n` of its register, for an operand that cannot be swizzled freely.
    pub fn pinned(&mut self, lanes: Lanes) -> Lanes {
        let id = self.append(Operation::copy(Purpose::Operand).with(Traits::PINNED), lanes.mask(), &[lanes]);
        self.code.results(id)
    }

    /// A [lanewise](Traits::LANEWISE) computation of the lanes of its first operand. A lane that has been computed
    /// before is not computed again.
    pub fn lanewise(&mut self, mut operation: Operation, operands: &[Lanes]) -> Lanes {
        let lanes = operands[0].mask();
        let is_second = operation.is(Traits::SECOND);
        operation.traits -= Traits::SECOND;
        self.building.has_modifiers |= operation.op == Op::Mov && !operation.is(Traits::SATURATED) && !lanes.is_empty();
        let id = self.append(operation, lanes, operands);
        self.code.insts[id].second = if is_second { lanes } else { Mask::NONE };
        if operation.is(Traits::READS) {
            self.code.results(id)
        } else {
            self.building.numbering.find_or_add(&self.code, id)
        }
    }

    /// Applies modifiers to a float. The result has none, so it takes a move, except for immediates and where modifiers
    /// cancel. Readers that use [`float`](Self::float) see through that move.
    pub fn modify(&mut self, value: Value, modifiers: Modifiers) -> Lanes {
        let modified = self.float(value).modified(modifiers);
        let needs_move = lanes_where(modified.mask(), |lane| !modified[lane].modifiers.is_empty());
        self.lanewise(Operation::MOV, &[modified.only(needs_move)]).or(modified)
    }

    /// An instruction with `count` results, each of which may depend on every lane of every operand. Allocation may
    /// put them in any lanes of one register, unless they are [pinned](Traits::PINNED).
    pub fn vector(&mut self, operation: Operation, count: u8, operands: &[Lanes]) -> Lanes {
        let id = self.append(operation, Mask::first(count), operands);
        self.code.results(id)
    }

    /// Gives the instruction that was made last its [status](crate::Inst::status).
    pub fn add_status(&mut self) {
        let id = InstId(self.code.insts.len() as u32 - 1);
        let temp = self.code.new_temp();
        self.code.temps[temp].def = id;
        self.code.insts[id].status = temp;
    }

    /// The status of the instruction that computes a source.
    pub fn status(&self, source: Source) -> Source {
        self.code.definition(source).map_or(Source::NONE, |(inst, _)| inst.status.into())
    }

    /// An instruction without results. A lanewise one covers the lanes of its first operand.
    pub fn write(&mut self, operation: Operation, operands: &[Lanes]) {
        let id = self.append(operation.with(Traits::WRITES), Mask::NONE, operands);
        if operation.is(Traits::LANEWISE) {
            self.code.insts[id].lanes = operands[0].mask();
        }
    }

    /// Changes when a read of memory can no longer stand for a later one.
    #[inline]
    pub fn epoch(&self) -> u32 {
        self.building.epoch
    }

    /// Puts lanes in the same lanes of an output register, until the next [`flow`](Self::flow) instruction.
    pub fn output(&mut self, register: Fixed, lanes: Lanes) {
        let first = self.output_variables(register);
        self.assign(Purpose::Output, [0, 1, 2, 3].map(|lane| Temp(first.0 + lane)), lanes);
    }

    /// The first of the four consecutive temps that stand for the lanes of an output register.
    fn output_variables(&mut self, register: Fixed) -> Temp {
        let output = Some(FixedId(self.fixed(register)[0].id));
        if let Some(&first) = self.building.outputs.iter().find(|&&first| self.code.temps[first].output == output) {
            return first;
        }
        let first = self.code.temps.next_index();
        for lane in 0..4 {
            let temp = self.code.new_temp();
            self.code.temps[temp].output = output;
            self.code.temps[temp].pin = Some(lane);
        }
        self.building.outputs.push(first);
        first
    }

    /// Ends the block with a return, an emit or any other instruction that takes what was put in outputs or phis.
    pub fn flow(&mut self, operation: Operation, operands: &[Lanes]) {
        self.keep_assigned();
        self.write(operation, operands);
        self.building.block += 1;
    }

    /// Copies lanes into those of `variables` that exist.
    pub(crate) fn assign(&mut self, purpose: Purpose, variables: [Temp; 4], lanes: Lanes) {
        let lanes = lanes.only(Lanes(variables.map(Source::from)).mask());
        let id = self.append(Operation::copy(purpose), lanes.mask(), &[lanes]);
        let Code { temps, insts, .. } = &mut self.code;
        for lane in lanes.mask().lanes() {
            let incoming = insts[id].result(lane);
            let variable = variables[usize::from(lane)];
            temps[incoming].variable = variable;
            if purpose != Purpose::Output {
                temps[incoming].next_incoming = std::mem::replace(&mut temps[variable].next_incoming, incoming);
            }
        }
        self.building.assigned.push((self.code.results(id), purpose));
    }

    fn keep_assigned(&mut self) {
        for index in 0..self.building.assigned.len() {
            let (lanes, purpose) = self.building.assigned[index];
            let mut keep = Operation::new(Op::Keep, Traits::LANEWISE | Traits::UNPACKED);
            // An output is always wanted, and a phi only if something reads it.
            keep.traits.set(Traits::WRITES, purpose == Purpose::Output);
            let id = self.append(keep, Mask::NONE, &[lanes]);
            self.code.insts[id].lanes = lanes.mask();
        }
        self.building.assigned.clear();
    }

    #[inline]
    pub(crate) fn append(&mut self, operation: Operation, results: Mask, operands: &[Lanes]) -> InstId {
        self.building.epoch += u32::from(operation.is(Traits::WRITES));
        let Building { block, place, ref numbering, .. } = self.building;
        let id = self.code.add(operation, results, operands, Site { block, part: numbering.part(), place });
        self.code.order.push(id);
        id
    }
}
