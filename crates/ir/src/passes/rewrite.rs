//! Copies compacted code through the builder, for passes that change its control flow.
//!
//! Each phi becomes a register, which exits write and which is read where the phi stood. So a pass may send an exit
//! elsewhere, or wrap code in regions of its own, and the builder works out the new phis.

use dxshade_base::{IndexVec, Mask};

use super::exits::Escapes;
use crate::{Builder, Carried, Function, Inst, Module, Op, Reg, Region, Value};

/// A region of the source that is open in the copy.
pub(super) struct Open {
    pub(super) op: Op,
    pub(super) region: Region,
    /// The registers of the phis after its `end`, after its `continuing`, and after the `loop` itself.
    results: Reg,
    nexts: Reg,
    parameters: Reg,
    pub(super) escapes: Escapes,
}

pub struct Rewriter<'a> {
    pub builder: &'a mut Builder,
    pub source: &'a Module,
    /// The copy of each value. For a marker that opens a region, its place in `open`.
    copies: IndexVec<Value, Value>,
    pub(super) open: Vec<Open>,
    /// If exits are being reduced, the register that says where one is still headed.
    pub(super) pending: Option<Reg>,
}

/// Replaces the builder's code, which must be compacted, with what `write` makes of it, and compacts that.
pub fn rewrite(builder: &mut Builder, write: impl FnOnce(&mut Rewriter<'_>)) -> dxshade_base::Result<()> {
    builder.compact();
    let source = builder.take_code();
    let copies = source.code.indices().map(|_| Value::NONE).collect();
    write(&mut Rewriter { builder, source: &source, copies, open: Vec::new(), pending: None });
    builder.reuse(source);
    builder.check_limits()?;
    builder.compact();
    Ok(())
}

impl Rewriter<'_> {
    /// The copy of a value that has been copied, or of a constant.
    #[inline]
    pub fn copy_of(&mut self, value: Value) -> Value {
        if self.copies[value].is_some() { self.copies[value] } else { self.copy_constant(value) }
    }

    fn copy_constant(&mut self, value: Value) -> Value {
        if let Some(bits) = self.source.constant_bits(value) {
            self.copies[value] = self.builder.constant(self.source.ty(value), bits);
        }
        self.copies[value]
    }

    /// Makes later instructions use `copy` for a value that the pass has built by itself.
    pub fn set_copy(&mut self, value: Value, copy: Value) {
        self.copies[value] = copy;
    }

    /// Copies the body of a function into the part that is being built, as a block that `return` breaks out of.
    pub fn inline(&mut self, function: Function) {
        let Some(marker) = self.source.function(function) else { return };
        self.begin(marker, Op::Block, |builder, _| builder.begin_block());
        (marker.0 + 1..=self.source[marker].next_marker().0).for_each(|value| self.copy(Value(value)));
    }

    /// Copies one instruction. Call it for each in order, unless the pass builds that one by itself.
    pub fn copy(&mut self, value: Value) {
        let source = self.source;
        let mut inst = source[value];
        self.builder.place = inst.place;
        match inst.op {
            Op::Nop | Op::Phi | Op::Unreachable => {}
            _ if inst.is_constant() => {}
            Op::Function => {
                let function = Function::ALL[usize::from(inst.aux)];
                self.begin(value, Op::Function, |builder, _| builder.begin_function(function));
            }
            Op::Block => self.begin(value, Op::Block, |builder, _| builder.begin_block()),
            Op::If | Op::Switch => {
                let operand = self.copy_of(inst.operand(0));
                let begin = if inst.op == Op::If { Builder::begin_if } else { Builder::begin_switch };
                self.begin(value, inst.op, |builder, _| begin(builder, operand, inst.hint()));
            }
            Op::Loop => self.begin_loop(value, &inst),
            Op::Else => self.builder.begin_else(),
            Op::Case => {
                let labels: Vec<u64> = source.list(&inst).iter().map(|&label| source[label].bits()).collect();
                self.builder.begin_case(&labels, inst.aux != 0);
            }
            Op::Continuing => {
                self.builder.begin_continuing();
                self.read_phis(value, self.open[self.open.len() - 1].nexts);
            }
            Op::End => self.end(value),
            Op::Return if self.open[0].op == Op::Function => self.builder.ret(),
            Op::Return => self.leave(0, Op::Break),
            Op::Break | Op::Continue | Op::Repeat => {
                let depth = self.copies[inst.operand(0)].0 as usize;
                let Open { results, nexts, parameters, .. } = self.open[depth];
                let first = match inst.op {
                    Op::Break => results,
                    Op::Continue => nexts,
                    _ => parameters,
                };
                self.write_carried(&inst, first);
                if inst.op != Op::Repeat {
                    self.leave(depth, inst.op);
                }
            }
            Op::Compose => {
                let lanes =
                    [0, 1, 2, 3].map(|lane| self.copy_of(inst.source(lane).value()).lane(inst.source(lane).position()));
                self.copies[value] = self.builder.compose(&lanes[..inst.ty.lanes.into()]);
            }
            _ => {
                inst.map_operands(|operand| self.copy_of(operand));
                self.copies[value] = if inst.op.info().has_list {
                    let list: Vec<Value> = source.list(&inst).iter().map(|&operand| self.copy_of(operand)).collect();
                    self.builder.append_with_list(inst, &list)
                } else {
                    self.builder.append(inst)
                };
            }
        }
    }

    /// `begin` opens the region, given the registers of a loop's own phis.
    fn begin(&mut self, marker: Value, op: Op, begin: impl FnOnce(&mut Builder, Reg) -> Region) {
        let source = self.source;
        let [results, nexts, parameters] = [source.end_of(marker), source[marker].next_marker(), marker]
            .map(|landing| self.builder.new_registers(source.phis(landing).count() as u32));
        if op == Op::Loop {
            self.write_carried(&source[marker], parameters);
        }
        self.copies[marker] = Value(self.open.len() as u32);
        let region = begin(self.builder, parameters);
        self.open.push(Open { op, region, results, nexts, parameters, escapes: Escapes::default() });
    }

    fn begin_loop(&mut self, marker: Value, inst: &Inst) {
        let source = self.source;
        self.begin(marker, Op::Loop, |builder, first| {
            let carried = (first.0..).zip(source.phis(marker)).map(|(reg, phi)| Carried {
                reg: Reg(reg),
                mask: Mask::first(source.ty(phi).lanes),
                scalar: source.ty(phi).scalar,
            });
            builder.begin_loop(&carried.collect::<Vec<_>>(), inst.hint(), inst.id)
        });
        self.read_phis(marker, self.open[self.open.len() - 1].parameters);
    }

    fn end(&mut self, marker: Value) {
        self.builder.end();
        if let Some(closed) = self.open.pop() {
            self.resume(closed.escapes);
            self.read_phis(marker, closed.results);
        }
    }

    pub(super) fn write_carried(&mut self, inst: &Inst, first: Reg) {
        for (reg, &value) in (first.0..).zip(self.source.list(inst)) {
            let copy = self.copy_of(value);
            self.builder.write(Reg(reg), Mask::first(self.source.ty(value).lanes), copy);
        }
    }

    pub(super) fn read_phis(&mut self, marker: Value, first: Reg) {
        for (reg, phi) in (first.0..).zip(self.source.phis(marker)) {
            let ty = self.source.ty(phi);
            self.copies[phi] = self.builder.read(Reg(reg), Mask::first(ty.lanes), ty.scalar);
        }
    }
}
