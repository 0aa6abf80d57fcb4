//! `D3DCompile`, `D3DPreprocess` and `D3DDisassemble`.

use std::fmt::Write;
use std::ptr;

use dxshade::ListingOptions;
use dxshade::hlsl::{Diagnostic, FlowControl, Hlsl, Severity};
use dxshade::root_signature::Version;

use super::blob::{Blob, BlobOut};
use super::com::*;
use crate::abi::Macro;
use crate::compile::{to_bytecode, with_compiler};
use crate::environment::Dump;
use crate::ffi::{self, Code, Text, put};
use crate::include::{self, Handler};
use crate::messages::{TRUNCATION, is_not_implemented};

const LATEST_VERSION: u32 = 47;

winapi! {
    #[unsafe(no_mangle)]
    fn D3DCompile(
        data: *const u8, size: usize, name: Text, macros: *const Macro, include: Include, entry: Text, profile: Text,
        flags: u32, effect_flags: u32, shader: BlobOut, messages: BlobOut,
    ) -> Outcome {
        let none = ptr::null();
        D3DCompile2(data, size, name, macros, include, entry, profile, flags, effect_flags, 0, none, 0, shader, messages)
    }

    #[unsafe(no_mangle)]
    fn D3DCompile2(
        data: *const u8, size: usize, name: Text, macros: *const Macro, include: Include, entry: Text, profile: Text,
        flags: u32, effect_flags: u32, secondary_flags: u32, secondary: *const u8, secondary_size: usize,
        shader: BlobOut, messages: BlobOut,
    ) -> Outcome {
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
    ) -> Outcome {
        let mut code = ptr::null_mut();
        let outcome = respond(messages, |messages| {
            if secondary_flags != 0 {
                *messages += "error: templates of UAV slots are not supported\n";
                return Err(E_NOTIMPL);
            }
            let mut options = to_bytecode(source(name, macros, include));
            options.hlsl.profile = profile.owned().filter(|profile| !profile.is_empty()).ok_or(E_INVALIDARG)?;
            options.hlsl.entry = entry.owned().unwrap_or(options.hlsl.entry);
            apply_flags(&mut options.hlsl, flags, effect_flags, version);
            let text = unsafe { ffi::items(data, size) };
            Dump::of(text, || profile.owned()).inspect(|dump| dump.write("-source.hlsl", text));
            with_compiler(|compiler| {
                let result = compiler.compile(text, &options);
                let is_shown = |it: &&Diagnostic| version >= 42 || it.code().number() != TRUNCATION;
                let output = report(messages, result, compiler.diagnostics().iter().filter(is_shown))?;
                code = if shader.is_some() { Blob::binary(output.code) } else { ptr::null_mut() };
                Ok(())
            })
        });
        put(shader, code);
        outcome
    }

    #[unsafe(no_mangle)]
    fn D3DPreprocess(
        data: *const u8, size: usize, name: Text, macros: *const Macro, include: Include,
        text: BlobOut, messages: BlobOut,
    ) -> Outcome {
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
    fn D3DDisassemble(data: *const u8, size: usize, flags: u32, comments: Text, out: BlobOut) -> Outcome {
        outcome(|| {
            let out = out.ok_or(E_INVALIDARG)?;
            let code = unsafe { ffi::items(data, size) };
            let mut options = ListingOptions::default();
            [options.instruction_numbers, options.offsets, options.hexadecimal] = [0x4, 0x20, 0x80].map(|bit| flags & bit != 0);
            let refusal = if code.is_empty() { E_INVALIDARG } else { E_FAIL };
            let listing = dxshade::disassemble(code, &options).map_err(|_| refusal)?;
            out.write(Blob::text(comments.owned().unwrap_or_default() + &listing));
            Ok(())
        })
    }
}

/// The blob of messages is null unless there is something to put in it.
fn respond(messages: BlobOut, job: impl FnOnce(&mut String) -> Result) -> Outcome {
    let mut text = String::new();
    let outcome = outcome(|| job(&mut text));
    let text = Some(text).filter(|text| !text.is_empty() && messages.is_some());
    put(messages, text.map_or(ptr::null_mut(), Blob::text));
    outcome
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
    let switches = [
        (&mut hlsl.row_major, flags & 0x8),
        (&mut hlsl.backwards_compatible, flags & 0x1000),
        (&mut hlsl.ieee_strict, flags & 0x2000),
        (&mut hlsl.warnings_are_errors, flags & 0x4_0000),
        (&mut hlsl.unbounded_tables, flags & 0x10_0000),
        (&mut hlsl.child_effect, effect_flags & 0x1),
        (&mut hlsl.slow_effect, effect_flags & 0x2),
    ];
    switches.into_iter().for_each(|(switch, bit)| *switch = bit != 0);
    if effect_flags & 0x10 != 0 {
        hlsl.root_signature_version = Version::V1_0;
    }
    hlsl.flow_control = match flags & 0x600 {
        0x200 => FlowControl::Avoid,
        0x400 => FlowControl::Prefer,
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
struct IncludeMethods(Open, Close);

const STANDARD_FILE_INCLUDE: usize = 1;

winapi! {
    type Open = fn(Include, u32, Text, *const u8, *mut *const u8, *mut u32) -> Outcome;
    type Close = fn(Include, *const u8) -> Outcome;
}

impl Handler for Include {
    fn open(&self, name: Text, is_system: bool, parent: *const u8) -> Option<Code> {
        let (mut start, mut size) = (ptr::null(), 0);
        // SAFETY: it is neither null nor the standard handler, and so an `ID3DInclude`.
        let outcome = unsafe { ((**self.0).0)(*self, is_system.into(), name, parent, &mut start, &mut size) };
        // SAFETY: the file stays until it is closed.
        (outcome.0 >= 0).then(|| unsafe { Code::new(start, size as usize) })
    }

    fn close(&self, file: Code) {
        // SAFETY: as in `open`.
        unsafe { ((**self.0).1)(*self, file.start) };
    }
}
