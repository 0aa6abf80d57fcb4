//! Copies the code from Direct3D 10's interface to Direct3D 9's.

use dxshade_base::IndexVec;
use dxshade_base::d3d::SystemValue;
use dxshade_container::level9::FloatMapping;
use dxshade_ir::passes::rewrite::Rewriter;
use dxshade_ir::{Builder, ElementId, Inst, Interface, Io, Lane, Op, ResourceId, Scalar, Value};

use super::varyings::lanes;

/// The one constant buffer of the new interface. Its samplers follow.
const CONSTANTS: ResourceId = ResourceId(0);

pub(super) struct Mover<'a> {
    pub old: &'a Interface,
    /// The new element of each old one.
    pub elements: IndexVec<ElementId, ElementId>,
    pub floats: &'a [FloatMapping],
    /// The texture and the sampler of each new sampler.
    pub pairs: &'a [[ResourceId; 2]],
    /// What has been written to each new element.
    pub outputs: IndexVec<ElementId, [Lane; 4]>,
    /// The `c` register that moves a position by half a pixel.
    pub position_offset: u32,
}

impl Mover<'_> {
    pub(super) fn copy(&mut self, rewriter: &mut Rewriter<'_>, value: Value) {
        let (source, inst) = (rewriter.source, &rewriter.source[value]);
        rewriter.builder.place = inst.place;
        let copy = match inst.op {
            Op::Handle => rewriter.builder.handle(CONSTANTS, Value::NONE, false),
            Op::Input => {
                let whole = rewriter.builder.input(self.elements[inst.element()], Value::NONE);
                let element = &self.old.elements[inst.element()];
                let read: Vec<_> = lanes(self.old, element).map(|(_, lane)| whole.lane(lane)).collect();
                let is_merged = element.system_value == SystemValue::None;
                if is_merged { rewriter.builder.gather(&read, inst.ty.scalar) } else { whole }
            }
            Op::Output => {
                let element = &self.old.elements[inst.element()];
                let written = rewriter.copy_of(inst.operand(0));
                let held = &mut self.outputs[self.elements[inst.element()]];
                for ((_, to), lane) in lanes(self.old, element).zip(written.lanes()) {
                    held[usize::from(to)] = lane;
                }
                return;
            }
            Op::Return => {
                self.write_outputs(rewriter.builder);
                return rewriter.copy(value);
            }
            Op::LoadConstant => self.load(rewriter, inst),
            Op::Sample | Op::SampleLevel | Op::SampleGradient => {
                let pair = [0, 1].map(|handle| source[inst.operand(handle)].resource());
                let number = self.pairs.iter().position(|&known| known == pair).unwrap_or(0);
                let handle = rewriter.builder.handle(ResourceId(CONSTANTS.0 + 1 + number as u32), Value::NONE, false);
                let list: Vec<Value> = source.list(inst).iter().map(|&operand| rewriter.copy_of(operand)).collect();
                rewriter.builder.append_with_list(Inst::new(inst.op, inst.ty, [handle, handle]), &list)
            }
            _ => return rewriter.copy(value),
        };
        rewriter.set_copy(value, copy);
    }

    fn load(&self, rewriter: &mut Rewriter<'_>, inst: &Inst) -> Value {
        let buffer = &self.old.resources[rewriter.source[inst.operand(0)].resource()];
        let row = rewriter.copy_of(inst.operand(1));
        let b = &mut *rewriter.builder;
        // Indexed rows are copied in one run, so any of them gives the distance for all.
        let mut indexed = buffer.layout.iter().flat_map(|layout| &layout.variables).filter(|variable| variable.used);
        let known = b.as_u32(row).or(indexed.next().map(|variable| variable.offset / 16)).unwrap_or(0) as u16;
        let holds = |mapping: &&FloatMapping| {
            u32::from(mapping.buffer) == buffer.register && known.wrapping_sub(mapping.first_row) < mapping.rows
        };
        let distance = self
            .floats
            .iter()
            .find(holds)
            .map_or(0, |mapping| u32::from(mapping.target).wrapping_sub(mapping.first_row.into()));
        let handle = b.handle(CONSTANTS, Value::NONE, false);
        let row = b.op_int(Op::IAdd, row, distance.into());
        b.load_constant(handle, row)
    }

    fn write_outputs(&self, b: &mut Builder) {
        for (id, mut lanes) in self.outputs.enumerate().map(|(id, &lanes)| (id, lanes)) {
            let element = b.interface.elements[id];
            if element.io != Io::Output {
                continue;
            }
            if element.system_value == SystemValue::Position {
                // `xy += w * offset`.
                let handle = b.handle(CONSTANTS, Value::NONE, false);
                let row = b.u32(self.position_offset);
                let offset = b.load_constant(handle, row);
                let operands = [[lanes[3]; 2], [offset.lane(0), offset.lane(1)], [lanes[0], lanes[1]]]
                    .map(|pair| b.gather(&pair, Scalar::F32));
                let moved = b.op(Op::FMad, operands);
                (lanes[0], lanes[1]) = (moved.lane(0), moved.lane(1));
            }
            let value = b.gather_masked(lanes, element.mask, Scalar::F32);
            b.output(id, value);
        }
    }
}
