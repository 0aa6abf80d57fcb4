//! Writing an effect of `fx_4_0` or later.

use dxshade_base::variables::{BaseType, TypeClass};
use dxshade_container::Writer;

use super::*;
use crate::model::*;
use crate::states::{Info, Takes};

pub(crate) fn write(effect: &Effect) -> Vec<u8> {
    let mut file = File { version: effect.version, data: Writer::default(), records: Vec::new() };
    file.data.words(&[0]);
    let mut header = vec![effect.version.first_word()];
    let (interfaces, objects): (Vec<_>, Vec<_>) =
        effect.parameters.iter().partition(|parameter| parameter.ty.is_interface());
    for shared in [false, true] {
        let buffers = effect.buffers.iter().filter(|buffer| buffer.shared == shared);
        let objects = objects.iter().filter(|object| object.shared == shared);
        let variables = buffers.clone().map(|buffer| buffer.variables.len()).sum();
        header.extend([buffers.clone().count(), variables, objects.clone().count()].map(|count| count as u32));
        buffers.for_each(|buffer| file.buffer(buffer));
        objects.for_each(|object| file.object(object));
    }
    interfaces.iter().for_each(|interface| file.interface(interface));
    match effect.version {
        Version::Fx5_0 => effect.groups.iter().for_each(|group| file.group(group)),
        _ => effect.techniques().for_each(|technique| file.technique(technique)),
    }
    header.extend([effect.techniques().count() as u32, file.data.align()]);
    header.extend(totals(effect, interfaces.len() as u32));

    let mut out = Writer::default();
    out.words(&header);
    out.bytes(&file.data.finish());
    out.words(&file.records);
    out.finish()
}

/// The end of the header: how many objects of each kind the effect itself holds, counting each element.
fn totals(effect: &Effect, interfaces: u32) -> Vec<u32> {
    use BaseType::*;
    let elements = |counts: &dyn Fn(&Type) -> bool| {
        let variables = effect.buffers.iter().flat_map(|buffer| &buffer.variables).chain(&effect.parameters);
        let counted = variables.filter(|variable| !variable.shared && counts(&variable.ty));
        counted.fold(0u32, |sum, variable| sum.saturating_add(variable.ty.count()))
    };
    let of = |base| elements(&|ty| ty.base == base);
    let shaders = elements(&|ty| Holds::of(ty.base) == Holds::Shader);
    let states = effect.techniques().flat_map(|technique| &technique.passes).flat_map(|pass| &pass.states);
    let inline_shaders = states.filter(|state| matches!(state.value, StateValue::Shader(_))).count() as u32;

    let mut totals = vec![
        of(String),
        elements(&is_shader_resource),
        of(DepthStencilState),
        of(BlendState),
        of(RasterizerState),
        of(Sampler),
        of(RenderTargetView),
        of(DepthStencilView),
        shaders.saturating_add(inline_shaders),
        inline_shaders,
    ];
    if effect.version == Version::Fx5_0 {
        let groups = effect.groups.len() as u32;
        let class_instances = elements(&|ty| !ty.interfaces.is_empty());
        totals.extend([groups, elements(&is_uav), interfaces, of(InterfacePointer), class_instances]);
    }
    totals
}

fn is_uav(ty: &Type) -> bool {
    use BaseType::*;
    (RwTexture1d..=ConsumeStructuredBuffer).contains(&ty.base)
        && !matches!(ty.base, ByteAddressBuffer | StructuredBuffer)
}

fn is_shader_resource(ty: &Type) -> bool {
    let is_target = matches!(ty.base, BaseType::RenderTargetView | BaseType::DepthStencilView);
    ty.class == TypeClass::Object && Holds::of(ty.base) == Holds::Nothing && !is_target && !is_uav(ty)
}

struct File {
    version: Version,
    data: Writer,
    records: Vec<u32>,
}

/// Appends words that may each write data first.
macro_rules! record {
    ($file:expr, $($word:expr),*) => {{
        let words = [$($word),*];
        $file.records.extend(words);
    }};
}

impl File {
    /// A name or semantic, which may be absent.
    fn name(&mut self, text: &str) -> u32 {
        if text.is_empty() { 0 } else { self.data.string(text) }
    }

    fn block(&mut self, bytes: &[u8]) -> u32 {
        if bytes.is_empty() {
            return 0;
        }
        let offset = self.data.align();
        self.data.words(&[bytes.len() as u32]);
        self.data.bytes(bytes);
        offset
    }

    fn buffer(&mut self, buffer: &Buffer) {
        let flags = u32::from(buffer.is_texture) * TEXTURE_BUFFER + u32::from(buffer.single) * SINGLE;
        let count = buffer.variables.len() as u32;
        let register = buffer.register.unwrap_or(NONE);
        record!(self, self.name(&buffer.name), buffer.size, flags, count, register);
        if !buffer.shared {
            self.annotations(&buffer.annotations);
        }
        for variable in &buffer.variables {
            self.variable(variable, Form::Plain);
            let flags = u32::from(variable.user_packed) * USER_PACKED;
            record!(self, self.name(&variable.semantic), variable.offset, self.default(&variable.value), flags);
            if !buffer.shared {
                self.annotations(&variable.annotations);
            }
        }
    }

    fn variable(&mut self, variable: &Parameter, form: Form) {
        record!(self, self.name(&variable.name), self.ty(&variable.ty, form));
    }

    fn default(&mut self, value: &Value) -> u32 {
        match value {
            Value::Numbers(words) => self.data.shared_words(words),
            Value::Instances(instances) => self.instances(instances),
            _ => 0,
        }
    }

    fn annotations(&mut self, annotations: &[Parameter]) {
        self.records.push(annotations.len() as u32);
        for annotation in annotations {
            self.variable(annotation, Form::Plain);
            match &annotation.value {
                Value::Strings(strings) => self.strings(strings),
                numbers => record!(self, self.default(numbers)),
            }
        }
    }

    fn object(&mut self, object: &Parameter) {
        let shaders = if let Value::Shaders(shaders) = &object.value { &shaders[..] } else { &[] };
        let (_, form) = object_type(object.ty.base, shaders.iter().map(form_of).max().unwrap_or(Form::Plain));
        self.variable(object, form);
        record!(self, self.name(&object.semantic), NONE);
        match &object.value {
            Value::Strings(strings) => self.strings(strings),
            Value::Blocks(blocks) => blocks.iter().for_each(|states| self.state_block(states)),
            _ => {
                for shader in shaders {
                    let words = self.shader(shader, form);
                    self.records.extend(words);
                }
            }
        }
        if !object.shared {
            self.annotations(&object.annotations);
        }
    }

    fn strings(&mut self, strings: &[String]) {
        self.records.extend(strings.iter().map(|text| self.data.string(text)));
    }

    fn state_block(&mut self, states: &[State]) {
        self.records.push(states.len() as u32);
        states.iter().for_each(|state| self.state(state));
    }

    fn shader(&mut self, shader: &Shader, form: Form) -> Vec<u32> {
        let mut words = vec![self.block(&shader.code)];
        let streams = &shader.stream_output;
        match form {
            Form::Plain => {}
            Form::Streaming => words.push(streams.first().map_or(0, |text| self.data.string(text))),
            Form::Full => {
                words.extend((0..4).map(|stream| streams.get(stream).map_or(0, |text| self.name(text))));
                words.extend([streams.len() as u32, shader.rasterized_stream, shader.interfaces.len() as u32]);
                words.push(self.instances(&shader.interfaces));
            }
        }
        words
    }

    fn instances(&mut self, instances: &[Instance]) -> u32 {
        let pair = |instance: &Instance| [self.name(&instance.name), instance.element.unwrap_or(NONE)];
        let words: Vec<_> = instances.iter().flat_map(pair).collect();
        if words.is_empty() { 0 } else { self.data.shared_words(&words) }
    }

    fn interface(&mut self, interface: &Parameter) {
        self.variable(interface, Form::Plain);
        record!(self, self.default(&interface.value), 0);
        self.annotations(&interface.annotations);
    }

    fn ty(&mut self, ty: &Type, form: Form) -> u32 {
        let (kind, details) = match ty.class {
            TypeClass::Object => (OBJECT, vec![object_type(ty.base, form).0]),
            TypeClass::InterfacePointer => (INTERFACE, Vec::new()),
            TypeClass::Struct => (STRUCTURE, self.structure(ty)),
            _ => (NUMERIC, vec![numeric_type(ty)]),
        };
        let packed_size = if kind == INTERFACE { ty.size } else { ty.components().saturating_mul(4) };
        let common = [self.name(&ty.name), kind, ty.elements, ty.size, ty.stride, packed_size];
        self.data.shared_words(&[&common, &details[..]].concat())
    }

    fn structure(&mut self, ty: &Type) -> Vec<u32> {
        const FIRST_MEMBER_TYPE: usize = 4;
        let mut words = vec![ty.members.len() as u32];
        for Member { name, semantic, offset, ty } in &ty.members {
            words.extend([self.name(name), self.name(semantic), *offset, self.ty(ty, Form::Plain)]);
        }
        if self.version == Version::Fx5_0 {
            let base = ty.members.first().filter(|member| member.name == "$super");
            words.extend([base.map_or(0, |_| words[FIRST_MEMBER_TYPE]), ty.interfaces.len() as u32]);
            words.extend(ty.interfaces.iter().map(|interface| self.ty(interface, Form::Plain)));
        }
        words
    }

    fn section<T>(&mut self, name: &str, annotations: &[Parameter], members: &[T], member: fn(&mut Self, &T)) {
        record!(self, self.name(name), members.len() as u32);
        self.annotations(annotations);
        members.iter().for_each(|each| member(self, each));
    }

    fn group(&mut self, group: &Group) {
        self.section(&group.name, &group.annotations, &group.techniques, Self::technique);
    }

    fn technique(&mut self, technique: &Technique) {
        self.section(&technique.name, &technique.annotations, &technique.passes, Self::pass);
    }

    fn pass(&mut self, pass: &Pass) {
        self.section(&pass.name, &pass.annotations, &pass.states, Self::state);
    }

    fn state(&mut self, state: &State) {
        let info = Info::of(self.version, state.name);
        let (kind, offset) = match &state.value {
            StateValue::Null => (CONSTANT, self.constants(&[Number::new(BaseType::Int, 0)])),
            StateValue::Constant(numbers) => (CONSTANT, self.constants(numbers)),
            StateValue::Variable(name) => (VARIABLE, self.name(name)),
            StateValue::Element { array, index } => {
                let (kind, index) = match index {
                    Index::Constant(index) => (CONSTANT_INDEX, *index),
                    Index::Variable(name) => (VARIABLE_INDEX, self.name(name)),
                    Index::Expression(expression) => (EXPRESSION_INDEX, self.block(&expression.code)),
                };
                let array = self.name(array);
                (kind, self.data.shared_words(&[array, index]))
            }
            StateValue::Expression(expression) => (EXPRESSION, self.block(&expression.code)),
            StateValue::Shader(shader) => {
                let stage = if let Takes::Object(stage) = info.takes { stage } else { BaseType::Void };
                let is_full = form_of(shader) == Form::Full || object_type(stage, Form::Plain).1 == Form::Full;
                let words = self.shader(shader, if is_full { Form::Full } else { Form::Streaming });
                (if is_full { INLINE_FULL_SHADER } else { INLINE_SHADER }, self.data.shared_words(&words))
            }
        };
        self.records.extend([info.number, state.index, kind, offset]);
    }

    fn constants(&mut self, numbers: &[Number]) -> u32 {
        let pairs = numbers.iter().flat_map(|number| [number_in(&SCALARS, number.base), number.bits]);
        self.data.shared_words(&std::iter::once(numbers.len() as u32).chain(pairs).collect::<Vec<_>>())
    }
}

fn numeric_type(ty: &Type) -> u32 {
    let shape = match ty.class {
        TypeClass::ColumnMajorMatrix => number_in(&SHAPES, TypeClass::RowMajorMatrix) | COLUMN_MAJOR,
        class => number_in(&SHAPES, class),
    };
    shape | number_in(&SCALARS, ty.base) << SCALAR_SHIFT | ty.rows << ROWS_SHIFT | ty.columns << COLUMNS_SHIFT
}

/// The least form that holds all of a shader.
fn form_of(shader: &Shader) -> Form {
    match shader.stream_output.len() {
        _ if !shader.interfaces.is_empty() || shader.rasterized_stream != 0 => Form::Full,
        0 => Form::Plain,
        1 => Form::Streaming,
        _ => Form::Full,
    }
}

/// The number and form of the first object type that holds at least this much.
fn object_type(base: BaseType, least: Form) -> (u32, Form) {
    let found = OBJECTS.iter().find(|&&(_, known, form)| known == base && form >= least);
    found.map_or((0, least), |&(number, _, form)| (number, form))
}

/// The number of an entry of a table that is numbered from 1.
fn number_in<T: PartialEq>(table: &[T], item: T) -> u32 {
    table.iter().position(|known| *known == item).map_or(0, |position| position as u32 + 1)
}
