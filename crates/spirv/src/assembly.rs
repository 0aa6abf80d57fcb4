//! A SPIR-V module in the making: a buffer of words for each section, and the types and constants declared so far.

use dxshade_base::Result;
use dxshade_ir::{Scalar, Type};
use rustc_hash::FxHashMap;
use spirv::{Capability, Decoration, GlslStd450Op, Op, StorageClass};

use crate::section::{Section, head};
use crate::{Environment, errors};

pub(crate) type Id = u32;

pub(crate) const MAIN: Id = 1;
/// The id of the imported `GLSL.std.450`.
const EXTENDED_SET: Id = 2;
const MAX_ID: Id = 0x3f_ffff;
/// An instruction's length has 16 bits.
pub(crate) const MAX_OPERANDS: usize = 0xffff - 3;

pub(crate) const V1_3: u32 = 0x1_0300;
pub(crate) const V1_4: u32 = 0x1_0400;
pub(crate) const V1_5: u32 = 0x1_0500;
const V1_6: u32 = 0x1_0600;
pub(crate) const NEVER_CORE: u32 = u32::MAX;

/// The extension that a capability needs, and the version of SPIR-V from which it does not.
fn extension(capability: Capability) -> Option<(&'static str, u32)> {
    use Capability::*;
    Some(match capability {
        DrawParameters => ("SPV_KHR_shader_draw_parameters", V1_3),
        StorageInputOutput16 | StorageBuffer16BitAccess => ("SPV_KHR_16bit_storage", V1_3),
        DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve | RoundingModeRTE => {
            ("SPV_KHR_float_controls", V1_4)
        }
        DemoteToHelperInvocation => ("SPV_EXT_demote_to_helper_invocation", V1_6),
        ShaderViewportIndexLayerEXT => ("SPV_EXT_shader_viewport_index_layer", NEVER_CORE),
        StencilExportEXT => ("SPV_EXT_shader_stencil_export", NEVER_CORE),
        FragmentFullyCoveredEXT => ("SPV_EXT_fragment_fully_covered", NEVER_CORE),
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT => {
            ("SPV_EXT_fragment_shader_interlock", NEVER_CORE)
        }
        MultiView => ("SPV_KHR_multiview", V1_3),
        FragmentBarycentricKHR => ("SPV_KHR_fragment_shader_barycentric", NEVER_CORE),
        FragmentShadingRateKHR => ("SPV_KHR_fragment_shading_rate", NEVER_CORE),
        Int64ImageEXT => ("SPV_EXT_shader_image_int64", NEVER_CORE),
        ComputeDerivativeGroupQuadsKHR | ComputeDerivativeGroupLinearKHR => {
            ("SPV_KHR_compute_shader_derivatives", NEVER_CORE)
        }
        RawAccessChainsNV => ("SPV_NV_raw_access_chains", NEVER_CORE),
        _ if (ShaderNonUniform..=StorageTexelBufferArrayNonUniformIndexing).contains(&capability) => {
            ("SPV_EXT_descriptor_indexing", V1_5)
        }
        _ => return None,
    })
}

/// Ids that are needed too often to look up by hash; 0 until declared.
struct Known {
    types: [Id; Type::COUNT],
    small_numbers: [Id; 128],
    /// The constants 0 and 1 of each float type.
    unit_ranges: [[Id; 2]; Type::COUNT],
    /// Recent pointer types, by what they point at and its class.
    pointers: [(u32, Id); 64],
}

impl Default for Known {
    fn default() -> Self {
        Self { types: [0; _], small_numbers: [0; _], unit_ranges: [[0; 2]; _], pointers: [(0, 0); _] }
    }
}

#[derive(Default)]
pub(crate) struct Assembly {
    pub(crate) version: u32,
    next_id: Id,
    capabilities: Vec<Capability>,
    extensions: Vec<&'static str>,
    uses_extended_set: bool,
    /// The variables that the entry point lists.
    pub(crate) interface: Vec<Id>,
    preamble: Section,
    pub(crate) entry_point: Section,
    names: Section,
    annotations: Section,
    pub(crate) globals: Section,
    /// The start of the function, up to its last variable.
    pub(crate) locals: Section,
    pub(crate) code: Section,
    known: Known,
    /// Other declarations, by opcode and operands.
    declared: FxHashMap<(u128, u128), Id>,
}

impl Assembly {
    pub(crate) fn reset(&mut self, environment: Environment) {
        self.version = match environment {
            Environment::OpenGl4_5 | Environment::Vulkan1_0 => 0x1_0000,
            Environment::Vulkan1_1 => V1_3,
            Environment::Vulkan1_2 => V1_5,
            Environment::Vulkan1_3 => V1_6,
        };
        self.next_id = EXTENDED_SET + 1;
        self.capabilities.clear();
        self.extensions.clear();
        self.uses_extended_set = false;
        self.interface.clear();
        self.sections().into_iter().for_each(Section::clear);
        self.known = Known::default();
        self.declared.clear();
        self.declared.reserve(24);
        self.capabilities.push(Capability::Shader);
    }

    fn sections(&mut self) -> [&mut Section; 7] {
        let Self { preamble, entry_point, names, annotations, globals, locals, code, .. } = self;
        [preamble, entry_point, names, annotations, globals, locals, code]
    }

    pub(crate) fn finish(&mut self) -> Result<Vec<u8>> {
        if self.next_id > MAX_ID {
            return Err(errors::too_large("values"));
        }
        self.preamble.extend(&[spirv::MAGIC_NUMBER, self.version, 0, self.next_id, 0]);
        self.capabilities.iter().for_each(|&capability| self.preamble.put(Op::Capability, &[capability as u32]));
        self.extensions.iter().for_each(|name| self.preamble.put_string(Op::Extension, &[], name, &[]));
        if self.uses_extended_set {
            self.preamble.put_string(Op::ExtInstImport, &[EXTENDED_SET], "GLSL.std.450", &[]);
        }
        self.preamble
            .put(Op::MemoryModel, &[spirv::AddressingModel::Logical as u32, spirv::MemoryModel::GLSL450 as u32]);

        Ok(self.sections().map(|section| section.bytes()).concat())
    }

    #[inline(always)]
    pub(crate) fn new_id(&mut self) -> Id {
        self.next_id += 1;
        self.next_id - 1
    }

    #[inline]
    pub(crate) fn require(&mut self, capability: Capability) {
        if capability != Capability::Shader && !self.capabilities.contains(&capability) {
            self.add_capability(capability);
        }
    }

    fn add_capability(&mut self, capability: Capability) {
        self.capabilities.push(capability);
        if let Some((name, core_from)) = extension(capability) {
            self.require_extension(name, core_from);
        }
    }

    pub(crate) fn require_extension(&mut self, name: &'static str, core_from: u32) {
        if self.version < core_from && !self.extensions.contains(&name) {
            self.extensions.push(name);
        }
    }

    pub(crate) fn has_type(&self, scalar: Scalar) -> bool {
        self.known.types[scalar.times(1).index()] != 0
    }

    pub(crate) fn name(&mut self, id: Id, name: &str) {
        // A name ends at a NUL, and has to fit an instruction.
        let name = name.split('\0').next().unwrap_or_default();
        self.names.put_string(Op::Name, &[id], &name[..name.floor_char_boundary(1024)], &[]);
    }

    #[inline(always)]
    pub(crate) fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.annotations.put_two(Op::Decorate, &[id, decoration as u32], operands);
    }

    pub(crate) fn set_offset(&mut self, structure: Id, member: u32, offset: u32) {
        self.annotations.put(Op::MemberDecorate, &[structure, member, Decoration::Offset as u32, offset]);
    }

    /// A member of a constant buffer, or of a structure in one.
    pub(crate) fn describe_member(&mut self, structure: Id, member: u32, name: &str, offset: u32, is_matrix: bool) {
        self.names.put_string(Op::MemberName, &[structure, member], &name[..name.floor_char_boundary(1024)], &[]);
        self.set_offset(structure, member, offset);
        if is_matrix {
            self.annotations.put(Op::MemberDecorate, &[structure, member, Decoration::ColMajor as u32]);
            self.annotations.put(Op::MemberDecorate, &[structure, member, Decoration::MatrixStride as u32, 16]);
        }
    }

    /// An instruction of the function that has a result.
    #[inline(always)]
    pub(crate) fn op(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.code.put_two(op, &[ty, id], operands);
        id
    }

    /// Likewise, with a type of the IR.
    #[inline(always)]
    pub(crate) fn typed(&mut self, op: Op, ty: Type, operands: &[u32]) -> Id {
        let ty = self.ty(ty);
        self.op(op, ty, operands)
    }

    /// Likewise, with only the first `count` of its operands.
    #[inline(always)]
    pub(crate) fn core(&mut self, op: Op, ty: Type, [a, b, c, d]: [Id; 4], count: usize) -> Id {
        let (ty, id) = (self.ty(ty), self.new_id());
        self.code.put_padded([head(op, 3 + count), ty, id, a, b, c, d]);
        id
    }

    #[inline(always)]
    pub(crate) fn shuffle(&mut self, ty: Type, [first, second]: [Id; 2], [x, y, z, w]: [u32; 4]) -> Id {
        let (type_id, id) = (self.ty(ty), self.new_id());
        self.code.put_padded([
            head(Op::VectorShuffle, 5 + usize::from(ty.lanes)),
            type_id,
            id,
            first,
            second,
            x,
            y,
            z,
            w,
        ]);
        id
    }

    #[inline(always)]
    pub(crate) fn extended(&mut self, op: GlslStd450Op, ty: Type, [a, b, c, _]: [Id; 4], count: usize) -> Id {
        self.uses_extended_set = true;
        let (ty, id) = (self.ty(ty), self.new_id());
        self.code.put_padded([head(Op::ExtInst, 5 + count), ty, id, EXTENDED_SET, op as u32, a, b, c]);
        id
    }

    /// Likewise, with its first word worked out already. If `extended` is not 0, it is an `OpExtInst` of that number.
    #[inline(always)]
    pub(crate) fn prepared(&mut self, head: u32, extended: u32, ty: Type, [a, b, c, d]: [Id; 4]) -> Id {
        let (ty, id) = (self.ty(ty), self.new_id());
        if extended == 0 {
            self.code.put_padded([head, ty, id, a, b, c, d]);
        } else {
            self.uses_extended_set = true;
            self.code.put_padded([head, ty, id, EXTENDED_SET, extended, a, b, c]);
        }
        id
    }

    /// An instruction outside the function that has a result.
    #[inline(always)]
    pub(crate) fn global(&mut self, op: Op, ty: Id, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.globals.put_two(op, &[ty, id], operands);
        id
    }

    pub(crate) fn variable(&mut self, class: StorageClass, pointee: Id, initializer: Option<Id>) -> Id {
        let (pointer, id) = (self.pointer(class, pointee), self.new_id());
        let section = if class == StorageClass::Function { &mut self.locals } else { &mut self.globals };
        let length = 4 + usize::from(initializer.is_some());
        section.put_padded([head(Op::Variable, length), pointer, id, class as u32, initializer.unwrap_or(0)]);
        let is_listed = matches!(class, StorageClass::Input | StorageClass::Output) || self.version >= V1_4;
        if is_listed && class != StorageClass::Function {
            self.interface.push(id);
        }
        id
    }

    /// What `declare` made the first time that it was asked for under this key: an opcode and up to seven words.
    #[inline(always)]
    pub(crate) fn once(&mut self, op: Op, operands: &[u32], declare: impl FnOnce(&mut Self) -> Id) -> Id {
        let (head, tail) = operands.split_at(operands.len().min(3));
        let pack = |start, words: &[u32]| words.iter().fold(start, |key, &word| key << 32 | u128::from(word));
        let key = (pack(u128::from(op as u32 | (operands.len() as u32) << 16), head), pack(0, tail));
        if let Some(&id) = self.declared.get(&key) {
            return id;
        }
        let id = declare(self);
        self.declared.insert(key, id);
        id
    }

    /// A type that is distinct from any other, so that it can have decorations of its own.
    #[inline(always)]
    pub(crate) fn new_type(&mut self, op: Op, operands: &[u32]) -> Id {
        let id = self.new_id();
        self.globals.put_two(op, &[id], operands);
        id
    }

    #[inline(always)]
    pub(crate) fn shared_type(&mut self, op: Op, operands: &[u32]) -> Id {
        self.once(op, operands, |out| out.new_type(op, operands))
    }

    /// Integers are unsigned.
    #[inline(always)]
    pub(crate) fn ty(&mut self, ty: Type) -> Id {
        match self.known.types[ty.index()] {
            0 => self.declare_type(ty),
            id => id,
        }
    }

    #[cold]
    fn declare_type(&mut self, ty: Type) -> Id {
        let capability = match ty.scalar {
            Scalar::I16 => Capability::Int16,
            Scalar::I64 => Capability::Int64,
            Scalar::F16 => Capability::Float16,
            Scalar::F64 => Capability::Float64,
            _ => Capability::Shader,
        };
        self.require(capability);
        let id = match ty.scalar {
            _ if ty.lanes > 1 => {
                let lane = self.ty(ty.lane());
                self.new_type(Op::TypeVector, &[lane, ty.lanes.into()])
            }
            Scalar::Bool => self.new_type(Op::TypeBool, &[]),
            scalar if scalar.is_int() => self.new_type(Op::TypeInt, &[scalar.bits(), 0]),
            scalar if scalar.is_float() => self.new_type(Op::TypeFloat, &[scalar.bits()]),
            _ => self.new_type(Op::TypeVoid, &[]),
        };
        self.known.types[ty.index()] = id;
        id
    }

    /// Where a value meets a format or another stage, its sign matters.
    #[inline]
    pub(crate) fn type_with_sign(&mut self, ty: Type, signed: bool) -> Id {
        if signed { self.signed_type(ty) } else { self.ty(ty) }
    }

    #[cold]
    fn signed_type(&mut self, ty: Type) -> Id {
        self.ty(ty.lane());
        let lane = self.shared_type(Op::TypeInt, &[ty.scalar.bits(), 1]);
        if ty.lanes == 1 { lane } else { self.shared_type(Op::TypeVector, &[lane, ty.lanes.into()]) }
    }

    /// A value of the IR's type as [`type_with_sign`](Self::type_with_sign) has it.
    #[inline]
    pub(crate) fn add_sign(&mut self, id: Id, ty: Type, signed: bool) -> Id {
        if !signed {
            return id;
        }
        let ty = self.signed_type(ty);
        self.op(Op::Bitcast, ty, &[id])
    }

    #[inline]
    pub(crate) fn drop_sign(&mut self, id: Id, ty: Type, signed: bool) -> Id {
        if signed { self.typed(Op::Bitcast, ty, &[id]) } else { id }
    }

    /// SPIR-V lets a pointer type be declared twice, so it does no harm that one may evict another.
    #[inline]
    pub(crate) fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        let key = pointee << 8 | class as u32;
        let slot = (pointee + 11 * class as u32) as usize % self.known.pointers.len();
        if self.known.pointers[slot].0 != key {
            self.known.pointers[slot] = (key, self.new_type(Op::TypePointer, &[class as u32, pointee]));
        }
        self.known.pointers[slot].1
    }

    pub(crate) fn array(&mut self, element: Id, length: u32) -> Id {
        let length = self.u32(length);
        self.shared_type(Op::TypeArray, &[element, length])
    }

    /// A pointer into `base`, or `base` itself if there are no indices.
    #[inline]
    pub(crate) fn chain(&mut self, class: StorageClass, pointee: Id, base: Id, indices: &[Id]) -> Id {
        if indices.is_empty() {
            return base;
        }
        let (pointer, id) = (self.pointer(class, pointee), self.new_id());
        self.code.put_two(Op::AccessChain, &[pointer, id, base], indices);
        id
    }

    #[inline(always)]
    pub(crate) fn u32(&mut self, number: u32) -> Id {
        match self.known.small_numbers.get(number as usize) {
            Some(&id) if id != 0 => id,
            _ => self.scalar(Scalar::I32, number.into()),
        }
    }

    pub(crate) fn scalar(&mut self, scalar: Scalar, bits: u64) -> Id {
        self.once(Op::Constant, &[scalar as u32, bits as u32, (bits >> 32) as u32], |out| out.new_scalar(scalar, bits))
    }

    /// For the IR's constants, which are nearly always distinct: only small numbers are looked up.
    #[inline(always)]
    pub(crate) fn new_scalar(&mut self, scalar: Scalar, bits: u64) -> Id {
        let small = (scalar == Scalar::I32 && bits < self.known.small_numbers.len() as u64).then_some(bits as usize);
        if let Some(id @ 1..) = small.map(|small| self.known.small_numbers[small]) {
            return id;
        }
        let ty = self.ty(scalar.times(1));
        let id = match scalar {
            Scalar::F32 | Scalar::I32 | Scalar::F16 | Scalar::I16 => self.global(Op::Constant, ty, &[bits as u32]),
            Scalar::Bool => self.global(if bits == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, ty, &[]),
            _ => self.global(Op::Constant, ty, &[bits as u32, (bits >> 32) as u32]),
        };
        if let Some(small) = small {
            self.known.small_numbers[small] = id;
        }
        id
    }

    /// A vector of constants that have been declared.
    #[inline(always)]
    pub(crate) fn new_vector(&mut self, ty: Type, [x, y, z, w]: [Id; 4]) -> Id {
        let (type_id, id) = (self.ty(ty), self.new_id());
        self.globals.put_padded([head(Op::ConstantComposite, 3 + usize::from(ty.lanes)), type_id, id, x, y, z, w]);
        id
    }

    pub(crate) fn constant(&mut self, ty: Type, bits: [u64; 4]) -> Id {
        let lanes = usize::from(ty.lanes);
        let mut words = [self.ty(ty), 0, 0, 0, 0];
        if lanes > 1 && bits[..lanes].iter().all(|&bits| bits == 0) {
            return self.null(words[0]);
        }
        (0..lanes).for_each(|lane| words[1 + lane] = self.scalar(ty.scalar, bits[lane]));
        if lanes == 1 { words[1] } else { self.shared_constant(Op::ConstantComposite, &words[..=lanes]) }
    }

    /// The floats 0 and 1.
    #[inline]
    pub(crate) fn unit_range(&mut self, ty: Type) -> [Id; 2] {
        if self.known.unit_ranges[ty.index()] == [0; 2] {
            let one = match ty.scalar {
                Scalar::F16 => 0x3c00,
                Scalar::F32 => 1f32.to_bits().into(),
                _ => 1f64.to_bits(),
            };
            self.known.unit_ranges[ty.index()] = [self.constant(ty, [0; 4]), self.constant(ty, [one; 4])];
        }
        self.known.unit_ranges[ty.index()]
    }

    pub(crate) fn null(&mut self, ty: Id) -> Id {
        self.shared_constant(Op::ConstantNull, &[ty])
    }

    /// `words` are the type, then the operands.
    pub(crate) fn shared_constant(&mut self, op: Op, words: &[u32]) -> Id {
        self.once(op, words, |out| out.global(op, words[0], &words[1..]))
    }
}
