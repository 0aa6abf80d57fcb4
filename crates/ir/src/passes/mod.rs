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
    ("Direct3D 9 state", |builder, pipeline| direct3d9::apply(builder, pipeline.direct3d9)),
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
    ("hull functions", |builder, _| hull::merge_hull_functions(builder)),
    ("zeroed groupshared memory", memory::zero_groupshared),
    ("interlock", |builder, _| interlock::order_pixels(builder)),
    // Last, since the others turn `return` into a far exit.
    ("exit reduction", |builder, _| reduce_exits(builder)),
];

/// Takes a portable module as a front end left it to what a writer for Vulkan, OpenGL or Metal can encode, and binds
/// its resources. The code is left with its [`schedule`](Builder::schedule), and not compacted. Returns the
/// contents of the buffer of immediate constants, if one was added.
pub fn prepare(builder: &mut Builder, layout: &mut Layout, pipeline: &Pipeline<'_>) -> Result<Vec<u32>> {
    check(builder, pipeline, "the front end")?;
    builder.flags = Flags::empty();
    run(builder, pipeline, PIPELINE_STATE)?;
    let immediate_constants = memory::move_large_tables(builder, pipeline.device);
    run(builder, pipeline, STRUCTURE)?;
    bind::bind(builder, layout, pipeline)?;
    check(builder, pipeline, "binding")?;
    builder.check_limits().map(|()| immediate_constants)
}

fn run(builder: &mut Builder, pipeline: &Pipeline<'_>, passes: &[(&str, Pass)]) -> Result<()> {
    passes.iter().try_for_each(|(name, pass)| {
        let before = builder.code().len();
        pass(builder, pipeline)?;
        if builder.code().len() == before {
            return Ok(());
        }
        builder.check_limits()?;
        check(builder, pipeline, name)
    })
}

/// Works on a copy, so that verifying never changes the output.
fn check(builder: &Builder, pipeline: &Pipeline<'_>, step: &str) -> Result<()> {
    if !pipeline.verify {
        return Ok(());
    }
    let mut copy = builder.clone();
    copy.compact();
    copy.verify(step)
}

/// Runs `build` before each store to an element that `wanted` picks, with the element and the value stored.
fn before_outputs(
    builder: &mut Builder,
    wanted: impl Fn(ElementId, &Element) -> bool,
    mut build: impl FnMut(&mut Builder, ElementId, Value),
) {
    change_outputs(builder, wanted, |builder, id, value| {
        build(builder, id, value);
        value
    });
}

/// Likewise, and stores what `change` returns instead.
fn change_outputs(
    builder: &mut Builder,
    wanted: impl Fn(ElementId, &Element) -> bool,
    mut change: impl FnMut(&mut Builder, ElementId, Value) -> Value,
) {
    if !builder.interface.elements.enumerate().any(|(id, element)| wanted(id, element)) {
        return;
    }
    builder.for_each(
        |inst| inst.op == Op::Output,
        |builder, store, inst| {
            // Past the limits, `run` refuses the module.
            if wanted(inst.element(), &builder.interface.elements[inst.element()]) && builder.check_limits().is_ok() {
                let value = builder.before(store, |builder| change(builder, inst.element(), inst.operand(0)));
                builder.overwrite(store, Inst::new(Op::Output, inst.ty, [value]).with_id(inst.element().0));
            }
        },
    );
}

/// Runs `build` wherever a vertex for the rasterizer is complete.
fn before_each_vertex(builder: &mut Builder, mut build: impl FnMut(&mut Builder)) {
    let (emits, stream) = (builder.interface.stage == Stage::Geometry, builder.interface.state.rasterized_stream);
    let completes = |inst: &Inst| if emits { inst.op == Op::Emit && inst.aux == stream } else { inst.op == Op::Return };
    builder.for_each(completes, |builder, end, _| builder.before(end, &mut build));
}
