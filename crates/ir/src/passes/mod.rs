//! The passes, and the order in which they run.
//!
//! Most only splice a few instructions in, and do nothing at all unless an option asks for them. Those that change
//! control flow copy the module through [`rewrite`], and run only on shaders that need them.

mod bind;
mod direct3d9;
mod exits;
mod geometry;
mod hull;
mod interlock;
mod memory;
mod multisampling;
mod optimize;
mod pixel;
pub mod rewrite;
mod samplers;
mod stream_output;
mod varyings;
mod vertex;

use dxshade_base::Result;
use dxshade_base::d3d::Stage;

pub use self::exits::reduce_exits;
pub use self::optimize::{Optimization, optimize, remove_blocks};
use crate::binding::Layout;
use crate::options::{Bindings, Device, Direct3d9, Linking, Parameters};
use crate::{Builder, Element, ElementId, Flags, Inst, Op, Value};

/// The options that passes apply.
#[derive(Clone, Copy)]
pub struct Pipeline<'a> {
    pub bindings: &'a Bindings,
    pub linking: &'a Linking,
    pub parameters: &'a Parameters,
    pub direct3d9: &'a Direct3d9,
    pub device: &'a Device,
    /// Whether the target has only combined samplers, or the caller wants them.
    pub combine_samplers: bool,
    /// Whether to verify the code after each pass.
    pub verify: bool,
}

type Pass = fn(&mut Builder, &Pipeline<'_>) -> Result<()>;

/// Passes that only splice.
const PIPELINE_STATE: &[(&str, Pass)] = &[
    // This replaces the shader, so all others must see its result.
    ("pass-through geometry", geometry::pass_through),
    ("streams", geometry::choose_rasterized_stream),
    ("tessellator state", hull::apply_tessellator_state),
    ("single-sampled textures", multisampling::demote_single_sampled),
    ("arrays of samplers", samplers::split_arrays),
    ("depth clamp", pixel::clamp_depth),
    ("sample rate", pixel::force_sample_rate),
    ("alpha test", pixel::test_alpha),
    // Planes are in the application's clip space, which Direct3D 9's half-pixel offset moves.
    ("clip planes", vertex::clip_to_planes),
    ("point size", vertex::write_point_size),
    ("Direct3D 9 state", |b, pipeline| direct3d9::apply(b, pipeline.direct3d9)),
    // Fog blends the shader's own channels, so it comes before they are swizzled.
    ("render targets", pixel::fit_render_targets),
    ("copies of system values", vertex::copy_system_values),
    ("varying map", varyings::map_varyings),
    // The next two add outputs where no varying is, from what the shader wrote to any output, dropped or not.
    ("flat shading", varyings::shade_flat),
    ("stream output", stream_output::capture),
    ("dropped outputs", varyings::remove_dropped_outputs),
];

/// Passes that copy the module.
const STRUCTURE: &[(&str, Pass)] = &[
    ("hull functions", |b, _| hull::merge_hull_functions(b)),
    ("zeroed groupshared memory", memory::zero_groupshared),
    ("interlock", |b, _| interlock::order_pixels(b)),
    // Last, since the others turn `return` into a far exit.
    ("exit reduction", |b, _| reduce_exits(b)),
];

/// Takes a portable module as a front end left it to what a writer for Vulkan, OpenGL or Metal can encode, and binds
/// its resources. The code is left with its [`schedule`](Builder::schedule), and not compacted. Returns the
/// contents of the buffer of immediate constants, if one was added.
pub fn prepare(b: &mut Builder, layout: &mut Layout, pipeline: &Pipeline<'_>) -> Result<Vec<u32>> {
    check(b, pipeline, "the front end")?;
    b.flags = Flags::empty();
    run(b, pipeline, PIPELINE_STATE)?;
    let immediate_constants = memory::move_large_tables(b, pipeline.device);
    run(b, pipeline, STRUCTURE)?;
    bind::bind(b, layout, pipeline)?;
    check(b, pipeline, "binding")?;
    b.check_limits().map(|()| immediate_constants)
}

fn run(b: &mut Builder, pipeline: &Pipeline<'_>, passes: &[(&str, Pass)]) -> Result<()> {
    passes.iter().try_for_each(|(name, pass)| {
        let before = b.code().len();
        pass(b, pipeline)?;
        if b.code().len() == before {
            return Ok(());
        }
        b.check_limits()?;
        check(b, pipeline, name)
    })
}

/// Works on a copy, so that verifying never changes the output.
fn check(b: &Builder, pipeline: &Pipeline<'_>, step: &str) -> Result<()> {
    if !pipeline.verify {
        return Ok(());
    }
    let mut copy = b.clone();
    copy.compact();
    copy.verify(step)
}

/// Runs `build` before each store to an element that `wanted` picks, with the element and the value stored.
fn before_outputs(
    b: &mut Builder,
    wanted: impl Fn(ElementId, &Element) -> bool,
    mut build: impl FnMut(&mut Builder, ElementId, Value),
) {
    change_outputs(b, wanted, |b, id, value| {
        build(b, id, value);
        value
    });
}

/// Likewise, and stores what `change` returns instead.
fn change_outputs(
    b: &mut Builder,
    wanted: impl Fn(ElementId, &Element) -> bool,
    mut change: impl FnMut(&mut Builder, ElementId, Value) -> Value,
) {
    if !b.interface.elements.enumerate().any(|(id, element)| wanted(id, element)) {
        return;
    }
    let is_wanted = |id| wanted(id, &b.interface.elements[id]);
    for (store, inst) in b.find_all(|inst| inst.op == Op::Output && is_wanted(inst.element())) {
        // Past the limits, `run` refuses the module.
        if b.check_limits().is_ok() {
            let value = b.before(store, |b| change(b, inst.element(), inst.operand(0)));
            b.overwrite(store, Inst::new(Op::Output, inst.ty, [value]).with_id(inst.element().0));
        }
    }
}

/// Runs `build` wherever a vertex for the rasterizer is complete.
fn before_each_vertex(b: &mut Builder, mut build: impl FnMut(&mut Builder)) {
    let emits = b.interface.stage == Stage::Geometry;
    let stream = b.interface.state.rasterized_stream;
    let completes = |inst: &Inst| if emits { inst.op == Op::Emit && inst.aux == stream } else { inst.op == Op::Return };
    for (end, _) in b.find_all(completes) {
        b.before(end, &mut build);
    }
}
