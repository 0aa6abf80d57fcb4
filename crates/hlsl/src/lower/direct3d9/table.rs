//! The entries of the constant table, before they have registers.

use std::sync::Arc;

use dxshade_base::d3d::Dimension;
use dxshade_base::variables::{self as described, BaseType, TypeClass};
use dxshade_container::ctab::RegisterSet;

use crate::Settings;
use crate::lower::{constant_bits, reflect};
use crate::program::Variable;
use crate::types::{Scalar, Type};

/// The lane of an `i` register that is the step of a loop.
const STEP_LANE: u8 = 2;

/// That of a parameter starts with `$`.
pub(super) fn name(variable: &Variable) -> String {
    [if variable.storage.is_local() { "$" } else { "" }, variable.name].concat()
}

/// The entry of a uniform with numbers, in the registers of `set`.
pub(super) fn numbers(variable: &Variable, set: RegisterSet, settings: &Settings) -> described::Variable {
    let bits = variable.initializer.get().and_then(|initializer| constant_bits(initializer, settings));
    let default = bits.map(|bits| default_words(variable.ty, &bits, set));
    let ty = reflect::direct3d9_type(variable.ty, settings);
    described::Variable { name: name(variable), ty, default, ..Default::default() }
}

/// A value as the registers of `set` hold it.
fn default_words(ty: Type, mut bits: &[u64], set: RegisterSet) -> Vec<u32> {
    let mut words = Vec::new();
    ty.for_each_leaf(&mut |leaf| {
        let leaf = leaf.as_numeric();
        let word = |component: u8| converted(bits[usize::from(component)] as u32, leaf.scalar, set);
        let in_lane = |vector, lane| {
            if lane < leaf.stored_lanes() {
                word(leaf.stored_component(vector, lane))
            } else {
                u32::from(set == RegisterSet::Int && lane == STEP_LANE)
            }
        };
        let row = |vector| [0, 1, 2, 3].map(|lane| in_lane(vector, lane));
        match set {
            RegisterSet::Bool => words.extend((0..leaf.count()).map(word)),
            _ => words.extend((0..leaf.stored_vectors()).flat_map(row)),
        }
        bits = &bits[leaf.count().into()..];
    });
    words
}

fn converted(word: u32, from: Scalar, to: RegisterSet) -> u32 {
    let integer = if from == Scalar::Bool { (word != 0).into() } else { word.cast_signed() };
    match to {
        RegisterSet::Bool => u32::from(word != 0).wrapping_neg(),
        RegisterSet::Int if from.is_float() => (f32::from_bits(word) as i32).cast_unsigned(),
        RegisterSet::Int => integer.cast_unsigned(),
        _ if from.is_float() => word,
        _ => (integer as f32).to_bits(),
    }
}

/// The entry of a sampler, or of a texture with so many channels that is read through one.
pub(super) fn object(name: String, dimension: Dimension, channels: Option<u16>, count: u32) -> described::Variable {
    let [sampler, texture] = match dimension {
        Dimension::Texture1d => [BaseType::Sampler1d, BaseType::Texture1d],
        Dimension::Texture3d => [BaseType::Sampler3d, BaseType::Texture3d],
        Dimension::TextureCube => [BaseType::SamplerCube, BaseType::TextureCube],
        _ => [BaseType::Sampler2d, BaseType::Texture2d],
    };
    let (base, columns) = channels.map_or((sampler, 1), |channels| (texture, channels));
    let ty = described::Type {
        elements: if count > 1 { count } else { 0 },
        ..described::Type::numeric(TypeClass::Object, base, 1, columns)
    };
    described::Variable { name, ty: Arc::new(ty), ..Default::default() }
}
