//! Reading an `fx_2_0` effect.

use std::collections::HashMap;

use dxshade_base::variables::{BaseType, TypeClass};
use dxshade_base::{Reader, Result};

use super::{Address, CODE, NAME, NONE, SELECTOR, SHARED};
use crate::budget::Budget;
use crate::fields::{known, record};
use crate::model::*;
use crate::states::Info;
use crate::{errors, expression};

const ANNOTATION_SIZE: u32 = 8;
const STATE_SIZE: u32 = 16;

pub(crate) fn read(bytes: &[u8]) -> Result<Effect> {
    let (mut file, [parameters, techniques]) = File::open(bytes)?;
    file.index_contents(skip_records(file.records, parameters, techniques)?)?;

    let parameters = (0..parameters).map(|position| file.parameter(position)).collect::<Result<_>>()?;
    let techniques = (0..techniques).map(|position| file.technique(position)).collect::<Result<_>>()?;
    let groups = vec![Group { techniques, ..Group::default() }];
    Ok(Effect { version: Version::Fx2_0, buffers: Vec::new(), parameters, groups })
}

/// Finds the file's last part, which is needed to make sense of the one before.
fn skip_records(mut records: Reader<'_>, parameters: u32, techniques: u32) -> Result<Reader<'_>> {
    let skip = |records: &mut Reader<'_>, count: u32, size| records.bytes(count.saturating_mul(size)).map(drop);
    for _ in 0..parameters {
        let [_ty, _value, _flags, annotations] = record(&mut records)?;
        skip(&mut records, annotations, ANNOTATION_SIZE)?;
    }
    for _ in 0..techniques {
        let [_name, annotations, passes] = record(&mut records)?;
        skip(&mut records, annotations, ANNOTATION_SIZE)?;
        for _ in 0..passes {
            let [_name, annotations, states] = record(&mut records)?;
            skip(&mut records, annotations, ANNOTATION_SIZE)?;
            skip(&mut records, states, STATE_SIZE)?;
        }
    }
    Ok(records)
}

pub(crate) struct File<'a> {
    pub(crate) data: Reader<'a>,
    pub(crate) records: Reader<'a>,
    pub(crate) budget: Budget,
    objects: HashMap<u32, Reader<'a>>,
    /// With their kinds.
    payloads: HashMap<Address, (u32, Reader<'a>)>,
}

impl<'a> File<'a> {
    /// Also gives how many parameters and techniques there are.
    pub(crate) fn open(bytes: &'a [u8]) -> Result<(Self, [u32; 2])> {
        let mut budget = Budget::new(bytes);
        let mut records = Reader::new(bytes, 0, "the effect");
        let _version = records.u32()?;
        let data = budget.block(&mut records)?;
        let [parameters, techniques, _blocks, _objects] = record(&mut records)?;
        let file = Self { data, records, budget, objects: HashMap::new(), payloads: HashMap::new() };
        Ok((file, [parameters, techniques]))
    }

    fn index_contents(&mut self, mut contents: Reader<'a>) -> Result<()> {
        let [objects, payloads] = record(&mut contents)?;
        for _ in 0..objects {
            let number = contents.u32()?;
            let block = self.padded_block(&mut contents)?;
            self.objects.insert(number, block);
        }
        for _ in 0..payloads {
            let [technique, owner, element, state, kind] = record(&mut contents)?;
            let block = self.padded_block(&mut contents)?;
            let element = if element == NONE { 0 } else { element };
            self.payloads.insert(Address { technique, owner, element, state }, (kind, block));
        }
        Ok(())
    }

    pub(crate) fn padded_block(&mut self, reader: &mut Reader<'a>) -> Result<Reader<'a>> {
        let block = self.budget.block(reader)?;
        let length = block.rest().len();
        reader.bytes((length.next_multiple_of(4) - length) as u32)?;
        Ok(block)
    }

    pub(crate) fn string(&mut self, offset: u32) -> Result<String> {
        Ok(text(self.budget.block(&mut self.data.at(offset)?)?.rest()))
    }

    fn parameter(&mut self, position: u32) -> Result<Parameter> {
        let [ty, value, flags, annotations] = record(&mut self.records)?;
        let variable = self.variable(ty, value, position)?;
        Ok(Parameter { shared: flags & SHARED != 0, annotations: self.annotations(annotations)?, ..variable })
    }

    fn annotations(&mut self, count: u32) -> Result<Vec<Parameter>> {
        let annotation = |_| record(&mut self.records).and_then(|[ty, value]| self.variable(ty, value, NONE));
        (0..count).map(annotation).collect()
    }

    /// `position` is that among the parameters, which an annotation lacks.
    fn variable(&mut self, ty: u32, value: u32, position: u32) -> Result<Parameter> {
        let Member { name, semantic, ty, .. } = self.declaration(&mut self.data.at(ty)?, 0)?;
        let mut value = self.data.at(value)?;
        let elements = 0..ty.count();
        let value = match Holds::of(ty.base) {
            _ if ty.is_numeric() => Value::Numbers(self.budget.words(&mut value, ty.components())?),
            Holds::Nothing => value.require(ty.count(), 4).map(|_| Value::None)?,
            Holds::String => {
                Value::Strings(elements.map(|_| self.object(&mut value).map(text)).collect::<Result<_>>()?)
            }
            Holds::Shader => {
                Value::Shaders(elements.map(|_| self.object(&mut value).map(shader)).collect::<Result<_>>()?)
            }
            Holds::States => {
                let samplers = elements.map(|element| self.sampler(&mut value, position, element));
                Value::Blocks(samplers.collect::<Result<_>>()?)
            }
        };
        Ok(Parameter { name, semantic, ty, value, ..Parameter::default() })
    }

    fn sampler(&mut self, value: &mut Reader<'a>, owner: u32, element: u32) -> Result<Vec<State>> {
        self.budget.spend(size_of::<Vec<State>>(), value)?;
        (0..value.u32()?).map(|state| self.state(value, Address { technique: NONE, owner, element, state })).collect()
    }

    /// The contents of the object whose number is next.
    fn object(&mut self, value: &mut Reader<'a>) -> Result<&'a [u8]> {
        let contents = self.objects.get(&value.u32()?).map(Reader::rest).unwrap_or_default();
        self.budget.spend(size_of::<Shader>() + contents.len(), value).map(|()| contents)
    }

    /// A type with its name and semantic, inside `depth` structures.
    pub(crate) fn declaration(&mut self, reader: &mut Reader<'a>, depth: usize) -> Result<Member> {
        let start = *reader;
        self.budget.enter_type(depth, &start)?;
        let [base, class, name, semantic, elements] = record(reader)?;
        // Later effects added to both enumerations.
        let known_base = BaseType::from_number(base).filter(|&base| base <= BaseType::VertexFragment);
        let known_class = TypeClass::from_number(class).filter(|&class| class <= TypeClass::Struct);
        let base = known(known_base, "type", base, &start)?;
        let class = known(known_class, "class", class, &start)?;
        let mut ty = Type { class, base, elements, ..Type::default() };
        match class {
            TypeClass::Object => {}
            TypeClass::Struct => {
                ty.members = (0..reader.u32()?).map(|_| self.declaration(reader, depth + 1)).collect::<Result<_>>()?;
            }
            TypeClass::Vector => [ty.columns, ty.rows] = record(reader)?,
            _ => [ty.rows, ty.columns] = record(reader)?,
        }
        if depth > 0 && !ty.is_numeric() {
            return Err(errors::misplaced_type("a member").at_offset(start.offset()));
        }
        Ok(Member { name: self.string(name)?, semantic: self.string(semantic)?, offset: 0, ty })
    }

    fn technique(&mut self, technique: u32) -> Result<Technique> {
        let [name, annotations, passes] = record(&mut self.records)?;
        let name = self.string(name)?;
        let annotations = self.annotations(annotations)?;
        let passes = (0..passes).map(|pass| self.pass(technique, pass)).collect::<Result<_>>()?;
        Ok(Technique { name, annotations, passes })
    }

    fn pass(&mut self, technique: u32, pass: u32) -> Result<Pass> {
        let [name, annotations, states] = record(&mut self.records)?;
        let name = self.string(name)?;
        let annotations = self.annotations(annotations)?;
        let mut records = self.records;
        let address = |state| Address { technique, owner: pass, element: 0, state };
        let states = (0..states).map(|state| self.state(&mut records, address(state))).collect::<Result<_>>()?;
        self.records = records;
        Ok(Pass { name, annotations, states })
    }

    fn state(&mut self, records: &mut Reader<'a>, address: Address) -> Result<State> {
        let start = *records;
        let [number, index, ty, value] = record(records)?;
        let info = known(Info::from_number(Version::Fx2_0, number), "state", number, &start)?;
        let ty = self.declaration(&mut self.data.at(ty)?, 0)?.ty;
        let mut value = self.data.at(value)?;
        let stored = match Holds::of(ty.base) {
            _ if ty.is_numeric() => {
                let numbers = self.budget.words(&mut value, ty.components())?.into_iter();
                let constant = StateValue::Constant(numbers.map(|bits| Number::new(ty.base, bits)).collect());
                if info.takes_object() { StateValue::Null } else { constant }
            }
            _ if ty.elements > 0 => return Err(errors::misplaced_type("a state").at_offset(start.offset())),
            Holds::States if value.u32()? != 0 => return Err(errors::inline_sampler().at_offset(start.offset())),
            Holds::Shader => inline_shader(self.object(&mut value)?),
            _ => StateValue::Null,
        };
        let value = match self.payloads.remove(&address) {
            Some((kind, block)) => self.payload(kind, block, &ty)?,
            None => stored,
        };
        Ok(State { name: info.name, index, value, ty: Some(ty) })
    }

    fn payload(&mut self, kind: u32, mut block: Reader<'a>, ty: &Type) -> Result<StateValue> {
        Ok(match kind {
            CODE if Holds::of(ty.base) == Holds::Shader => inline_shader(block.rest()),
            CODE => StateValue::Expression(expression::read(block, &mut self.budget)?),
            NAME => reference(text(block.rest())),
            SELECTOR => {
                let array = text(self.budget.block(&mut block)?.rest());
                StateValue::Element { array, index: Index::Expression(expression::read(block, &mut self.budget)?) }
            }
            _ => return known(None, "kind of state value", kind, &block),
        })
    }
}

/// The bytes before any NUL.
pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into_owned()
}

fn shader(code: &[u8]) -> Shader {
    Shader { code: code.to_vec(), ..Shader::default() }
}

fn inline_shader(code: &[u8]) -> StateValue {
    if code.is_empty() { StateValue::Null } else { StateValue::Shader(shader(code)) }
}

/// `name` or `name[1]`.
fn reference(text: String) -> StateValue {
    let element = text.strip_suffix(']').and_then(|rest| rest.rsplit_once('['));
    match element.and_then(|(array, index)| Some((array.to_owned(), index.parse().ok()?))) {
        Some((array, index)) => StateValue::Element { array, index: Index::Constant(index) },
        None => StateValue::Variable(text),
    }
}
