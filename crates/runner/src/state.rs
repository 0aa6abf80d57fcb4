//! From a test's pipeline state to the options of one stage's translation.

use anyhow::{Context, Result};
use dxshade::options::{AlphaTest, ClipPlanes, PointSize, Varying};
use dxshade::{Options, Output, Stage, TessPartitioning, TessPrimitive};
use serde_json::Value;

use crate::plan::Selection;
use crate::script::LegacyChange;
use crate::target::Target;

/// The state that the translator folds into shaders, as the options that say it.
pub(crate) struct FoldedState {
    options: Options,
    planes: [Option<[f32; 4]>; 8],
}

impl FoldedState {
    pub(crate) fn new(target: Target, overlay: Option<&str>) -> Result<Self> {
        let mut options = target.options();
        options.glsl.check_bounds = true;
        options.msl.check_bounds = true;
        let mut json = serde_json::to_value(options)?;
        lay_over(&mut json, &serde_json::from_str(overlay.unwrap_or("{}"))?);
        Ok(Self { options: serde_json::from_value(json).context("in --options")?, planes: [None; 8] })
    }

    pub(crate) fn apply(&mut self, change: LegacyChange) {
        let Options { parameters, direct3d9, .. } = &mut self.options;
        match change {
            LegacyChange::AlphaTest(comparison, reference) => {
                let test = parameters.alpha_test.insert(AlphaTest::default());
                test.comparison = comparison.into();
                test.reference = reference.into();
            }
            LegacyChange::FlatShading(flat) => parameters.flat_shading = flat.into(),
            LegacyChange::ClipPlane(index, plane) => {
                self.planes[index] = plane;
                let clip = parameters.clip_planes.insert(ClipPlanes::default());
                clip.enabled = self.planes.iter().rfold(0, |mask, plane| mask << 1 | u32::from(plane.is_some())).into();
                clip.planes = self.planes.iter().map(|plane| plane.unwrap_or_default().into()).collect();
            }
            LegacyChange::PointSprite(on) => direct3d9.point_sprites = on.into(),
            LegacyChange::PointSize([size, min, max]) => {
                let point = parameters.point_size.insert(PointSize::default());
                point.size = size.into();
                point.min = Some(min.into());
                point.max = Some(max.into());
            }
            LegacyChange::FogColour(colour) => self.fog().colour = colour.into(),
            LegacyChange::Fog(mode, distance, [start, end]) => {
                let fog = self.fog();
                (fog.mode, fog.distance) = (mode.into(), distance.into());
                fog.start = start.into();
                fog.end = end.into();
                fog.density = start.into();
            }
        }
    }

    fn fog(&mut self) -> &mut dxshade::options::Fog {
        self.options.direct3d9.fog.get_or_insert_with(|| {
            let mut fog = dxshade::options::Fog::default();
            fog.mode = dxshade::options::FogMode::Off.into();
            fog
        })
    }

    /// The options for `stage` of `selection`, with its `[options]` sections laid over them.
    pub(crate) fn options(
        &self,
        stage: Stage,
        selection: &Selection,
        draw: DrawFacts,
        neighbours: &Neighbours,
    ) -> Result<Options> {
        let mut options = self.options.clone();
        options.bindings.set = stage as u32;
        options.parameters.sample_count = draw.samples.into();
        if draw.points {
            options.parameters.point_size.get_or_insert_default();
        }
        let last = selection.shaders.iter().map(|shader| shader.stage).rfind(|&stage| stage != Stage::Pixel);
        if Some(stage) != last {
            options.parameters.clip_planes = None;
            options.parameters.point_size = None;
        }
        if options.target == dxshade::Target::Glsl {
            options.glsl.flip_y = Some(stage) == last;
            options.glsl.map_depth = Some(stage) == last;
            options.bindings.first_binding = neighbours.next_binding;
            options.linking.varyings.clone_from(&neighbours.pixel_inputs);
            options.parameters.tessellator_partitioning = neighbours.partitioning;
            options.parameters.tessellator_primitive = neighbours.primitive;
        }

        let mut overlays =
            selection.options.iter().filter(|(only, _)| only.is_none_or(|only| only == stage)).peekable();
        if overlays.peek().is_none() {
            return Ok(options);
        }
        let mut json = serde_json::to_value(options)?;
        overlays.for_each(|(_, overlay)| lay_over(&mut json, overlay));
        serde_json::from_value(json).context("in [options]")
    }
}

/// What one stage of an OpenGL program must know of the others.
#[derive(Default)]
pub(crate) struct Neighbours {
    pub pixel_inputs: Option<Vec<Varying>>,
    /// All stages share one series of bindings.
    next_binding: u32,
    partitioning: Option<TessPartitioning>,
    primitive: Option<TessPrimitive>,
}

impl Neighbours {
    pub(crate) fn follow(&mut self, earlier: &Output) {
        let ends = earlier.bindings.iter().map(|it| it.binding.saturating_add(it.count));
        self.next_binding = ends.fold(self.next_binding, u32::max);
        self.partitioning = earlier.tessellator_partitioning;
        self.primitive = earlier.tessellator_primitive;
    }
}

/// What the options need to know of a draw.
#[derive(Clone, Copy)]
pub(crate) struct DrawFacts {
    pub samples: u32,
    pub points: bool,
}

/// Replaces the fields that `overlay` has. An object with a field that `base` lacks is another variant of an
/// enumeration, and replaces the whole.
fn lay_over(base: &mut Value, overlay: &Value) {
    match (base, overlay) {
        (Value::Object(base), Value::Object(overlay)) if overlay.keys().all(|key| base.contains_key(key)) => {
            overlay.iter().for_each(|(key, value)| lay_over(&mut base[key], value));
        }
        (base, _) => *base = overlay.clone(),
    }
}
