//! The left side of a state assignment: which states a statement sets.

use std::ops::Range;

use dxshade_base::variables::BaseType;
use dxshade_effect::model::{State, Version};
use dxshade_effect::states::{IN_SAMPLER, Info};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Assembler, messages};
use crate::diagnostics::{At, Result};
use crate::syntax::{self, ExprKind as Syntax, Word};
use crate::types::Scalar;

/// Stands for a pass, where the type of a state block would.
pub(super) const PASS: BaseType = BaseType::Void;

/// The states that a function sets, in FXC's order, each with the position of its argument. Any other `SetName` sets
/// `Name`.
const CALLS: [(&str, &[(&str, usize)]); 2] = [
    ("SetBlendState", &[("AB_BlendFactor", 1), ("AB_SampleMask", 2), ("BlendState", 0)]),
    ("SetDepthStencilState", &[("DS_StencilRef", 1), ("DepthStencilState", 0)]),
];

/// `fx_4_0` has one of each for all render targets. Later versions set all eight if no index is given.
const COMMON_BLENDING: [&str; 6] =
    ["SrcBlend", "DestBlend", "BlendOp", "SrcBlendAlpha", "DestBlendAlpha", "BlendOpAlpha"];

/// The states that `Filter` stands for in `fx_2_0`, and the bit of it that makes each linear.
const FILTERS: [(&str, u32); 3] = [("MagFilter", 4), ("MinFilter", 16), ("MipFilter", 1)];
const ANISOTROPIC: u32 = 0x40;

// `D3DTEXTUREFILTERTYPE`
const LEGACY_POINT: i64 = 1;
const LEGACY_LINEAR: i64 = 2;
const LEGACY_ANISOTROPIC: i64 = 3;

/// A state assignment whose state is known.
#[derive(Clone, Copy)]
pub(super) struct Assignment<'a> {
    pub info: Info,
    pub block: BaseType,
    pub value: &'a syntax::Expr<'a>,
}

impl<'a> Assembler<'a, '_> {
    /// The states of a pass, or of a state block of this type. Of two assignments to one, the later stays.
    pub(super) fn states(&mut self, syntax: &'a [syntax::State<'a>], block: BaseType) -> Vec<State> {
        let mut states = Vec::new();
        let target = |this: &Self, statement: &syntax::State| match *statement {
            syntax::State::Assign { name, index, .. } if this.is_legacy() => {
                Info::from_name(Version::Fx2_0, this.text(name)).map(|info| (info.name, index))
            }
            _ => None,
        };
        let last: FxHashMap<_, _> = syntax.iter().map(|statement| target(self, statement)).zip(0..).collect();
        for (statement, position) in syntax.iter().zip(0..) {
            // In `fx_2_0` the value that is replaced need not even make sense.
            if target(self, statement).is_some_and(|target| last[&Some(target)] > position) {
                continue;
            }
            let new = match *statement {
                syntax::State::Assign { name, index, value } => self.assignment(name, index, value, block),
                syntax::State::Call { name, arguments } => self.call(name, arguments, block),
            };
            states.extend(self.report(new).unwrap_or_default());
        }
        let mut seen = FxHashSet::default();
        states.reverse();
        states.retain(|state| seen.insert((state.name, state.index)));
        states.reverse();
        states
    }

    fn lookup(&self, at: At, name: &str, block: BaseType) -> Result<Info> {
        let fits = |info: &Info| info.block == block || self.is_legacy() && block == PASS;
        let place = if block == PASS { "pass" } else { block.name() };
        let info = Info::from_name(self.version(), name).filter(fits);
        let info =
            info.ok_or_else(|| messages::unknown_state(at, name, &format!("a {place} of {}", self.version())))?;
        let is_too_new =
            matches!(info.name, "HullShader" | "DomainShader" | "ComputeShader") && self.version() != Version::Fx5_0;
        if is_too_new || info.name == "GenerateMips" {
            return Err(messages::later_syntax(at, info.name, self.version()));
        }
        Ok(info)
    }

    fn assignment(
        &mut self,
        word: Word,
        index: Option<u32>,
        value: &'a syntax::Expr<'a>,
        block: BaseType,
    ) -> Result<Vec<State>> {
        let name = self.text(word);
        let at = word.at;
        let is_legacy_sampler = self.is_legacy() && block != PASS;
        let info = match self.lookup(at, name, block) {
            Ok(info) => info,
            Err(_) if self.is_legacy() && block == PASS && name.eq_ignore_ascii_case("StateBlock") => {
                return self.copy_block(value);
            }
            Err(_) if is_legacy_sampler && name.eq_ignore_ascii_case("Filter") => return self.legacy_filter(at, value),
            Err(_) if is_legacy_sampler && name.eq_ignore_ascii_case("MipLODBias") => {
                self.lookup(at, "MipMapLodBias", block)?
            }
            Err(_)
                if block == BaseType::Sampler
                    && Info::from_name(Version::Fx2_0, name).is_some_and(|it| it.block == block) =>
            {
                return if self.ignores_legacy_states { Ok(Vec::new()) } else { Err(messages::legacy_state(at, name)) };
            }
            Err(fault) => return Err(fault),
        };
        let indices = self.indices(at, info, index, block)?;
        let state = self.state(Assignment { info, block, value })?;
        Ok(indices.map(|index| with_index(state.clone(), index)).collect())
    }

    /// The elements of a state that an assignment sets.
    fn indices(&self, at: At, info: Info, index: Option<u32>, block: BaseType) -> Result<Range<u32>> {
        let is_legacy_sampler = self.is_legacy() && block != PASS;
        let is_common = !self.is_legacy() && COMMON_BLENDING.contains(&info.name);
        Ok(match (info.indices, index) {
            (_, None) if is_legacy_sampler => IN_SAMPLER..IN_SAMPLER + 1,
            (Some(count), None) if is_common && self.version() != Version::Fx4_0 => 0..count,
            (Some(_), None) if !is_common => return Err(messages::index_needed(at, info.name)),
            (_, None) => 0..1,
            (_, Some(_)) if is_common && self.version() == Version::Fx4_0 || is_legacy_sampler => {
                return Err(messages::not_indexed(at, info.name));
            }
            (Some(count), Some(index)) if index < count => index..index + 1,
            (Some(count), Some(_)) => return Err(messages::index_range(at, info.name, count)),
            (None, Some(_)) => return Err(messages::not_indexed(at, info.name)),
        })
    }

    fn call(&mut self, word: Word, arguments: &'a [&'a syntax::Expr<'a>], block: BaseType) -> Result<Vec<State>> {
        let name = self.text(word);
        // Each state with its index, and the position of its argument.
        let settings = match CALLS.iter().find(|&&(function, _)| function == name) {
            Some((_, settings)) => settings.iter().map(|&(state, position)| (state, 0, position)).collect(),
            None if name == "OMSetRenderTargets" => {
                let last = arguments.len() - 1;
                let others = (1..last).map(|target| ("RenderTargetView", target as u32, target));
                others.chain([("DepthStencilView", 0, last), ("RenderTargetView", 0, 0)]).collect()
            }
            None => vec![(name.trim_start_matches("Set"), 0, 0)],
        };
        let state = |(name, index, position): (&str, u32, usize)| {
            let assignment = Assignment { info: self.lookup(word.at, name, block)?, block, value: arguments[position] };
            Ok(with_index(self.state(assignment)?, index))
        };
        settings.into_iter().map(state).collect()
    }

    fn copy_block(&mut self, value: &'a syntax::Expr<'a>) -> Result<Vec<State>> {
        let variable = if let Syntax::Name(name) = value.kind { self.checker.global(name) } else { None };
        let states = variable.and_then(|variable| self.state_blocks.get(&variable.number));
        states.cloned().ok_or_else(|| messages::not_a_parameter(value.at, "StateBlock"))
    }

    /// In `fx_2_0`, `Filter` sets three states: all to one value, or as a filter of Direct3D 10 says.
    fn legacy_filter(&mut self, at: At, value: &'a syntax::Expr<'a>) -> Result<Vec<State>> {
        let later = Info::from_name(Version::Fx5_0, "Filter").and_then(|filter| self.flags(value, filter));
        let filter = |(name, bit): (&str, u32)| {
            let info = self.lookup(at, name, BaseType::Sampler)?;
            let kind = later.map(|bits| match (bits & ANISOTROPIC, bits & bit) {
                (0, 0) => LEGACY_POINT,
                (0, _) => LEGACY_LINEAR,
                _ => LEGACY_ANISOTROPIC,
            });
            let literal = kind.map(|kind| syntax::Expr { at, kind: Syntax::Integer(kind, Scalar::Int) });
            let value = literal.map_or(value, |literal| self.checker.names().arena.alloc(literal));
            Ok(with_index(self.state(Assignment { info, block: BaseType::Sampler, value })?, IN_SAMPLER))
        };
        FILTERS.into_iter().map(filter).collect()
    }
}

fn with_index(mut state: State, index: u32) -> State {
    state.index = index;
    state
}
