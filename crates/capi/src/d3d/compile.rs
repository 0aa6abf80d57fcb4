//! `D3DCompile`, `D3DPreprocess` and `D3DDisassemble`.

use std::fmt::Write;
use std::ptr;

use dxshade::ListingOptions;
use dxshade::hlsl::{Diagnostic, FlowControl, Hlsl, Severity};
use dxshade::root_signature::Version;

use super::blob::{Blob, BlobOut};
use super::com::*;
use crate::abi::{Macro, numbers};
use crate::compile::{to_bytecode, with_compiler};
use crate::environment::Dump;
use crate::ffi::{self, Code, Text, put};
use crate::include::{self, Handler};
use crate::messages::{TRUNCATION, is_not_implemented};

/// The 47 of `d3dcompiler_47.dll`. A caller may ask for the behaviour of an earlier one.
const LATEST_VERSION: u32 = 47;

// Microsoft's flags, without `D3DCOMPILE_` or `D3D_DISASM_`.
numbers! {
    flag {
        PACK_MATRIX_ROW_MAJOR = 0x8, AVOID_FLOW_CONTROL = 0x200, PREFER_FLOW_CONTROL = 0x400,
        ENABLE_BACKWARDS_COMPATIBILITY = 0x1000, IEEE_STRICTNESS = 0x2000, WARNINGS_ARE_ERRORS = 0x4_0000,
        ENABLE_UNBOUNDED_DESCRIPTOR_TABLES = 0x10_0000
    }
    effect_flag { CHILD_EFFECT = 0x1, ALLOW_SLOW_OPS = 0x2, FORCE_ROOT_SIGNATURE_1_0 = 0x10 }
    listing_flag { ENABLE_INSTRUCTION_NUMBERING = 0x4, ENABLE_INSTRUCTION_OFFSET = 0x20, PRINT_HEX_LITERALS = 0x80 }
}

winapi! {
    #[unsafe(no_mangle)]
    fn D3DCompile(
        data: *const u8, size: usize, name: Text, macros: *const Macro, include: Include, entry: Text, profile: Text,
        flags: u32, effect_flags: u32, shader: BlobOut, messages: BlobOut,
    ) -> HResult {
        D3DCompile2(
            data, size, name, macros, include, entry, profile, flags, effect_flags, 0, ptr::null(), 0, shader, messages,
        )
    }

    #[unsafe(no_mangle)]
    fn D3DCompile2(
        data: *const u8, size: usize, name: Text, macros: *const Macro, include: Include, entry: Text, profile: Text,
        flags: u32, effect_flags: u32, secondary_flags: u32, secondary: *const u8, secondary_size: usize,
        shader: BlobOut, messages: BlobOut,
    ) -> HResult {
        D3DCompile2VKD3D(
            data, size, name, macros, include, entry, profile, flags, effect_flags, secondary_flags, secondary,
            secondary_size, shader, messages, LATEST_VERSION,
        )
    }

    #[unsafe(no_mangle)]
    fn D3DCompile2VKD3D(
        data: *const u8, size: usize, name: Text, macros: *const Macro, include: Include, entry: Text, profile: Text,
        flags: u32, effect_flags: u32, secondary_flags: u32, _secondary: *const u8, _secondary_size: usize,
        shader: BlobOut, messages: BlobOut, version: u32,
    ) -> HResult {
        let mut code = ptr::null_mut();
        let status = respond(messages, |messages| {
            if secondary_flags != 0 {
                *messages += "error: templates of UAV slots are not supported\n";
                return Err(E_NOTIMPL);
            }
            let mut options = to_bytecode(source(name, macros, include));
            options.hlsl.profile = profile.owned().filter(|profile| !profile.is_empty()).ok_or(E_INVALIDARG)?;
            options.hlsl.entry = entry.owned().unwrap_or(options.hlsl.entry);
            apply_flags(&mut options.hlsl, flags, effect_flags, version);
            let text = unsafe { ffi::items(data, size) };
            if let Some(dump) = Dump::of(text, || profile.owned()) {
                dump.write("-source.hlsl", text);
            }
            with_compiler(|compiler| {
                let result = compiler.compile(text, &options);
                let is_shown = |it: &&Diagnostic| version >= 42 || it.code().number() != TRUNCATION;
                let output = report(messages, result, compiler.diagnostics().iter().filter(is_shown))?;
                code = if shader.is_some() { Blob::binary(output.code) } else { ptr::null_mut() };
                Ok(())
            })
        });
        put(shader, code);
        status
    }

    #[unsafe(no_mangle)]
    fn D3DPreprocess(
        data: *const u8, size: usize, name: Text, macros: *const Macro, include: Include,
        text: BlobOut, messages: BlobOut,
    ) -> HResult {
        respond(messages, |messages| {
            let result = dxshade::preprocess(unsafe { ffi::items(data, size) }, &source(name, macros, include));
            let diagnostics = result.as_ref().map_or(Vec::new(), |output| output.diagnostics.clone());
            let output = report(messages, result, &diagnostics)?;
            // Unlike `D3DCompile`, it leaves its output alone after a failure.
            text.ok_or(E_INVALIDARG)?.write(Blob::text(output.text));
            Ok(())
        })
    }

    #[unsafe(no_mangle)]
    fn D3DDisassemble(data: *const u8, size: usize, flags: u32, comments: Text, out: BlobOut) -> HResult {
        hresult(|| {
            let out = out.ok_or(E_INVALIDARG)?;
            let code = unsafe { ffi::items(data, size) };
            let mut options = ListingOptions::default();
            options.instruction_numbers = flags & listing_flag::ENABLE_INSTRUCTION_NUMBERING != 0;
            options.offsets = flags & listing_flag::ENABLE_INSTRUCTION_OFFSET != 0;
            options.hexadecimal = flags & listing_flag::PRINT_HEX_LITERALS != 0;
            let refusal = if code.is_empty() { E_INVALIDARG } else { E_FAIL };
            let listing = dxshade::disassemble(code, &options).map_err(|_| refusal)?;
            out.write(Blob::text(comments.owned().unwrap_or_default() + &listing));
            Ok(())
        })
    }
}

/// The blob of messages is null unless there is something to put in it.
fn respond(messages: BlobOut, job: impl FnOnce(&mut String) -> Result) -> HResult {
    let mut text = String::new();
    let status = hresult(|| job(&mut text));
    let text = Some(text).filter(|text| !text.is_empty() && messages.is_some());
    put(messages, text.map_or(ptr::null_mut(), Blob::text));
    status
}

fn report<'a, T>(
    messages: &mut String,
    result: dxshade::Result<T>,
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
) -> Result<T> {
    let mut is_explained = false;
    for diagnostic in diagnostics {
        is_explained |= diagnostic.severity() == Severity::Error;
        let _ = writeln!(messages, "{diagnostic}");
    }
    result.map_err(|error| {
        if !is_explained {
            let _ = writeln!(messages, "error {error}");
        }
        if is_not_implemented(&error) { E_NOTIMPL } else { E_FAIL }
    })
}

/// `macros` is null, or ends in one that has no name.
fn source(name: Text, macros: *const Macro, include: Include) -> Hlsl {
    let mut hlsl = Hlsl::default();
    // SAFETY: none is read past the one that has no name.
    let macros = (0..).map_while(|index| unsafe { ffi::items(macros, index + 1) }.last());
    hlsl.defines = include::defines(macros.take_while(|it| it.name.bytes().is_some()));
    hlsl.name = name.owned().unwrap_or_default();
    hlsl.includes = match include.0.addr() {
        0 => None,
        STANDARD_FILE_INCLUDE => Some(include::from_files()),
        _ => Some(include::through(include)),
    };
    hlsl
}

fn apply_flags(hlsl: &mut Hlsl, flags: u32, effect_flags: u32, version: u32) {
    hlsl.row_major = flags & flag::PACK_MATRIX_ROW_MAJOR != 0;
    hlsl.backwards_compatible = flags & flag::ENABLE_BACKWARDS_COMPATIBILITY != 0;
    hlsl.ieee_strict = flags & flag::IEEE_STRICTNESS != 0;
    hlsl.warnings_are_errors = flags & flag::WARNINGS_ARE_ERRORS != 0;
    hlsl.unbounded_tables = flags & flag::ENABLE_UNBOUNDED_DESCRIPTOR_TABLES != 0;
    hlsl.child_effect = effect_flags & effect_flag::CHILD_EFFECT != 0;
    hlsl.slow_effect = effect_flags & effect_flag::ALLOW_SLOW_OPS != 0;
    if effect_flags & effect_flag::FORCE_ROOT_SIGNATURE_1_0 != 0 {
        hlsl.root_signature_version = Version::V1_0;
    }
    hlsl.flow_control = match flags & (flag::AVOID_FLOW_CONTROL | flag::PREFER_FLOW_CONTROL) {
        flag::AVOID_FLOW_CONTROL => FlowControl::Avoid,
        flag::PREFER_FLOW_CONTROL => FlowControl::Prefer,
        _ => FlowControl::Automatic,
    };
    hlsl.writable_uniforms = version < 37;
    hlsl.keep_empty_buffers = version <= 39;
}

/// A pointer to an `ID3DInclude`, which has only these two methods.
#[derive(Clone, Copy)]
#[repr(transparent)]
struct Include(*const *const IncludeMethods);

#[repr(C)]
struct IncludeMethods {
    open: Open,
    close: Close,
}

/// `D3D_COMPILE_STANDARD_FILE_INCLUDE`, which is given in place of a pointer.
const STANDARD_FILE_INCLUDE: usize = 1;

winapi! {
    type Open = fn(Include, u32, Text, *const u8, *mut *const u8, *mut u32) -> HResult;
    type Close = fn(Include, *const u8) -> HResult;
}

impl Handler for Include {
    fn open(&self, name: Text, is_system: bool, parent: *const u8) -> Option<Code> {
        let (mut start, mut size) = (ptr::null(), 0);
        // SAFETY: it is neither null nor the standard handler, and so an `ID3DInclude`.
        let status = unsafe { ((**self.0).open)(*self, is_system.into(), name, parent, &mut start, &mut size) };
        // SAFETY: the file stays until it is closed.
        (status.0 >= 0).then(|| unsafe { Code::new(start, size as usize) })
    }

    fn close(&self, file: Code) {
        // SAFETY: as in `open`.
        unsafe { ((**self.0).close)(*self, file.start) };
    }
}
