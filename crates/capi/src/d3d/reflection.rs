//! `D3DReflect` and `ID3D12ShaderReflection`.

use std::ffi::c_void;

use dxshade::container::{Container, Signature, SignatureEntry, Tag};
use dxshade::reflection::{BindPoint, Features, Statistics};
use dxshade::{Dimension, Reflection};

use super::com::*;
use super::variables::{self, Buffer, NO_BUFFER, NO_VARIABLE, Name, Variable, describe, find_variable};
use crate::ffi::{self, Out, Text, put};

struct Shader {
    /// Without its constant buffers.
    reflection: Reflection,
    statistics: Statistics,
    creator: Option<Name>,
    buffers: Vec<Buffer>,
    /// Of the bind points.
    names: Vec<Name>,
    inputs: Parameters,
    outputs: Parameters,
    patch_constants: Parameters,
    feature_level: u32,
}

/// A signature. Each description points to the name beside it.
type Parameters = Vec<(Name, ParameterDesc)>;

type This = RefCounted<Shader>;

impl Interface for Shader {
    const IDS: &[Guid] = &[Guid(0x5a58_797d, 0xa72c, 0x478d, 0x8ba2_efc6_b0ef_e88e_u64.to_be_bytes())];
    const METHODS: &[Method] = methods![
        QueryInterface::<Self>,
        AddRef::<Self>,
        Release::<Self>,
        GetDesc,
        GetConstantBufferByIndex,
        GetConstantBufferByName,
        GetResourceBindingDesc,
        GetInputParameterDesc,
        GetOutputParameterDesc,
        GetPatchConstantParameterDesc,
        GetVariableByName,
        GetResourceBindingDescByName,
        GetMovInstructionCount,
        GetMovcInstructionCount,
        GetConversionInstructionCount,
        GetBitwiseInstructionCount,
        GetGSInputPrimitive,
        IsSampleFrequencyShader,
        GetNumInterfaceSlots,
        GetMinFeatureLevel,
        GetThreadGroupSize,
        GetRequiresFlags,
    ];
}

#[repr(C)]
struct ShaderDesc {
    version: u32,
    creator: Text,
    /// From `Flags` to `cTextureStoreInstructions`.
    words: [u32; 36],
}

#[repr(C)]
struct BindDesc {
    name: Text,
    input_type: u32,
    register: u32,
    count: u32,
    flags: u32,
    return_type: u32,
    dimension: u32,
    samples: u32,
    space: u32,
    id: u32,
}

#[derive(Clone, Copy)]
#[repr(C)]
struct ParameterDesc {
    semantic: Text,
    index: u32,
    register: u32,
    system_value: u32,
    component_type: u32,
    mask: u8,
    read_write_mask: u8,
    stream: u32,
    min_precision: u32,
}

/// By `D3D_SRV_DIMENSION`.
const DIMENSIONS: [Dimension; 12] = {
    use Dimension::*;
    [
        Unknown,
        Buffer,
        Texture1d,
        Texture1dArray,
        Texture2d,
        Texture2dArray,
        Texture2dMs,
        Texture2dMsArray,
        Texture3d,
        TextureCube,
        TextureCubeArray,
        RawBuffer,
    ]
};

impl Shader {
    fn new(code: &[u8]) -> dxshade::Result<Self> {
        let container = Container::parse(code)?;
        let mut reflection = dxshade::reflect(code, &Default::default())?;
        let signature = |which| container.signature(which).map(|entries| entries.iter().map(parameter).collect());
        Ok(Self {
            statistics: reflection.statistics.unwrap_or_default(),
            creator: reflection.creator.as_deref().map(Name::new),
            buffers: variables::buffers(std::mem::take(&mut reflection.constant_buffers)),
            names: reflection.bind_points.iter().map(|point| Name::new(&point.name)).collect(),
            inputs: signature(Signature::Input)?,
            outputs: signature(Signature::Output)?,
            patch_constants: signature(Signature::PatchConstant)?,
            feature_level: feature_level(&reflection, &container),
            reflection,
        })
    }

    fn desc(&self) -> ShaderDesc {
        let Reflection { stage, model, compile_flags, .. } = &self.reflection;
        let s = &self.statistics;
        ShaderDesc {
            version: (*stage as u32) << 16 | u32::from(model.major) << 4 | u32::from(model.minor),
            creator: self.creator.as_ref().map_or(Text::NULL, Name::text),
            words: [
                *compile_flags,
                self.buffers.len() as u32,
                self.names.len() as u32,
                self.inputs.len() as u32,
                self.outputs.len() as u32,
                s.instructions,
                s.temp_registers,
                s.temp_array_registers,
                s.defines,
                s.declarations,
                s.texture_samples,
                s.texture_loads,
                s.texture_comparisons,
                s.texture_biased_samples,
                s.texture_gradient_samples,
                s.float_instructions,
                s.int_instructions,
                s.uint_instructions,
                s.static_flow_control,
                s.dynamic_flow_control,
                s.macro_instructions,
                s.array_instructions,
                s.cut_instructions,
                s.emit_instructions,
                s.output_topology,
                s.max_output_vertices,
                s.input_primitive,
                self.patch_constants.len() as u32,
                s.geometry_instances,
                s.control_points,
                s.tessellator_primitive,
                s.tessellator_partitioning,
                s.tessellator_domain,
                s.barrier_instructions,
                s.atomic_instructions,
                s.store_instructions,
            ],
        }
    }

    fn bind_desc(&self, index: Option<usize>, out: Out<'_, BindDesc>) -> HResult {
        let desc = |index: usize| {
            let point @ &BindPoint { input_type, register, count, flags, space, id, .. } =
                &self.reflection.bind_points[index];
            let name = self.names[index].text();
            let samples = point.samples_or_stride;
            let return_type = point.return_type.map_or(0, |it| it as u32);
            let dimension = DIMENSIONS.iter().position(|&it| it == point.dimension).unwrap_or(0) as u32;
            BindDesc { name, input_type, register, count, flags, return_type, dimension, samples, space, id }
        };
        describe(index.filter(|&index| index < self.names.len()), out, desc).unwrap_or(E_INVALIDARG)
    }
}

fn parameter_desc(parameters: &Parameters, index: u32, out: Out<'_, ParameterDesc>) -> HResult {
    describe(parameters.get(index as usize), out, |&(_, desc)| desc).unwrap_or(E_INVALIDARG)
}

fn parameter(entry: &SignatureEntry<'_>) -> (Name, ParameterDesc) {
    let name = Name::new(entry.semantic);
    let &SignatureEntry { index, register, mask, read_write_mask, stream, .. } = entry;
    let desc = ParameterDesc {
        semantic: name.text(),
        index,
        register,
        system_value: entry.system_value as u32,
        component_type: entry.component as u32,
        mask,
        read_write_mask,
        stream,
        min_precision: entry.precision as u32,
    };
    (name, desc)
}

/// A `D3D_FEATURE_LEVEL`. Level 9 code of Shader Model 2.x, and not 2.0, is that of level 9.3.
fn feature_level(reflection: &Reflection, container: &Container<'_>) -> u32 {
    let word = |bytes: &[u8], offset: usize| Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?));
    // The chunk's fourth word is the offset of the code, which starts with its version.
    let level9 = container.find(Tag::AON9).and_then(|chunk| word(chunk.data, word(chunk.data, 12)? as usize));
    match (level9, reflection.model.major, reflection.model.minor) {
        (Some(version), ..) if version & 0xff == 0 => 0x9100,
        (Some(_), ..) => 0x9300,
        (None, 4, 0) => 0xa000,
        (None, 4, _) => 0xa100,
        _ if reflection.features.intersects(Features::UAVS_AT_EVERY_STAGE | Features::UAVS_64) => 0xb100,
        _ => 0xb000,
    }
}

winapi! {
    #[unsafe(no_mangle)]
    fn D3DReflect(data: *const u8, size: usize, id: Option<&Guid>, out: Out<*mut c_void>) -> HResult {
        hresult(|| {
            let code = unsafe { ffi::items(data, size) };
            let out = out.ok_or(E_INVALIDARG)?;
            if !code.starts_with(b"DXBC") {
                return Err(D3DERR_INVALIDCALL);
            }
            id.filter(|id| Shader::IDS.contains(id)).ok_or(E_INVALIDARG)?;
            out.write(RefCounted::hand_over(Shader::new(code).map_err(|_| E_FAIL)?).cast());
            Ok(())
        })
    }

    fn GetDesc(this: &This, out: Out<ShaderDesc>) -> HResult {
        describe(Some(&**this), out, Shader::desc).unwrap_or(E_FAIL)
    }

    fn GetConstantBufferByIndex(this: &This, index: u32) -> &Buffer {
        this.buffers.get(index as usize).unwrap_or(&NO_BUFFER)
    }

    fn GetConstantBufferByName(this: &This, name: Text) -> &Buffer {
        this.buffers.iter().find(|buffer| buffer.as_ref().is_some_and(|it| it.name.is(name))).unwrap_or(&NO_BUFFER)
    }

    fn GetResourceBindingDesc(this: &This, index: u32, out: Out<BindDesc>) -> HResult {
        this.bind_desc(Some(index as usize), out)
    }

    fn GetInputParameterDesc(this: &This, index: u32, out: Out<ParameterDesc>) -> HResult {
        parameter_desc(&this.inputs, index, out)
    }

    fn GetOutputParameterDesc(this: &This, index: u32, out: Out<ParameterDesc>) -> HResult {
        parameter_desc(&this.outputs, index, out)
    }

    fn GetPatchConstantParameterDesc(this: &This, index: u32, out: Out<ParameterDesc>) -> HResult {
        parameter_desc(&this.patch_constants, index, out)
    }

    fn GetVariableByName(this: &This, name: Text) -> &Variable {
        this.buffers.iter().find_map(|buffer| find_variable(buffer, name)).unwrap_or(&NO_VARIABLE)
    }

    fn GetResourceBindingDescByName(this: &This, name: Text, out: Out<BindDesc>) -> HResult {
        this.bind_desc(this.names.iter().position(|own| own.is(name)), out)
    }

    fn GetMovInstructionCount(this: &This) -> u32 {
        this.statistics.mov_instructions
    }

    fn GetMovcInstructionCount(this: &This) -> u32 {
        this.statistics.movc_instructions
    }

    fn GetConversionInstructionCount(this: &This) -> u32 {
        this.statistics.conversion_instructions
    }

    fn GetBitwiseInstructionCount(this: &This) -> u32 {
        this.statistics.bitwise_instructions
    }

    fn GetGSInputPrimitive(this: &This) -> u32 {
        this.reflection.geometry.as_ref().and_then(|state| state.input).map_or(0, |input| input.number())
    }

    fn IsSampleFrequencyShader(this: &This) -> u32 {
        this.reflection.pixel.as_ref().is_some_and(|state| state.per_sample).into()
    }

    fn GetNumInterfaceSlots(this: &This) -> u32 {
        let slots = this.reflection.class_linkage.iter().flat_map(|linkage| &linkage.slots);
        slots.map(|slots| slots.count).fold(0, u32::wrapping_add)
    }

    fn GetMinFeatureLevel(this: &This, out: Out<u32>) -> HResult {
        describe(Some(this.feature_level), out, |level| level).unwrap_or(E_INVALIDARG)
    }

    fn GetThreadGroupSize(this: &This, x: Out<u32>, y: Out<u32>, z: Out<u32>) -> u32 {
        let size = this.reflection.thread_group.unwrap_or_default();
        [x, y, z].into_iter().zip(size).for_each(|(out, extent)| put(out, extent));
        size.into_iter().fold(1, u32::wrapping_mul)
    }

    fn GetRequiresFlags(this: &This) -> u64 {
        // Here the bit of raw and structured buffers stands for early depth and stencil.
        let mut flags = this.reflection.features;
        let is_early = this.reflection.pixel.as_ref().is_some_and(|state| state.early_depth_stencil);
        flags.set(Features::RAW_AND_STRUCTURED_BUFFERS, is_early);
        flags.bits()
    }
}
