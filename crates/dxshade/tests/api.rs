//! A program written against release 0.1, which must compile and pass with every later one. Add to it, but change
//! nothing that is here.

use std::sync::{Arc, Mutex};

use dxshade::container::{self, Checksum, Container, Part, Signature, Tag};
use dxshade::hlsl::{Diagnostic, IncludeRequest, IncludedFile, Includes, Severity};
use dxshade::options::{BindingKind, DescriptorType, Environment, Parameter, Register, Shift};
use dxshade::reflection::{BaseType, Features, RegisterClass, SystemValue, Variable};
use dxshade::root_signature::{self, DescriptorRange, ParameterKind, RootSignature, Version, Visibility};
use dxshade::{
    AssemblyOptions, Capture, Compiler, Dialect, Error, ErrorKind, ListingOptions, Model, Options, Output, Place,
    ReflectOptions, Reflection, Result, Stage, Target, effect,
};

const TINT: &[u8] = include_bytes!("../../../examples/tint.dxbc");
const FADE: &[u8] = include_bytes!("../../../examples/fade.fxo");
const DXIL: &[u8] = include_bytes!("dxil/sample.dxil");

#[test]
fn values_cross_threads() {
    fn is_shared<T: Clone + std::fmt::Debug + Send + Sync + 'static>() {}
    is_shared::<(Options, ReflectOptions, ListingOptions, AssemblyOptions, Capture, Includes)>();
    is_shared::<(Output, Reflection, effect::Effect, RootSignature, Diagnostic, Container<'static>)>();

    let mut compiler = Compiler::new();
    let error = std::thread::spawn(move || compiler.compile(b"", &Options::default())).join().unwrap().unwrap_err();
    let error: Box<dyn std::error::Error + Send + Sync> = error.into();
    assert_eq!(error.downcast_ref().map(Error::kind), Some(ErrorKind::Invalid));
}

#[test]
fn bytecode_is_translated_with_a_binding_model() -> Result<()> {
    let mut options = Options::default();
    assert_eq!((options.target, options.spirv.environment), (Target::Spirv, Environment::Vulkan1_1));
    options.bindings.shifts = Some(vec![Shift::new(BindingKind::Srv, 16), Shift::new(BindingKind::Sampler, 32)]);
    options.parameters.sample_count = Parameter::Uniform { set: 1, binding: 0, offset: 4 };
    let Output { code, stage, bindings, inputs, thread_group, .. } = dxshade::compile(TINT, &options)?;
    assert_eq!((&code[..4], stage, thread_group), (&[3, 2, 0x23, 7][..], Stage::Pixel, None));
    let places: Vec<_> = bindings.iter().map(|it| (it.descriptor, it.binding)).collect();
    let expected =
        [(DescriptorType::UniformBuffer, 0), (DescriptorType::Sampler, 32), (DescriptorType::SampledImage, 16)];
    assert_eq!(places, expected);
    assert_eq!((inputs[0].semantic.as_str(), inputs[0].location, inputs[0].lanes), ("TEXCOORD", 1, 2));

    options.code_only = true;
    let bare = dxshade::compile(TINT, &options)?;
    assert_eq!((bare.code, bare.bindings.len(), bare.inputs.len()), (code, 0, 0));

    (options.target, options.code_only) = (Target::Glsl, false);
    let Output { bindings, binding_names, .. } = dxshade::compile(TINT, &options)?;
    assert_eq!(bindings[1].sampler, Some(Register { space: 0, register: 0 }));
    assert!(binding_names[1].contains("albedo"));
    Ok(())
}

#[test]
fn source_is_compiled_with_includes_messages_and_a_capture() {
    let mut options = Options::default();
    let mut compiler = Compiler::new();
    let saved = Arc::new(Mutex::new(Vec::new()));
    let names = Arc::clone(&saved);
    options.capture = Some(Capture::new(move |name, _| names.lock().unwrap().push(name.to_owned())));
    options.target = Target::Bytecode;
    options.hlsl.profile = "ps_5_0".into();
    options.hlsl.name = "a.hlsl".into();
    options.hlsl.includes =
        Some(Includes::new(|file: &IncludeRequest<'_>| Ok(IncludedFile::new(file.name, "float4 k;"))));
    let source = b"#include \"k.h\"\nfloat4 main() : SV_Target { return k * GAIN; }";

    let error = compiler.compile(source, &options).unwrap_err();
    assert_eq!((error.code().letter(), error.code().number()), ('X', 3004));
    assert!(matches!(error.place(), Some(Place::Text { file, line: 2, column: 40, .. }) if file == "a.hlsl"));
    assert_eq!(compiler.diagnostics()[0].severity(), Severity::Error);

    options.hlsl.defines.push(("GAIN".into(), "2".into()));
    assert!(dxshade::is_bytecode(&compiler.compile(source, &options).unwrap().code));
    assert!(compiler.diagnostics().is_empty() && saved.lock().unwrap().last().unwrap().ends_with(".dxbc"));
    assert!(dxshade::preprocess(source, &options.hlsl).unwrap().text.contains("k * 2"));
}

#[test]
fn a_shader_is_reflected() -> Result<()> {
    let shader = dxshade::reflect(TINT, &ReflectOptions::default())?;
    assert_eq!((shader.model, shader.features), (Model { major: 5, minor: 0 }, Features::empty()));
    assert_eq!(shader.outputs[0].system_value, SystemValue::Target);
    assert_eq!(shader.resources[shader.sampled_pairs[0].texture].class, RegisterClass::Srv);
    let Variable { name, offset, ty, .. } = &shader.constant_buffers[0].variables[1];
    assert_eq!((name.as_str(), *offset, ty.base), ("cutoff", 16, BaseType::Float));
    Ok(())
}

#[test]
fn a_compiler_keeps_nothing_from_one_call_to_the_next() -> Result<()> {
    let direct3d9 = dxshade::assemble("ps_2_0 \n dcl t0 \n dcl_2d s0 \n texld r0, t0, s0 \n mov oC0, r0")?;
    let shaders = [TINT, DXIL, &direct3d9, &TINT[..100]];
    let mut compiler = Compiler::new();
    for (earlier, shader) in shaders.into_iter().flat_map(|earlier| shaders.map(|shader| (earlier, shader))) {
        let compiled = Options::default();
        let reflected = ReflectOptions::default();
        assert_eq!(compiler.compile(earlier, &compiled), dxshade::compile(earlier, &compiled));
        assert_eq!(compiler.reflect(shader, &reflected), dxshade::reflect(shader, &reflected));
    }
    Ok(())
}

#[test]
fn a_listing_is_assembled_again() -> Result<()> {
    let mut listing = ListingOptions::default();
    let mut assembly = AssemblyOptions::default();
    (listing.exact, assembly.validate) = (true, true);
    let rebuilt = dxshade::assemble_with(&dxshade::disassemble(TINT, &listing)?, &assembly)?;
    dxshade::validate(&rebuilt)?;
    listing.dialect = Dialect::Vkd3d;
    assert_eq!(dxshade::disassemble(&rebuilt, &listing)?, dxshade::disassemble(TINT, &listing)?);
    Ok(())
}

#[test]
fn a_root_signature_is_put_into_a_container() -> Result<()> {
    let table = ParameterKind::Table(vec![DescriptorRange::new(RegisterClass::Srv, 0)]);
    let mut signature = RootSignature::default();
    signature.parameters.push(root_signature::Parameter::new(Visibility::Pixel, table));
    let text = "DescriptorTable(SRV(t0), visibility = SHADER_VISIBILITY_PIXEL)";
    assert_eq!(signature, RootSignature::from_text(text, Version::V1_1)?);

    let chunk = signature.to_chunk()?;
    let mut shader = Container::parse(TINT)?;
    assert_eq!((shader.checksum(), shader.signature(Signature::Output)?[0].mask), (Checksum::Signed, 0xf));
    shader.strip(Part::Reflection);
    shader.insert(Tag::RTS0, &chunk);
    assert_eq!(RootSignature::from_bytes(&shader.to_bytes())?, signature);
    assert_eq!(container::build(&[(Tag(*b"RTS0"), &chunk)]), signature.to_bytes()?);
    Ok(())
}

#[test]
fn an_effect_is_read() -> Result<()> {
    let fade = effect::read(FADE, &effect::ReadOptions::default())?;
    assert!(effect::is_effect(FADE) && effect::outline(&fade)?.contains("opacity"));
    assert!(fade.techniques().all(|technique| !technique.passes.is_empty()));
    assert_eq!(dxshade::reflect(&fade.shaders()[0].1.code, &Default::default())?.stage, Stage::Vertex);
    Ok(())
}
