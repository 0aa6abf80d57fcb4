//! Loading, storing, sampling and querying images.

use dxshade_base::Result;
use dxshade_ir::options::DescriptorType;
use dxshade_ir::{Flags, Inst, Op, Scalar, Type, Value};
use spirv::{Capability, ImageOperands, Op as Spv};

use crate::Writer;
use crate::assembly::Id;
use crate::descriptors::Selected;

/// The operands of an image instruction. Optional ones must be added in the order of their bits.
#[derive(Default)]
struct Operands {
    words: [Id; 10],
    count: usize,
    /// Where the mask of optional operands is, once there is one.
    mask: Option<usize>,
}

impl Operands {
    fn new(image: Id, coordinates: Id) -> Self {
        let mut operands = Self::default();
        operands.push(image);
        operands.push(coordinates);
        operands
    }

    fn push(&mut self, word: Id) {
        self.words[self.count] = word;
        self.count += 1;
    }

    fn optional(&mut self, kind: ImageOperands, id: Id) {
        let mask = *self.mask.get_or_insert(self.count);
        self.count = self.count.max(mask + 1);
        self.words[mask] |= kind.bits();
        self.push(id);
    }
}

/// The form of a read that also gives a residency code.
fn sparse(op: Spv) -> Spv {
    match op {
        Spv::ImageSampleImplicitLod => Spv::ImageSparseSampleImplicitLod,
        Spv::ImageSampleExplicitLod => Spv::ImageSparseSampleExplicitLod,
        Spv::ImageSampleDrefImplicitLod => Spv::ImageSparseSampleDrefImplicitLod,
        Spv::ImageSampleDrefExplicitLod => Spv::ImageSparseSampleDrefExplicitLod,
        Spv::ImageGather => Spv::ImageSparseGather,
        Spv::ImageDrefGather => Spv::ImageSparseDrefGather,
        Spv::ImageFetch => Spv::ImageSparseFetch,
        _ => Spv::ImageSparseRead,
    }
}

impl Writer<'_> {
    fn add_optional(&mut self, operands: &mut Operands, kind: ImageOperands, value: Value) {
        if value.is_some() {
            operands.optional(kind, self.id(value));
        }
    }

    fn image(&mut self, view: &Selected) -> Id {
        let loaded = self.load_descriptor(view);
        if view.declared.kind != DescriptorType::CombinedImageSampler {
            return loaded;
        }
        let image = self.out.op(Spv::Image, view.declared.image, &[loaded]);
        self.mark_non_uniform(image, view.non_uniform)
    }

    fn sampled_image(&mut self, inst: &Inst) -> Result<(Selected, Id)> {
        let texture_handle = inst.operand(0);
        let sampler_handle = inst.operand(1);
        let texture = self.select(texture_handle, sampler_handle)?;
        let (label, last_texture, last_sampler, last) = self.descriptors.last_sampled;
        if (label, last_texture, last_sampler) == (self.flow.label, texture_handle, sampler_handle) {
            return Ok((texture, last));
        }
        let mut sampled = self.load_descriptor(&texture);
        if texture.declared.kind != DescriptorType::CombinedImageSampler {
            let sampler = self.select(sampler_handle, Value::NONE)?;
            let operands = [sampled, self.load_descriptor(&sampler)];
            let ty = self.out.shared_type(Spv::TypeSampledImage, &[texture.declared.image]);
            sampled = self.out.op(Spv::SampledImage, ty, &operands);
            self.mark_non_uniform(sampled, texture.non_uniform || sampler.non_uniform);
        }
        self.descriptors.last_sampled = (self.flow.label, texture_handle, sampler_handle, sampled);
        Ok((texture, sampled))
    }

    /// Writes the read that computes `value`, which gives `ty`.
    fn read(&mut self, value: Value, op: Spv, view: &Selected, ty: Type, operands: &Operands) -> Id {
        let signed = view.declared.signed;
        let operands = &operands.words[..operands.count];
        let texel_type = self.out.type_with_sign(ty, signed);
        let texel = if self.module[value].flags.contains(Flags::FEEDBACK) {
            self.out.require(Capability::SparseResidency);
            let code_type = self.out.ty(Type::I32);
            let pair_type = self.out.shared_type(Spv::TypeStruct, &[code_type, texel_type]);
            let pair = self.out.op(sparse(op), pair_type, operands);
            let code = self.out.op(Spv::CompositeExtract, code_type, &[pair, 0]);
            let feedback = &mut self.memory.feedback;
            feedback.insert(feedback.partition_point(|&(read, _)| read < value), (value, code));
            self.out.op(Spv::CompositeExtract, texel_type, &[pair, 1])
        } else {
            self.out.op(op, texel_type, operands)
        };
        self.out.drop_sign(texel, ty, signed)
    }

    pub(crate) fn resident(&mut self, read: Value) -> Id {
        match self.memory.feedback.binary_search_by_key(&read, |&(value, _)| value) {
            Ok(index) => self.out.typed(Spv::ImageSparseTexelsResident, Type::BOOL, &[self.memory.feedback[index].1]),
            // Vulkan cannot tell for a storage buffer.
            Err(_) => self.out.scalar(Scalar::Bool, 1),
        }
    }

    fn fetch(&mut self, value: Value, view: &Selected, operands: &Operands) -> Id {
        let is_storage =
            matches!(view.declared.kind, DescriptorType::StorageImage | DescriptorType::StorageTexelBuffer);
        if is_storage && !view.declared.has_format {
            self.out.require(Capability::StorageImageReadWithoutFormat);
        }
        let op = if is_storage { Spv::ImageRead } else { Spv::ImageFetch };
        self.read(value, op, view, view.declared.scalar.times(4), operands)
    }

    pub(crate) fn load_texel(&mut self, value: Value, inst: &Inst) -> Result<Id> {
        let view = self.select(inst.operand(0), Value::NONE)?;
        let mut operands = Operands::new(self.image(&view), self.id(inst.operand(1)));
        let is_multisampled =
            self.module.resource(inst.operand(0)).is_some_and(|view| view.dimension.is_multisampled());
        let kind = if is_multisampled { ImageOperands::SAMPLE } else { ImageOperands::LOD };
        self.add_optional(&mut operands, kind, inst.operand(2));
        let texel = self.fetch(value, &view, &operands);
        if view.declared.scalar != Scalar::I64 {
            return Ok(texel);
        }
        // The code sees a texel of 64 bits as two words.
        let whole = self.extract(texel, Scalar::I64.times(4), 0);
        let words = self.out.typed(Spv::Bitcast, Scalar::I32.times(2), &[whole]);
        let rest = self.out.constant(Scalar::I32.times(2), [0, 1, 0, 0]);
        Ok(self.out.typed(Spv::CompositeConstruct, inst.ty, &[words, rest]))
    }

    pub(crate) fn store_texel(&mut self, inst: &Inst) -> Result<Id> {
        let view = self.select(inst.operand(0), Value::NONE)?;
        if !view.declared.has_format {
            self.out.require(Capability::StorageImageWriteWithoutFormat);
        }
        let image = self.image(&view);
        let coordinates = self.id(inst.operand(1));
        let mut texel = self.id(inst.operand(2));
        if view.declared.scalar == Scalar::I64 {
            let pair = self.out.typed(Spv::Bitcast, Scalar::I64.times(2), &[texel]);
            texel = self.out.typed(Spv::CompositeConstruct, Scalar::I64.times(4), &[pair, pair]);
        }
        let texel = self.out.add_sign(texel, view.declared.scalar.times(4), view.declared.signed);
        self.out.code.put(Spv::ImageWrite, &[image, coordinates, texel]);
        Ok(0)
    }

    /// A word of a raw or structured buffer that is bound as a texel buffer.
    pub(crate) fn access_word_of_image(
        &mut self,
        value: Value,
        buffer: &Selected,
        index: Id,
        stored: Option<Id>,
    ) -> Id {
        let (image, texel_type) = (self.image(buffer), Scalar::I32.times(4));
        let Some(word) = stored else {
            let texel = self.fetch(value, buffer, &Operands::new(image, index));
            return self.extract(texel, texel_type, 0);
        };
        let texel = self.out.typed(Spv::CompositeConstruct, texel_type, &[word; 4]);
        self.out.code.put(Spv::ImageWrite, &[image, index, texel]);
        0
    }

    pub(crate) fn sample(&mut self, value: Value, inst: &Inst) -> Result<Id> {
        let sampling = self.module.sampling(inst);
        let (texture, sampled) = self.sampled_image(inst)?;
        let mut operands = Operands::new(sampled, self.id(sampling.coordinates));
        let compares = sampling.reference.is_some();
        if compares {
            operands.push(self.id(sampling.reference));
        } else if inst.op == Op::Gather {
            operands.push(self.out.u32(inst.aux.into()));
        }
        let level = if inst.op == Op::Sample { ImageOperands::BIAS } else { ImageOperands::LOD };
        self.add_optional(&mut operands, level, sampling.level);
        self.add_optional(&mut operands, ImageOperands::GRAD, sampling.gradient_x);
        self.add_optional(&mut operands, ImageOperands::GRAD, sampling.gradient_y);
        self.add_offset(&mut operands, sampling.offset);
        self.add_optional(&mut operands, ImageOperands::MIN_LOD, sampling.min_level);
        if sampling.min_level.is_some() {
            self.out.require(Capability::MinLod);
        }
        let [plain, comparing] = match inst.op {
            Op::Sample => [Spv::ImageSampleImplicitLod, Spv::ImageSampleDrefImplicitLod],
            Op::Gather => [Spv::ImageGather, Spv::ImageDrefGather],
            _ => [Spv::ImageSampleExplicitLod, Spv::ImageSampleDrefExplicitLod],
        };
        Ok(self.read(value, if compares { comparing } else { plain }, &texture, inst.ty, &operands))
    }

    fn add_offset(&mut self, operands: &mut Operands, offset: Value) {
        let ty = self.module.ty(offset);
        match self.module.constant_bits(offset) {
            Some([0, 0, 0, 0]) => {}
            Some(bits) => {
                let lanes = usize::from(ty.lanes);
                let lane_type = self.out.type_with_sign(ty.lane(), true);
                let mut words = [self.out.type_with_sign(ty, true), 0, 0, 0, 0];
                (0..lanes).for_each(|lane| {
                    words[1 + lane] = self.out.shared_constant(Spv::Constant, &[lane_type, bits[lane] as u32])
                });
                let id = if lanes == 1 {
                    words[1]
                } else {
                    self.out.shared_constant(Spv::ConstantComposite, &words[..=lanes])
                };
                operands.optional(ImageOperands::CONST_OFFSET, id);
            }
            None if offset.is_some() => {
                self.out.require(Capability::ImageGatherExtended);
                let id = self.id(offset);
                operands.optional(ImageOperands::OFFSET, self.out.add_sign(id, ty, true));
            }
            None => {}
        }
    }

    pub(crate) fn query(&mut self, inst: &Inst) -> Result<Id> {
        let (op, operands): (Spv, &[Id]) = if inst.op == Op::LevelOfDetail {
            (Spv::ImageQueryLod, &[self.sampled_image(inst)?.1, self.id(inst.operand(2))])
        } else {
            let view = self.select(inst.operand(0), Value::NONE)?;
            if view.declared.kind == DescriptorType::StorageBuffer {
                let view = self.select_as(inst.operand(0), if inst.aux == 0 { Scalar::I32 } else { Scalar::I16 })?;
                let block = self.point_at_descriptor(&view);
                return Ok(self.out.typed(Spv::ArrayLength, inst.ty, &[block, 0]));
            }
            let image = self.image(&view);
            match inst.op {
                Op::LevelCount => (Spv::ImageQueryLevels, &[image]),
                Op::SampleCount => (Spv::ImageQuerySamples, &[image]),
                _ if inst.operand(1).is_some() => (Spv::ImageQuerySizeLod, &[image, self.id(inst.operand(1))]),
                _ => (Spv::ImageQuerySize, &[image]),
            }
        };
        self.out.require(Capability::ImageQuery);
        Ok(self.out.typed(op, inst.ty, operands))
    }
}
