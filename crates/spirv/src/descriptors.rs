//! The variables behind descriptors, and the way from a handle to one of them.

use std::collections::BTreeMap;

use dxshade_base::Result;
use dxshade_base::d3d::{Dimension, RegisterClass, ReturnType};
use dxshade_ir::binding::{Descriptor, Layout};
use dxshade_ir::options::{BindingKind, DescriptorType, UNBOUNDED};
use dxshade_ir::{Flags, Resource, ResourceFlags, Scalar, Type, Usage, Value};
use spirv::{Capability, Decoration, Dim, ImageFormat, Op, StorageClass};

use crate::assembly::{Id, V1_3};
use crate::uniforms::Shape;
use crate::{Writer, errors};

/// The rows of the largest constant buffer that Direct3D 10 and later can bind.
const ALL_ROWS: u32 = 4096;

#[derive(Default)]
pub(crate) struct State {
    /// By the descriptor's place in the layout.
    declared: Vec<Option<Declared>>,
    /// Further variables for a descriptor, which see its memory as another type.
    aliases: BTreeMap<(usize, Scalar), Declared>,
    /// The constant buffers that are declared with their variables.
    pub(crate) blocks: BTreeMap<usize, Shape>,
    /// The latest `OpSampledImage`, which serves again within its block: label, texture, sampler, and its id.
    pub(crate) last_sampled: (Id, Value, Value, Id),
}

impl State {
    pub(crate) fn reset(&mut self, layout: &Layout) {
        self.declared.clear();
        self.aliases.clear();
        self.blocks.clear();
        self.declared.resize(layout.descriptors.len(), None);
        self.last_sampled = Default::default();
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Declared {
    pub(crate) variable: Id,
    pub(crate) class: StorageClass,
    /// The type of one descriptor.
    pub(crate) ty: Id,
    /// The image's type, if it has one.
    pub(crate) image: Id,
    /// The type of a pointer to a row or a word, if it is a block.
    element_pointer: Id,
    pub(crate) kind: DescriptorType,
    /// The type of a texel's lanes.
    pub(crate) scalar: Scalar,
    pub(crate) signed: bool,
    pub(crate) has_format: bool,
}

/// One descriptor, as a handle selects it.
#[derive(Clone, Copy)]
pub(crate) struct Selected {
    pub(crate) declared: Declared,
    handle: Value,
    pub(crate) descriptor: usize,
    pub(crate) non_uniform: bool,
}

impl Writer<'_> {
    /// The descriptor of a handle. With combined samplers, a texture's depends on `sampler`.
    #[inline(always)]
    pub(crate) fn select(&mut self, handle: Value, sampler: Value) -> Result<Selected> {
        let layout = self.job.layout;
        let resource = self.module[handle].resource();
        let descriptor = layout.placements[resource].descriptor.or_else(|| {
            let sampler = sampler.is_some().then(|| self.module[sampler].resource());
            layout.descriptor_of_pair(&self.module.interface, resource, sampler)
        });
        self.select_descriptor(handle, descriptor)
    }

    /// The descriptor of a handle, through a variable whose words or texels are of this type.
    #[inline(always)]
    pub(crate) fn select_as(&mut self, handle: Value, scalar: Scalar) -> Result<Selected> {
        let mut selected = self.select(handle, Value::NONE)?;
        if selected.declared.scalar != scalar {
            let key = (selected.descriptor, scalar);
            selected.declared = match self.descriptors.aliases.get(&key) {
                Some(&alias) => alias,
                None => self.declare_descriptor(selected.descriptor, Some(scalar))?,
            };
            self.descriptors.aliases.insert(key, selected.declared);
        }
        Ok(selected)
    }

    pub(crate) fn select_counter(&mut self, handle: Value) -> Result<Selected> {
        self.select_descriptor(handle, self.job.layout.placements[self.module[handle].resource()].counter)
    }

    #[inline(always)]
    fn select_descriptor(&mut self, handle: Value, descriptor: Option<usize>) -> Result<Selected> {
        let descriptor = descriptor.ok_or_else(errors::no_descriptor)?;
        let declared = match self.descriptors.declared[descriptor] {
            Some(declared) => declared,
            None => {
                let declared = self.declare_descriptor(descriptor, None)?;
                *self.descriptors.declared[descriptor].insert(declared)
            }
        };
        Ok(Selected {
            declared,
            handle,
            descriptor,
            non_uniform: self.module[handle].flags.contains(Flags::NON_UNIFORM),
        })
    }

    /// The descriptor's index, if its binding is an array.
    #[inline]
    pub(crate) fn array_index(&mut self, selected: &Selected) -> Option<Id> {
        let descriptor = &self.job.layout.descriptors[selected.descriptor];
        descriptor.array.map(|_| self.index_in_array(selected, descriptor))
    }

    fn index_in_array(&mut self, selected: &Selected, descriptor: &Descriptor) -> Id {
        let index = self.module[selected.handle].operand(0);
        let offset = descriptor.binding.array_offset;
        if let Some(constant) = self.module.as_u32(index).or((!index.is_some()).then_some(0)) {
            return self.out.u32(constant.saturating_add(offset));
        }
        self.require_indexing(selected);
        let index = self.id(index);
        match offset {
            0 => index,
            _ => {
                let offset = self.out.u32(offset);
                self.out.typed(Op::IAdd, Type::I32, &[index, offset])
            }
        }
    }

    fn require_indexing(&mut self, selected: &Selected) {
        use Capability::*;
        let [dynamic, non_uniform] = match selected.declared.kind {
            DescriptorType::UniformBuffer => [UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing],
            DescriptorType::StorageBuffer => [StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing],
            DescriptorType::StorageImage => [StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing],
            DescriptorType::UniformTexelBuffer => {
                [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing]
            }
            DescriptorType::StorageTexelBuffer => {
                [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
            }
            _ => [SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing],
        };
        self.out.require(dynamic);
        if selected.non_uniform {
            self.out.require(ShaderNonUniform);
            self.out.require(non_uniform);
        }
    }

    /// Vulkan wants the decoration on whatever an access finally uses: the pointer, or the image.
    #[inline]
    pub(crate) fn mark_non_uniform(&mut self, id: Id, non_uniform: bool) -> Id {
        if non_uniform {
            self.out.decorate(id, Decoration::NonUniform, &[]);
        }
        id
    }

    /// A pointer to the descriptor itself.
    pub(crate) fn point_at_descriptor(&mut self, selected: &Selected) -> Id {
        let index = self.array_index(selected);
        let Declared { class, ty, variable, .. } = selected.declared;
        let pointer = self.out.chain(class, ty, variable, index.as_slice());
        self.mark_non_uniform(pointer, selected.non_uniform)
    }

    /// A pointer to a row of a uniform buffer or a word of a storage buffer.
    #[inline(always)]
    pub(crate) fn point_into_block(&mut self, selected: &Selected, element: Id) -> Id {
        let Declared { element_pointer, variable, .. } = selected.declared;
        let member = self.out.u32(0);
        let pointer = match self.array_index(selected) {
            Some(index) => self.out.op(Op::AccessChain, element_pointer, &[variable, index, member, element]),
            None => self.out.op(Op::AccessChain, element_pointer, &[variable, member, element]),
        };
        self.mark_non_uniform(pointer, selected.non_uniform)
    }

    /// An image or a sampler, loaded once for each part that uses it.
    pub(crate) fn load_descriptor(&mut self, selected: &Selected) -> Id {
        let is_combined = selected.declared.kind == DescriptorType::CombinedImageSampler;
        if !is_combined && self.id(selected.handle) != 0 {
            return self.id(selected.handle);
        }
        let pointer = self.point_at_descriptor(selected);
        let loaded = self.out.op(Op::Load, selected.declared.ty, &[pointer]);
        if !is_combined {
            *self.id_mut(selected.handle) = loaded;
            self.flow.note_loaded(selected.handle);
        }
        self.mark_non_uniform(loaded, selected.non_uniform)
    }

    #[cold]
    fn declare_descriptor(&mut self, index: usize, alias: Option<Scalar>) -> Result<Declared> {
        let descriptor = &self.job.layout.descriptors[index];
        let binding = &descriptor.binding;
        let resource = &self.module.interface.resources[descriptor.resource];
        let mut declared = self.descriptor_type(descriptor, resource, alias);
        if alias.is_none()
            && declared.kind == DescriptorType::UniformBuffer
            && let Some(block) = self.named_block(resource)
        {
            declared.ty = block.id;
            self.descriptors.blocks.insert(index, block);
        }
        let ty = match descriptor.array {
            None => declared.ty,
            Some(UNBOUNDED) if self.is_opengl() => return Err(errors::unbounded_in_opengl()),
            Some(UNBOUNDED) => {
                self.out.require(Capability::RuntimeDescriptorArray);
                self.out.shared_type(Op::TypeRuntimeArray, &[declared.ty])
            }
            Some(length) => self.out.array(declared.ty, length),
        };
        let variable = self.out.variable(declared.class, ty, None);
        if !self.is_opengl() {
            self.out.decorate(variable, Decoration::DescriptorSet, &[binding.set]);
        }
        self.out.decorate(variable, Decoration::Binding, &[binding.binding]);
        if binding.kind == BindingKind::Uav
            || declared.kind == DescriptorType::StorageBuffer && binding.kind == BindingKind::Srv
        {
            if !resource.usage.contains(Usage::WRITE) {
                self.out.decorate(variable, Decoration::NonWritable, &[]);
            }
            if !resource.usage.contains(Usage::READ) {
                self.out.decorate(variable, Decoration::NonReadable, &[]);
            }
        }
        if self.job.debug_names {
            self.out.name(variable, &descriptor.name(&self.module.interface));
        }
        declared.variable = variable;
        Ok(declared)
    }

    fn descriptor_type(&mut self, descriptor: &Descriptor, resource: &Resource, alias: Option<Scalar>) -> Declared {
        let kind = descriptor.binding.descriptor;
        let is_words = resource.is_raw_or_structured() || descriptor.binding.kind == BindingKind::UavCounter;
        let mut declared = Declared {
            variable: 0,
            class: StorageClass::UniformConstant,
            ty: 0,
            image: 0,
            element_pointer: 0,
            kind,
            scalar: alias.unwrap_or(match is_words {
                true => Scalar::I32,
                false if resource.flags.contains(ResourceFlags::NOT_ONLY_WORDS) => Scalar::I64,
                false => resource.texel(),
            }),
            signed: !is_words && resource.return_type == ReturnType::Sint,
            has_format: resource.class == RegisterClass::Uav && (is_words || self.is_r32(resource)),
        };
        match kind {
            DescriptorType::Sampler => declared.ty = self.out.shared_type(Op::TypeSampler, &[]),
            DescriptorType::UniformBuffer => {
                // Direct3D lets a dynamic index reach all that is bound, whatever size the shader declares.
                let least = if resource.usage.contains(Usage::DYNAMIC_ROW) { ALL_ROWS } else { 1 };
                let rows = resource.size.div_ceil(16).max(least);
                self.block_type(&mut declared, Scalar::F32.times(4), Some(rows));
            }
            DescriptorType::StorageBuffer => {
                if alias == Some(Scalar::I16) {
                    self.out.require(Capability::StorageBuffer16BitAccess);
                }
                self.block_type(&mut declared, alias.map_or(Type::I32, |scalar| scalar.times(1)), None);
            }
            _ => {
                let dimension = if is_words { Dimension::Buffer } else { resource.dimension };
                declared.image = self.image_type(&declared, dimension, resource);
                declared.ty = match kind {
                    DescriptorType::CombinedImageSampler => {
                        self.out.shared_type(Op::TypeSampledImage, &[declared.image])
                    }
                    _ => declared.image,
                };
            }
        }
        declared
    }

    fn is_r32(&self, uav: &Resource) -> bool {
        self.module.interface.is_r32(uav, self.job.device.typed_uav_reads)
    }

    /// A block of one array: a uniform buffer if it has a length, else a storage buffer.
    fn block_type(&mut self, declared: &mut Declared, element: Type, length: Option<u32>) {
        let is_storage_class = length.is_none() && self.out.version >= V1_3;
        declared.class = if is_storage_class { StorageClass::StorageBuffer } else { StorageClass::Uniform };
        let (stride, element) = (element.bits() / 8, self.out.ty(element));
        declared.element_pointer = self.out.pointer(declared.class, element);
        declared.ty = self.out.once(Op::Decorate, &[element, length.unwrap_or(0)], |out| {
            let array = match length.map(|length| out.u32(length)) {
                Some(length) => out.new_type(Op::TypeArray, &[element, length]),
                None => out.new_type(Op::TypeRuntimeArray, &[element]),
            };
            let block = out.new_type(Op::TypeStruct, &[array]);
            out.decorate(array, Decoration::ArrayStride, &[stride]);
            let kind = if length.is_some() || is_storage_class { Decoration::Block } else { Decoration::BufferBlock };
            out.decorate(block, kind, &[]);
            out.set_offset(block, 0, 0);
            block
        });
    }

    fn image_type(&mut self, declared: &Declared, dimension: Dimension, resource: &Resource) -> Id {
        let is_storage = resource.class == RegisterClass::Uav;
        let (dim, [sampled, storage]) = match (dimension, dimension.axes()) {
            (Dimension::Buffer, _) => (Dim::DimBuffer, [Capability::SampledBuffer, Capability::ImageBuffer]),
            (Dimension::TextureCubeArray, _) => {
                (Dim::DimCube, [Capability::SampledCubeArray, Capability::ImageCubeArray])
            }
            (Dimension::TextureCube, _) => (Dim::DimCube, [Capability::Shader; 2]),
            (_, 1) => (Dim::Dim1D, [Capability::Sampled1D, Capability::Image1D]),
            (_, 2) => (Dim::Dim2D, [Capability::Shader; 2]),
            _ => (Dim::Dim3D, [Capability::Shader; 2]),
        };
        self.out.require(if is_storage { storage } else { sampled });
        let format = match (declared.has_format, declared.scalar, declared.signed) {
            (_, Scalar::I64, signed) => {
                self.out.require(Capability::Int64ImageEXT);
                if signed { ImageFormat::R64i } else { ImageFormat::R64ui }
            }
            (false, ..) => ImageFormat::Unknown,
            (true, Scalar::F32, _) => ImageFormat::R32f,
            (true, _, true) => ImageFormat::R32i,
            (true, _, false) => ImageFormat::R32ui,
        };
        let texel = self.out.type_with_sign(declared.scalar.times(1), declared.signed);
        let [depth, arrayed, multisampled] =
            [resource.usage.contains(Usage::COMPARISON), dimension.is_array(), dimension.is_multisampled()]
                .map(u32::from);
        self.out.shared_type(
            Op::TypeImage,
            &[texel, dim as u32, depth, arrayed, multisampled, 1 + u32::from(is_storage), format as u32],
        )
    }

    /// In Direct3D a barrier alone shows a group its own writes. In Vulkan the variable must be coherent too.
    pub(crate) fn decorate_coherence(&mut self) {
        let State { declared, aliases, .. } = &*self.descriptors;
        let first = declared.iter().enumerate().filter_map(|(index, declared)| Some((index, declared.as_ref()?)));
        for (index, declared) in first.chain(aliases.iter().map(|(&(index, _), alias)| (index, alias))) {
            let descriptor = &self.job.layout.descriptors[index];
            let resource = &self.module.interface.resources[descriptor.resource];
            let is_coherent =
                resource.flags.intersects(ResourceFlags::GLOBALLY_COHERENT | ResourceFlags::RASTERIZER_ORDERED)
                    || self.memory.fences_uavs && resource.usage.contains(Usage::READ | Usage::WRITE);
            if is_coherent && descriptor.binding.kind == BindingKind::Uav {
                self.out.decorate(declared.variable, Decoration::Coherent, &[]);
            }
            if resource.usage.contains(Usage::WRITE)
                && aliases.range((index, Scalar::Void)..(index + 1, Scalar::Void)).count() > 0
            {
                self.out.decorate(declared.variable, Decoration::Aliased, &[]);
            }
        }
    }
}
