//! Options at random, to meet the combinations that no test names.

use dxshade::options::*;
use dxshade::{ComponentType, Primitive, TessDomain, TessPartitioning, TessPrimitive};
use fastrand::Rng;

use crate::{ENVIRONMENTS, with};

const SEMANTICS: [&str; 5] = ["TEXCOORD", "COLOR", "SV_Position", "SV_ClipDistance", "NORMAL"];
const COMPONENTS: [ComponentType; 3] = [ComponentType::Float, ComponentType::Uint, ComponentType::Int];

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

fn seldom(random: &mut Rng) -> bool {
    random.u8(..5) == 0
}

fn parameter<T>(random: &mut Rng, value: T) -> Parameter<T> {
    let offset = 4 * random.u32(..16);
    match random.u8(..4) {
        0 => Parameter::Specialization { id: random.u32(..16), default: value },
        1 => Parameter::Uniform { set: 7, binding: random.u32(..2), offset },
        2 => Parameter::PushConstant { offset },
        _ => Parameter::Value(value),
    }
}

pub(crate) fn at_random(random: &mut Rng) -> Options {
    with(|options: &mut Options| {
        options.spirv.environment = pick(random, &ENVIRONMENTS).0;
        options.debug_names = random.bool();
        options.bindings = bindings(random);
        options.linking = linking(random);
        options.parameters = parameters(random);
        options.device = device(random);
    })
}

fn bindings(random: &mut Rng) -> Bindings {
    use BindingKind::*;
    let mut bindings = Bindings::default();
    bindings.combine_samplers = seldom(random);
    for style in [&mut bindings.raw_srvs, &mut bindings.raw_uavs, &mut bindings.counters] {
        *style = pick(random, &[BufferStyle::Storage, BufferStyle::Texel]);
    }
    bindings.storage_buffer_alignment = pick(random, &[4, 4, 16, 64]);
    if seldom(random) {
        bindings.push_constants.push(PushConstants::new(Register::default(), 64, 4 * random.u32(..20)));
    }
    let kinds = [ConstantBuffer, Sampler, Srv, Uav, UavCounter, ClassInstances, ImmediateConstants];
    let mut heap = |kind| {
        let mut heap = Mapping::new(kind, Register::default(), 0, kind as u32);
        heap.count = pick(random, &[128, UNBOUNDED]);
        heap.array_offset = random.u32(..3);
        heap.dynamic_offset = random.bool().then(|| parameter(random, 5));
        heap
    };
    let heaps = kinds.map(&mut heap).to_vec();
    bindings.map = seldom(random).then_some(heaps);
    bindings.shifts = seldom(random).then(|| kinds.map(|kind| Shift::new(kind, 200 * kind as u32)).to_vec());
    bindings
}

fn linking(random: &mut Rng) -> Linking {
    let mut linking = Linking::default();
    let mut varying = |location| {
        with(|varying: &mut Varying| {
            varying.semantic = pick(random, &SEMANTICS).into();
            varying.index = random.u32(..2);
            varying.location = location;
            varying.component = pick(random, &COMPONENTS);
            varying.first_lane = random.u8(..4);
            varying.lanes = random.u8(1..=4 - varying.first_lane);
        })
    };
    let varyings = [0, 1, 5].map(&mut varying).to_vec();
    linking.varyings = seldom(random).then_some(varyings);
    if seldom(random) {
        linking.render_targets.push(with(|target: &mut RenderTarget| {
            random.shuffle(&mut target.swizzle);
            target.component = random.bool().then(|| pick(random, &COMPONENTS));
        }));
    }
    linking.dual_source_blending = seldom(random);
    linking.stream_output = seldom(random).then(|| {
        let entry = with(|entry: &mut StreamOutputEntry| {
            entry.semantic = Some(pick(random, &SEMANTICS[..3]).into());
            entry.lanes = random.u8(1..=4);
        });
        with(|output: &mut StreamOutput| {
            output.entries = vec![entry; random.usize(..3)];
            output.rasterized_stream = pick(random, &[None, Some(0), Some(0), Some(1)]);
        })
    });
    linking.pass_through_geometry =
        (random.u8(..20) == 0).then(|| pick(random, &[Primitive::Point, Primitive::TriangleAdjacency]));
    linking
}

fn parameters(random: &mut Rng) -> Parameters {
    let mut state = Parameters::default();
    state.sample_count = parameter(random, 4);
    state.alpha_test = seldom(random).then(|| {
        with(|test: &mut AlphaTest| {
            let comparison = pick(random, &[Comparison::Never, Comparison::Less, Comparison::Always]);
            test.comparison = parameter(random, comparison);
            test.reference = parameter(random, 0.5);
            test.precision = parameter(random, 8);
        })
    });
    let is_flat = seldom(random);
    state.flat_shading = parameter(random, is_flat);
    state.clip_planes = seldom(random).then(|| {
        with(|clip: &mut ClipPlanes| {
            clip.enabled = parameter(random, 5);
            clip.planes = vec![parameter(random, [1.0; 4]); 3];
        })
    });
    state.point_size = seldom(random).then(|| with(|size: &mut PointSize| size.max = Some(parameter(random, 64.0))));
    state.tessellator_domain = seldom(random).then(|| pick(random, TessDomain::ALL));
    state.tessellator_partitioning = seldom(random).then(|| pick(random, TessPartitioning::ALL));
    state.tessellator_primitive = seldom(random).then(|| pick(random, TessPrimitive::ALL));
    state
}

fn device(random: &mut Rng) -> Device {
    let mut device = Device::default();
    for switch in [
        &mut device.invariant_position,
        &mut device.zero_groupshared,
        &mut device.zero_temps,
        &mut device.volatile_groupshared,
        &mut device.sample_rate_shading,
        &mut device.disable_multisampling,
        &mut device.clamp_depth,
        &mut device.sample_interlock,
        &mut device.relaxed_precision,
        &mut device.raw_access_chains,
        &mut device.float_controls.preserve_special_values,
        &mut device.float_controls.round_to_even,
    ] {
        *switch = seldom(random);
    }
    device.discard = pick(random, &[Discard::Demote, Discard::Kill]);
    device.float_controls.denormals_32 = pick(random, &[Denormals::Any, Denormals::Flush]);
    device.typed_uav_reads =
        pick(random, &[TypedUavReads::AsDeclared, TypedUavReads::WithoutFormat, TypedUavReads::R32]);
    device.max_immediate_constant_bytes = seldom(random).then_some(0);
    device.base_vertex = random.bool().then(|| parameter(random, 0));
    device.max_tess_factor = seldom(random).then_some(16.0);
    device
}
