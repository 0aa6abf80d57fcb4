//! The shaders of an effect.
//!
//! What a file means depends on the profile, in its `register(ps, …)` labels above all, so it is checked afresh for
//! each profile that it compiles for. A shader that fails is a fault only if the effect turns out to use it.

use dxshade_base::d3d::{Model, Stage};
use dxshade_base::variables::BaseType;
use dxshade_effect::expression::{self, is_past_limit};
use dxshade_effect::model::{Instance, Shader, Version};
use dxshade_ir::Builder;
use rustc_hash::FxHashMap;

use super::parameters::strings;
use super::{Assembler, EffectBackEnd, messages, values};
use crate::check::check;
use crate::diagnostics::{At, Fault, Log, Result};
use crate::lower::lower;
use crate::preprocess::Preprocessed;
use crate::program::{Compile, Definition, ExprKind, Function, Program, Statement, Variable};
use crate::syntax::{self, ExprKind as Syntax, Item, Modifiers};
use crate::token::{Keyword, Kind};
use crate::types::Type;
use crate::{Attachments, Profile, Settings, assembly};

/// The outcome of each `compile`, by the place of its profile.
pub(super) type Compiled = FxHashMap<At, Result<Vec<u8>>>;

/// Whether an effect of this version can hold a shader of that profile.
fn suits(target: &str, version: Version) -> bool {
    let model = Profile::from_name(target).map_or(Model::new(1, 1), |profile| profile.model);
    let (least, most) = match version {
        Version::Fx2_0 => ((1, 0), (3, 0)),
        Version::Fx4_0 => ((4, 0), (4, 0)),
        Version::Fx4_1 => ((4, 0), (4, 1)),
        _ => ((4, 0), (5, 0)),
    };
    (least..=most).contains(&(model.major, model.minor))
}

/// Each profile that follows `compile` or `CompileShader(`, and where it first does.
fn targets<'a>(source: &Preprocessed<'a>) -> Vec<(At, &'a str)> {
    let mut found: Vec<(At, &str)> = Vec::new();
    for (at, window) in (0..).zip(source.tokens.windows(3)) {
        let is_call = window[0].is_word() && window[0].text(&source.names) == "CompileShader";
        if is_call || window[0].kind == Kind::Keyword(Keyword::Compile) {
            let target = window[1 + usize::from(is_call)].text(&source.names);
            if found.iter().all(|&(_, known)| known != target) {
                found.push((At(at), target));
            }
        }
    }
    found
}

pub(super) fn compile_all<'a>(
    items: &'a [Item<'a>],
    source: &mut Preprocessed<'a>,
    version: Version,
    builder: &mut Builder,
    back_end: &mut impl EffectBackEnd,
    log: &mut Log,
) -> Result<Compiled> {
    let mut compiled = Compiled::default();
    for (at, target) in targets(source).into_iter().filter(|&(_, target)| suits(target, version)) {
        let settings = back_end.select(target).map_err(|error| Fault { error, at })?;
        let mut program = check(items, source, &settings, log);
        if log.has_errors() {
            break;
        }
        // Techniques often differ in one stage only.
        let mut without_arguments = FxHashMap::<*const Function, At>::default();
        for job in std::mem::take(&mut program.shaders).into_iter().filter(|job| job.target == target) {
            let first = if job.arguments.is_empty() {
                *without_arguments.entry(job.function).or_insert(job.at)
            } else {
                job.at
            };
            let outcome = compiled.get(&first).cloned().unwrap_or_else(|| {
                let entry = source.names.arena.alloc(specialize(&job, source.names.arena));
                compile_one(&mut program, entry, &settings, builder, back_end, log)
            });
            compiled.insert(job.at, outcome);
        }
    }
    Ok(compiled)
}

/// The function with its uniform parameters turned into local variables, which start as the arguments.
fn specialize<'a>(job: &Compile<'a>, arena: &'a bumpalo::Bump) -> Function<'a> {
    let definition = job.function.definition.get().map(|definition| {
        let (uniforms, others): (Vec<&Variable>, Vec<_>) =
            definition.parameters.iter().partition(|parameter| parameter.modifiers.contains(Modifiers::UNIFORM));
        uniforms.iter().zip(job.arguments).for_each(|(uniform, &value)| uniform.initializer.set(Some(value)));
        let body: Vec<_> =
            uniforms.into_iter().map(Statement::Declare).chain(definition.body.iter().copied()).collect();
        let parameters = arena.alloc_slice_copy(&others);
        let body = arena.alloc_slice_copy(&body);
        &*arena.alloc(Definition { parameters, body, ..*definition })
    });
    Function { definition: definition.into(), ..*job.function }
}

fn compile_one<'a>(
    program: &mut Program<'a>,
    entry: &'a Function<'a>,
    settings: &Settings,
    builder: &mut Builder,
    back_end: &mut impl EffectBackEnd,
    log: &mut Log,
) -> Result<Vec<u8>> {
    // Of several overloads, lowering takes the last.
    program.functions.push(entry);
    let mut outcome = crate::shader(program, entry.text, settings, builder, back_end, log);
    if settings.profile.is_direct3d9() && outcome.as_ref().is_err_and(|fault| is_past_limit(&fault.error)) {
        outcome = with_preshader(program, entry.text, settings, builder, back_end);
    }
    program.functions.pop();
    outcome
}

/// For a shader that does not fit its profile by itself.
fn with_preshader(
    program: &Program,
    entry: &str,
    settings: &Settings,
    builder: &mut Builder,
    back_end: &mut impl EffectBackEnd,
) -> Result<Vec<u8>> {
    // Its warnings have been given.
    let lowered = lower(program, entry, settings, builder, &|builder| back_end.start(builder), &mut Log::default())?;
    crate::optimize(builder, settings).map_err(Fault::from_code)?;
    let preshader = lowered.hoist(builder).map_err(Fault::from_code)?;
    lowered.bind(builder, settings)?;
    let results = preshader.bind(builder);
    let shader = back_end.finish(builder, Attachments::default());
    let inputs = values::inputs(&preshader.inputs);
    shader
        .and_then(|shader| expression::add_preshader(shader, &preshader.code, &inputs, results))
        .map_err(Fault::from_code)
}

fn stage_type(stage: Stage) -> BaseType {
    match stage {
        Stage::Vertex => BaseType::VertexShader,
        Stage::Hull => BaseType::HullShader,
        Stage::Domain => BaseType::DomainShader,
        Stage::Geometry => BaseType::GeometryShader,
        Stage::Pixel => BaseType::PixelShader,
        _ => BaseType::ComputeShader,
    }
}

impl<'a> Assembler<'a, '_> {
    /// Whether an expression makes a shader, rather than naming one.
    pub(super) fn makes_shader(&self, syntax: &syntax::Expr) -> bool {
        match syntax.kind {
            Syntax::Call(name, _) => matches!(self.checker.names().text(name), "ConstructGSWithSO" | "BindInterfaces"),
            ref other => matches!(other, Syntax::Compile { .. } | Syntax::Asm(_)),
        }
    }

    /// An element of a shader variable, which is `NULL` if it is meant for another version.
    pub(super) fn shader_variable(&mut self, syntax: &'a syntax::Expr<'a>, wanted: BaseType) -> Result<Shader> {
        let mut innermost = syntax;
        while let Syntax::Call(_, [first, ..]) = innermost.kind {
            innermost = first;
        }
        match innermost.kind {
            Syntax::Compile { profile, .. } if !suits(self.text(profile), self.version()) => Ok(Shader::default()),
            Syntax::Asm(_) if !self.is_legacy() => Ok(Shader::default()),
            _ => self.shader(syntax, &[wanted]),
        }
    }

    /// A shader of one of the `wanted` stages.
    pub(super) fn shader(&mut self, syntax: &'a syntax::Expr<'a>, wanted: &[BaseType]) -> Result<Shader> {
        let mut shader = Shader::default();
        let stage = match syntax.kind {
            Syntax::Null => return Ok(shader),
            Syntax::Compile { profile, arguments, .. } => {
                let target = self.text(profile);
                arguments.iter().try_for_each(|argument| self.checker.state_value(argument, &[]).map(drop))?;
                let outcome = self.compiled.get(&profile.at).cloned();
                shader.code =
                    outcome.unwrap_or_else(|| Err(messages::wrong_profile(profile.at, target, self.version())))?;
                Profile::from_name(target).map_or(BaseType::PixelShader, |profile| stage_type(profile.stage))
            }
            Syntax::Asm(ref tokens) if self.is_legacy() => {
                let names = self.checker.names();
                let assembler = |text: &str| self.back_end.assemble(text);
                shader.code = assembly::assemble(self.tokens, tokens.clone(), names, self.sources, &assembler)?;
                // The high half of the version token is 0xffff for a pixel shader, and 0xfffe for a vertex shader.
                if shader.code.get(2) == Some(&0xff) { BaseType::PixelShader } else { BaseType::VertexShader }
            }
            Syntax::Call(name, [first, rest @ ..]) if self.makes_shader(syntax) && !self.is_legacy() => {
                if self.checker.names().text(name) == "BindInterfaces" {
                    return self.bind_interfaces(self.checker.names().text(name), first, rest, wanted);
                }
                shader = self.stream_output(first, rest)?;
                BaseType::GeometryShader
            }
            Syntax::Name(name)
                if let Some(variable) = self.checker.global(name)
                    && let (Type::Object(object), Some(known)) =
                        (variable.ty, self.shader_variables.get(&variable.number)) =>
            {
                shader = known[0].clone();
                BaseType::from_name(object.kind.text()).unwrap_or_default()
            }
            _ => return Err(messages::not_a_shader(syntax.at)),
        };
        if wanted.contains(&stage) { Ok(shader) } else { Err(messages::wrong_stage(syntax.at, wanted[0].name())) }
    }

    fn stream_output(&mut self, first: &'a syntax::Expr<'a>, rest: &[&'a syntax::Expr<'a>]) -> Result<Shader> {
        let mut shader =
            self.shader(first, &[BaseType::GeometryShader, BaseType::VertexShader, BaseType::DomainShader])?;
        let wrong = || messages::stream_output(first.at);
        let declarations = match rest {
            [declarations @ .., stream] if declarations.len() == 4 && self.version() == Version::Fx5_0 => {
                let stream = self.checker.state_value(stream, &[])?;
                shader.rasterized_stream = self.constant_index(stream)?.ok_or_else(wrong)?;
                declarations
            }
            [_] => rest,
            _ => return Err(wrong()),
        };
        shader.stream_output.clear();
        for declaration in declarations {
            let text = self.checker.state_value(declaration, &[])?;
            let text =
                if text.ty == Type::Null { Some(String::new()) } else { strings(text).and_then(|mut it| it.pop()) };
            shader.stream_output.push(text.ok_or_else(wrong)?);
        }
        Ok(shader)
    }

    fn bind_interfaces(
        &mut self,
        word: &str,
        first: &'a syntax::Expr<'a>,
        instances: &[&'a syntax::Expr<'a>],
        wanted: &[BaseType],
    ) -> Result<Shader> {
        if self.version() != Version::Fx5_0 {
            return Err(messages::later_syntax(first.at, word, self.version()));
        }
        let mut shader = self.shader(first, wanted)?;
        shader.interfaces = instances.iter().map(|syntax| self.instance(syntax)).collect::<Result<_>>()?;
        Ok(shader)
    }

    pub(super) fn instance(&mut self, syntax: &'a syntax::Expr<'a>) -> Result<Instance> {
        let mut instance = Instance::default();
        let value = self.checker.state_value(syntax, &[])?;
        let wrong = || messages::not_an_instance(syntax.at);
        match (value.kind, value.ty) {
            (ExprKind::Variable(variable), Type::Struct(_)) => instance.name.push_str(variable.name),
            (ExprKind::Index(array, index), Type::Struct(_)) if let ExprKind::Variable(variable) = array.kind => {
                instance.name.push_str(variable.name);
                instance.element = Some(self.constant_index(index)?.ok_or_else(wrong)?);
            }
            _ => return Err(wrong()),
        }
        Ok(instance)
    }
}
