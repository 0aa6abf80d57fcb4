//! Regions as SPIR-V's structured constructs.
//!
//! An `if` is a selection, a `loop` a loop, and a `block` a switch with only a default. Each exit notes the label that
//! it leaves from, so that the phis can be written where the exits meet.

use dxshade_base::Result;
use dxshade_ir::options::Discard;
use dxshade_ir::{Hint, Inst, Op, Scalar, Type, Value};
use spirv::{Capability, Op as Spv};

use crate::assembly::{Id, MAIN};
use crate::{Writer, errors};

/// The most cases that SPIR-V allows a switch.
const MAX_CASES: usize = 16_383;

#[derive(Default)]
pub(crate) struct State {
    /// The open regions, outermost first, then closed ones for their buffers.
    frames: Vec<Frame>,
    depth: usize,
    /// The block being written; 0 after its terminator.
    pub(crate) label: Id,
    /// Handles that have been loaded in the parts that are open.
    loaded: Vec<Value>,
}

#[derive(Default)]
struct Frame {
    merge: Landing,
    continuing: Landing,
    header: Id,
    /// Where the phis of a loop's header start in the code.
    header_phis: usize,
    loaded: usize,
}

/// A block, and the exits that lead to it with the block that each leaves from.
#[derive(Default)]
struct Landing {
    label: Id,
    edges: Vec<(Value, Id)>,
}

impl State {
    pub(crate) fn reset(&mut self) {
        self.depth = 0;
        self.loaded.clear();
    }

    /// Notes that a handle's id is good until the current part ends.
    pub(crate) fn note_loaded(&mut self, handle: Value) {
        self.loaded.push(handle);
    }

    fn top(&mut self) -> &mut Frame {
        &mut self.frames[self.depth - 1]
    }
}

/// The selection or loop control for a hint: both number it as the IR does.
fn control(inst: &Inst) -> u32 {
    const _: () = assert!(Hint::Flatten as u32 == spirv::SelectionControl::FLATTEN.bits());
    const _: () = assert!(Hint::Keep as u32 == spirv::LoopControl::DONT_UNROLL.bits());
    inst.hint() as u32
}

impl Writer<'_> {
    /// A marker or an exit.
    #[inline(never)]
    pub(crate) fn structure(&mut self, value: Value, inst: &Inst) -> Result<()> {
        if inst.op.opens_region() {
            self.open_frame(value);
        } else if inst.op.is_marker() {
            let loaded = self.flow.top().loaded;
            self.flow.loaded.drain(loaded..).for_each(|handle| self.ids[handle.0 as usize] = 0);
        }
        match inst.op {
            Op::Function => self.begin_function(),
            Op::Block => self.begin_block(),
            Op::If => self.begin_if(value, inst),
            Op::Loop => self.begin_loop(value, inst),
            Op::Switch => self.begin_switch(value, inst)?,
            Op::Else | Op::Case => self.begin_label(self.id(value)),
            Op::Continuing => self.land(value, |frame| &mut frame.continuing)?,
            Op::End if self.flow.depth == 1 => self.out.code.put(Spv::FunctionEnd, &[]),
            Op::End => {
                self.land(value, |frame| &mut frame.merge)?;
                self.flow.depth -= 1;
            }
            // The `if` around it has already branched for it.
            _ if self.flow.label == 0 => {}
            Op::Return => self.terminate(Spv::Return, &[]),
            Op::Unreachable => self.terminate(Spv::Unreachable, &[]),
            Op::Repeat => self.repeat(inst),
            _ => {
                let target = self.take_edge(value);
                self.terminate(Spv::Branch, &[target]);
            }
        }
        Ok(())
    }

    fn open_frame(&mut self, marker: Value) {
        let flow = &mut *self.flow;
        if flow.depth == flow.frames.len() {
            flow.frames.push(Frame::default());
        }
        self.ids[marker.0 as usize] = flow.depth as u32;
        flow.depth += 1;
        let loaded = flow.loaded.len();
        let frame = flow.top();
        (frame.merge.label, frame.loaded) = (self.out.new_id(), loaded);
        frame.merge.edges.clear();
        frame.continuing.edges.clear();
    }

    /// Label 0 is a part that has no block.
    fn begin_label(&mut self, label: Id) {
        self.flow.label = label;
        if label != 0 {
            self.out.code.put(Spv::Label, &[label]);
        }
    }

    #[inline(always)]
    fn terminate(&mut self, op: Spv, operands: &[Id]) {
        self.out.code.put(op, operands);
        self.flow.label = 0;
    }

    /// Notes that the current block leaves by a `break` or a `continue`, and gives the label to branch to.
    fn take_edge(&mut self, exit: Value) -> Id {
        let inst = &self.module[exit];
        let depth = self.id(inst.operand(0)) as usize;
        let frame = &mut self.flow.frames[depth];
        let landing = if inst.op == Op::Break { &mut frame.merge } else { &mut frame.continuing };
        landing.edges.push((exit, self.flow.label));
        landing.label
    }

    fn land(&mut self, marker: Value, which: fn(&mut Frame) -> &mut Landing) -> Result<()> {
        let (module, label) = (self.module, which(self.flow.top()).label);
        self.begin_label(label);
        if self.job.phis(marker).next().is_none() {
            return Ok(());
        }
        let landing = std::mem::take(which(self.flow.top()));
        for phi in self.job.phis(marker) {
            let carried = |exit| module.list(&module[exit])[phi.position_after(marker)];
            *self.id_mut(phi) = match landing.edges[..] {
                [(only, _)] => self.id(carried(only)),
                _ if landing.edges.len() > MAX_CASES * 2 => return Err(errors::too_large("exits to one place")),
                _ => {
                    let start = self.out.code.len();
                    let id = self.out.typed(Spv::Phi, module.ty(phi), &[]);
                    for &(exit, from) in &landing.edges {
                        let value = self.id(carried(exit));
                        self.out.code.extend(&[value, from]);
                    }
                    self.out.code.close(start);
                    id
                }
            };
        }
        *which(self.flow.top()) = landing;
        Ok(())
    }

    fn begin_function(&mut self) {
        let void = self.out.ty(Type::VOID);
        let signature = self.out.new_type(Spv::TypeFunction, &[void]);
        self.flow.label = self.flow.top().merge.label;
        self.out.locals.put(Spv::Function, &[void, MAIN, 0, signature]);
        self.out.locals.put(Spv::Label, &[self.flow.label]);
        self.force_sample_rate();
    }

    fn begin_block(&mut self) {
        let merge = self.flow.top().merge.label;
        let zero = self.out.u32(0);
        let body = self.out.new_id();
        self.out.code.put(Spv::SelectionMerge, &[merge, 0]);
        self.terminate(Spv::Switch, &[zero, body]);
        self.begin_label(body);
    }

    /// A part that is nothing but an exit gets no block: the branch goes straight to where it leads.
    fn begin_if(&mut self, marker: Value, inst: &Inst) {
        let (module, schedule) = (self.module, self.job.schedule);
        let only_exit = |part: Value| {
            schedule.after(part).first().copied().filter(|&first| matches!(module[first].op, Op::Break | Op::Continue))
        };
        let destination = |exit: Value| (module[exit].op, module[exit].operand(0));
        let then_exit = only_exit(marker);
        let else_exit =
            only_exit(inst.next_marker()).filter(|&exit| Some(destination(exit)) != then_exit.map(destination));
        let targets = [then_exit, else_exit].map(|exit| match exit {
            Some(exit) => self.take_edge(exit),
            None => self.out.new_id(),
        });
        let merge = self.flow.top().merge.label;
        let [condition] = self.operands(inst);
        // A conditional `break` or `continue` is no selection of its own.
        if then_exit.is_none() || else_exit.is_none() || !targets.contains(&merge) {
            self.out.code.put(Spv::SelectionMerge, &[merge, control(inst)]);
        }
        self.terminate(Spv::BranchConditional, &[condition, targets[0], targets[1]]);
        *self.id_mut(inst.next_marker()) = if else_exit.is_some() { 0 } else { targets[1] };
        self.begin_label(if then_exit.is_some() { 0 } else { targets[0] });
    }

    fn begin_loop(&mut self, marker: Value, inst: &Inst) {
        let module = self.module;
        let before = self.flow.label;
        let [header, body, continuing] = [(); 3].map(|()| self.out.new_id());
        self.terminate(Spv::Branch, &[header]);
        self.begin_label(header);
        let frame = self.flow.top();
        frame.header = header;
        frame.header_phis = self.out.code.len();
        frame.continuing.label = continuing;
        let merge = frame.merge.label;
        for phi in self.job.phis(marker) {
            let first = self.id(module.list(inst)[phi.position_after(marker)]);
            *self.id_mut(phi) = self.out.typed(Spv::Phi, module.ty(phi), &[first, before, 0, 0]);
        }
        self.out.code.put(Spv::LoopMerge, &[merge, continuing, control(inst)]);
        self.terminate(Spv::Branch, &[body]);
        self.begin_label(body);
    }

    /// Fills in the second edge of the header's phis, which are seven words each.
    fn repeat(&mut self, inst: &Inst) {
        let Frame { header, header_phis, .. } = *self.flow.top();
        for (index, phi) in self.job.phis(inst.operand(0)).enumerate() {
            let ty = self.module.ty(phi);
            let mut next = self.id(self.module.list(inst)[phi.position_after(inst.operand(0))]);
            // NVIDIA's driver 580 crashes if a boolean from before the loop comes by this edge.
            if ty.scalar == Scalar::Bool {
                next = self.out.typed(Spv::CopyObject, ty, &[next]);
            }
            self.out.code.overwrite(header_phis + 7 * index + 5, &[next, self.flow.label]);
        }
        self.terminate(Spv::Branch, &[header]);
    }

    fn begin_switch(&mut self, marker: Value, inst: &Inst) -> Result<()> {
        let module = self.module;
        let merge = self.flow.top().merge.label;
        let [selector] = self.operands(inst);
        let words = module.ty(inst.operand(0)).bits().div_ceil(32) as usize;
        self.out.code.put(Spv::SelectionMerge, &[merge, control(inst)]);
        let (start, mut cases) = (self.out.code.len(), 0);
        self.terminate(Spv::Switch, &[selector, 0]);
        for case in module.later_markers(marker).filter(|&marker| module[marker].op == Op::Case) {
            let label = self.out.new_id();
            *self.id_mut(case) = label;
            if module[case].aux != 0 {
                self.out.code.overwrite(start + 2, &[label]);
                continue;
            }
            for bits in module.list(&module[case]).iter().map(|&constant| module[constant].bits()) {
                self.out.code.extend(&[bits as u32, (bits >> 32) as u32][..words]);
                self.out.code.extend(&[label]);
                cases += 1;
            }
        }
        self.out.code.close(start);
        if cases > MAX_CASES { Err(errors::too_large("cases in a switch")) } else { Ok(()) }
    }

    pub(crate) fn discard(&mut self, inst: &Inst) -> Id {
        let [condition] = self.operands(inst);
        let discarded = self.out.new_id();
        let merge = self.out.new_id();
        self.out.code.put(Spv::SelectionMerge, &[merge, 0]);
        self.terminate(Spv::BranchConditional, &[condition, discarded, merge]);
        self.begin_label(discarded);
        if self.job.device.discard == Discard::Kill {
            self.terminate(Spv::Kill, &[]);
        } else {
            self.out.require(Capability::DemoteToHelperInvocation);
            self.out.code.put(Spv::DemoteToHelperInvocation, &[]);
            self.terminate(Spv::Branch, &[merge]);
        }
        self.begin_label(merge);
        0
    }
}
