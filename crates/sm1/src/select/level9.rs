//! The Aon9 chunk: a `4_0_level_9_*` shader once more, for Direct3D 9's hardware.
//!
//! The module has Direct3D 10's interface. Here it gets the one that the runtime feeds such hardware through: every
//! varying register is a texture coordinate, the rows of constant buffers that are read are copied to `c` registers,
//! and each pair of a texture and a sampler is one sampler. The chunk's tables say what went where.

use dxshade_base::d3d::{Interpolation, Model, RegisterClass, Stage, SystemValue};
use dxshade_base::variables::{BaseType, Type, TypeClass};
use dxshade_base::{IndexVec, Mask, Result};
use dxshade_container::level9::{FloatMapping, GeneratedConstant, LaneMapping, Level9, SamplerMapping};
use dxshade_ir::options::Register;
use dxshade_ir::passes::rewrite::{Rewriter, rewrite};
use dxshade_ir::passes::{Optimization, optimize};
use dxshade_ir::{
    Builder, Element, ElementId, Hint, INTEGER_SPACE, Inst, Interface, Io, Lane, Op, Resource, ResourceId, Scalar,
    Trips, Uniform, Value,
};

use super::{Selector, Settings};

/// The one constant buffer of the new interface. Its samplers follow.
const CONSTANTS: ResourceId = ResourceId(0);

impl Selector {
    /// The contents of the chunk. The module is as [`compile`](Self::compile) takes it, with its usage noted; `level`
    /// is the 3 of `level_9_3`.
    pub fn level9(&mut self, module: &Builder, level: u8) -> Result<Vec<u8>> {
        let (mut builder, old) = (module.clone(), &module.interface);
        let is_vertex = old.stage == Stage::Vertex;
        let mut floats = copied_rows(module);
        let planes = clip_planes(module);
        let rows = floats.last().map_or(0, |last| last.target + last.rows);

        let interface = builder.interface_mut();
        interface.model = Model::new(2, 0);
        let elements = merge_elements(old, interface);
        // The hardware works out the distances from planes by itself.
        let distances = interface.elements.iter_mut().filter(|it| it.system_value == SystemValue::ClipDistance);
        distances.filter(|_| planes.is_some()).for_each(|element| element.io = Io::Input);
        let size = 16 * (u32::from(rows) + u32::from(is_vertex));
        interface.resources =
            [Resource { size, ..Resource::new(RegisterClass::Cbv, Register::default()) }].into_iter().collect();
        let pairs: Vec<_> =
            old.sampled_pairs.iter().filter_map(|&(texture, sampler)| Some([texture, sampler?])).collect();
        let mut samplers = Vec::new();
        for (target, &[texture, sampler]) in (0..).zip(&pairs) {
            let combined = Resource::new(RegisterClass::Sampler, Register { space: 0, register: target });
            interface.resources.add(Resource { dimension: old.resources[texture].dimension, ..combined });
            let [resource, sampler] = [texture, sampler].map(|id| old.resources[id].register as u8);
            samplers.push(SamplerMapping { resource, sampler, target: target as u8 });
        }

        let outputs = interface.elements.iter().map(|_| [Lane::UNDEFINED; 4]).collect();
        let mut mover = Mover { old, elements, floats: &floats, pairs: &pairs, outputs, position_offset: rows.into() };
        rewrite(&mut builder, |rewriter| {
            rewriter.source.code().indices().for_each(|value| mover.copy(rewriter, value))
        })?;
        builder.reopen();
        optimize(&mut builder, Optimization { flow: Hint::Flatten, ..Optimization::default() })?;

        let integers = count_loops(&mut builder, &floats);
        floats.extend(planes.into_iter().flatten());

        let profile = &format!("{}_4_0_level_9_{}", old.stage, level.max(1));
        let code = self.compile(&mut builder, Settings { profile, flags: None })?;
        let generated = is_vertex.then_some(GeneratedConstant { meaning: 0, target: rows }).into_iter().collect();
        Ok(Level9 { floats, integers, samplers, generated, code: &code, ..Level9::default() }.write())
    }
}

/// The row that each clip plane is, if every clip distance is that of the position from a uniform.
fn clip_planes(module: &Builder) -> Option<Vec<FloatMapping>> {
    let outputs = |wanted: SystemValue| {
        let outputs = module.code().iter().filter(|inst| inst.op == Op::Output);
        outputs
            .filter(move |inst| module.interface.elements[inst.element()].system_value == wanted)
            .map(|inst| inst.operand(0))
    };
    let position = outputs(SystemValue::Position).next()?;
    let distances =
        outputs(SystemValue::ClipDistance).flat_map(|all| all.lanes().into_iter().take(module.ty(all).lanes.into()));
    let plane = |(distance, target): (Lane, u16)| {
        let product = Some(&module[module.origin(distance).value()])
            .filter(|it| it.op == Op::Dot && it.operands().any(|it| it == position))?;
        let load = product.operands().find(|&operand| module[operand].op == Op::LoadConstant)?;
        let Uniform { buffer, row, .. } = module.uniform(load.lane(0))?;
        let buffer = module.interface.resources[buffer].register as u16;
        Some(FloatMapping { buffer, first_row: row as u16, rows: 1, target, conversions: [0; 4] })
    };
    distances.zip(FloatMapping::FIRST_CLIP_PLANE..).map(plane).collect()
}

/// Makes each loop that a uniform counts read an `i` register, and says what the runtime must copy to those.
fn count_loops(builder: &mut Builder, floats: &[FloatMapping]) -> Vec<LaneMapping> {
    let regions = builder.code().enumerate().filter(|(_, inst)| inst.op == Op::Loop);
    let loops: Vec<_> = regions.filter_map(|(region, _)| builder.counted_loop(region)).collect();
    let mut mappings = Vec::<LaneMapping>::new();
    let integers = builder.interface.resources.next_index();
    builder
        .interface_mut()
        .resources
        .add(Resource::new(RegisterClass::Cbv, Register { space: INTEGER_SPACE, register: 0 }));
    builder.reopen();
    for counted in loops {
        let Trips::Uniform(Uniform { row, lane, .. }) = counted.trips else { continue };
        let Some(rows) = floats.iter().rfind(|rows| u32::from(rows.target) <= row) else { continue };
        let buffer = rows.buffer;
        let row = rows.first_row + row as u16 - rows.target;
        let lane = lane.into();
        let known = mappings.iter().position(|it| (it.buffer, it.row, it.lane) == (buffer, row, lane));
        let target = known.unwrap_or(mappings.len()) as u16;
        mappings.extend(known.is_none().then_some(LaneMapping { buffer, row, lane, target }));
        builder.count_by(&counted, integers, target.into());
    }
    builder.interface_mut().resources[integers].size = 16 * mappings.len() as u32;
    builder.compact();
    mappings
}

/// Gives `new` an element for each register of `old`, and returns which one each old element is part of.
fn merge_elements(old: &Interface, new: &mut Interface) -> IndexVec<ElementId, ElementId> {
    let semantic = new.add_name("TEXCOORD");
    new.elements.clear();
    let merged = old.elements.iter().map(|element| {
        if element.system_value != SystemValue::None {
            return new.elements.add(*element);
        }
        let is_earlier_position =
            |other: &Element| other.system_value == SystemValue::Position && other.register < element.register;
        let index =
            element.register - u32::from(old.signature(element.io).any(|(_, other)| is_earlier_position(other)));
        let known = new
            .signature(element.io)
            .find(|(_, known)| (known.semantic, known.index) == (semantic, index))
            .map(|(id, _)| id);
        let id = known.unwrap_or_else(|| {
            new.elements.add(Element { io: element.io, semantic, index, mask: Mask::ALL, ..Element::default() })
        });
        let merged = &mut new.elements[id];
        merged.used |= lanes(old, element)
            .filter(|it| element.used.has(it.0))
            .fold(Mask::NONE, |used, it| used | Mask::lane(it.1));
        if element.interpolation == Interpolation::LinearCentroid {
            merged.interpolation = element.interpolation;
        }
        id
    });
    merged.collect()
}

/// Each lane of an element, and the lane that it has in Direct3D 9. Between the stages, a vector that ends its register
/// is reversed, so that ps_2_0 can read it with `wzyx`.
fn lanes(interface: &Interface, element: &Element) -> impl Iterator<Item = (u8, u8)> + use<> {
    let first = element.mask.lowest();
    let is_varying = (interface.stage == Stage::Vertex) == (element.io == Io::Output);
    let is_reversed = is_varying && first > 0 && element.mask.has(3);
    element.mask.lanes().map(move |lane| (lane, if is_reversed { 3 + first - lane } else { lane }))
}

/// The rows that the code reads. Of a buffer that is indexed, that is all from the first indexed variable to the last.
fn copied_rows(module: &Builder) -> Vec<FloatMapping> {
    let mut mappings = Vec::<FloatMapping>::new();
    for (id, buffer) in
        module.interface.resources.enumerate().filter(|(_, resource)| resource.class == RegisterClass::Cbv)
    {
        let variables = buffer.layout.iter().flat_map(|layout| &layout.variables);
        let mut is_read = vec![false; buffer.size.div_ceil(16) as usize];
        let indexed = variables
            .clone()
            .filter(|variable| variable.used)
            .map(|variable| (variable.offset / 16, (variable.offset + variable.size).div_ceil(16)));
        let reach =
            indexed.reduce(|one, other| (one.0.min(other.0), one.1.max(other.1))).unwrap_or((0, is_read.len() as u32));
        for load in
            module.code().iter().filter(|inst| inst.op == Op::LoadConstant && module[inst.operand(0)].resource() == id)
        {
            let (first, end) = module.as_u32(load.operand(1)).map_or(reach, |row| (row, row + 1));
            is_read.iter_mut().take(end as usize).skip(first as usize).for_each(|is_read| *is_read = true);
        }

        let mut kinds = vec![0; 4 * is_read.len()];
        for variable in variables {
            note_conversions(&variable.ty, variable.offset as usize / 4, &mut kinds);
        }
        for (row, &conversions) in (0..).zip(kinds.as_chunks().0).filter(|&(row, _)| is_read[usize::from(row)]) {
            let buffer = buffer.register as u16;
            let target = mappings.last().map_or(0, |last| last.target + last.rows);
            match mappings.last_mut() {
                Some(last)
                    if (last.buffer, last.first_row + last.rows, last.conversions) == (buffer, row, conversions) =>
                {
                    last.rows += 1
                }
                _ => mappings.push(FloatMapping { buffer, first_row: row, rows: 1, target, conversions }),
            }
        }
    }
    mappings
}

/// Notes what each word of a variable is converted from. Returns the word after its last.
fn note_conversions(ty: &Type, first: usize, kinds: &mut [u8]) -> usize {
    let kind = [BaseType::Bool, BaseType::Int, BaseType::Uint]
        .iter()
        .position(|&base| base == ty.base)
        .map_or(0, |kind| kind + 1);
    let (vectors, lanes) =
        if ty.class == TypeClass::ColumnMajorMatrix { (ty.columns, ty.rows) } else { (ty.rows, ty.columns) };
    let mut end = first;
    for element in 0..ty.elements.max(1) {
        let start = if element == 0 { first } else { end.next_multiple_of(4) };
        for member in &ty.members {
            end = note_conversions(&member.ty, start + member.offset as usize / 4, kinds);
        }
        for vector in (0..usize::from(vectors)).filter(|_| ty.class != TypeClass::Struct) {
            end = start + 4 * vector + usize::from(lanes);
            kinds.iter_mut().take(end).skip(start + 4 * vector).for_each(|word| *word = kind as u8);
        }
    }
    end
}

/// Copies code from the old interface to the new.
struct Mover<'a> {
    old: &'a Interface,
    elements: IndexVec<ElementId, ElementId>,
    floats: &'a [FloatMapping],
    pairs: &'a [[ResourceId; 2]],
    /// What has been written to each new element.
    outputs: IndexVec<ElementId, [Lane; 4]>,
    /// The `c` register that moves a position by half a pixel.
    position_offset: u32,
}

impl Mover<'_> {
    fn copy(&mut self, rewriter: &mut Rewriter<'_>, value: Value) {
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
                return lanes(self.old, element)
                    .zip(written.lanes())
                    .for_each(|((_, to), lane)| held[usize::from(to)] = lane);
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
