//! A `vkd3d_shader_compile_info`, with its options and its chain of structures.

use std::ptr::NonNull;

use dxshade::container::Tag;
use dxshade::hlsl::{Hlsl, Includes};

use crate::abi::*;
use crate::environment::{self, Dump, Level};
use crate::messages::{Failure, Messages, Result, Status, required};
use crate::{ffi, include};

/// One more than the greatest number of a structure or of an option.
const NUMBERS: usize = 17;

pub(crate) struct SourceType {
    /// Of its dumps.
    extension: &'static str,
    pub(crate) targets: &'static [u32],
}

impl SourceType {
    pub(crate) fn of(number: u32) -> Self {
        use target::{D3D_ASM, D3D_BYTECODE, FX, GLSL, MSL, SPIRV, SPIRV_TEXT, TPF};
        const FROM_BYTECODE: &[u32] = &[SPIRV, SPIRV_TEXT, D3D_ASM, GLSL, MSL];
        let (extension, targets): (_, &[u32]) = match number {
            source::TPF => ("dxbc", FROM_BYTECODE),
            source::HLSL => ("hlsl", &[SPIRV, SPIRV_TEXT, D3D_ASM, D3D_BYTECODE, TPF, GLSL, FX, MSL]),
            source::D3D_BYTECODE => ("d3dbc", FROM_BYTECODE),
            source::DXIL => ("dxil", FROM_BYTECODE),
            source::FX => ("fx", &[D3D_ASM]),
            source::TX => ("tx", &[D3D_ASM]),
            _ => ("bin", &[]),
        };
        Self { extension, targets }
    }
}

/// By target type.
const TARGET_EXTENSIONS: [&str; 9] = ["bin", "spv", "spv.s", "d3d.s", "d3dbc", "dxbc", "glsl", "fx", "msl"];

pub(crate) struct Request<'a> {
    pub(crate) info: &'a CompileInfo,
    pub(crate) source: &'a [u8],
    options: [Option<u32>; NUMBERS],
    /// The first structure of each kind.
    chain: [Option<NonNull<Link>>; NUMBERS],
}

impl<'a> Request<'a> {
    /// Options and structures that it does not know are ignored.
    fn new(info: &'a CompileInfo) -> Self {
        let source = match info.source_type {
            source::D3D_BYTECODE | source::TX => info.source.tokens(),
            _ => info.source.bytes(),
        };
        let mut request = Self { info, source, options: [None; _], chain: [None; _] };
        // SAFETY: the caller gives so many options.
        for &CompileOption { name, value } in unsafe { ffi::items(info.options, info.option_count as usize) } {
            if let Some(option) = request.options.get_mut(name as usize) {
                *option = Some(value);
            }
        }
        let mut next = info.link.next;
        while let Some(link) = NonNull::new(next) {
            let kind;
            // SAFETY: every chained structure starts with a link.
            Link { kind, next } = unsafe { link.read() };
            if let Some(first) = request.chain.get_mut(kind as usize) {
                first.get_or_insert(link);
            }
        }
        request
    }

    /// Checks the head of a request, and runs `job` on it.
    pub(crate) fn serve(
        info: Option<&'a CompileInfo>,
        messages: &mut Messages,
        job: impl FnOnce(&Self, &mut Messages) -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let info = required(info, "compile_info")?;
        if info.link.kind != CompileInfo::KIND {
            return Err(Failure::argument("`compile_info` is a structure of another type"));
        }
        let request = Self::new(info);
        // Some callers free these after a failure too.
        request.fill(|info: &mut ScanDescriptorInfo| info.descriptors = Default::default());
        request.fill(|info: &mut ScanSignatureInfo| info.signatures = Default::default());
        request.fill(|info: &mut ScanCombinedResourceSamplerInfo| info.combined_samplers = Default::default());
        messages.source_name = info.source_name.owned();
        messages.level = info.log_level;
        messages.warn_of_truncation = request.option(option::WARN_IMPLICIT_TRUNCATION) != Some(0);
        request.run_and_record(messages, job)
    }

    /// Writes the log and the copies that the environment asks for.
    fn run_and_record(
        &self,
        messages: &mut Messages,
        job: impl FnOnce(&Self, &mut Messages) -> Result<Vec<u8>>,
    ) -> Result<Vec<u8>> {
        let Self { info, source, .. } = self;
        let extension = SourceType::of(info.source_type).extension;
        if environment::is_logged(Level::Trace) {
            let summary = format!("{} bytes of {extension}, target {}", source.len(), info.target_type);
            environment::log(Level::Trace, &summary);
        }
        let Some(dump) = Dump::of(source, || self.get::<HlslSourceInfo>()?.profile.owned()) else {
            return job(self, messages);
        };
        dump.write(&format!("-source.{extension}"), source);
        let mut result = job(self, messages);
        match (&mut result, TARGET_EXTENSIONS.get(info.target_type as usize)) {
            (Ok(code), Some(extension)) if !code.is_empty() => dump.write(&format!("-target.{extension}"), code),
            (Err(failure), _) => messages.explain(failure),
            _ => {}
        }
        if !messages.text.is_empty() {
            dump.write(".log", messages.text.as_bytes());
        }
        result
    }

    pub(crate) fn option(&self, name: u32) -> Option<u32> {
        self.options[name as usize]
    }

    pub(crate) fn is_on(&self, name: u32) -> bool {
        self.has_flag(name, u32::MAX)
    }

    pub(crate) fn has_flag(&self, name: u32, flag: u32) -> bool {
        self.option(name).is_some_and(|value| value & flag != 0)
    }

    pub(crate) fn api_version(&self) -> u32 {
        self.option(option::API_VERSION).unwrap_or(api::V1_2)
    }

    pub(crate) fn has<T: Chained>(&self) -> bool {
        self.chain[T::KIND as usize].is_some()
    }

    /// A structure of input.
    pub(crate) fn get<T: Chained>(&self) -> Option<&'a T> {
        // SAFETY: a link of this kind starts a `T`, which outlives the call.
        self.chain[T::KIND as usize].map(|link| unsafe { link.cast().as_ref() })
    }

    /// Writes to a structure of output, if it is in the chain.
    pub(crate) fn fill<T: Chained>(&self, fill: impl FnOnce(&mut T)) {
        if let Some(link) = self.chain[T::KIND as usize] {
            // SAFETY: a link of this kind starts a `T`, which the ABI lets us write and `get` is never asked for.
            fill(unsafe { link.cast().as_mut() });
        }
    }

    /// The source, which is checked to be bytecode of the type that it claims. Its checksum needs no second look.
    pub(crate) fn bytecode(&self) -> Result<&'a [u8]> {
        let code = self.source;
        let tags: &[Tag] = match self.info.source_type {
            source::TPF => &[Tag::SHDR, Tag::SHEX],
            source::DXIL => &[Tag::DXIL],
            _ if code.starts_with(b"DXBC") => {
                return Err(Failure::new(Status::InvalidShader, "this source type takes no container"));
            }
            _ => return Ok(code),
        };
        let container = crate::container::open(code)?;
        match tags.iter().find_map(|&tag| container.find(tag)) {
            Some(_) => Ok(code),
            None => Err(Failure::argument("the container holds no code of the given source type")),
        }
    }

    /// How to read HLSL, apart from its profile and entry point. Includes are closed when the result is dropped.
    pub(crate) fn hlsl(&self) -> Result<Hlsl> {
        let mut hlsl = Hlsl::default();
        let preprocess = self.get::<PreprocessInfo>();
        hlsl.name = self.info.source_name.owned().unwrap_or_default();
        hlsl.defines = include::defines(preprocess.iter().flat_map(|info| info.macros.iter()));
        hlsl.includes = Some(preprocess.map_or_else(|| Ok(include::from_files()), includes)?);
        hlsl.row_major = self.option(option::PACK_MATRIX_ORDER) == Some(matrix_order::ROW_MAJOR);
        hlsl.backwards_compatible = self.has_flag(option::BACKWARD_COMPATIBILITY, compatibility::MAP_SEMANTIC_NAMES);
        hlsl.writable_uniforms = !self.has_flag(option::BACKWARD_COMPATIBILITY, compatibility::CONST_GLOBAL_UNIFORMS);
        hlsl.child_effect = self.is_on(option::CHILD_EFFECT);
        hlsl.keep_empty_buffers = self.is_on(option::INCLUDE_EMPTY_BUFFERS_IN_EFFECTS);
        hlsl.unbounded_tables = true;
        Ok(hlsl)
    }
}

fn includes(info: &PreprocessInfo) -> Result<Includes> {
    match (info.open_include, info.close_include) {
        (Some(open), Some(close)) => {
            Ok(include::through(include::Callbacks { open, close, context: info.include_context }))
        }
        (None, None) => Ok(include::from_files()),
        _ => Err(Failure::argument("the two include callbacks must be given together")),
    }
}
