//! The boundary between a test and whatever runs its shaders.
//!
//! Everything that crosses it is plain data, already resolved from registers and semantics to the places that the
//! translated code uses. An executor for another API implements five methods and knows nothing of scripts.

use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use dxshade::Stage;
use dxshade::options::{Comparison, DescriptorType};

use crate::script::{BlendFactor, Draw, Format, RasterChange, Region, Resource, Sampler, Slot};

pub(crate) trait Executor {
    /// The driver's name and version.
    fn description(&self) -> String;

    /// Whether a requirement of `[require]`, such as `float64`, is met.
    fn supports(&self, feature: &str) -> bool;

    /// Puts a new resource in `slot`. The render targets, the depth buffer and the stream output buffers that exist
    /// are bound to every draw.
    fn create(&mut self, slot: Slot, resource: &Resource) -> Result<()>;

    /// Does the work, and waits for it.
    fn execute(&mut self, work: Work) -> Result<()>;

    /// The region's rows, packed, with samples resolved. A buffer is one row.
    fn read(&mut self, region: &Region) -> Result<Vec<u8>>;

    /// The executor as one that can be timed, if it is.
    fn timer(&mut self) -> Result<&mut dyn Timer> {
        Err(CannotRun("under a clock").into())
    }
}

/// For a long row of draws and dispatches that have nothing to do with each other.
pub(crate) trait Timer {
    /// Empties every slot.
    fn forget(&mut self);

    /// Makes the work's pipeline anew, and gives the time that the driver took.
    fn time_creation(&mut self, work: Work) -> Result<Duration>;

    /// Dispatches, and gives the time by the device's own clock.
    fn time_dispatch(&mut self, program: &Program, groups: [u32; 3]) -> Result<Duration>;
}

/// The error of an executor that has no way to do something. The checks that depend on it are skipped.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CannotRun(pub &'static str);

impl fmt::Display for CannotRun {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the executor cannot run {}", self.0)
    }
}

impl std::error::Error for CannotRun {}

#[derive(Clone, Copy)]
pub(crate) enum Work<'a> {
    /// A colour or, in its first lane, a depth. Stencil becomes zero.
    Clear(Slot, [f32; 4]),
    Copy {
        from: Slot,
        to: Slot,
    },
    Dispatch(&'a Program, [u32; 3]),
    Draw(&'a Program, &'a Raster, Draw),
}

/// The translated shaders of one draw or dispatch, and what they read.
#[derive(Default)]
pub(crate) struct Program {
    pub modules: Vec<(Stage, Rc<[u8]>)>,
    pub descriptors: Vec<Descriptor>,
    /// The name of each binding in the text, and its number, for a version of GLSL that cannot say that itself.
    pub names: Vec<(String, u32)>,
    pub attributes: Vec<Attribute>,
    pub push_constants: Vec<u8>,
    /// The threads in a group of a compute shader.
    pub thread_group: [u32; 3],
    /// Identifiers and bits of specialization constants.
    pub specialization: Vec<(u32, u32)>,
}

/// One element of a binding.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Descriptor {
    pub set: u32,
    pub binding: u32,
    pub element: u32,
    pub kind: DescriptorType,
    /// An empty slot reads as zero.
    pub slot: Slot,
    pub sampler: Sampler,
}

/// An input of the vertex shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Attribute {
    pub location: u32,
    /// The number of a vertex buffer. An empty one reads as zero.
    pub buffer: u32,
    pub offset: u32,
    pub stride: u32,
    pub format: Format,
}

/// The state around the shaders of a draw.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Raster {
    pub depth: Comparison,
    pub depth_bounds: Option<[f32; 2]>,
    pub sample_mask: u32,
    /// X, Y, width and height; `None` covers the smallest attachment.
    pub viewports: [Option<[f32; 4]>; 4],
    /// Added to X and Y of every viewport.
    pub viewport_shift: f32,
    pub blend: [BlendFactor; 2],
    pub stream: Option<u32>,
}

impl Default for Raster {
    fn default() -> Self {
        Self {
            depth: Comparison::Always,
            depth_bounds: None,
            sample_mask: !0,
            viewports: [None; 4],
            viewport_shift: 0.0,
            blend: [BlendFactor::One, BlendFactor::Zero],
            stream: Some(0),
        }
    }
}

impl Raster {
    /// X, Y, width and height, on attachments of this size.
    pub(crate) fn viewport(&self, index: usize, [width, height]: [u32; 2]) -> [f32; 4] {
        let [x, y, width, height] = self.viewports[index].unwrap_or([0.0, 0.0, width as f32, height as f32]);
        [x + self.viewport_shift, y + self.viewport_shift, width, height]
    }

    pub(crate) fn apply(&mut self, change: RasterChange) {
        match change {
            RasterChange::Depth(comparison) => self.depth = comparison,
            RasterChange::DepthBounds(bounds) => self.depth_bounds = Some(bounds),
            RasterChange::SampleMask(mask) => self.sample_mask = mask,
            RasterChange::Viewport(index, rectangle) => self.viewports[index] = Some(rectangle),
            RasterChange::Blend(factors) => self.blend = factors,
            RasterChange::Stream(stream) => self.stream = stream,
        }
    }
}
