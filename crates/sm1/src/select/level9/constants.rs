//! What the runtime must copy out of constant buffers at level 9: to `c` registers, to clip planes, and to the `i`
//! registers that count loops.

use dxshade_base::d3d::{RegisterClass, SystemValue};
use dxshade_base::variables::{BaseType, Type, TypeClass};
use dxshade_container::level9::{FloatMapping, LaneMapping};
use dxshade_ir::options::Register;
use dxshade_ir::{Builder, INTEGER_SPACE, Lane, Module, Op, Resource, ResourceId, Trips, Uniform};

/// The rows that the code reads, in runs that the runtime can copy and convert at once.
pub(super) fn copied_rows(module: &Module) -> Vec<FloatMapping> {
    let mut mappings = Vec::<FloatMapping>::new();
    let buffers = module.interface.resources.enumerate().filter(|(_, resource)| resource.class == RegisterClass::Cbv);
    for (id, resource) in buffers {
        let is_read = rows_read(module, id);
        let mut conversions = vec![0; 4 * is_read.len()];
        for variable in resource.layout.iter().flat_map(|layout| &layout.variables) {
            note_conversions(&variable.ty, variable.offset as usize / 4, &mut conversions);
        }
        let buffer = resource.register as u16;
        for (row, &conversions) in (0..).zip(conversions.as_chunks().0).filter(|&(row, _)| is_read[usize::from(row)]) {
            let is_continued = |run: &&mut FloatMapping| {
                (run.buffer, run.first_row + run.rows, run.conversions) == (buffer, row, conversions)
            };
            let target = mappings.last().map_or(0, |last| last.target + last.rows);
            match mappings.last_mut().filter(is_continued) {
                Some(run) => run.rows += 1,
                None => mappings.push(FloatMapping { buffer, first_row: row, rows: 1, target, conversions }),
            }
        }
    }
    mappings
}

/// Whether each row of a buffer is read. An index may reach all from the first indexed variable to the last.
fn rows_read(module: &Module, id: ResourceId) -> Vec<bool> {
    let buffer = &module.interface.resources[id];
    let rows = buffer.size.div_ceil(16);
    let indexed = buffer.layout.iter().flat_map(|layout| &layout.variables).filter(|variable| variable.used);
    let indexed = indexed.map(|variable| variable.offset / 16..(variable.offset + variable.size).div_ceil(16));
    let reach = indexed.reduce(|one, other| one.start.min(other.start)..one.end.max(other.end)).unwrap_or(0..rows);

    let mut is_read = vec![false; rows as usize];
    let loads = module.code().iter().filter(|inst| inst.op == Op::LoadConstant);
    for load in loads.filter(|load| module[load.operand(0)].resource() == id) {
        let read = module.as_u32(load.operand(1)).map_or(reach.clone(), |row| row..row.saturating_add(1));
        (read.start..read.end.min(rows)).for_each(|row| is_read[row as usize] = true);
    }
    is_read
}

/// Notes the [conversion](FloatMapping::conversions) of each word of a variable. Returns the word after its last.
fn note_conversions(ty: &Type, first: usize, conversions: &mut [u8]) -> usize {
    let conversion = match ty.base {
        BaseType::Bool => 1,
        BaseType::Int => 2,
        BaseType::Uint => 3,
        _ => 0,
    };
    let (vectors, lanes) = match ty.class {
        TypeClass::Struct => (0, 0),
        TypeClass::ColumnMajorMatrix => (ty.columns, ty.rows),
        _ => (ty.rows, ty.columns),
    };
    let mut end = first;
    for element in 0..ty.elements.max(1) {
        let start = if element == 0 { first } else { end.next_multiple_of(4) };
        for member in &ty.members {
            end = note_conversions(&member.ty, start + member.offset as usize / 4, conversions);
        }
        for vector in 0..usize::from(vectors) {
            end = start + 4 * vector + usize::from(lanes);
            conversions.iter_mut().take(end).skip(start + 4 * vector).for_each(|word| *word = conversion);
        }
    }
    end
}

/// The row that each clip plane is, if every clip distance is the dot product of the position and a uniform.
pub(super) fn clip_planes(module: &Module) -> Option<Vec<FloatMapping>> {
    let outputs = |wanted: SystemValue| {
        let outputs = module.code().iter().filter(|inst| inst.op == Op::Output);
        let outputs = outputs.filter(move |inst| module.interface.elements[inst.element()].system_value == wanted);
        outputs.map(|inst| inst.operand(0))
    };
    let position = outputs(SystemValue::Position).next()?;
    let distances =
        outputs(SystemValue::ClipDistance).flat_map(|all| all.lanes().into_iter().take(module.ty(all).lanes.into()));
    let plane = |(distance, target): (Lane, u16)| {
        let product = &module[module.origin(distance).value()];
        if product.op != Op::Dot || !product.operands().any(|operand| operand == position) {
            return None;
        }
        let load = product.operands().find(|&operand| module[operand].op == Op::LoadConstant)?;
        let Uniform { buffer, row, .. } = module.uniform(load.lane(0))?;
        let buffer = module.interface.resources[buffer].register as u16;
        Some(FloatMapping { buffer, first_row: row as u16, rows: 1, target, conversions: [0; 4] })
    };
    distances.zip(FloatMapping::FIRST_CLIP_PLANE..).map(plane).collect()
}

/// Makes each loop that a uniform counts read an `i` register, and says what the runtime must copy to those.
pub(super) fn count_loops(builder: &mut Builder, floats: &[FloatMapping]) -> Vec<LaneMapping> {
    let regions = builder.code().enumerate().filter(|(_, inst)| inst.op == Op::Loop);
    let loops: Vec<_> = regions.filter_map(|(region, _)| builder.counted_loop(region)).collect();
    let integers = Resource::new(RegisterClass::Cbv, Register { space: INTEGER_SPACE, register: 0 });
    let integers = builder.interface_mut().resources.add(integers);
    builder.reopen();
    let mut mappings = Vec::<LaneMapping>::new();
    for counted in loops {
        // The code reads a `c` register by now, and the runtime wants the row that this was copied from.
        let Trips::Uniform(Uniform { row: register, lane, .. }) = counted.trips else { continue };
        let Some(run) = floats.iter().rfind(|run| u32::from(run.target) <= register) else { continue };
        let (buffer, row, lane) = (run.buffer, run.first_row + register as u16 - run.target, lane.into());
        let known = mappings.iter().position(|it| (it.buffer, it.row, it.lane) == (buffer, row, lane));
        let target = known.unwrap_or(mappings.len()) as u16;
        if known.is_none() {
            mappings.push(LaneMapping { buffer, row, lane, target });
        }
        builder.count_by(&counted, integers, target.into());
    }
    builder.interface_mut().resources[integers].size = 16 * mappings.len() as u32;
    builder.compact();
    mappings
}
