//! Calls of `dx.op` functions on resources. Most take a handle first.

use std::ops::Range;

use dxshade_base::Mask;
use dxshade_base::d3d::{Dimension, RegisterClass, ReturnType};
use dxshade_ir::Resource;

use super::operands::{Literals, is_wide, lane};
use super::operations::FIRST;
use super::{Meaning, Printer};
use crate::bitcode::Type;
use crate::lift::CLASSES;
use crate::opcode::Opcode::{self, *};

/// By DXIL's `AtomicBinOpCode`.
const ATOMICS: [&str; 9] = ["iadd", "and", "or", "xor", "imin", "imax", "umin", "umax", "exch"];

/// Where a sampling operation has its coordinates and its offsets.
const COORDINATES: usize = FIRST + 2;
const OFFSETS: usize = COORDINATES + 4;
const NO_OFFSETS: Range<usize> = 0..0;

impl Printer<'_> {
    /// Gives whether it is one.
    pub(super) fn resource_operation(&mut self, opcode: Opcode) -> bool {
        match opcode {
            CreateHandle | CreateHandleFromBinding => return self.create_handle(opcode).is_some(),
            AnnotateHandle if let Some(handle) = self.operand(FIRST).filter(|_| self.instruction.has_result()) => {
                self.meanings[self.instruction.result] = Meaning::Alias(handle)
            }
            CBufferLoadLegacy => {
                let row = self.index(self.operand(FIRST + 1)) + ".xyzw";
                let source = self.handle(FIRST, &row) + self.precision(self.instruction.ty);
                self.define_lanes("mov", ".xyzw", &[source]);
            }
            Sample | SampleBias | SampleLevel | SampleGrad | SampleCmp | SampleCmpLevelZero => self.sample(opcode),
            TextureGather | TextureGatherCmp => self.gather(opcode == TextureGatherCmp),
            CalculateLod => {
                let lane = lane(u64::from(self.number(COORDINATES + 3) == Some(0)));
                let sources = [self.leading(COORDINATES, 3), self.handle(FIRST, lane), self.handle(FIRST + 1, ".xyzw")];
                self.define("lod", &sources);
            }
            TextureLoad => self.texture_load(),
            BufferLoad | RawBufferLoad => self.buffer_load(opcode),
            TextureStore | BufferStore | RawBufferStore => self.resource_store(opcode),
            BufferUpdateCounter => {
                let view = self.handle(FIRST, ".xyzw");
                let increments = self.number(FIRST + 1) == Some(1);
                self.define(if increments { "imm_atomic_alloc" } else { "imm_atomic_consume" }, &[view]);
            }
            AtomicBinOp => self.atomic(self.choice(FIRST + 1, &ATOMICS), FIRST + 2, 1),
            AtomicCompareExchange => self.atomic("cmp_exch", FIRST + 1, 2),
            GetDimensions => self.dimensions(),
            Texture2dMsGetSamplePosition => {
                let sources = [self.handle(FIRST, ".xyzw"), self.source(FIRST + 1)];
                self.define_lanes("sample_pos", ".xy", &sources);
            }
            RenderTargetGetSamplePosition => {
                let sample = self.source(FIRST);
                self.define_lanes("sample_pos", ".xy", &["rasterizer.xyxx".into(), sample]);
            }
            RenderTargetGetSampleCount => self.define("sample_info_uint", &["rasterizer.x".into()]),
            _ => return false,
        }
        true
    }

    fn create_handle(&mut self, opcode: Opcode) -> Option<()> {
        let (class, range, index) = if opcode == CreateHandle {
            (self.number(FIRST)? as usize, self.number(FIRST + 1)? as usize, FIRST + 2)
        } else {
            let member = |index| self.module.member(self.operand(FIRST)?, index).map(|number| number as u32);
            // The binding is a constant: the first register, the last, the space and the class.
            let [first, space, class] = [member(0)?, member(2)?, member(3)?];
            (class as usize, *self.range_numbers.get(&[class, space, first])?, FIRST + 1)
        };
        self.ranges.get(class)?.get(range).filter(|_| self.instruction.has_result())?;
        let (index, non_uniform) = (self.operand(index)?, self.number(index + 1)? != 0);
        self.meanings[self.instruction.result] = Meaning::Handle { class, range, index, non_uniform };
        Some(())
    }

    /// The register of a handle, and then `rest`.
    fn handle(&mut self, position: usize, rest: &str) -> String {
        let meaning = self.operand(position).map(|handle| &self.meanings[handle]);
        let Some(&Meaning::Handle { class, range, index, non_uniform }) = meaning else {
            return self.source(position) + rest;
        };
        let note = if non_uniform { " {nonuniform}" } else { "" };
        format!("{}{range}{}{rest}{note}", CLASSES[class], self.index(Some(index)))
    }

    /// That of the first handle.
    fn resource(&self) -> Option<&Resource> {
        let Meaning::Handle { class, range, .. } = self.meanings[self.operand(FIRST)?] else { return None };
        Some(&self.ranges[class][range])
    }

    fn view(&self) -> (RegisterClass, Dimension) {
        self.resource().map_or((RegisterClass::Srv, Dimension::Unknown), |view| (view.class, view.dimension))
    }

    /// A mnemonic with the shape of the view, and with the offsets among these operands if any is not 0.
    fn indexable(&self, name: &str, offsets: Range<usize>) -> String {
        let offset = |axis| self.number(offsets.start + axis).filter(|_| axis < offsets.len()).unwrap_or(0) as i8;
        match [0, 1, 2].map(offset) {
            [0, 0, 0] => format!("{name}_indexable({})", self.view().1),
            [u, v, w] => format!("{name}_indexable({})({u},{v},{w})", self.view().1),
        }
    }

    fn sample(&mut self, opcode: Opcode) {
        let rest = OFFSETS + 3;
        let compares = matches!(opcode, SampleCmp | SampleCmpLevelZero);
        let lanes = if compares { ".x" } else { ".xyzw" };
        let mut sources =
            vec![self.leading(COORDINATES, 4), self.handle(FIRST, ".xyzw"), self.handle(FIRST + 1, ".xyzw")];
        match opcode {
            Sample => {}
            SampleGrad => sources.extend([self.leading(rest, 3), self.leading(rest + 3, 3)]),
            _ => sources.push(self.source(rest)),
        }
        let name = match opcode {
            SampleBias => "sample_b",
            SampleLevel => "sample_l",
            SampleGrad => "sample_d",
            SampleCmp => "sample_c",
            SampleCmpLevelZero => "sample_c_lz",
            _ => "sample",
        };
        self.define_lanes(&self.indexable(name, OFFSETS..rest), lanes, &sources);
    }

    fn gather(&mut self, compares: bool) {
        let is_immediate = |position| self.is_undefined(position) || self.number(position).is_some();
        let has_offsets = !(is_immediate(OFFSETS) && is_immediate(OFFSETS + 1));
        let mut sources = vec![self.leading(COORDINATES, 4)];
        sources.extend(has_offsets.then(|| self.leading(OFFSETS, 2)));
        let channel = [".x", ".yxxx", ".zxxx", ".wxxx"][self.number(OFFSETS + 2).unwrap_or(0) as usize % 4];
        sources.extend([self.handle(FIRST, ".xyzw"), self.handle(FIRST + 1, channel)]);
        sources.extend(compares.then(|| self.source(OFFSETS + 3)));
        let name = ["gather4", if has_offsets { "_po" } else { "" }, if compares { "_c" } else { "" }].concat();
        let immediate_offsets = if has_offsets { NO_OFFSETS } else { OFFSETS..OFFSETS + 2 };
        self.define_lanes(&self.indexable(&name, immediate_offsets), ".xyzw", &sources);
    }

    fn texture_load(&mut self) {
        let (class, dimension) = self.view();
        let level = FIRST + 1;
        let coordinates = FIRST + 2;
        let (name, sources) = if dimension.is_multisampled() {
            ("ld2dms", vec![self.leading(coordinates, 3), self.handle(FIRST, ".xyzw"), self.source(level)])
        } else {
            let place = self.vector_of((coordinates..coordinates + 3).chain([level]));
            (if class == RegisterClass::Uav { "ld_uav_typed" } else { "ld" }, vec![place, self.handle(FIRST, ".xyzw")])
        };
        let types = match self.resource().map(|view| view.return_type) {
            Some(ReturnType::Sint) => "(int,int,int,int)",
            Some(ReturnType::Uint) if class == RegisterClass::Srv => "(uint,uint,uint,uint)",
            _ => "",
        };
        self.define_lanes(&(self.indexable(name, coordinates + 3..coordinates + 6) + types), ".xyzw", &sources);
    }

    /// The lanes that an operand gives as a mask.
    fn mask(&self, position: usize) -> Mask {
        Mask::new(self.number(position).unwrap_or(0xf) as u8)
    }

    fn buffer_load(&mut self, opcode: Opcode) {
        let (name, places) = match self.view() {
            (_, Dimension::StructuredBuffer) => ("ld_structured", 2),
            (_, Dimension::RawBuffer) => ("ld_raw", 1),
            (RegisterClass::Uav, _) => ("ld_uav_typed", 1),
            _ => ("ld", 1),
        };
        let mut sources = self.sources(FIRST + 1..FIRST + 1 + places);
        sources.push(self.handle(FIRST, ".xyzw"));
        let mask = if opcode == RawBufferLoad { self.mask(FIRST + 3) } else { Mask::ALL };
        let mask = widen(mask, self.scalar(self.instruction.ty));
        self.define_lanes(&self.indexable(name, NO_OFFSETS), &format!(".{mask}"), &sources);
    }

    fn resource_store(&mut self, opcode: Opcode) {
        let values = FIRST + if opcode == TextureStore { 4 } else { 3 };
        let (name, mut operands) = match self.view().1 {
            Dimension::StructuredBuffer => ("store_structured", self.sources(FIRST + 1..FIRST + 3)),
            Dimension::RawBuffer => ("store_raw", vec![self.source(FIRST + 1)]),
            _ => ("store_uav_typed", vec![self.leading(FIRST + 1, values - FIRST - 1)]),
        };
        let mask = self.mask(values + 4);
        operands.insert(0, self.handle(FIRST, &format!(".{mask}")));
        if name != "store_uav_typed" {
            self.literals = Literals::Bits;
        }
        operands.push(self.vector_of(values..values + usize::from(mask.count())));
        self.line(name, &operands);
    }

    /// `coordinates` is where the three of them are, and `values` how many operands follow.
    fn atomic(&mut self, name: &str, coordinates: usize, values: usize) {
        let mut sources = vec![self.handle(FIRST, ".x"), self.leading(coordinates, 3)];
        sources.extend(self.sources(coordinates + 3..coordinates + 3 + values));
        self.define(&format!("imm_atomic_{name}"), &sources);
    }

    fn dimensions(&mut self) {
        let (view, dimension) = (self.handle(FIRST, ".xyzw"), self.view().1);
        if dimension.is_buffer() {
            let lanes = if dimension == Dimension::StructuredBuffer { ".xy" } else { ".x" };
            return self.define_lanes(&self.indexable("bufinfo", NO_OFFSETS), lanes, &[view]);
        }
        let name = self.indexable("resinfo_uint", NO_OFFSETS);
        let level = self.source(FIRST + 1);
        if !dimension.is_multisampled() {
            return self.define_lanes(&name, ".xyzw", &[level, view]);
        }
        self.line(&name, &["r0.xyzw".into(), level, view]);
        let view = self.handle(FIRST, ".x");
        self.line("sample_info_uint", &["r0.w".into(), view]);
        self.define_lanes("mov", ".xyzw", &["r0.xyzw".into()]);
    }
}

/// A value of 64 bits takes two lanes.
fn widen(mask: Mask, ty: Type) -> Mask {
    if is_wide(ty) { Mask::first((2 * mask.count()).min(4)) } else { mask }
}
