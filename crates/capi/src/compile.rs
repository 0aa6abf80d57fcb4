//! `vkd3d_shader_compile` and its kin: the route from each source type to each target.
//!
//! HLSL always goes by way of its bytecode, so that a scan of it describes exactly what is then translated.

use std::borrow::Cow;
use std::cell::Cell;
use std::ffi::{c_char, c_int};

use dxshade::container::{self, Container, Tag};
use dxshade::hlsl::Hlsl;
use dxshade::{Compiler, Dialect, ListingOptions, Options, Target};

use crate::abi::*;
use crate::environment::ENVIRONMENT;
use crate::ffi::{self, Code, Out, put};
use crate::messages::{Failure, Messages, Result, Status, call, required};
use crate::request::{Request, SourceType};
use crate::scan::Shader;
use crate::translate::translate;

#[unsafe(no_mangle)]
extern "C" fn vkd3d_shader_get_version(major: Out<u32>, minor: Out<u32>) -> *const c_char {
    put(major, 2);
    put(minor, 0);
    concat!("vkd3d-shader 2.0 (dxshade ", env!("CARGO_PKG_VERSION"), ")\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_shader_get_supported_source_types(count: Out<u32>) -> *const u32 {
    static TYPES: [u32; 6] = [source::TPF, source::HLSL, source::D3D_BYTECODE, source::DXIL, source::FX, source::TX];
    put(count, TYPES.len() as u32);
    TYPES.as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_shader_get_supported_target_types(source_type: u32, count: Out<u32>) -> *const u32 {
    let types = targets(source_type);
    put(count, types.len() as u32);
    if types.is_empty() { std::ptr::null() } else { types.as_ptr() }
}

fn targets(source_type: u32) -> &'static [u32] {
    SourceType::of(source_type).targets
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_shader_compile(info: Option<&CompileInfo>, out: Out<Code>, messages: Out<*const u8>) -> c_int {
    call(messages, |messages| {
        let out = required(out, "out")?.write(Code::EMPTY);
        let code = Request::serve(info, messages, compile)?;
        let is_binary = matches!(
            required(info, "compile_info")?.target_type,
            target::SPIRV | target::D3D_BYTECODE | target::TPF | target::FX
        );
        *out = if is_binary { Code::binary(code) } else { Code::text(code) };
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_shader_scan(info: Option<&CompileInfo>, messages: Out<*const u8>) -> c_int {
    call(messages, |messages| Request::serve(info, messages, scan).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_shader_preprocess(info: Option<&CompileInfo>, out: Out<Code>, messages: Out<*const u8>) -> c_int {
    call(messages, |messages| {
        let out = required(out, "out")?.write(Code::EMPTY);
        *out = Code::text(Request::serve(info, messages, preprocess)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vkd3d_shader_free_shader_code(code: Option<&Code>) {
    if let Some(code) = code {
        unsafe { ffi::free(code.start) }
    }
}

/// Lends out this thread's compiler. A call from within an include handler, or after a panic, gets a new one.
pub(crate) fn with_compiler<T>(job: impl FnOnce(&mut Compiler) -> T) -> T {
    thread_local!(static COMPILER: Cell<Option<Box<Compiler>>> = const { Cell::new(None) });
    let mut compiler = COMPILER.try_with(Cell::take).ok().flatten().unwrap_or_default();
    let result = job(&mut compiler);
    let _ = COMPILER.try_with(|kept| kept.set(Some(compiler)));
    result
}

fn compile(request: &Request<'_>, messages: &mut Messages) -> Result<Vec<u8>> {
    let CompileInfo { source_type, target_type, .. } = *request.info;
    if !targets(source_type).contains(&target_type) {
        return Err(Failure::argument(format_args!("source type {source_type} has no target type {target_type}")));
    }
    let code = bytecode(request, messages)?;
    if target_type == target::FX {
        let inside_container = Container::parse(&code).ok().and_then(|container| container.find(Tag::FX10));
        return Ok(inside_container.map_or(&code[..], |chunk| chunk.data).into());
    }
    let shader = Shader::new(request, &code);
    let scan = if shader.is_scan_wanted() { Some(shader.reflection()?) } else { None };
    let output = match target_type {
        target::D3D_BYTECODE | target::TPF => code.to_vec(),
        target::D3D_ASM => list(request, &code)?,
        _ => translate(request, &shader)?,
    };
    // Only now, since the caller need free nothing after a failure.
    if let Some(reflection) = scan {
        shader.answer(reflection);
    }
    Ok(output)
}

fn scan(request: &Request<'_>, messages: &mut Messages) -> Result<Vec<u8>> {
    let source_type = request.info.source_type;
    if !(source::TPF..=source::DXIL).contains(&source_type) {
        return Err(Failure::argument(format_args!("source type {source_type} cannot be scanned")));
    }
    let code = bytecode(request, messages)?;
    let shader = Shader::new(request, &code);
    shader.answer(shader.reflection()?);
    Ok(Vec::new())
}

fn preprocess(request: &Request<'_>, messages: &mut Messages) -> Result<Vec<u8>> {
    let output = dxshade::preprocess(request.source, &request.hlsl()?)?;
    messages.report(Ok(output.text.into()), &output.diagnostics)
}

fn bytecode<'a>(request: &Request<'a>, messages: &mut Messages) -> Result<Cow<'a, [u8]>> {
    match request.info.source_type {
        source::HLSL => compile_hlsl(request, messages).map(Cow::Owned),
        // The ABI passes an effect without the container that `fx_4` has.
        source::FX => request.bytecode().map(|code| match code {
            [_, 0x10, 0xff, 0xfe, ..] => container::build(&[(Tag::FX10, code)]).into(),
            _ => code.into(),
        }),
        _ => request.bytecode().map(Cow::Borrowed),
    }
}

/// The options with which either interface compiles HLSL.
pub(crate) fn to_bytecode(hlsl: Hlsl) -> Options {
    let mut options = Options::default();
    options.target = Target::Bytecode;
    options.hlsl = hlsl;
    options.code_only = true;
    options.verify = ENVIRONMENT.force_validation;
    options
}

fn compile_hlsl(request: &Request<'_>, messages: &mut Messages) -> Result<Vec<u8>> {
    let info = required(request.get::<HlslSourceInfo>(), "vkd3d_shader_hlsl_source_info")?;
    let mut options = to_bytecode(request.hlsl()?);
    options.hlsl.profile = required(info.profile.owned(), "profile")?;
    if let Some(entry) = info.entry_point.owned() {
        options.hlsl.entry = entry;
    }
    // vkd3d compiles for ps_1_x. In this mode FXC takes that for ps_2_0, and otherwise refuses it.
    options.hlsl.backwards_compatible |= options.hlsl.profile.starts_with("ps_1_");
    check_profile(&options.hlsl.profile, request.info.target_type)?;
    with_compiler(|compiler| {
        let result = compiler.compile(request.source, &options);
        messages.report(result, compiler.diagnostics()).map(|output| output.code)
    })
}

/// Each profile has one format, and the caller may not ask for another.
fn check_profile(profile: &str, target_type: u32) -> Result {
    let format = match profile.as_bytes() {
        [b'f', b'x', b'_' | b'.', ..] => target::FX,
        [_, _, b'_' | b'.', b'1'..=b'3', ..] => target::D3D_BYTECODE,
        [_, _, b'_' | b'.', b'4' | b'5', ..] | [b'r', b'o', b'o', b't', ..] => target::TPF,
        _ => return Err(Failure::new(Status::NotImplemented, format_args!("profile `{profile}` is not supported"))),
    };
    let is_format = matches!(target_type, target::D3D_BYTECODE | target::TPF | target::FX);
    if format != target_type && (is_format || format == target::FX) {
        return Err(Failure::argument(format_args!("profile `{profile}` does not give target type {target_type}")));
    }
    Ok(())
}

fn list(request: &Request<'_>, code: &[u8]) -> Result<Vec<u8>> {
    let flags = request.option(option::FORMATTING).unwrap_or(formatting::INDENT);
    let mut options = ListingOptions::default();
    options.dialect = Dialect::Vkd3d;
    options.ignore_checksum = true;
    options.colour = flags & formatting::COLOUR != 0;
    options.indent = flags & formatting::INDENT != 0;
    options.signatures = flags & formatting::IO_SIGNATURES != 0;
    Ok(dxshade::disassemble(code, &options)?.into())
}
