//! Works out what the code does with each resource, which decides image formats, counters and combined samplers.

use dxshade_base::d3d::RegisterClass;

use crate::{Module, Op, Read, Usage, Value};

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
        use Op::*;
        for inst in code.iter().filter(|inst| {
            matches!(inst.op, LoadWords | LoadWord | LoadTexel | LevelOfDetail | Size | LevelCount | SampleCount)
                || matches!(inst.op, Sample | SampleLevel | SampleGradient | Gather)
        }) {
            let is_handle = |value: &Value| code[*value].op == Op::Handle;
            let [view, sampler] = [0, 1].map(|position| Some(inst.operand(position)).filter(is_handle).map(element));
            if let Some(view) = view.filter(|&(id, _)| interface.resources[id].class == RegisterClass::Srv) {
                interface.reads.push(Read { view, sampler, feedback: false });
            }
        }
    }
}
