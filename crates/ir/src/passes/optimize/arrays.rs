//! Reads through local arrays that are only copies.
//!
//! HLSL passes arrays by value, so indexing a parameter, or a local that was initialised from a list, first copies
//! every element. If an array is filled once and then only read, a load can go to where the elements came from: a
//! table of constants, rows of a constant buffer, or the vertices of an input. The stores are then dead.

use dxshade_base::{IndexVec, Mask};

use crate::{Builder, Inst, Lane, Module, Op, Storage, Value, Variable, VariableId};

#[derive(Clone, Default)]
struct Array {
    /// The lanes of each element.
    elements: Vec<[Lane; 4]>,
    /// The part in which the stores stand.
    scope: Value,
    loads: Vec<Value>,
    /// Whether it is anything but filled once, at constant indices, before all its loads and in a part around them.
    is_changed: bool,
}

/// Where one lane of element `n` is: in `first`, read again with `n * step` added to its index.
#[derive(Clone, Copy)]
struct Series {
    first: Lane,
    start: u32,
    step: u32,
}

/// Takes and leaves compacted code.
pub(super) fn forward_copies(builder: &mut Builder) {
    let is_local = |variable: &Variable| variable.storage == Storage::Local;
    // Portable code sends an index that is out of range to an element past the end, which only an array has.
    if builder.is_portable() || !builder.variables.iter().any(is_local) {
        return;
    }
    let arrays = survey(builder);
    builder.reopen();
    for (id, array) in arrays.enumerate().filter(|(_, array)| !array.is_changed && !array.elements.is_empty()) {
        let element = builder.variables[id].element;
        let table = table(builder, id, array);
        let series: Option<Vec<_>> = (0..element.lanes).map(|lane| series(builder, array, lane)).collect();
        for &load in &array.loads {
            let index = builder[load].operand(0);
            let value = builder.before(load, |builder| {
                if let Some(index) = builder.as_u32(index) {
                    let lanes = *array.elements.get(index as usize)?;
                    return Some(builder.gather_masked(lanes, Mask::first(element.lanes), element.scalar));
                }
                if let Some(table) = table {
                    return Some(builder.load(table, index));
                }
                let lanes: Vec<_> = series.as_ref()?.iter().map(|series| series.read(builder, index, array)).collect();
                Some(builder.gather(&lanes, element.scalar))
            });
            if let Some(value) = value {
                builder.replace(load, value);
            }
        }
    }
    builder.compact();
}

fn survey(module: &Module) -> IndexVec<VariableId, Array> {
    let mut arrays: IndexVec<VariableId, Array> = module.variables.iter().map(|_| Array::default()).collect();
    for (value, inst) in module.code().enumerate().filter(|(_, inst)| matches!(inst.op, Op::Load | Op::Store)) {
        let array = &mut arrays[inst.variable()];
        let variable = &module.variables[inst.variable()];
        if inst.op == Op::Load {
            array.is_changed |= array.elements.is_empty() || value > module[array.scope].next_marker();
            array.loads.push(value);
            continue;
        }
        if array.elements.is_empty() {
            array.elements.resize(variable.length as usize, [Lane::UNDEFINED; 4]);
            array.scope = inst.scope;
        }
        let is_filling = array.loads.is_empty() && array.scope == inst.scope && variable.element.scalar.bits() == 32;
        match module.as_u32(inst.operand(0)).and_then(|index| array.elements.get_mut(index as usize)) {
            Some(element) if is_filling && variable.storage == Storage::Local => {
                let stored = inst.operand(1).spread(inst.mask());
                for lane in inst.mask().lanes().map(usize::from) {
                    element[lane] = without_casts(module, stored[lane]);
                }
            }
            _ => array.is_changed = true,
        }
    }
    arrays
}

fn without_casts(module: &Module, lane: Lane) -> Lane {
    let origin = module.origin(lane);
    match &module[origin.value()] {
        cast @ Inst { op: Op::Bitcast, .. } if module.ty(cast.operand(0)).lanes == cast.ty.lanes => {
            module.origin(cast.operand(0).lane(origin.position()))
        }
        _ => origin,
    }
}

/// A table with the array's contents, if those are constants.
fn table(builder: &mut Builder, id: VariableId, array: &Array) -> Option<VariableId> {
    let lanes = array.elements.iter().flat_map(|element| &element[..builder.variables[id].element.lanes.into()]);
    let word = |&lane: &Lane| if lane == Lane::UNDEFINED { Some(0) } else { Some(builder.lane_bits(lane)? as u32) };
    let contents = lanes.map(word).collect::<Option<_>>()?;
    builder.module.add_variable(Variable { storage: Storage::Table, contents, ..builder.variables[id].clone() }).ok()
}

/// Which operand of a read chooses its row or its vertex.
fn index_operand(read: &Inst) -> Option<usize> {
    match read.op {
        Op::Input => Some(0),
        Op::LoadConstant => Some(1),
        _ => None,
    }
}

/// Where one lane of every element comes from, if those are evenly spaced rows or vertices.
fn series(module: &Module, array: &Array, lane: u8) -> Option<Series> {
    let first = array.elements[0][usize::from(lane)];
    let first_read = &module[first.value()];
    let index = |element: &[Lane; 4]| {
        let read = &module[element[usize::from(lane)].value()];
        let position = element[usize::from(lane)].position();
        let is_alike = (read.op, read.id, position) == (first_read.op, first_read.id, first.position())
            && (read.op == Op::Input || read.operand(0) == first_read.operand(0));
        module.as_u32(read.operand(index_operand(read)?)).filter(|_| is_alike)
    };
    let start = index(&array.elements[0])?;
    let step = index(array.elements.get(1)?)?.checked_sub(start)?;
    let is_regular = (0..).zip(&array.elements).all(|(n, element)| index(element) == Some(start + n * step));
    is_regular.then_some(Series { first, start, step })
}

impl Series {
    /// Appends the read of the element at `index`.
    fn read(self, builder: &mut Builder, index: Value, array: &Array) -> Lane {
        let mut read = builder[self.first.value()];
        let scaled = builder.op_int(Op::IMul, index, self.step.into());
        read.slots[index_operand(&read).unwrap_or(0)] = builder.op_int(Op::IAdd, scaled, self.start.into()).0;
        if read.op == Op::LoadConstant {
            self.mark_used(builder, builder[read.operand(0)], array.elements.len() as u32);
        }
        builder.append(read).lane(self.first.position())
    }

    /// Marks the buffer's variables that an index can reach, since the code no longer shows which it reads.
    fn mark_used(self, builder: &mut Builder, handle: Inst, length: u32) {
        let [first, last] =
            [0, length - 1].map(|n| 16 * (self.start + n * self.step) + 4 * u32::from(self.first.position()));
        let layout = builder.interface_mut().resources[handle.resource()].layout.as_deref_mut();
        for variable in layout.into_iter().flat_map(|layout| &mut layout.variables) {
            variable.used |= variable.offset <= last && first < variable.offset + variable.size;
        }
    }
}
