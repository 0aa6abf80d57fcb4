//! What an effect needs of lowering: the places of uniforms, and the code of a state's value.

use dxshade_base::Mask;
use dxshade_base::d3d::ComponentType;
use dxshade_ir::{Builder, Element, Function, Io};
use rustc_hash::FxHashMap;

use super::Lowerer;
use super::uniforms::Uniforms;
use crate::Settings;
use crate::diagnostics::{Log, Result};
use crate::layout::Packing;
use crate::program::{Expr, Program, Variable};

/// For each numeric uniform, by number: its offset in its buffer, and whether the source chose that.
pub(crate) fn offsets(program: &Program) -> FxHashMap<u32, (u32, bool)> {
    let members = Uniforms::new(program, &[], Packing::Rows).buffers.into_iter().flat_map(|buffer| buffer.members);
    members.map(|member| (member.variable.number, (member.offset, member.is_placed))).collect()
}

/// Builds a function that puts out each component of `value`, numbers of one type, with its entry of `lanes` for a
/// register. Returns the uniform that each resource is, if it is one.
pub(crate) fn state_value<'a>(
    program: &Program<'a>,
    value: &'a Expr<'a>,
    lanes: &[u32],
    settings: &Settings,
    b: &mut Builder,
    log: &mut Log,
) -> Result<Vec<Option<&'a Variable<'a>>>> {
    let mut in_memory = Vec::new();
    let mut work = 0;
    b.reset(None);
    b.set_profile(settings.profile.stage, settings.profile.model);
    b.begin_function(Function::Main);
    let mut lowerer = Lowerer::new(b, settings, log, &mut in_memory, &mut work);
    lowerer.uniforms = Uniforms::new(program, &[], Packing::Registers);
    lowerer.expression(value)?;

    let scalar = value.ty.innermost().as_numeric().scalar;
    let component = if scalar.is_float() { ComponentType::Float } else { ComponentType::Uint };
    for (position, &register) in lanes.iter().enumerate() {
        let element = Element { io: Io::Output, register, mask: Mask::X, component, ..Element::default() };
        let element = lowerer.b.interface_mut().add_element(element);
        let element = lowerer.located(element)?;
        let lane = lowerer.vector_at(position, 1, scalar);
        lowerer.b.output(element, lane);
    }
    lowerer.b.end();
    Ok(lowerer.uniforms.variables_of(&lowerer.resources.origins))
}
