//! Selects sampling, accesses to texels, and queries.

use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_base::{Mask, Order, Result};
use dxshade_ir::{Builtin, Flags, Inst, Op as Ir, Value};
use dxshade_machine::{Lanes, Operation, Source};

use super::errors;
use super::memory::{Key, with_status};
use super::registers::fixed;
use super::selection::{Context, operation};
use crate::{InfoType, Kind, Opcode};

/// An operation's `control` has texel offsets in its first three bytes. This one has a gather's channel, or the
/// [`InfoType`] of a query.
pub(super) const DETAIL_SHIFT: u32 = 24;

impl Context<'_> {
    /// Offsets as `control` holds them, if they fit an instruction.
    fn immediate_offsets(&self, offset: Value) -> Option<u32> {
        let mut bytes = [0; 4];
        for (byte, source) in bytes.iter_mut().zip(self.machine.lanes(offset).sources()).take(3) {
            *byte = Some(source.bits()?.cast_signed()).filter(|texels| (-8..8).contains(texels))? as u8;
        }
        Some(u32::from_le_bytes(bytes))
    }

    pub(super) fn sample(&mut self) -> Result<Lanes> {
        use Opcode::*;
        let (inst, sampling) = (self.inst, self.module.sampling(self.inst));
        let offsets = self.immediate_offsets(sampling.offset);
        let compares = sampling.reference.is_some();
        let mut opcode = match (inst.op, offsets.is_some(), compares) {
            (Ir::Gather, true, false) => Gather4,
            (Ir::Gather, true, true) => Gather4C,
            (Ir::Gather, false, false) => Gather4Po,
            (Ir::Gather, false, true) => Gather4PoC,
            (_, false, _) => return Err(errors::dynamic_offset()),
            (Ir::Sample, _, true) => SampleC,
            (Ir::Sample, ..) if sampling.level.is_some() => SampleB,
            (Ir::Sample, ..) => Sample,
            (Ir::SampleLevel, _, true) => SampleCLz,
            (Ir::SampleLevel, ..) => SampleL,
            (_, _, true) => return Err(self.unsupported()),
            _ => SampleD,
        };
        let float = |value| self.machine.float(value);
        let mut clamp = float(sampling.min_level);
        if sampling.min_level.is_some() {
            opcode = with_status(opcode);
        } else if inst.flags.contains(Flags::FEEDBACK) && with_status(opcode).is(crate::Flags::CLAMP) {
            clamp = Source::immediate(0).into();
        }
        // In the order in which any opcode takes those that it has.
        let mut operands = [
            float(sampling.coordinates),
            if offsets.is_some() { Lanes::NONE } else { self.machine.lanes(sampling.offset) },
            self.bits(0),
            self.bits(1),
            float(if compares { sampling.reference } else { sampling.level }),
            float(sampling.gradient_x),
            float(sampling.gradient_y),
            clamp,
        ];
        operands.order_by_key(|operand| *operand == Lanes::NONE);
        let present = &operands[..operands.partition_point(|operand| *operand != Lanes::NONE)];
        Ok(self.read(opcode, offsets.unwrap_or(0) | u32::from(inst.aux) << DETAIL_SHIFT, inst.ty.lanes, present))
    }

    pub(super) fn load_texel(&mut self) -> Result<Lanes> {
        let resource = self.module.resource(self.inst.operand(0)).ok_or_else(|| self.unsupported())?;
        let offsets = self.immediate_offsets(self.inst.operand(3)).ok_or_else(errors::dynamic_offset)?;
        let (handle, mut address) = (self.bits(0), self.bits(1));
        let level_or_sample = Some(self.bits(2)[0]).filter(|source| source.is_some()).unwrap_or(Source::immediate(0));
        if resource.dimension.is_multisampled() {
            return Ok(self.read(Opcode::LdMs, offsets, 4, &[address, handle, level_or_sample.into()]));
        }
        if resource.has_levels() {
            address[3] = level_or_sample;
        }
        let opcode = if resource.class == RegisterClass::Uav { Opcode::LdUavTyped } else { Opcode::Ld };
        Ok(self.read(opcode, offsets, 4, &[address, handle]))
    }

    pub(super) fn store_texel(&mut self) -> Lanes {
        // The view's format has no more channels than the source declares, unless that is bytecode, which declares
        // four.
        let channels = self.module.resource(self.inst.operand(0)).map_or(4, |resource| resource.channels.clamp(1, 4));
        let operands = [
            Lanes::splat(self.bits(0)[0], Mask::ALL),
            self.bits(1),
            Lanes::from_fn(Mask::ALL, |lane| self.bits(2)[lane.min(channels - 1)]),
        ];
        self.machine.write(operation(Opcode::StoreUavTyped), &operands);
        Lanes::NONE
    }

    /// The result of a `size`, `level_count` or `sample_count`, or the rasterizer's count of samples.
    pub(super) fn query(&mut self, query: Value, ty: InfoType) -> Lanes {
        let inst = &self.module[query];
        let typed = |opcode| Operation { control: (ty as u32) << DETAIL_SHIFT, ..operation(opcode) };
        let handle = self.queried(query);
        let dimension = self.module.resource(inst.operand(0)).map_or(Dimension::Unknown, |resource| resource.dimension);
        match inst.op {
            Ir::Size if dimension.is_buffer() => self.machine.vector(operation(Opcode::BufInfo), 1, &[handle]),
            Ir::Size | Ir::LevelCount => self.resource_info(inst, typed(Opcode::ResInfo), handle),
            _ => self.machine.vector(typed(Opcode::SampleInfo), 1, &[handle]),
        }
    }

    /// One `resinfo` gives the size of a level and the count of all, so queries share them.
    fn resource_info(&mut self, query: &Inst, operation: Operation, handle: Lanes) -> Lanes {
        let any_level = Key { resource: handle[0], index: Source::NONE, base: Source::NONE };
        if query.op == Ir::LevelCount
            && let Some(levels) = self.recall(operation, any_level, 0, 1)
        {
            return levels;
        }
        let level = self.machine.lanes(query.operand(1)).or(Source::immediate(0).into())[0];
        let key = Key { index: level, ..any_level };
        let results = self.recall(operation, key, 0, 4).unwrap_or_else(|| {
            let results = self.machine.vector(operation, 4, &[level.into(), handle]);
            self.remember(operation, key, 0, results);
            self.remember(operation, any_level, 0, results[3].into());
            results
        });
        if query.op == Ir::Size { results.only(Mask::first(query.ty.lanes)) } else { results[3].into() }
    }

    fn queried(&mut self, query: Value) -> Lanes {
        match self.module[query].op {
            Ir::Builtin => self.machine.fixed(fixed(Kind::Rasterizer, &[]))[0].into(),
            _ => self.machine.lanes(self.module[query].operand(0)),
        }
    }

    fn counts_samples(&self, value: Value) -> bool {
        let inst = &self.module[value];
        inst.op == Ir::SampleCount || inst.op == Ir::Builtin && inst.builtin() == Builtin::RasterizerSampleCount
    }

    /// The conversion of a texture's sizes to floats, which its query can do by itself.
    pub(super) fn query_as_floats(&mut self) -> Option<Lanes> {
        let module = self.module;
        let origins = self.inst.operand(0).lanes().map(|lane| match lane.position() < self.inst.ty.lanes {
            true => module.origin(lane),
            false => module.origin(lane.value().lane(0)),
        });
        let is_query = |query: Value| match module[query].op {
            Ir::Size | Ir::LevelCount => {
                module.resource(module[query].operand(0)).is_some_and(|it| !it.dimension.is_buffer())
            }
            _ => self.counts_samples(query),
        };
        origins.iter().all(|origin| is_query(origin.value())).then(|| {
            Lanes::from_fn(Mask::first(self.inst.ty.lanes), |lane| {
                let origin = origins[usize::from(lane)];
                self.query(origin.value(), InfoType::Float)[origin.position()]
            })
        })
    }

    pub(super) fn level_of_detail(&mut self) -> Lanes {
        self.machine.vector(operation(Opcode::Lod), 2, &[self.float(2), self.bits(0), self.bits(1)])
    }

    pub(super) fn resident(&mut self) -> Lanes {
        let status = self.machine.status(self.bits(0)[0]);
        self.machine.vector(operation(Opcode::CheckAccessFullyMapped), 1, &[status.into()])
    }

    /// The IR takes a count of samples, and the opcode takes what that count was asked of.
    pub(super) fn sample_position(&mut self) -> Result<Lanes> {
        let count = self.inst.operand(0);
        if !self.counts_samples(count) {
            return Err(self.unsupported());
        }
        let operands = [self.queried(count), self.bits(1)];
        Ok(self.machine.vector(operation(Opcode::SamplePos), 2, &operands))
    }
}
