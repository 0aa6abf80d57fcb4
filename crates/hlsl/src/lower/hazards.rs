//! Faults of a compute shader that FXC finds by looking at the whole of it: threads that all write one address, and
//! groupshared memory that is read but never written.

use dxshade_base::IndexVec;
use dxshade_ir::{Builtin, Effect, Inst, Module, Op, Value, VariableId};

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

/// What the code so far does with a groupshared variable.
#[derive(Clone, Copy, Default)]
struct Accesses {
    first: Option<At>,
    is_written: bool,
}

/// Takes compacted code.
pub(super) fn check(module: &Module) -> Result<()> {
    let name = |id: VariableId| module.interface.name(module.variables[id].name);
    let mut spreads = IndexVec::<Value, Spread>::default();
    let mut accesses: IndexVec<VariableId, Accesses> = module.variables.iter().map(|_| Accesses::default()).collect();
    let mut first_shared = None;
    for inst in module.code().iter() {
        let at = At(inst.place);
        let shared = groupshared_operand(module, inst);
        if let Some(id) = shared {
            accesses[id].first.get_or_insert(at);
            accesses[id].is_written |= inst.op.info().effect == Effect::Writes;
            if module.interface.model.major < 5 && *first_shared.get_or_insert(id) != id {
                return Err(messages::second_groupshared(at, name(id)));
            }
        }
        if is_race(module, inst, &spreads) {
            return Err(if shared.is_some() { messages::groupshared_race(at) } else { messages::resource_race(at) });
        }
        let own = spread(module, inst, &spreads);
        spreads.push(own);
    }
    for (id, accesses) in accesses.enumerate() {
        if let Accesses { first: Some(at), is_written: false } = *accesses {
            return Err(messages::groupshared_never_written(at, name(id)));
        }
    }
    Ok(())
}

fn groupshared_operand(module: &Module, inst: &Inst) -> Option<VariableId> {
    let handle = &module[inst.operands().next()?];
    (handle.op == Op::SharedHandle).then(|| handle.variable())
}

/// Whether every thread of the group stores to one address, and what they store may differ.
fn is_race(module: &Module, inst: &Inst, spreads: &IndexVec<Value, Spread>) -> bool {
    let is_store = matches!(inst.op, Op::StoreWords | Op::StoreWord | Op::StoreTexel);
    if !is_store || module[inst.scope].op != Op::Function || module.interface.state.thread_group == [1; 3] {
        return false;
    }
    let [handle, address, value] = [0, 1, 2].map(|operand| spreads[inst.operand(operand)]);
    handle.max(address) == Spread::Same && value > Spread::Same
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
