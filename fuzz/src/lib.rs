//! What each fuzz target does with its input. Any error will do, but for one that dxshade calls its own bug.

use dxshade::hlsl::Hlsl;
use dxshade::root_signature::{RootSignature, Version};
use dxshade::{Dialect, ErrorKind, ListingOptions, Options, Result, Target};

fn accepted<T>(result: Result<T>) -> Option<T> {
    result.inspect_err(|error| assert_ne!(error.kind(), ErrorKind::Internal, "{error}")).ok()
}

/// With its size and checksum made right, so that a mutation gets past them.
fn repaired(input: &[u8]) -> Vec<u8> {
    let mut container = input.to_vec();
    if let Some(size) = container.get_mut(24..28) {
        size.copy_from_slice(&(input.len() as u32).to_le_bytes());
    }
    accepted(dxshade::container::sign(&mut container));
    container
}

/// To every target, with the verifier on. Gives the bytecode, if that was written.
fn write(input: &[u8], hlsl: Hlsl) -> Option<Vec<u8>> {
    let mut options = Options::default();
    options.hlsl = hlsl;
    options.verify = true;
    options.debug_names = true;
    let outputs = [Target::Spirv, Target::Glsl, Target::Msl, Target::Bytecode].map(|target| {
        options.target = target;
        accepted(dxshade::compile(input, &options))
    });
    let [.., bytecode] = outputs;
    bytecode.map(|output| output.code)
}

fn describe(input: &[u8]) {
    for (dialect, exact) in [(Dialect::Fxc, false), (Dialect::Fxc, true), (Dialect::Vkd3d, false)] {
        let mut options = ListingOptions::default();
        (options.dialect, options.exact) = (dialect, exact);
        accepted(dxshade::disassemble(input, &options));
    }
    accepted(dxshade::reflect(input, &Default::default()));
    accepted(dxshade::validate(input));
}

fn shader(input: &[u8]) {
    describe(input);
    write(input, Hlsl::default());
}

pub fn container(input: &[u8]) {
    let input = repaired(input);
    if let Some(container) = accepted(dxshade::container::Container::parse(&input)) {
        for which in [
            dxshade::container::Signature::Input,
            dxshade::container::Signature::Output,
            dxshade::container::Signature::PatchConstant,
        ] {
            accepted(container.signature(which));
        }
        describe(&container.to_bytes());
    }
}

pub fn sm1(input: &[u8]) {
    shader(input);
}

pub fn sm4(input: &[u8]) {
    shader(&repaired(input));
}

pub fn dxil(input: &[u8]) {
    shader(&repaired(input));
}

pub fn effect(input: &[u8]) {
    let input = if input.starts_with(b"DXBC") { repaired(input) } else { input.to_vec() };
    if let Some(effect) = accepted(dxshade::effect::read(&input, &Default::default())) {
        accepted(dxshade::effect::outline(&effect));
        describe(&input);
    }
}

/// Both the binary form and the text.
pub fn root_signature(input: &[u8]) {
    let from_text = RootSignature::from_text(&String::from_utf8_lossy(input), Version::V1_1);
    for signature in [RootSignature::from_bytes(&repaired(input)), from_text].into_iter().filter_map(accepted) {
        accepted(signature.validate());
        if let Some(bytes) = accepted(signature.to_bytes()) {
            describe(&bytes);
        }
    }
}

fn assembler(input: &[u8]) {
    accepted(dxshade::assemble(&String::from_utf8_lossy(input))).inspect(|code| shader(code));
}

pub fn assembler_sm1(input: &[u8]) {
    assembler(input);
}

pub fn assembler_sm4(input: &[u8]) {
    assembler(input);
}

pub fn preprocessor(input: &[u8]) {
    accepted(dxshade::preprocess(input, &Hlsl::default()));
}

/// The first line is `// PROFILE ENTRY`. The bytecode that comes of it must be valid.
pub fn hlsl(input: &[u8]) {
    let first_line = String::from_utf8_lossy(input.split(|&byte| byte == b'\n').next().unwrap_or_default());
    let ["//", profile, entry] = first_line.split_whitespace().collect::<Vec<_>>()[..] else { return };
    let mut options = Hlsl::default();
    options.profile = profile.into();
    options.entry = entry.into();
    if let Some(code) = write(input, options).filter(|_| !profile.starts_with("fx") && !profile.starts_with("root")) {
        dxshade::validate(&code).expect("our own bytecode is valid");
    }
}
