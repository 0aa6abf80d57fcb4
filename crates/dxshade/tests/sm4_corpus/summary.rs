use std::collections::BTreeMap;

use dxshade_container::rdef::{FXC_CREATOR, Rdef};
use dxshade_container::signature::Kind;
use dxshade_container::{Features, Statistics, Tag};
use dxshade_sm4::{Program, summarize};

/// The counts that depend on what FXC's code was before its last rewrites. Each must be right for 94% of shaders.
const ESTIMATED: [&str; 8] = [
    "declarations",
    "float_instructions",
    "uint_instructions",
    "static_flow_control",
    "dynamic_flow_control",
    "array_instructions",
    "mov_instructions",
    "conversion_instructions",
];

#[test]
fn statistics_and_features_are_those_of_fxc() {
    let (mut shaders, mut misses) = (0, BTreeMap::new());
    super::for_each_shader(|shader| {
        let container = shader.container();
        let rdef = container.find(Tag::RDEF).map(Rdef::parse).transpose()?;
        let rdef = rdef.filter(|rdef| rdef.header.creator == FXC_CREATOR);
        let (Some(rdef), Some(chunk)) = (rdef, container.find(Tag::STAT)) else { return Ok(()) };
        shaders += 1;
        let inputs: Vec<_> = container.signature(Kind::Input)?.elements().collect::<Result<_, _>>()?;
        let summary = summarize(&Program::of(&container)?, &rdef.bindings()?, &inputs)?;
        let ours = Statistics::parse(&summary.statistics.write(rdef.header.model));
        for ((name, expected), (_, found)) in Statistics::parse(chunk.data).fields().zip(ours.fields()) {
            if expected != found && !ESTIMATED.contains(&name) {
                return Err(format!("{name} is {found}, not {expected}").into());
            }
            *misses.entry(name).or_insert(0) += u32::from(expected != found);
        }
        // A shader may take inner coverage and never read it, which leaves no trace but the feature.
        let expected = container.features()?;
        if summary.features | expected & Features::INNER_COVERAGE != expected {
            return Err(format!("{:?}, not {expected:?}", summary.features).into());
        }
        Ok(())
    });
    misses.retain(|_, count| *count != 0);
    eprintln!("counts that differ, of {shaders} shaders: {misses:?}");
    assert!(misses.values().all(|count| count * 100 <= shaders * 6));
}
