//! Faults of a compute shader that FXC finds by looking at the whole of it: threads that all write one address, and
//! groupshared memory that is read but never written.

use dxshade_base::IndexVec;
use dxshade_ir::{Builtin, Effect, Inst, Module, Op, Value};

use super::messages;
use crate::diagnostics::{At, Result};

/// How a value may differ between the threads of a group.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Spread {
    Same,
    /// It is read from a buffer or a UAV, but by all from one address.
    Loaded,
    Varies,
}

/// Takes compacted code.
pub(super) fn check(module: &Module) -> Result<()> {
    let has_many_threads = module.interface.state.thread_group.iter().product::<u32>() > 1;
    let mut spreads = IndexVec::<Value, Spread>::default();
    // For each variable, its first read and whether it is written.
    let mut accesses = vec![(None, false); module.variables.len()];
    let mut first_shared = None;
    for inst in module.code().iter() {
        let is_store = matches!(inst.op, Op::StoreWords | Op::StoreWord | Op::StoreTexel);
        let handle = inst.operands().next().map(|first| &module[first]);
        let shared = handle.filter(|handle| handle.op == Op::SharedHandle).map(Inst::variable);
        if let Some((read, is_written)) = shared.map(|id| &mut accesses[id.0 as usize]) {
            *is_written |= inst.op.info().effect == Effect::Writes;
            read.get_or_insert(At(inst.place));
        }
        if let Some(id) = shared.filter(|&id| module.interface.model.major < 5 && *first_shared.get_or_insert(id) != id)
        {
            return Err(messages::second_groupshared(At(inst.place), module.interface.name(module.variables[id].name)));
        }
        if is_store && has_many_threads && module[inst.scope].op == Op::Function {
            let [handle, address, value] = [0, 1, 2].map(|operand| spreads[inst.operand(operand)]);
            if handle.max(address) == Spread::Same && value > Spread::Same {
                return Err(if shared.is_some() { messages::groupshared_race } else { messages::resource_race }(At(
                    inst.place,
                )));
            }
        }
        let own = spread(module, inst, &spreads);
        spreads.push(own);
    }
    let unwritten = accesses.iter().zip(module.variables.iter()).find_map(|(access, variable)| match *access {
        (Some(at), false) => Some(messages::groupshared_never_written(at, module.interface.name(variable.name))),
        _ => None,
    });
    unwritten.map_or(Ok(()), Err)
}

fn spread(module: &Module, inst: &Inst, spreads: &IndexVec<Value, Spread>) -> Spread {
    let least = match inst.op {
        Op::Builtin if inst.builtin() == Builtin::GroupId => Spread::Same,
        Op::Builtin | Op::Load => return Spread::Varies,
        Op::LoadTexel if module.resource(inst.operand(0)).is_some_and(|view| view.is_texture()) => Spread::Same,
        Op::LoadWords | Op::LoadWord | Op::LoadTexel => Spread::Loaded,
        _ if matches!(inst.op.info().effect, Effect::Structure | Effect::Writes) => return Spread::Varies,
        _ => Spread::Same,
    };
    module.uses(inst).map(|operand| spreads[operand]).fold(least, Spread::max)
}
