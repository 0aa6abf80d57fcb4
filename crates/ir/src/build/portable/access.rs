//! The edge cases of inputs, memory and resources.

use dxshade_base::d3d::{Dimension, Interpolation, Stage, SystemValue};

use crate::{Builder, Builtin, Inst, Op, Scalar, Storage, Type, Value, Variable, VariableId};

/// Direct3D's standard patterns for 1, 2, 4, 8 and 16 samples, in sixteenths of a pixel. The pattern for `n` samples
/// starts at entry `n`.
#[rustfmt::skip]
const SAMPLE_PATTERNS: [[i8; 2]; 32] = [
    [0, 0],
    [0, 0],
    [4, 4], [-4, -4],
    [-2, -6], [6, -2], [-6, 2], [2, 6],
    [1, -3], [-1, 3], [5, 1], [-3, -5], [-5, 5], [-7, -1], [3, 7], [7, -7],
    [1, 1], [-1, -3], [-3, 2], [4, -1], [-5, -2], [2, 5], [5, 3], [3, -5],
    [-2, 6], [0, -7], [-4, -6], [-6, 4], [-8, 0], [7, -4], [6, 7], [-7, -8],
];

impl Builder {
    /// What stands for `inst` on other targets, unless that is `inst` itself.
    #[inline]
    pub(in crate::build) fn spell_out_access(&mut self, inst: &Inst) -> Option<Value> {
        let portable = self.portable.as_ref()?;
        match inst.op {
            Op::Input => self.system_input(inst),
            Op::InputAtOffset => {
                let sixteenths = self.sign_extend(inst.operand(0), 4);
                let sixteenths = self.convert(Op::SToF, sixteenths, Scalar::F32);
                let offset = self.op_float(Op::FMul, sixteenths, 1.0 / 16.0);
                Some(self.append(Inst::new(inst.op, inst.ty, [offset]).with_id(inst.id.into())))
            }
            Op::Builtin => {
                let parameter = match inst.builtin() {
                    Builtin::RasterizerSampleCount => portable.sample_count,
                    Builtin::BaseVertex => portable.base_vertex?,
                    Builtin::BaseInstance => portable.base_instance?,
                    _ => return None,
                };
                Some(self.parameter(&parameter))
            }
            Op::LoadWords | Op::StoreWords | Op::Atomic => self.access_by_word(inst),
            Op::LoadTexel if inst.operand(3).is_some() => Some(self.load_offset_texel(*inst)),
            Op::Size => self.guarded_size(inst),
            Op::SamplePosition => Some(self.standard_sample_position(inst.operand(0), inst.operand(1))),
            _ => None,
        }
    }

    fn system_input(&mut self, inst: &Inst) -> Option<Value> {
        let element = self.interface.elements[inst.element()];
        if let Some(vertices) = self.interface.vertices(element.io) {
            let known = self.as_u32(inst.operand(0));
            if known.unwrap_or(0) >= vertices {
                return Some(self.zero(inst.ty));
            }
            // A vertex past the last is undefined, but a driver may crash on it.
            let vertex = known.is_none().then(|| self.op_int(Op::UMin, inst.operand(0), (vertices - 1).into()))?;
            return Some(self.append(Inst::new(inst.op, inst.ty, [vertex]).with_id(inst.id.into())));
        }
        let base = match (self.interface.stage, element.system_value) {
            (Stage::Vertex, SystemValue::VertexId) => Builtin::BaseVertex,
            (Stage::Vertex, SystemValue::InstanceId) => Builtin::BaseInstance,
            (Stage::Pixel, SystemValue::IsFrontFace) => {
                let front = self.builtin(Builtin::FrontFacing);
                return Some(self.gather(&[front.lane(0); 4][..inst.ty.lanes.into()], inst.ty.scalar));
            }
            (Stage::Pixel, SystemValue::Position) if inst.ty.scalar == Scalar::F32 => {
                return Some(self.pixel_position(inst, element.interpolation));
            }
            _ => return None,
        };
        let operands = [self.append(*inst), self.builtin(base)];
        (inst.ty == Type::I32).then(|| self.op(Op::ISub, operands))
    }

    /// Direct3D's has `w` where others have its reciprocal, and its `x` and `y` follow its own interpolation mode
    /// where others follow the shading rate.
    fn pixel_position(&mut self, inst: &Inst, interpolation: Interpolation) -> Value {
        let position = self.append(*inst);
        let mut lanes = position.lanes();
        if inst.ty.lanes == 4 {
            let inverse_w = self.extract(position, 3);
            lanes[3] = self.op(Op::Rcp, [inverse_w]).lane(0);
        }
        let is_centroid = matches!(interpolation, Interpolation::LinearCentroid | Interpolation::NoPerspectiveCentroid);
        if is_centroid || self.interface.state.per_sample && interpolation < Interpolation::LinearSample {
            let xy = self.resize(position, 2);
            let corner = self.op(Op::Floor, [xy]);
            let mut xy = self.op_float(Op::FAdd, corner, 0.5);
            if is_centroid {
                let offset = self.centroid_offset();
                xy = self.op(Op::FAdd, [xy, offset]);
            }
            lanes[..2].copy_from_slice(&xy.lanes()[..2]);
        }
        self.compose(&lanes[..inst.ty.lanes.into()])
    }

    /// From the centre: nothing if every sample is covered, else to the first that is.
    fn centroid_offset(&mut self) -> Value {
        let count = self.builtin(Builtin::RasterizerSampleCount);
        let coverage = self.builtin(Builtin::Coverage);
        let centre = self.zero(Scalar::F32.times(2));
        // When each sample is shaded, other APIs give only its own bit of the coverage.
        if self.as_u32(count) == Some(1) || self.interface.state.per_sample {
            return centre;
        }
        let covered = self.op(Op::CountBits, [coverage]);
        let first = self.op(Op::LowestBit, [coverage]);
        let is_full = self.op(Op::UGe, [covered, count]);
        let first = self.sample_position(count, first);
        self.select(is_full, centre, first)
    }

    /// Games index past the end of their arrays. Those indices go to one more element, which writers add.
    #[inline]
    pub(in crate::build) fn clamped_index(&mut self, id: VariableId, index: Value) -> Value {
        let Variable { storage, length, .. } = self.variables[id];
        if self.portable.is_none() || storage == Storage::Groupshared {
            index
        } else {
            self.op_int(Op::UMin, index, length.into())
        }
    }

    /// Direct3D adds the offset before it checks the range, and has one for views that take none elsewhere.
    fn load_offset_texel(&mut self, mut inst: Inst) -> Value {
        let (coordinates, offset) = (inst.operand(1), inst.operand(3));
        let offset = self.resize(offset, self.ty(coordinates).lanes);
        inst.slots[1] = self.op(Op::IAdd, [coordinates, offset]).0;
        inst.slots[3] = Value::NONE.0;
        self.append_access(inst)
    }

    fn guarded_size(&mut self, inst: &Inst) -> Option<Value> {
        let (handle, level) = (inst.operand(0), inst.operand(1));
        let resource = self.resource(handle)?;
        let in_halves = !resource.size.is_multiple_of(4);
        let (op, operand) = match resource.dimension {
            Dimension::RawBuffer => (Op::IMul, 4),
            Dimension::StructuredBuffer => (Op::UDiv, resource.size / if in_halves { 2 } else { 4 }),
            _ if level.is_some() && self.as_u32(level) != Some(0) => {
                let operands = [level, self.count(Op::LevelCount, handle)];
                let exists = self.op(Op::ULt, operands);
                let size = self.append(*inst);
                let zero = self.zero(inst.ty);
                return Some(self.select(exists, size, zero));
            }
            _ => return None,
        };
        let units = self.append(inst.with_aux(in_halves.into()));
        Some(self.op_int(op, units, operand.into()))
    }

    fn standard_sample_position(&mut self, count: Value, index: Value) -> Value {
        let exists = self.op(Op::ULt, [index, count]);
        let entry = self.op(Op::IAdd, [count, index]);
        let none = self.u32(0);
        let entry = self.select(exists, entry, none);
        let table = self.sample_pattern_table();
        self.load(table, entry)
    }

    fn sample_pattern_table(&mut self) -> VariableId {
        let words = SAMPLE_PATTERNS.as_flattened().iter().map(|&sixteenths| (f32::from(sixteenths) / 16.0).to_bits());
        let table = Variable::new(Storage::Table, Scalar::F32.times(2), SAMPLE_PATTERNS.len() as u32);
        let table = Variable { contents: words.collect(), ..table };
        let known = self
            .variables
            .enumerate()
            .rev()
            .find(|(_, known)| known.element == table.element && known.contents == table.contents);
        known.map(|(id, _)| id).unwrap_or_else(|| self.module.variables.add(table))
    }
}
