//! Global variables and annotations, with their initial values.

use dxshade_base::variables::BaseType;
use dxshade_effect::model::{self, Holds, Parameter, Value, Version};

use super::{Assembler, GLOBALS, messages, states, types};
use crate::diagnostics::{At, Result};
use crate::layout::ROW;
use crate::lower::constant_bits;
use crate::objects::ObjectKind;
use crate::program::{Expr, ExprKind, Variable};
use crate::syntax::{self, Declaration, Declarator, ExprKind as Syntax, Modifiers};
use crate::types::Type;

impl<'a> Assembler<'a, '_> {
    pub(super) fn start_globals(&mut self) {
        let mut globals = model::Buffer::default();
        globals.name.push_str("$Globals");
        self.effect.buffers.push(globals);
    }

    /// Returns its position.
    pub(super) fn start_buffer(&mut self, syntax: &'a syntax::Buffer<'a>) -> Result<usize> {
        let mut buffer = model::Buffer::default();
        let position = self.effect.buffers.len();
        let sharing = syntax.sharing.map(|name| self.checker.names().text(name));
        let letter = if syntax.is_texture { b't' } else { b'b' };
        let checked = self.checker.program().buffers.iter().find(|buffer| buffer.at == syntax.name.at);
        buffer.register =
            checked.and_then(|it| it.reservations.iter().find(|it| it.letter == letter)).map(|it| it.index);
        buffer.name = self.text(syntax.name).into();
        buffer.is_texture = syntax.is_texture;
        buffer.single = sharing == Some("single") && self.version() == Version::Fx5_0;
        buffer.shared = sharing == Some("shared") && self.has_pool();
        buffer.annotations = self.annotations(syntax.annotations)?;
        buffer.annotations.retain(|_| !buffer.shared);
        self.effect.buffers.push(buffer);
        Ok(position)
    }

    fn has_pool(&self) -> bool {
        self.options.is_child && matches!(self.version(), Version::Fx4_0 | Version::Fx4_1)
    }

    pub(super) fn parameter(&mut self, syntax: &'a Declarator<'a>, buffer: usize) -> Result<()> {
        let Some(variable) = self.checker.global(syntax.name.name) else { return Ok(()) };
        let name = variable.name;
        let at = variable.at;
        let kind = variable.ty.innermost().object().map(|it| it.kind);
        let is_uniform = variable.storage.is_uniform();
        let value = match kind.map(|kind| types::object_type(kind, self.version())) {
            _ if kind == Some(ObjectKind::Stateblock) => return self.state_block_variable(variable, syntax),
            Some(Some(base)) if is_uniform || Holds::of(base) == Holds::Shader => {
                self.objects(variable, syntax, base)?
            }
            None if is_uniform => self.default(variable, syntax)?,
            _ => return Ok(()),
        };
        if !is_uniform {
            return Ok(());
        }
        let mut parameter = self.described(at, name, variable.ty, value)?;
        parameter.semantic = types::semantic(variable.labels.semantic);
        parameter.annotations = self.annotations(syntax.annotations)?;
        let is_shared = variable.modifiers.contains(Modifiers::SHARED);
        if self.is_legacy() {
            parameter.shared = is_shared;
            self.effect.parameters.push(parameter);
        } else if parameter.ty.is_numeric() {
            if is_shared {
                return Err(messages::shared_number(at, name));
            }
            self.add_to_buffer(parameter, variable, buffer);
        } else {
            if buffer != GLOBALS {
                return Err(messages::object_in_buffer(at, name));
            } else if is_shared && self.has_pool() {
                leave_to_pool(&mut parameter);
            }
            self.effect.parameters.push(parameter);
        }
        Ok(())
    }

    fn add_to_buffer(&mut self, mut parameter: Parameter, variable: &Variable, buffer: usize) {
        let buffer = &mut self.effect.buffers[buffer];
        if buffer.shared {
            leave_to_pool(&mut parameter);
        }
        // A class without fields has no place of its own.
        let place = self.offsets.get(&variable.number).copied();
        (parameter.offset, parameter.user_packed) = place.unwrap_or((buffer.size, false));
        buffer.size = buffer.size.max((parameter.offset + parameter.ty.size).next_multiple_of(ROW));
        buffer.variables.push(parameter);
    }

    fn described(&mut self, at: At, name: &str, ty: Type<'a>, value: Value) -> Result<Parameter> {
        if matches!(&value, Value::Strings(texts) if texts.iter().any(|text| text.contains(char::REPLACEMENT_CHARACTER)))
        {
            self.checker.log().warn(messages::string_encoding(at, name));
        }
        let mut parameter = Parameter::default();
        let version = self.version();
        parameter.ty =
            types::describe(ty, version).map_err(|part| messages::parameter_type(at, name, part, version))?;
        let is_texture_array = Holds::of(parameter.ty.base) == Holds::Nothing && parameter.ty.elements > 0;
        let is_too_new = match parameter.ty.base {
            types::INTERFACE => version != Version::Fx5_0,
            _ => self.is_legacy() && is_texture_array && !parameter.ty.is_numeric(),
        };
        if is_too_new {
            return Err(messages::parameter_type(at, name, ty, version));
        }
        if self.is_legacy() {
            types::make_legacy(&mut parameter.ty);
        }
        (parameter.name, parameter.value) = (name.into(), value);
        Ok(parameter)
    }

    pub(super) fn annotations(&mut self, syntax: &'a [Declaration<'a>]) -> Result<Vec<Parameter>> {
        let all = syntax.iter().flat_map(|declaration| declaration.declarators.iter().map(move |it| (declaration, it)));
        self.require_distinct(all.clone().map(|(_, declarator)| declarator.name))?;
        all.map(|(declaration, declarator)| self.annotation(declaration, declarator)).collect()
    }

    fn annotation(&mut self, declaration: &'a Declaration<'a>, declarator: &Declarator<'a>) -> Result<Parameter> {
        let name = self.text(declarator.name);
        let checked = self.checker.annotation(declaration, declarator)?;
        let value = if checked.ty.has_objects() {
            let wrong = || messages::wrong_initializer(checked.at, name, "a number or a string");
            Value::Strings(strings(checked).ok_or_else(wrong)?)
        } else {
            self.numbers(name, checked)?
        };
        self.described(declarator.name.at, name, checked.ty, value)
    }

    pub(super) fn constant_words(&self, value: &'a Expr<'a>) -> Option<Vec<u32>> {
        constant_bits(value, self.settings).map(|bits| bits.into_iter().map(|bits| bits as u32).collect())
    }

    fn numbers(&self, name: &str, value: &'a Expr<'a>) -> Result<Value> {
        self.constant_words(value).map(Value::Numbers).ok_or_else(|| messages::not_constant(value.at, name))
    }

    /// The value of a variable that is no object.
    fn default(&mut self, variable: &'a Variable<'a>, syntax: &'a Declarator<'a>) -> Result<Value> {
        match variable.initializer.get() {
            Some(_) if variable.ty.innermost().interface().is_some() => {
                let instances = leaves(syntax.initializer).into_iter().map(|leaf| self.instance(leaf));
                instances.collect::<Result<_>>().map(Value::Instances)
            }
            Some(value) if !value.ty.has_objects() => self.numbers(variable.name, value),
            None if self.is_legacy() => Ok(Value::Numbers(vec![0; variable.ty.components() as usize])),
            _ => Ok(Value::None),
        }
    }

    fn objects(&mut self, variable: &'a Variable<'a>, syntax: &'a Declarator<'a>, base: BaseType) -> Result<Value> {
        let count = variable.ty.components() as usize;
        let leaves = leaves(syntax.initializer);
        let wrong = |what| messages::wrong_initializer(variable.at, variable.name, what);
        Ok(match Holds::of(base) {
            Holds::Nothing => Value::None,
            Holds::String => {
                let given = variable.initializer.get().map_or(Some(vec![String::new(); count]), strings);
                Value::Strings(given.ok_or_else(|| wrong("a string"))?)
            }
            Holds::States => {
                let mut blocks = state_lists(syntax)
                    .filter(|it| it.is_empty() || it.len() == count)
                    .ok_or_else(|| wrong("a block of states"))?;
                blocks.resize(count, &[]);
                let block = if base <= BaseType::SamplerCube { BaseType::Sampler } else { base };
                Value::Blocks(blocks.into_iter().map(|states| self.states(states, block)).collect())
            }
            Holds::Shader if !leaves.is_empty() && leaves.len() != count => return Err(wrong("a shader")),
            Holds::Shader => {
                let mut shaders =
                    leaves.into_iter().map(|leaf| self.shader_variable(leaf, base)).collect::<Result<Vec<_>>>()?;
                shaders.resize(count, model::Shader::default());
                self.shader_variables.insert(variable.number, shaders.clone());
                Value::Shaders(shaders)
            }
        })
    }

    /// A `stateblock` is no parameter: its states are copied into each pass that names it.
    fn state_block_variable(&mut self, variable: &'a Variable<'a>, syntax: &'a Declarator<'a>) -> Result<()> {
        if let Some(&[block]) = state_lists(syntax).filter(|_| self.is_legacy()).as_deref() {
            let states = self.states(block, states::PASS);
            self.state_blocks.insert(variable.number, states);
        }
        Ok(())
    }
}

/// The pool has the value and the annotations of what is shared.
fn leave_to_pool(parameter: &mut Parameter) {
    parameter.shared = true;
    (parameter.value, parameter.annotations) = Default::default();
}

/// The values in an initialiser's nested braces.
fn leaves<'a>(initializer: Option<&'a syntax::Expr<'a>>) -> Vec<&'a syntax::Expr<'a>> {
    initializer.into_iter().flat_map(syntax::Expr::leaves).collect()
}

/// The blocks after a variable's name, or those of its `sampler_state` values.
fn state_lists<'a>(syntax: &'a Declarator<'a>) -> Option<Vec<&'a [syntax::State<'a>]>> {
    let given = leaves(syntax.initializer).into_iter().map(|leaf| match leaf.kind {
        Syntax::States(states) => Some(states),
        Syntax::Null => Some(&[][..]),
        _ => None,
    });
    syntax.state_blocks.iter().copied().map(Some).chain(given).collect()
}

/// The text of each component, if all are strings that are known.
pub(super) fn strings<'a>(value: &'a Expr<'a>) -> Option<Vec<String>> {
    let mut strings = Vec::new();
    let mut pending = vec![value];
    while let Some(next) = pending.pop() {
        match next.kind {
            ExprKind::String(text) => strings.push(text.to_owned()),
            ExprKind::Convert(inner) => pending.push(inner),
            ExprKind::Compose(parts) => pending.extend(parts.iter().rev()),
            ExprKind::Variable(variable) if next.at > variable.initializer.get()?.at => {
                pending.push(variable.initializer.get()?)
            }
            _ => return None,
        }
    }
    Some(strings).filter(|strings| strings.len() == value.ty.components() as usize)
}
