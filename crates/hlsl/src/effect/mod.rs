//! A whole file to an effect.
//!
//! Every `compile` is lowered first, as an entry point of its own (`shaders`). Then the file is walked once more, with
//! a checker that knows all its names: globals become `parameters`, and techniques lists of `states`.

mod messages;
mod parameters;
mod shaders;
mod states;
mod types;
mod values;

use dxshade_base::Order;
use dxshade_base::d3d::{Model, Stage};
use dxshade_effect::model::{self, Effect, Version};
use dxshade_ir::Builder;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::Checker;
use crate::diagnostics::{At, Log, Result};
use crate::preprocess::Preprocessed;
use crate::source::Sources;
use crate::syntax::{self, Item, Word};
use crate::token::Token;
use crate::{BackEnd, Profile, Settings, lower, parse};

/// What FXC's switches for effects choose.
#[derive(Clone, Copy, Debug)]
pub struct EffectSettings {
    pub version: Version,
    /// `/Gch`: what is `shared` belongs to a pool.
    pub is_child: bool,
    /// `/Gdp`: state blocks may depend on parameters.
    pub slow_operations: bool,
    /// An `fx_4` effect lists the buffers that have no variable, as before FXC's version 40.
    pub keep_empty_buffers: bool,
}

/// The target's side of compiling an effect, whose shaders have several profiles.
pub trait EffectBackEnd: BackEnd<Output = Vec<u8>> {
    /// Makes ready for shaders of this profile.
    fn select(&mut self, profile: &str) -> dxshade_base::Result<Settings>;

    /// Assembles the text of an `asm` block.
    fn assemble(&self, text: &str) -> dxshade_base::Result<Vec<u8>>;
}

/// What parameters and states are checked as, since they belong to no shader.
pub const EFFECT_PROFILE: Profile = Profile { stage: Stage::Vertex, model: Model::new(5, 0), variant: "" };

/// The error for a profile of `ps_1_x`, which old effects often ask for.
pub fn obsolete_profile(name: &str) -> dxshade_base::Error {
    messages::obsolete_profile(At::NOWHERE, name).error
}

/// The position of `$Globals` among the buffers.
const GLOBALS: usize = 0;

/// Fills in an effect, item by item.
struct Assembler<'a, 'c> {
    checker: Checker<'a, 'c>,
    tokens: &'c [Token],
    sources: &'c Sources<'a>,
    builder: &'c mut Builder,
    back_end: &'c dyn EffectBackEnd,
    settings: &'c Settings,
    options: EffectSettings,
    /// `/Gec`, as the user gave it.
    ignores_legacy_states: bool,
    effect: Effect,
    /// By the place of their profile.
    compiled: shaders::Compiled,
    /// See [`lower::offsets`].
    offsets: FxHashMap<u32, (u32, bool)>,
    /// The values of the shader variables and state blocks so far, by number.
    shader_variables: FxHashMap<u32, Vec<model::Shader>>,
    state_blocks: FxHashMap<u32, Vec<model::State>>,
    /// The names of the groups, and of the techniques outside them.
    taken: FxHashSet<&'a str>,
}

/// `settings` are for [`EFFECT_PROFILE`].
pub(crate) fn compile(
    source: &mut Preprocessed,
    options: EffectSettings,
    settings: &Settings,
    builder: &mut Builder,
    back_end: &mut impl EffectBackEnd,
    log: &mut Log,
) -> Result<Option<Effect>> {
    let items = parse::parse(source, log);
    if log.has_errors() {
        return Ok(None);
    }
    let compiled = shaders::compile_all(items, source, options.version, builder, back_end, log)?;
    // A `half` parameter is no fault until a shader refuses it.
    let lenient = Settings { backwards_compatible: true, ..*settings };
    let mut checker = Checker::of(items, &mut source.names, &lenient, log);
    if checker.log().has_errors() {
        return Ok(None);
    }
    let mut effect = Effect::default();
    effect.version = options.version;
    let mut assembler = Assembler {
        offsets: lower::offsets(checker.program()),
        checker,
        tokens: &source.tokens,
        sources: &source.sources,
        builder,
        back_end,
        settings: &lenient,
        options,
        ignores_legacy_states: settings.backwards_compatible,
        effect,
        compiled,
        shader_variables: FxHashMap::default(),
        state_blocks: FxHashMap::default(),
        taken: FxHashSet::default(),
    };
    if options.version != Version::Fx5_0 {
        assembler.loose_group();
    }
    assembler.start_globals();
    assembler.items(items, GLOBALS);
    assembler.finish().map(Some)
}

impl<'a> Assembler<'a, '_> {
    fn version(&self) -> Version {
        self.options.version
    }

    /// Whether the effect is for Direct3D 9.
    fn is_legacy(&self) -> bool {
        self.version() == Version::Fx2_0
    }

    fn text(&self, word: Word) -> &'a str {
        self.checker.names().text(word.name)
    }

    /// Logs a fault, so that the rest of the file is looked at too.
    fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|fault| self.checker.log().error(fault)).ok()
    }

    /// `buffer` is the position of the one that numeric parameters go to.
    fn items(&mut self, items: &'a [Item<'a>], buffer: usize) {
        for item in items {
            let result = match *item {
                Item::Declaration(declaration) if !declaration.is_typedef => {
                    declaration.declarators.iter().try_for_each(|declarator| self.parameter(declarator, buffer))
                }
                Item::Buffer(syntax) => self.start_buffer(syntax).map(|buffer| self.items(syntax.items, buffer)),
                Item::Namespace(name, items) => {
                    self.checker.enter_namespace(name);
                    self.items(items, buffer);
                    self.checker.leave_namespace();
                    Ok(())
                }
                Item::Technique(syntax) => self.claim_name(syntax.name).and_then(|()| self.technique(syntax, None)),
                Item::Group(syntax) => self.claim_name(syntax.name).and_then(|()| self.group(syntax)),
                Item::Declaration(_) | Item::Function(_) => Ok(()),
            };
            self.report(result);
        }
    }

    fn claim_name(&mut self, name: Option<Word>) -> Result<()> {
        match name {
            Some(word) if !self.taken.insert(self.text(word)) => Err(messages::redefined(word.at, self.text(word))),
            _ => Ok(()),
        }
    }

    fn require_distinct(&self, names: impl Iterator<Item = Word>) -> Result<()> {
        let mut seen = FxHashSet::default();
        let repeated = names.into_iter().find(|&word| !seen.insert(self.text(word)));
        repeated.map_or(Ok(()), |word| Err(messages::redefined(word.at, self.text(word))))
    }

    /// The name and annotations of a group, technique or pass.
    fn heading<T>(&mut self, syntax: &'a syntax::Group<'a, T>) -> Result<(String, Vec<model::Parameter>)> {
        Ok((syntax.name.map_or("", |name| self.text(name)).into(), self.annotations(syntax.annotations)?))
    }

    fn group(&mut self, syntax: &'a syntax::Group<'a, syntax::Technique<'a>>) -> Result<()> {
        if syntax.name.is_none() || syntax.members.is_empty() {
            return Err(messages::empty_group(syntax.keyword.at));
        }
        self.require_distinct(syntax.members.iter().filter_map(|technique| technique.name))?;
        let mut group = model::Group::default();
        (group.name, group.annotations) = self.heading(syntax)?;
        // Earlier versions ignore a group.
        if self.version() != Version::Fx5_0 {
            return Ok(());
        }
        self.effect.groups.push(group);
        syntax.members.iter().try_for_each(|technique| self.technique(technique, Some(self.effect.groups.len() - 1)))
    }

    /// The position of the group for techniques that are in none.
    fn loose_group(&mut self) -> usize {
        let groups = &mut self.effect.groups;
        groups.iter().position(|group| group.name.is_empty()).unwrap_or_else(|| {
            groups.push(model::Group::default());
            groups.len() - 1
        })
    }

    /// One that is meant for another version is left out.
    fn technique(&mut self, syntax: &'a syntax::Technique<'a>, group: Option<usize>) -> Result<()> {
        match (self.text(syntax.keyword), self.version()) {
            (word @ "technique11", Version::Fx2_0) => {
                return Err(messages::later_syntax(syntax.keyword.at, word, self.version()));
            }
            ("technique10", Version::Fx2_0) | ("technique11", Version::Fx4_0 | Version::Fx4_1) => return Ok(()),
            ("technique10" | "technique11", _) | (_, Version::Fx2_0) => {}
            _ => return Ok(()),
        }
        self.require_distinct(syntax.members.iter().filter_map(|pass| pass.name))?;
        let mut technique = model::Technique::default();
        (technique.name, technique.annotations) = self.heading(syntax)?;
        for syntax in syntax.members {
            let mut pass = model::Pass::default();
            (pass.name, pass.annotations) = self.heading(syntax)?;
            pass.states = self.states(syntax.members, states::PASS);
            technique.passes.push(pass);
        }
        let group = group.unwrap_or_else(|| self.loose_group());
        self.effect.groups[group].techniques.push(technique);
        Ok(())
    }

    /// Leaves out what is empty, and puts the rest in the order of the file.
    fn finish(mut self) -> Result<Effect> {
        let has_errors = self.checker.log().has_errors();
        let Effect { version, buffers, parameters, groups, .. } = &mut self.effect;
        if *version == Version::Fx2_0 {
            if groups[0].techniques.is_empty() && !has_errors {
                return Err(messages::no_technique(At::NOWHERE));
            }
        } else {
            parameters.order_by_key(|parameter| (parameter.ty.base == types::INTERFACE, parameter.shared));
        }
        let keeps_empty = self.options.keep_empty_buffers && matches!(version, Version::Fx4_0 | Version::Fx4_1);
        buffers.retain(|buffer| keeps_empty || !buffer.variables.is_empty());
        buffers.order_by_key(|buffer| buffer.shared);
        Ok(self.effect)
    }
}
