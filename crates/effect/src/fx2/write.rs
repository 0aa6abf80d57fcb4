//! Writing an `fx_2_0` effect.

use dxshade_base::variables::TypeClass;
use dxshade_container::Writer;

use super::{Address, CODE, NAME, NONE, SELECTOR, SHARED};
use crate::model::*;
use crate::states::Info;

pub(crate) fn write(effect: &Effect) -> Vec<u8> {
    // No object has the number 0.
    let mut file = File { next_object: 1, ..File::default() };
    // Nor has anything the offset 0.
    file.data.words(&[0]);
    for (position, parameter) in (0..).zip(&effect.parameters) {
        file.parameter(parameter, position);
    }
    for (position, technique) in (0..).zip(effect.techniques()) {
        file.technique(technique, position);
    }

    let mut out = Writer::default();
    out.words(&[Version::Fx2_0.first_word(), file.data.position()]);
    out.bytes(&file.data.finish());
    out.words(&[effect.parameters.len() as u32, effect.techniques().count() as u32, file.blocks, file.next_object]);
    out.words(&file.records);
    out.words(&[file.objects.len() as u32, file.payloads.len() as u32]);
    // Last first, as FXC has them.
    for entry in file.objects.iter().rev().chain(file.payloads.iter().rev()) {
        out.words(entry);
    }
    out.finish()
}

#[derive(Default)]
struct File {
    data: Writer,
    records: Vec<u32>,
    objects: Vec<Vec<u32>>,
    payloads: Vec<Vec<u32>>,
    next_object: u32,
    /// The passes, samplers and shaders, for which a loader makes room in advance.
    blocks: u32,
}

impl File {
    fn string(&mut self, text: &str) -> u32 {
        if text.is_empty() { 0 } else { self.data.shared_words(&block(&terminated(text))) }
    }

    fn parameter(&mut self, parameter: &Parameter, position: u32) {
        let [ty, value] = self.variable(parameter, position);
        let flags = if parameter.shared { SHARED } else { 0 };
        self.records.extend([ty, value, flags, parameter.annotations.len() as u32]);
        self.annotations(&parameter.annotations);
    }

    fn annotations(&mut self, annotations: &[Parameter]) {
        for annotation in annotations {
            let record = self.variable(annotation, NONE);
            self.records.extend(record);
        }
    }

    /// Gives the offsets of its type and its value.
    fn variable(&mut self, Parameter { name, semantic, ty, value, .. }: &Parameter, position: u32) -> [u32; 2] {
        let mut words = Vec::new();
        match value {
            Value::Numbers(numbers) => words.extend(numbers),
            Value::Strings(strings) => words.extend(strings.iter().map(|text| self.object(&terminated(text)))),
            Value::Shaders(shaders) => words.extend(shaders.iter().map(|shader| self.object(&shader.code))),
            Value::Blocks(blocks) => {
                for (element, states) in (0..).zip(blocks) {
                    words.push(states.len() as u32);
                    for (index, state) in (0..).zip(states) {
                        let address = Address { technique: NONE, owner: position, element, state: index };
                        words.extend(self.state(state, address));
                    }
                }
            }
            _ => words.extend((0..ty.count()).map(|_| self.object(&[]))),
        }
        if let Value::Shaders(_) | Value::Blocks(_) = value {
            self.blocks += ty.count();
        }
        self.typed_value(name, semantic, ty, &words)
    }

    /// Neither is shared: a loader may keep what it works out in the file's own memory.
    fn typed_value(&mut self, name: &str, semantic: &str, ty: &Type, value: &[u32]) -> [u32; 2] {
        let mut declaration = Vec::new();
        self.declaration(&mut declaration, name, semantic, ty);
        [self.data.words(&declaration), self.data.words(value)]
    }

    fn declaration(&mut self, out: &mut Vec<u32>, name: &str, semantic: &str, ty: &Type) {
        out.extend([ty.base as u32, ty.class as u32, self.string(name), self.string(semantic), ty.elements]);
        match ty.class {
            TypeClass::Object => {}
            TypeClass::Struct => out.push(ty.members.len() as u32),
            TypeClass::Vector => out.extend([ty.columns, ty.rows]),
            _ => out.extend([ty.rows, ty.columns]),
        }
        ty.members.iter().for_each(|member| self.declaration(out, &member.name, &member.semantic, &member.ty));
    }

    fn new_object_number(&mut self) -> u32 {
        self.next_object += 1;
        self.next_object - 1
    }

    fn object(&mut self, contents: &[u8]) -> u32 {
        let number = self.new_object_number();
        self.objects.push([vec![number], block(contents)].concat());
        number
    }

    fn technique(&mut self, Technique { name, annotations, passes }: &Technique, technique: u32) {
        self.heading(name, annotations, passes.len());
        for (pass, Pass { name, annotations, states }) in (0..).zip(passes) {
            self.heading(name, annotations, states.len());
            self.blocks += 1;
            for (index, state) in (0..).zip(states) {
                let record = self.state(state, Address { technique, owner: pass, element: NONE, state: index });
                self.records.extend(record);
            }
        }
    }

    fn heading(&mut self, name: &str, annotations: &[Parameter], members: usize) {
        let name = self.string(name);
        self.records.extend([name, annotations.len() as u32, members as u32]);
        self.annotations(annotations);
    }

    fn state(&mut self, state: &State, address: Address) -> [u32; 4] {
        let ty = state.ty.as_ref().expect("a state of fx_2_0 has a type");
        let stored = match &state.value {
            StateValue::Constant(numbers) => numbers.iter().map(|number| number.bits).collect(),
            _ if ty.is_numeric() => vec![0; ty.components() as usize],
            _ if Holds::of(ty.base) == Holds::States => vec![0],
            _ => vec![self.new_object_number()],
        };
        self.blocks += u32::from(Holds::of(ty.base) == Holds::Shader);
        if let Some((kind, contents)) = payload(&state.value) {
            let Address { technique, owner, element, state } = address;
            self.payloads.push([vec![technique, owner, element, state, kind], block(&contents)].concat());
        }
        let [ty, value] = self.typed_value("", "", ty, &stored);
        [Info::of(Version::Fx2_0, state.name).number, state.index, ty, value]
    }
}

fn payload(value: &StateValue) -> Option<(u32, Vec<u8>)> {
    Some(match value {
        StateValue::Shader(Shader { code, .. }) | StateValue::Expression(Expression { code, .. }) => {
            (CODE, code.clone())
        }
        StateValue::Variable(name) => (NAME, terminated(name)),
        StateValue::Element { array, index: Index::Constant(index) } => {
            (NAME, terminated(&format!("{array}[{index}]")))
        }
        StateValue::Element { array, index: Index::Expression(index) } => {
            let mut name = terminated(array);
            name.resize(name.len().next_multiple_of(4), 0);
            (SELECTOR, [&(name.len() as u32).to_le_bytes(), &name[..], &index.code].concat())
        }
        _ => return None,
    })
}

fn terminated(text: &str) -> Vec<u8> {
    [text.as_bytes(), &[0]].concat()
}

/// A length, and the bytes padded to whole words.
fn block(bytes: &[u8]) -> Vec<u32> {
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    std::iter::once(bytes.len() as u32).chain(bytes.chunks(4).map(word)).collect()
}
