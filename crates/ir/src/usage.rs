//! Works out what the code does with each resource, which decides image formats, counters and combined samplers.

use dxshade_base::d3d::RegisterClass;

use crate::{Builder, Inst, Interface, Module, Op, Read, Sampling, Usage, Value};

const fn usage(op: Op) -> Usage {
    match op {
        Op::LoadConstant | Op::LoadWords | Op::LoadWord | Op::LoadTexel | Op::LevelOfDetail => Usage::READ,
        Op::Sample | Op::SampleLevel | Op::SampleGradient | Op::Gather => Usage::READ,
        Op::StoreWords | Op::StoreWord | Op::StoreTexel => Usage::WRITE,
        Op::Atomic | Op::AtomicWord => Usage::READ.union(Usage::WRITE).union(Usage::ATOMIC),
        Op::IncrementCounter | Op::DecrementCounter => Usage::COUNTER,
        Op::Size | Op::LevelCount | Op::SampleCount => Usage::QUERY,
        _ => Usage::empty(),
    }
}

static USAGES: [Usage; Op::ALL.len()] = crate::table_by_op!(usage);

impl Module {
    /// Adds to the usage of resources, and to the sampled pairs, what the compacted code shows. A constant buffer that
    /// is read past its declared size grows: games rely on seeing what is bound there.
    pub fn note_usage(&mut self) {
        self.note_usage_in(self.code.indices());
    }

    #[inline]
    fn note_usage_in(&mut self, values: impl Iterator<Item = Value>) {
        let (code, pool) = (self.code.as_slice(), self.pool.as_slice());
        for inst in values.map(|value| &code[value.0 as usize]).filter(|inst| !USAGES[inst.op as usize].is_empty()) {
            note_access(&mut self.interface, code, pool, inst);
        }
        self.interface.sort_sampled_pairs();
    }

    /// Lists the accesses of SRVs in the compacted code.
    pub fn note_reads(&mut self) {
        let Self { code, interface, .. } = self;
        let element = |value: Value| {
            let (handle, index) = (&code[value], code[value].operand(0));
            let constant = if index.is_some() {
                (code[index].op == Op::Const).then(|| code[index].bits() as u32)
            } else {
                Some(0)
            };
            (handle.resource(), constant)
        };
        let only_reads = |inst: &&Inst| [Usage::READ, Usage::QUERY].contains(&USAGES[inst.op as usize]);
        for inst in code.iter().filter(only_reads) {
            let is_handle = |value: &Value| code[*value].op == Op::Handle;
            let [view, sampler] = [0, 1].map(|position| Some(inst.operand(position)).filter(is_handle).map(element));
            if let Some(view) = view.filter(|&(id, _)| interface.resources[id].class == RegisterClass::Srv) {
                interface.reads.push(Read { view, sampler, feedback: false });
            }
        }
    }
}

impl Builder {
    pub(crate) fn note_scheduled_usage(&mut self) {
        self.module.note_usage_in(self.schedule.code().iter().copied());
    }
}

#[inline(always)]
fn note_access(interface: &mut Interface, code: &[Inst], pool: &[Value], access: &Inst) {
    let [handle, second] = [0, 1].map(|index| &code[access.operand(index).0 as usize]);
    if handle.op != Op::Handle {
        return;
    }
    let mut usage = USAGES[access.op as usize];
    if access.op == Op::LoadConstant {
        let buffer = &mut interface.resources[handle.resource()];
        match second.op {
            Op::Const => buffer.size = buffer.size.max((second.bits() as u32 + 1) * 16),
            _ => usage |= Usage::DYNAMIC_ROW,
        }
    } else if access.op.info().has_list && Sampling::from_list(&pool[access.list_range()]).reference.is_some() {
        usage |= Usage::COMPARISON;
    }
    interface.note_use(handle.resource(), (second.op == Op::Handle).then(|| second.resource()), usage);
}
