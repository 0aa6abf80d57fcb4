//! Where lowering for Shader Model 1 to 3 differs: which branches and loops stay (`flow`), arrays that cannot be
//! indexed (`choices`), what an effect computes for a shader (`preshader`), its texture functions (`textures`), and
//! `registers`, `samplers` and a constant `table` in place of buffers and views.

mod choices;
mod flow;
mod preshader;
mod registers;
mod samplers;
mod table;
mod textures;

use crate::Settings;
use crate::layout::Packing;
use crate::types::{Scalar, Type};

/// How uniforms are laid out for a profile.
pub(super) fn uniform_packing(settings: &Settings) -> Packing {
    if settings.profile.is_direct3d9() { Packing::Registers } else { Packing::Rows }
}

/// The number and the type of the component of a uniform that is in a lane of its `c` registers.
fn component_at(ty: Type, mut row: u32, lane: u8) -> Option<(u32, Scalar)> {
    let mut first = 0;
    let mut found = None;
    ty.for_each_leaf(&mut |leaf| {
        let vectors = leaf.numeric().map_or(1, |leaf| leaf.stored_vectors()).into();
        if let Some(leaf) = leaf.numeric().filter(|_| row < vectors) {
            found = Some((first + u32::from(leaf.stored_component(row as u8, lane)), leaf.scalar));
        }
        first += leaf.components();
        row = row.wrapping_sub(vectors);
    });
    found
}
