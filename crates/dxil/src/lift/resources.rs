//! The ranges of registers that the metadata declares, and one range over a whole heap for each type of view that
//! the code takes from there.

use dxshade_base::d3d::{Dimension, RegisterClass, ReturnType};
use dxshade_base::{Order, Result};
use dxshade_ir::options::{DESCRIPTOR_HEAP, Register, UNBOUNDED};
use dxshade_ir::{Interface, Resource, ResourceFlags, ResourceId};
use rustc_hash::FxHashMap;

use crate::bitcode::Metadata;
use crate::errors::{self, in_range};
use crate::fields::range;

pub(crate) const CLASSES: [RegisterClass; 4] =
    [RegisterClass::Srv, RegisterClass::Uav, RegisterClass::Cbv, RegisterClass::Sampler];

/// Those of DXIL's `ResourceKind` that are no views. The first ten are textures and typed buffers.
const CONSTANT_BUFFER: u32 = 13;
const SAMPLER: u32 = 14;
const TEXTURE_BUFFER: u32 = 15;

const MAX_CONSTANT_BYTES: u32 = 65_536;

/// The space of the UAV whose atomics stand for AMD's vendor intrinsics.
const AMD_INTRINSICS: u32 = 0x7fff_0ade;

#[derive(Default)]
pub(super) struct Resources {
    /// By class, and by the number of the range.
    ranges: [Vec<ResourceId>; 4],
    /// Sorted.
    by_register: Vec<((RegisterClass, Register), ResourceId)>,
    /// By the two words of their properties.
    heap_views: FxHashMap<[u32; 2], ResourceId>,
}

impl Resources {
    pub(super) fn read(&mut self, lists: Metadata<'_>, interface: &mut Interface) -> Result<()> {
        self.by_register.clear();
        self.heap_views.clear();
        for (class, ranges) in CLASSES.into_iter().zip(&mut self.ranges) {
            ranges.clear();
            for record in lists.item(class as usize).items() {
                let mut resource = declared(class, record)?;
                let name = record.item(range::NAME).text();
                // Many records could share one long string.
                resource.name = interface.add_name(&name[..name.floor_char_boundary(1024)]);
                let register = resource.first_register();
                let id = interface.add_resource(resource)?;
                ranges.push(id);
                self.by_register.push(((class, register), id));
            }
        }
        self.by_register.order();
        Ok(())
    }

    pub(super) fn numbered(&self, class: u32, number: u32) -> Result<ResourceId> {
        let found = self.ranges.get(class as usize).and_then(|ranges| ranges.get(number as usize));
        found.copied().ok_or_else(|| errors::undeclared("resource range", number))
    }

    pub(super) fn starting_at(&self, class: u32, register: Register) -> Result<ResourceId> {
        let find = |&class| self.by_register.binary_search_by_key(&(class, register), |&(start, _)| start).ok();
        let found = CLASSES.get(class as usize).and_then(find).map(|index| self.by_register[index].1);
        found.ok_or_else(|| errors::undeclared("a range that starts at register", register.register))
    }

    /// The heap, seen as an array of the views that `AnnotateHandle` describes with these words.
    pub(super) fn heap(&mut self, interface: &mut Interface, properties: [u32; 2]) -> Result<ResourceId> {
        if let Some(&known) = self.heap_views.get(&properties) {
            return Ok(known);
        }
        let [kind, bits, ..] = properties[0].to_le_bytes();
        let detail = properties[1];
        let [is_uav, is_ordered, is_coherent, compares] = [4, 5, 6, 7].map(|bit| bits >> bit & 1 != 0);
        let class = match kind.into() {
            CONSTANT_BUFFER => RegisterClass::Cbv,
            SAMPLER => RegisterClass::Sampler,
            _ if is_uav => RegisterClass::Uav,
            _ => RegisterClass::Srv,
        };
        let mut resource = Resource::new(class, Register { space: DESCRIPTOR_HEAP, register: 0 });
        resource.count = UNBOUNDED;
        resource.flags.set(ResourceFlags::RASTERIZER_ORDERED, is_ordered);
        resource.flags.set(ResourceFlags::GLOBALLY_COHERENT, is_coherent);
        match class {
            RegisterClass::Cbv => resource.size = detail.min(MAX_CONSTANT_BYTES),
            RegisterClass::Sampler => resource.flags.set(ResourceFlags::COMPARISON_SAMPLER, compares),
            _ => describe_view(&mut resource, kind.into(), detail & 0xff, detail)?,
        }
        let id = interface.add_resource(resource)?;
        self.heap_views.insert(properties, id);
        Ok(id)
    }
}

pub(crate) fn declared(class: RegisterClass, record: Metadata<'_>) -> Result<Resource> {
    let field = |index: usize| record.item(index).required("all that a resource needs");
    let mut resource =
        Resource::new(class, Register { space: field(range::SPACE)?, register: field(range::REGISTER)? });
    resource.count = in_range("the size of a range of registers", field(range::COUNT)?, 1, UNBOUNDED)?;
    match resource.space {
        AMD_INTRINSICS => return Err(errors::unsupported("AMD's vendor intrinsics")),
        space => in_range("a register space", space, 0, DESCRIPTOR_HEAP - 1)?,
    };
    let tags = match class {
        RegisterClass::Cbv => {
            return Ok(Resource { size: field(range::CBV_SIZE)?.min(MAX_CONSTANT_BYTES), ..resource });
        }
        RegisterClass::Sampler => {
            resource.flags.set(ResourceFlags::COMPARISON_SAMPLER, field(range::SAMPLER_KIND)? == 1);
            return Ok(resource);
        }
        RegisterClass::Srv => {
            resource.samples = field(range::SRV_SAMPLES)?;
            record.item(range::SRV_TAGS)
        }
        RegisterClass::Uav => {
            resource.flags.set(ResourceFlags::GLOBALLY_COHERENT, field(range::UAV_IS_COHERENT)? != 0);
            resource.flags.set(ResourceFlags::RASTERIZER_ORDERED, field(range::UAV_IS_ORDERED)? != 0);
            record.item(range::UAV_TAGS)
        }
    };
    let [component, stride] =
        [range::COMPONENT_TAG, range::STRIDE_TAG].map(|tag| tags.tagged(tag).number().unwrap_or(0) as u32);
    describe_view(&mut resource, field(range::VIEW_KIND)?, component, stride).map(|()| resource)
}

/// `kind` and `component` are DXIL's `ResourceKind` and `ComponentType`.
fn describe_view(view: &mut Resource, kind: u32, component: u32, stride: u32) -> Result<()> {
    use Dimension::*;
    const DIMENSIONS: [Dimension; 12] = [
        Texture1d,
        Texture2d,
        Texture2dMs,
        Texture3d,
        TextureCube,
        Texture1dArray,
        Texture2dArray,
        Texture2dMsArray,
        TextureCubeArray,
        Buffer,
        RawBuffer,
        StructuredBuffer,
    ];
    view.dimension = match kind {
        1..=12 => DIMENSIONS[kind as usize - 1],
        TEXTURE_BUFFER => Buffer,
        16 => return Err(errors::unsupported("ray tracing acceleration structures")),
        17 | 18 => return Err(errors::unsupported("sampler feedback textures")),
        _ => return Err(errors::bad_metadata("the shape of a view")),
    };
    view.flags.set(ResourceFlags::TEXTURE_BUFFER, kind == TEXTURE_BUFFER);
    view.return_type = match component {
        _ if view.is_raw_or_structured() => ReturnType::Mixed,
        2 | 4 | 6 => ReturnType::Sint,
        8 | 9 => ReturnType::Float,
        11 | 13 => ReturnType::Snorm,
        12 | 14 => ReturnType::Unorm,
        10 | 15 | 16 => ReturnType::Double,
        _ => ReturnType::Uint,
    };
    match view.dimension {
        StructuredBuffer if stride == 0 || !stride.is_multiple_of(2) => {
            return Err(errors::bad_metadata("a structure's size"));
        }
        StructuredBuffer => view.size = stride,
        _ if view.class != RegisterClass::Uav => {}
        dimension if dimension.is_cube() => return Err(errors::bad_metadata("a shape that a UAV can have")),
        dimension if dimension.is_multisampled() => {
            return Err(errors::unsupported("multisampled UAVs, of Shader Model 6.7,"));
        }
        _ => {}
    }
    view.flags.set(ResourceFlags::NOT_ONLY_WORDS, !view.size.is_multiple_of(4));
    Ok(())
}
