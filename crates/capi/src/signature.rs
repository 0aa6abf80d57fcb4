//! Signatures as the ABI has them, and the map from one stage's outputs to the next one's inputs.

use std::ffi::c_int;

use dxshade::container::{Signature, SignatureEntry};
use dxshade::reflection::{Element, MinPrecision, SystemValue};
use dxshade::{ComponentType, Reflection, Stage};

use crate::abi::*;
use crate::ffi::{Code, List, Out, Text, put};
use crate::messages::{Failure, call, required};
use crate::request::Request;
use crate::translate::parameters::Parameters;

pub(crate) const ALL_LANES: u8 = 0xf;

/// An element whose name is still Rust's.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'a> {
    pub(crate) semantic: &'a str,
    pub(crate) index: u32,
    pub(crate) register: u32,
    pub(crate) mask: u8,
    used_mask: u8,
    pub(crate) component: ComponentType,
    precision: MinPrecision,
    pub(crate) system_value: SystemValue,
    stream: u32,
}

impl<'a> From<&'a Element> for Entry<'a> {
    fn from(element: &'a Element) -> Self {
        let &Element { index, mask, used_mask, component, precision, system_value, stream, .. } = element;
        let semantic = element.semantic.as_str();
        let register = element.register.unwrap_or(u32::MAX);
        Self { semantic, index, register, mask, used_mask, component, precision, system_value, stream }
    }
}

impl<'a> Entry<'a> {
    fn of_input(stored: &SignatureEntry<'a>) -> Self {
        let &SignatureEntry { semantic, index, register, mask, component, precision, system_value, stream, .. } =
            stored;
        let used_mask = stored.read_write_mask;
        Self { semantic, index, register, mask, used_mask, component, precision, system_value, stream }
    }

    /// The ABI counts every lane that the code names as used, and gives an undeclared output just those.
    fn in_direct3d9(mut self, named: u8, reflection: &Reflection, signature: Signature) -> Self {
        let is_output = signature == Signature::Output;
        if reflection.model.major == 3 && !(is_output && reflection.stage == Stage::Pixel) {
            self.mask = span(self.mask);
            self.used_mask = if named == 0 { self.used_mask } else { named & self.mask };
        } else if named != 0 && self.mask != 1 {
            self.mask = if is_output { named } else { self.mask };
            self.used_mask = named;
        }
        self.component = ComponentType::Float;
        match self.system_value {
            SystemValue::PointSize => self.system_value = SystemValue::None,
            SystemValue::Depth => self.register = 0,
            SystemValue::Position if !is_output => (self.mask, self.used_mask) = (span(named | 3), named),
            _ if is_output && self.semantic == "POSITION" => self.system_value = SystemValue::Position,
            _ => {}
        }
        self
    }

    /// The ABI takes an unused element for one whose use is not recorded, and both rows of an isoline's factors for
    /// the last.
    fn in_dxil(mut self) -> Self {
        if self.used_mask == 0 {
            self.used_mask = self.mask;
        }
        if self.system_value == SystemValue::LineDensityTessFactor {
            self.system_value = SystemValue::LineDetailTessFactor;
        }
        self
    }

    /// A varying that translation adds to a Direct3D 9 shader.
    fn added(semantic: &'a str, register: u32, mask: u8) -> Self {
        let (component, precision, system_value) = Default::default();
        Self { semantic, index: 0, register, mask, used_mask: mask, component, precision, system_value, stream: 0 }
    }
}

/// The inputs, outputs and patch constants.
pub(crate) fn scan<'a>(request: &Request<'_>, reflection: &'a Reflection) -> [Vec<Entry<'a>>; 3] {
    let entry = |element: &'a Element, signature| match (Entry::from(element), reflection.model.major) {
        (entry, ..4) => entry.in_direct3d9(element.named_mask.unwrap_or(0), reflection, signature),
        (entry, 6..) => entry.in_dxil(),
        (entry, _) => entry,
    };
    let mut inputs: Vec<_> = reflection.inputs.iter().map(|element| entry(element, Signature::Input)).collect();
    let mut outputs: Vec<_> = reflection.outputs.iter().map(|element| entry(element, Signature::Output)).collect();
    let patch_constants = reflection.patch_constants.iter().map(|element| entry(element, Signature::PatchConstant));
    if reflection.model.major < 4 {
        let varyings = if reflection.stage == Stage::Pixel { &mut inputs } else { &mut outputs };
        if reflection.model.major < 3 {
            varyings.iter_mut().for_each(|it| it.register = fixed_register(it.semantic) + it.index);
        }
        if request.info.target_type != target::NONE {
            add_varyings(varyings, reflection, &Parameters::of(request));
        }
    }
    [inputs, outputs, patch_constants.collect()]
}

/// The lanes from a mask's first to its last.
pub(crate) fn span(mask: u8) -> u8 {
    0xffu8.unbounded_shr(mask.leading_zeros()) & 0xffu8.unbounded_shl(mask.trailing_zeros())
}

/// Before Shader Model 3 each semantic has a register file of its own, and the ABI puts them in a row.
fn fixed_register(semantic: &str) -> u32 {
    match semantic {
        "COLOR" => 8,
        "POSITION" => 10,
        "FOG" => 11,
        "PSIZE" => 12,
        _ => 0,
    }
}

/// A scan for a target lists the varyings and lanes that translation will add.
fn add_varyings(varyings: &mut Vec<Entry<'_>>, reflection: &Reflection, parameters: &Parameters<'_>) {
    let has = |varyings: &[Entry<'_>], semantic, index| {
        varyings.iter().any(|it| (it.semantic, it.index) == (semantic, index))
    };
    let is_pixel = reflection.stage == Stage::Pixel;
    let has_fixed_registers = reflection.model.major < 3;
    if !is_pixel && has_fixed_registers {
        match varyings.iter_mut().find(|it| (it.semantic, it.index) == ("COLOR", 0)) {
            Some(diffuse) => diffuse.mask = ALL_LANES,
            None => varyings.push(Entry::added("COLOR", fixed_register("COLOR"), ALL_LANES)),
        }
    }
    let needs_fog = match parameters.immediate(parameter::FOG_SOURCE) {
        _ if is_pixel => parameters.has_fog(),
        Some(fog_source::FOG_OR_SPECULAR_W) => has(varyings, "COLOR", 1),
        source => source.is_some_and(|source| source != fog_source::FOG),
    };
    if needs_fog && !has(varyings, "FOG", 0) {
        let in_file = varyings.iter().filter(|it| !is_pixel || it.system_value == SystemValue::None);
        let next = in_file.map(|it| it.register + 1).max().unwrap_or(0);
        varyings.push(Entry::added("FOG", if has_fixed_registers { fixed_register("FOG") } else { next }, 0x1));
    }
}

/// One allocation holds the elements and then their names.
pub(crate) fn hand_over(entries: &[Entry<'_>]) -> List<SignatureElement> {
    let name_bytes: usize = entries.iter().map(|entry| entry.semantic.len() + 1).sum();
    let mut elements =
        Vec::<SignatureElement>::with_capacity(entries.len() + name_bytes.div_ceil(size_of::<SignatureElement>()));
    // SAFETY: the spare capacity has room for each name and its zero, and no `push` moves or reaches it.
    let mut name = unsafe { elements.as_mut_ptr().add(entries.len()) }.cast::<u8>();
    for entry in entries {
        let semantic_name = unsafe { Text::new(name.cast()) };
        let length = entry.semantic.len();
        unsafe {
            name.copy_from_nonoverlapping(entry.semantic.as_ptr(), length);
            name.add(length).write(0);
            name = name.add(length + 1);
        }
        elements.push(SignatureElement {
            semantic_name,
            semantic_index: entry.index,
            stream: entry.stream,
            system_value: entry.system_value as u32,
            component_type: component_type(entry.component),
            register: entry.register,
            mask: entry.mask.into(),
            used_mask: entry.used_mask.into(),
            min_precision: entry.precision as u32,
        });
    }
    elements.into()
}

/// A `vkd3d_shader_component_type`, which parts from Direct3D's numbers after the first four.
fn component_type(component: ComponentType) -> u32 {
    match component {
        ComponentType::Float64 => 5,
        ComponentType::Uint64 => 6,
        ComponentType::Int64 => 7,
        ComponentType::Float16 => 8,
        ComponentType::Uint16 => 9,
        ComponentType::Int16 => 10,
        other => other as u32,
    }
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_shader_parse_input_signature(
    dxbc: Option<&Code>,
    signature: Out<List<SignatureElement>>,
    messages: Out<*const u8>,
) -> c_int {
    call(messages, |_| {
        let signature = required(signature, "signature")?.write(List::default());
        let container = crate::container::open(required(dxbc, "dxbc")?.bytes())?;
        let inputs = container.signature(Signature::Input).map_err(Failure::of_container)?;
        *signature = hand_over(&inputs.iter().map(Entry::of_input).collect::<Vec<_>>());
        Ok(())
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vkd3d_shader_free_shader_signature(signature: Option<&mut List<SignatureElement>>) {
    if let Some(signature) = signature {
        unsafe { signature.free() }
    }
}

fn position(signature: &[SignatureElement], name: Text, index: u32, stream: u32) -> Option<usize> {
    let name = name.bytes()?;
    signature.iter().position(|element| {
        (element.semantic_index, element.stream) == (index, stream)
            && element.semantic_name.bytes().is_some_and(|own| own.eq_ignore_ascii_case(name))
    })
}

#[unsafe(no_mangle)]
extern "C" fn vkd3d_shader_find_signature_element(
    signature: Option<&List<SignatureElement>>,
    name: Text,
    index: u32,
    stream: u32,
) -> Option<&SignatureElement> {
    signature?.get(position(signature?, name, index, stream)?)
}

/// `varyings` has room for an entry for each input.
#[unsafe(no_mangle)]
unsafe extern "C" fn vkd3d_shader_build_varying_map(
    outputs: &List<SignatureElement>,
    inputs: &List<SignatureElement>,
    count: Out<u32>,
    varyings: *mut VaryingMap,
) {
    let mut written = 0;
    for input in inputs.iter().filter(|input| input.system_value == SystemValue::None as u32) {
        let output = position(outputs, input.semantic_name, input.semantic_index, 0).unwrap_or(outputs.len());
        let entry = VaryingMap {
            output_signature_index: output as u32,
            input_register: input.register,
            input_mask: input.mask,
        };
        // SAFETY: there is at most one entry for each input.
        unsafe { varyings.add(written).write(entry) };
        written += 1;
    }
    put(count, written as u32);
}
