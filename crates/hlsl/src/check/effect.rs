//! Effect syntax in a shader's source. It changes nothing in the shader, but FXC still checks it.

use dxshade_base::d3d::Stage;

use super::call::Candidate;
use super::scope::Symbol;
use super::{Checked, Checker, messages};
use crate::diagnostics::{At, Result};
use crate::objects::ObjectKind;
use crate::profile::Profile;
use crate::program::{Compile, ExprKind, Function, Variable};
use crate::syntax::{self, Declaration, Group, Modifiers, State, Technique, Word};
use crate::types::Type;

/// The functions that stand for states, and how many arguments each takes.
const STATE_CALLS: [(&str, std::ops::RangeInclusive<usize>); 10] = [
    ("SetBlendState", 3..=3),
    ("SetDepthStencilState", 2..=2),
    ("SetRasterizerState", 1..=1),
    ("SetVertexShader", 1..=1),
    ("SetHullShader", 1..=1),
    ("SetDomainShader", 1..=1),
    ("SetGeometryShader", 1..=1),
    ("SetPixelShader", 1..=1),
    ("SetComputeShader", 1..=1),
    ("OMSetRenderTargets", 2..=9),
];

/// Whether it has the form `RED | GREEN | BLUE`.
fn is_flags(mut value: &syntax::Expr) -> bool {
    use syntax::ExprKind::{Binary, Name};
    let is_chain = matches!(value.kind, Binary(..));
    while let Binary(syntax::BinaryOp::BitOr, left, syntax::Expr { kind: Name(_), .. }) = value.kind {
        value = left;
    }
    is_chain && matches!(value.kind, Name(_))
}

/// What compiling for a profile makes. Those of `ps_1_x` are known, although nothing is compiled for them.
fn shader_kind(profile: &str) -> Option<ObjectKind> {
    if matches!(profile, "ps_1_1" | "ps_1_2" | "ps_1_3" | "ps_1_4") {
        return Some(ObjectKind::PixelShader);
    }
    Some(match Profile::from_name(profile)?.stage {
        Stage::Vertex => ObjectKind::VertexShader,
        Stage::Pixel => ObjectKind::PixelShader,
        Stage::Geometry => ObjectKind::GeometryShader,
        Stage::Hull => ObjectKind::HullShader,
        Stage::Domain => ObjectKind::DomainShader,
        _ => ObjectKind::ComputeShader,
    })
}

impl<'a> Checker<'a, '_> {
    pub(super) fn annotations(&mut self, annotations: &'a [Declaration<'a>]) -> Result<()> {
        for annotation in annotations {
            let element = self.type_name(annotation.ty)?.ty;
            for declarator in annotation.declarators {
                let name = self.text(declarator.name.name);
                let at = declarator.name.at;
                let value = declarator.initializer.ok_or_else(|| messages::const_without_value(at, name))?;
                match (self.arrays(at, element, declarator.dimensions)?, declarator.dimensions) {
                    (_, [None, ..]) => self.flattened(value).map(drop)?,
                    (ty, _) => self.initializer(name, ty, value).map(drop)?,
                }
            }
        }
        Ok(())
    }

    pub(super) fn group<T>(
        &mut self,
        group: &'a Group<'a, T>,
        member: fn(&mut Self, &'a T) -> Result<()>,
    ) -> Result<()> {
        self.annotations(group.annotations)?;
        group.members.iter().try_for_each(|each| member(self, each))
    }

    pub(super) fn technique(&mut self, technique: &'a Technique<'a>) -> Result<()> {
        self.group(technique, |this, pass| this.group(pass, Self::state))
    }

    pub(super) fn state_blocks(&mut self, word: Word, ty: Type, blocks: &[&'a [State<'a>]]) -> Result<()> {
        let is_list = blocks.len() > 1 || ty.is_array();
        if !blocks.is_empty() && is_list && blocks.len() != ty.components() as usize {
            let name = self.text(word.name);
            return Err(messages::initializer_size(word.at, name, ty.components(), blocks.len() as u64));
        }
        blocks.iter().copied().flatten().try_for_each(|state| self.state(state))
    }

    pub(super) fn state(&mut self, state: &'a State<'a>) -> Result<()> {
        let values = match state {
            // Enumerants, even where variables have their names.
            State::Assign { value, .. } if is_flags(value) => return Ok(()),
            State::Assign { value, .. } => std::slice::from_ref(value),
            State::Call { name, arguments } => {
                let text = self.text(name.name);
                if !STATE_CALLS.iter().any(|(known, counts)| *known == text && counts.contains(&arguments.len())) {
                    return Err(messages::unknown_state_call(name.at, text, arguments.len()));
                }
                arguments
            }
        };
        let outer = std::mem::replace(&mut self.in_state, true);
        let result = values.iter().try_for_each(|value| self.flattened(value).map(drop));
        self.in_state = outer;
        result
    }

    pub(super) fn effect_object(&self, at: At, kind: ObjectKind) -> Checked<'a> {
        if self.body.is_some() {
            return Err(messages::object_literal_in_function(at));
        }
        Ok(self.node(at, self.plain_object(kind), ExprKind::Opaque))
    }

    pub(super) fn compile(&mut self, profile: Word, function: Word, arguments: &[&'a syntax::Expr<'a>]) -> Checked<'a> {
        let target = self.text(profile.name);
        let name = self.text(function.name);
        let kind = shader_kind(target).ok_or_else(|| messages::unknown_profile(profile.at, target))?;
        let Some(Symbol::Functions(overloads, _)) = self.lookup(function.name) else {
            return Err(messages::undeclared(function.at, name));
        };
        let arguments = self.expressions(arguments)?;
        let candidates =
            overloads.iter().map(|&function| Candidate { function, parameters: self.uniforms_of(function) });
        let function = self.choose(function.at, name, candidates, arguments)?;
        let values = self.uniforms_of(function).iter().enumerate().filter_map(|(position, parameter)| {
            let value = arguments.get(position).copied().or(parameter.initializer.get())?;
            Some(self.converted(value, parameter.ty))
        });
        let arguments = self.arena.alloc_slice_copy(&values.collect::<Vec<_>>());
        self.program.shaders.push(Compile { at: profile.at, target, function, arguments });
        self.effect_object(profile.at, kind)
    }

    /// The parameters that a `compile` gives values for.
    fn uniforms_of(&self, function: &Function<'a>) -> &'a [&'a Variable<'a>] {
        let mut parameters = function.parameters.to_vec();
        parameters.retain(|parameter| parameter.modifiers.contains(Modifiers::UNIFORM));
        self.arena.alloc_slice_copy(&parameters)
    }

    /// A call of a function that only effects know, if `name` is one.
    pub(super) fn effect_call(
        &mut self,
        at: At,
        name: &str,
        arguments: &[&'a syntax::Expr<'a>],
    ) -> Option<Checked<'a>> {
        let is_right = match name {
            "ConstructGSWithSO" => matches!(arguments.len(), 2 | 6),
            "BindInterfaces" => !arguments.is_empty(),
            _ if STATE_CALLS.iter().any(|(known, _)| *known == name) => false,
            _ => return None,
        };
        if !is_right {
            return Some(Err(messages::unknown_state_call(at, name, arguments.len())));
        }
        Some(self.expressions(arguments).and_then(|arguments| {
            let bound = arguments[0].ty.object().filter(|_| name == "BindInterfaces");
            self.effect_object(at, bound.map_or(ObjectKind::GeometryShader, |shader| shader.kind))
        }))
    }
}
