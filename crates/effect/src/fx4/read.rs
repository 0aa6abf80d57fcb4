//! Reading an effect of `fx_4_0` or later.

use dxshade_base::variables::{BaseType, TypeClass};
use dxshade_base::{Reader, Result};

use super::*;
use crate::budget::Budget;
use crate::fields::{known, record};
use crate::model::{Buffer, *};
use crate::states::Info;
use crate::{errors, expression};

/// `origin` is where `bytes` starts in the whole input.
pub(crate) fn read(bytes: &[u8], origin: usize) -> Result<Effect> {
    let mut records = Reader::new(bytes, origin, "the effect");
    let start = records;
    let [tag, buffers, _, objects, shared_buffers, _, shared_objects, techniques, data_size] = record(&mut records)?;
    let version = Version::from_first_word(tag).filter(|&version| version != Version::Fx2_0);
    let version = known(version, "version", tag, &start)?;
    // The counts that are passed over follow from the records.
    let _totals: [u32; 10] = record(&mut records)?;
    let [groups, _, interfaces, _, _] = if version == Version::Fx5_0 { record(&mut records)? } else { [0; 5] };
    let data_origin = records.offset();
    let data = Reader::new(records.bytes(data_size)?, data_origin, "the effect's data");
    let mut file = File { version, data, records, budget: Budget::new(bytes) };

    let mut effect = Effect { version, ..Effect::default() };
    for (buffers, objects, shared) in [(buffers, objects, false), (shared_buffers, shared_objects, true)] {
        effect.buffers.extend(file.list(buffers, |file| file.buffer(shared))?);
        effect.parameters.extend(file.list(objects, |file| file.object(shared))?);
    }
    effect.parameters.extend(file.list(interfaces, File::interface)?);
    effect.groups = match version {
        Version::Fx5_0 => file.list(groups, File::group)?,
        _ => vec![Group { techniques: file.list(techniques, File::technique)?, ..Group::default() }],
    };
    Ok(effect)
}

struct File<'a> {
    version: Version,
    data: Reader<'a>,
    records: Reader<'a>,
    budget: Budget,
}

impl<'a> File<'a> {
    fn list<T>(&mut self, count: u32, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..count).map(|_| self.budget.spend(size_of::<T>(), &self.records).and_then(|()| read(self))).collect()
    }

    /// The data at an offset. A wrong offset is blamed on the record that is being read.
    fn at(&self, offset: u32) -> Result<Reader<'a>> {
        known(self.data.at(offset).ok(), "place in its data", offset, &self.records)
    }

    fn string(&mut self, offset: u32) -> Result<String> {
        let mut reader = self.at(offset)?;
        let bytes = reader.c_string()?;
        self.budget.spend(bytes.len(), &reader)?;
        Ok(String::from_utf8_lossy(bytes).into_owned())
    }

    fn next_string(&mut self) -> Result<String> {
        self.records.u32().and_then(|offset| self.string(offset))
    }

    fn block(&mut self, offset: u32) -> Result<Reader<'a>> {
        self.budget.block(&mut self.at(offset)?)
    }

    fn buffer(&mut self, shared: bool) -> Result<Buffer> {
        let [name, size, flags, variables, register] = record(&mut self.records)?;
        Ok(Buffer {
            name: self.string(name)?,
            size,
            is_texture: flags & TEXTURE_BUFFER != 0,
            single: flags & SINGLE != 0,
            shared,
            register: (register != NONE).then_some(register),
            annotations: if shared { Vec::new() } else { self.annotations()? },
            variables: self.list(variables, |file| file.numeric_variable(shared))?,
        })
    }

    /// Takes a name and a type that `fits`.
    fn variable(&mut self, what: &str, fits: fn(&Type) -> bool) -> Result<(Parameter, Form)> {
        let start = self.records.offset();
        let name = self.next_string()?;
        let ty = self.records.u32()?;
        match self.ty(ty, 0)? {
            (ty, form) if fits(&ty) => Ok((Parameter { name, ty, ..Parameter::default() }, form)),
            _ => Err(errors::misplaced_type(what).at_offset(start)),
        }
    }

    fn numeric_variable(&mut self, shared: bool) -> Result<Parameter> {
        let (variable, _) = self.variable("a variable in a buffer", Type::is_numeric)?;
        let [semantic, offset, default, flags] = record(&mut self.records)?;
        Ok(Parameter {
            semantic: self.string(semantic)?,
            value: if default == 0 { Value::None } else { self.numbers(default, &variable.ty)? },
            offset,
            user_packed: flags & USER_PACKED != 0,
            shared,
            annotations: if shared { Vec::new() } else { self.annotations()? },
            ..variable
        })
    }

    fn numbers(&mut self, offset: u32, ty: &Type) -> Result<Value> {
        self.budget.words(&mut self.at(offset)?, ty.components()).map(Value::Numbers)
    }

    fn annotations(&mut self) -> Result<Vec<Parameter>> {
        let count = self.records.u32()?;
        self.list(count, |file| {
            let (variable, _) = file.variable("an annotation", |ty| ty.is_numeric() || ty.base == BaseType::String)?;
            let value = if variable.ty.is_numeric() {
                let offset = file.records.u32()?;
                file.numbers(offset, &variable.ty)?
            } else {
                Value::Strings(file.list(variable.ty.count(), Self::next_string)?)
            };
            Ok(Parameter { value, ..variable })
        })
    }

    fn object(&mut self, shared: bool) -> Result<Parameter> {
        let (variable, form) = self.variable("an object", |ty| ty.class == TypeClass::Object)?;
        let [semantic, _register] = record(&mut self.records)?;
        let count = variable.ty.count();
        let variable = Parameter { semantic: self.string(semantic)?, shared, ..variable };
        if shared {
            return Ok(variable);
        }
        let value = match Holds::of(variable.ty.base) {
            Holds::Nothing => Value::None,
            Holds::String => Value::Strings(self.list(count, Self::next_string)?),
            Holds::States => Value::Blocks(self.list(count, Self::state_block)?),
            Holds::Shader => Value::Shaders(self.list(count, |file| file.next_shader(form))?),
        };
        Ok(Parameter { value, annotations: self.annotations()?, ..variable })
    }

    fn state_block(&mut self) -> Result<Vec<State>> {
        let count = self.records.u32()?;
        self.list(count, Self::state)
    }

    fn next_shader(&mut self, form: Form) -> Result<Shader> {
        let mut records = self.records;
        let shader = self.shader(&mut records, form)?;
        self.records = records;
        Ok(shader)
    }

    fn shader(&mut self, reader: &mut Reader<'a>, form: Form) -> Result<Shader> {
        let code = reader.u32()?;
        let mut shader = Shader { code: self.block(code)?.rest().to_vec(), ..Shader::default() };
        match form {
            Form::Plain => {}
            Form::Streaming => {
                let declaration = Some(reader.u32()?).filter(|&offset| offset != 0);
                shader.stream_output.extend(declaration.map(|offset| self.string(offset)).transpose()?);
            }
            Form::Full => {
                let declarations = record::<4>(reader)?;
                let [streams, rasterized, count, instances] = record(reader)?;
                let declarations = declarations.into_iter().take(streams as usize);
                shader.stream_output = declarations.map(|offset| self.string(offset)).collect::<Result<_>>()?;
                shader.rasterized_stream = rasterized;
                shader.interfaces = self.instances(instances, count)?;
            }
        }
        Ok(shader)
    }

    fn instances(&mut self, offset: u32, count: u32) -> Result<Vec<Instance>> {
        let mut reader = self.at(offset)?;
        self.list(count, |file| {
            let [name, element] = record(&mut reader)?;
            Ok(Instance { name: file.string(name)?, element: (element != NONE).then_some(element) })
        })
    }

    fn interface(&mut self) -> Result<Parameter> {
        let (variable, _) = self.variable("an interface", Type::is_interface)?;
        let value = match record(&mut self.records)? {
            [0, _flags] => Value::None,
            [default, _flags] => Value::Instances(self.instances(default, variable.ty.count())?),
        };
        Ok(Parameter { value, annotations: self.annotations()?, ..variable })
    }

    fn ty(&mut self, offset: u32, depth: usize) -> Result<(Type, Form)> {
        let mut reader = self.at(offset)?;
        let start = reader;
        self.budget.enter_type(depth, &start)?;
        let [name, kind, elements, size, stride, _packed_size] = record(&mut reader)?;
        let mut ty = Type { name: self.string(name)?, elements, size, stride, ..Type::default() };
        match kind {
            NUMERIC => {
                let bits = reader.u32()?;
                ty.class = match numbered(&SHAPES, bits & 7, "shape", &start)? {
                    TypeClass::RowMajorMatrix if bits & COLUMN_MAJOR != 0 => TypeClass::ColumnMajorMatrix,
                    class => class,
                };
                ty.base = numbered(&SCALARS, bits >> SCALAR_SHIFT & 31, "scalar type", &start)?;
                (ty.rows, ty.columns) = (bits >> ROWS_SHIFT & 7, bits >> COLUMNS_SHIFT & 7);
            }
            OBJECT => {
                let number = reader.u32()?;
                let &(_, base, form) =
                    known(OBJECTS.iter().find(|row| row.0 == number), "object type", number, &start)?;
                return Ok((Type { class: TypeClass::Object, base, ..ty }, form));
            }
            STRUCTURE => self.structure(&mut ty, reader, depth)?,
            INTERFACE => (ty.class, ty.base) = (TypeClass::InterfacePointer, BaseType::InterfacePointer),
            _ => return known(None, "kind of type", kind, &start),
        }
        Ok((ty, Form::Plain))
    }

    fn structure(&mut self, ty: &mut Type, mut reader: Reader<'a>, depth: usize) -> Result<()> {
        ty.class = TypeClass::Struct;
        ty.members = self.list(reader.u32()?, |file| {
            let [name, semantic, offset, ty] = record(&mut reader)?;
            let (ty, _) = file.ty(ty, depth + 1)?;
            Ok(Member { name: file.string(name)?, semantic: file.string(semantic)?, offset, ty })
        })?;
        if self.version == Version::Fx5_0 {
            let [_base_class, count] = record(&mut reader)?;
            ty.interfaces = self.list(count, |file| Ok(file.ty(reader.u32()?, depth + 1)?.0))?;
        }
        Ok(())
    }

    /// The name, annotations and members of a group, technique or pass.
    fn section<T>(&mut self, member: fn(&mut Self) -> Result<T>) -> Result<(String, Vec<Parameter>, Vec<T>)> {
        let [name, count] = record(&mut self.records)?;
        Ok((self.string(name)?, self.annotations()?, self.list(count, member)?))
    }

    fn group(&mut self) -> Result<Group> {
        self.section(Self::technique).map(|(name, annotations, techniques)| Group { name, annotations, techniques })
    }

    fn technique(&mut self) -> Result<Technique> {
        self.section(Self::pass).map(|(name, annotations, passes)| Technique { name, annotations, passes })
    }

    fn pass(&mut self) -> Result<Pass> {
        self.section(Self::state).map(|(name, annotations, states)| Pass { name, annotations, states })
    }

    fn state(&mut self) -> Result<State> {
        let start = self.records;
        let [number, index, kind, offset] = record(&mut self.records)?;
        let info = known(Info::from_number(self.version, number), "state", number, &start)?;
        let mut reader = self.at(offset)?;
        let value = match kind {
            CONSTANT if info.takes_object() => StateValue::Null,
            CONSTANT => StateValue::Constant(self.list(reader.u32()?, |_| {
                let [base, bits] = record(&mut reader)?;
                Ok(Number::new(numbered(&SCALARS, base, "scalar type", &reader)?, bits))
            })?),
            VARIABLE => StateValue::Variable(self.string(offset)?),
            CONSTANT_INDEX | VARIABLE_INDEX | EXPRESSION_INDEX => {
                let [array, index] = record(&mut reader)?;
                let index = match kind {
                    CONSTANT_INDEX => Index::Constant(index),
                    VARIABLE_INDEX => Index::Variable(self.string(index)?),
                    _ => Index::Expression(expression::read(self.block(index)?, &mut self.budget)?),
                };
                StateValue::Element { array: self.string(array)?, index }
            }
            EXPRESSION => StateValue::Expression(expression::read(self.block(offset)?, &mut self.budget)?),
            INLINE_SHADER => StateValue::Shader(self.shader(&mut reader, Form::Streaming)?),
            INLINE_FULL_SHADER => StateValue::Shader(self.shader(&mut reader, Form::Full)?),
            _ => return known(None, "kind of state value", kind, &start),
        };
        Ok(State { name: info.name, index, ty: None, value })
    }
}

/// The entry of a table that is numbered from 1.
fn numbered<T: Copy>(table: &[T], number: u32, what: &str, place: &Reader<'_>) -> Result<T> {
    known(table.get(number.wrapping_sub(1) as usize).copied(), what, number, place)
}
