//! The executor for MSL. There is no Metal here, so `clang++` compiles the text against a header of our own, and it
//! runs on the CPU.
//!
//! It runs kernels, and draws triangles to plain colour targets, one pixel at a time and only where a probe looks.
//! Whatever else a test asks for is skipped, with the reason.

#![allow(unsafe_code, reason = "it calls code that it has just compiled, which works on its memory")]

mod clang;
mod function;
mod host;
mod memory;
mod raster;
mod sampling;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use dxshade::Stage;

use self::clang::Clang;
pub(crate) use self::clang::validate;
use self::function::Function;
use self::memory::Memory;
use self::raster::{Pending, Triangles};
use crate::executor::{CannotRun, Executor, Program, Raster, Work};
use crate::script::{Draw, Region, Resource, Slot, SlotKind};

/// The requirements that it meets.
const FEATURES: &[&str] = &["fog", "int64", "native-16-bit", "rov", "uav-load-without-format"];

/// The most pixels that one probe or copy may have shaded.
const MAX_PIXELS: usize = 4096;

#[derive(Clone)]
struct Bound {
    memory: Arc<Memory>,
    /// The draws to it that have not been shaded, latest last.
    pending: Vec<Pending>,
}

pub(crate) struct Cpu {
    clang: Clang,
    resources: BTreeMap<Slot, Bound>,
}

impl Cpu {
    pub(crate) fn open() -> Result<Self> {
        Ok(Self { clang: Clang::open()?, resources: BTreeMap::new() })
    }

    fn bound(&mut self, slot: Slot) -> Result<&mut Bound> {
        self.resources.get_mut(&slot).with_context(|| format!("{slot} is empty"))
    }

    /// Shades what is pending in a region.
    fn settle(&mut self, region: &Region) -> Result<()> {
        let Bound { memory, pending } = self.bound(region.slot)?;
        if !pending.is_empty() {
            let size = memory.shape.format.bytes() as usize;
            let columns = (region.bytes.start / size) as u32..region.bytes.end.div_ceil(size) as u32;
            ensure!(columns.len() * region.rows.len() <= MAX_PIXELS, CannotRun("probes of a whole target"));
            for (x, y) in region.rows.clone().flat_map(|y| columns.clone().map(move |x| (x, y))) {
                if let Some(colour) = raster::colour(pending, region.slot.index, [x, y])? {
                    memory.write([x, y, 0], 0, colour);
                }
            }
        }
        Ok(())
    }

    fn function(&mut self, program: &Program, stage: Stage) -> Result<Function> {
        let (_, text) =
            program.modules.iter().find(|module| module.0 == stage).ok_or(CannotRun("draws without both stages"))?;
        for descriptor in &program.descriptors {
            if let Some(bound) = self.resources.get(&descriptor.slot) {
                self.settle(&bound.memory.shape.region(descriptor.slot, 0))?;
                self.bound(descriptor.slot)?.pending.clear();
            }
        }
        let memory = |slot| self.resources.get(&slot).map(|bound| Arc::clone(&bound.memory));
        Function::load(&self.clang, stage, str::from_utf8(text)?, program, &memory)
    }

    fn draw(&mut self, program: &Program, raster: &Raster, draw: Draw) -> Result<()> {
        let is_target = |slot: &Slot| matches!(slot.kind, SlotKind::Rtv | SlotKind::Dsv);
        let targets: Vec<Slot> = self.resources.keys().copied().filter(is_target).collect();
        let drawn = self.triangles(program, raster, draw, &targets);
        let pending = match &drawn {
            Ok(triangles) => Pending::Drawn(Rc::clone(triangles)),
            Err(error) => {
                Pending::Unknown(error.downcast_ref().copied().unwrap_or(CannotRun("what follows a failed draw")))
            }
        };
        for slot in targets {
            self.bound(slot)?.pending.push(pending.clone());
        }
        drawn.map(drop)
    }

    fn triangles(&mut self, program: &Program, raster: &Raster, draw: Draw, targets: &[Slot]) -> Result<Rc<Triangles>> {
        let shapes: Vec<&Resource> = targets.iter().map(|slot| &self.resources[slot].memory.shape).collect();
        ensure!(shapes.iter().all(|shape| !shape.format.is_depth()), CannotRun("depth buffers"));
        ensure!(
            shapes.iter().all(|shape| shape.samples == 1 && shape.layers == 1),
            CannotRun("multisampled or layered targets")
        );
        ensure!(
            raster.blend == Raster::default().blend && raster.sample_mask & 1 != 0,
            CannotRun("blending or sample masks")
        );
        let extent = [0, 1].map(|axis| shapes.iter().map(|shape| shape.extent[axis]).min().unwrap_or(0));
        let vertex = self.function(program, Stage::Vertex)?;
        let pixel = self.function(program, Stage::Pixel)?;
        let memory = |slot| self.resources.get(&slot).map(|bound| Arc::clone(&bound.memory));
        let vertices = raster::shade_vertices(&vertex, &program.attributes, draw, &memory)?;
        Triangles::new(vertices, pixel, raster.viewport(0, extent), extent).map(Rc::new)
    }
}

impl Executor for Cpu {
    fn description(&self) -> String {
        format!("the CPU, through {}", self.clang.version)
    }

    fn supports(&self, feature: &str) -> bool {
        FEATURES.contains(&feature)
    }

    fn create(&mut self, slot: Slot, resource: &Resource) -> Result<()> {
        self.resources.insert(slot, Bound { memory: Arc::new(Memory::new(resource)), pending: Vec::new() });
        Ok(())
    }

    fn execute(&mut self, work: Work) -> Result<()> {
        match work {
            Work::Clear(slot, value) => self.bound(slot)?.pending = vec![Pending::Cleared(value)],
            Work::Copy { from, to } => {
                let source = self.bound(from)?.clone();
                let target = self.bound(to)?;
                *target = Bound { memory: Arc::new(source.memory.copied_as(&target.memory.shape)), ..source };
            }
            Work::Dispatch(program, groups) => {
                self.function(program, Stage::Compute)?.dispatch(groups, program.thread_group)?
            }
            Work::Draw(program, raster, draw) => self.draw(program, raster, draw)?,
        }
        Ok(())
    }

    fn read(&mut self, region: &Region) -> Result<Vec<u8>> {
        self.settle(region)?;
        self.bound(region.slot)?.memory.rows(region)
    }
}
