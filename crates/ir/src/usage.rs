//! Works out what the code does with each resource, which decides image formats, counters and combined samplers.

use crate::{Module, Op, Usage};

impl Module {
    /// Adds to the usage of resources, and to the sampled pairs, what the compacted code shows. A constant buffer that
    /// is read past its declared size grows: games rely on seeing what is bound there.
    pub fn note_usage(&mut self) {
        let Self { code, pool, interface, .. } = self;
        for inst in code.iter() {
            let mut usage = match inst.op {
                Op::LoadConstant | Op::LoadWords | Op::LoadWord | Op::LoadTexel | Op::LevelOfDetail => Usage::READ,
                Op::Sample | Op::SampleLevel | Op::SampleGradient | Op::Gather => {
                    let compares = crate::Sampling::from_list(&pool[inst.list_range()]).reference.is_some();
                    if compares { Usage::READ | Usage::COMPARISON } else { Usage::READ }
                }
                Op::StoreWords | Op::StoreWord | Op::StoreTexel => Usage::WRITE,
                Op::Atomic | Op::AtomicWord => Usage::READ | Usage::WRITE | Usage::ATOMIC,
                Op::IncrementCounter | Op::DecrementCounter => Usage::COUNTER,
                Op::Size | Op::LevelCount | Op::SampleCount => Usage::QUERY,
                _ => continue,
            };
            let (handle, second) = (&code[inst.operand(0)], &code[inst.operand(1)]);
            if handle.op != Op::Handle {
                continue;
            }
            let resource = &mut interface.resources[handle.resource()];
            match (inst.op, second.op) {
                (Op::LoadConstant, Op::Const) => resource.size = resource.size.max((second.bits() as u32 + 1) * 16),
                (Op::LoadConstant, _) => usage |= Usage::DYNAMIC_ROW,
                _ => {}
            }
            interface.note_use(handle.resource(), (second.op == Op::Handle).then(|| second.resource()), usage);
        }
        interface.sampled_pairs.sort_unstable();
        interface.sampled_pairs.dedup();
    }
}
