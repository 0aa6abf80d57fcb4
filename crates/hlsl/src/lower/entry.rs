//! The entry point: the checks of its signatures, and the code around its body.

use dxshade_base::Mask;
use dxshade_base::d3d::{Stage, SystemValue};
use dxshade_ir::{self as ir, Builtin, Io, Op, Value};

use super::classes::Classes;
use super::parameters::{Phase, Source, is_uniform};
use super::place::{Place, Root};
use super::semantics::{Meaning, factor_counts};
use super::uniforms::Uniforms;
use super::variables::uniform_place;
use super::{Lowerer, attributes, messages, reach};
use crate::diagnostics::{At, Result};
use crate::program::{Definition, Function, Program, Storage, Variable};
use crate::types::{Numeric, Scalar, Type};

/// Of several overloads, the last that has a body.
fn find_function<'a>(program: &Program<'a>, name: &str) -> Option<(&'a Function<'a>, &'a Definition<'a>)> {
    program
        .functions
        .iter()
        .rev()
        .filter(|function| function.text == name)
        .find_map(|&it| Some((it, it.definition.get()?)))
}

impl<'a> Lowerer<'a, '_> {
    /// Returns the text of its root signature.
    pub(super) fn entry_point(&mut self, program: &Program<'a>, name: &str) -> Result<Option<(At, &'a str)>> {
        let (entry, definition) =
            find_function(program, name).ok_or_else(|| messages::no_entry_point(At::NOWHERE, name))?;
        self.b.place = entry.at.0;
        self.b.interface_mut().state = self.stage_state(entry)?;
        self.uniforms =
            Uniforms::new(program, definition.parameters, is_uniform, super::direct3d9::uniform_packing(self.settings));
        self.objects.classes = Classes::new(program, definition.parameters);
        let mut phases = vec![self.plan(ir::Function::Main, entry, definition, None)?];
        match self.stage() {
            Stage::Hull => {
                let (at, name) = attributes::text(entry, "patchconstantfunc").unwrap_or_default();
                let (function, definition) =
                    find_function(program, name).ok_or_else(|| messages::no_patch_function(at, name))?;
                if std::ptr::eq(function, entry) {
                    return Err(messages::recursion(at, name));
                }
                self.pass_through(&mut phases[0], definition)?;
                phases.push(self.plan(ir::Function::Patch, function, definition, Some(&phases[0]))?);
                self.check_factors(function.at)?;
                let state = &mut self.b.interface_mut().state;
                if state.input_control_points == 0 {
                    state.input_control_points = state.output_control_points;
                } else if state.output_control_points == 0 && entry.result == Type::Void {
                    state.output_control_points = state.input_control_points;
                }
            }
            Stage::Domain => self.check_factors(entry.at)?,
            Stage::Geometry if self.b.interface.state.input_primitive.is_none() => {
                return Err(messages::no_input_primitive(entry.at, entry.text));
            }
            _ => {}
        }
        self.pack_signatures()?;
        self.check_signatures(entry)?;
        for phase in &phases {
            if phase.kind == ir::Function::Patch || self.stage() != Stage::Hull || definition.result.ty != Type::Void {
                self.phase(program, phase)?;
            }
        }
        self.drop_unused_streams();
        if !self.objects.classes.slots.is_empty() {
            self.declare_instances()?;
        }
        Ok(attributes::text(entry, "RootSignature"))
    }

    fn check_factors(&self, at: At) -> Result<()> {
        let wanted = self.b.interface.state.domain.map_or([0; 2], factor_counts);
        let given = ["SV_TessFactor", "SV_InsideTessFactor"].map(|name| {
            self.ports
                .iter()
                .filter(|port| port.io == Io::Patch && port.semantic.name.eq_ignore_ascii_case(name))
                .count() as u32
        });
        if given == wanted { Ok(()) } else { Err(messages::tess_factors(at, wanted[0], wanted[1])) }
    }

    fn check_signatures(&mut self, entry: &Function) -> Result<()> {
        let find = |builtin| self.ports.iter().find(|port| port.meaning == Meaning::Builtin(builtin));
        if let Some((outer, inner)) = find(Builtin::Coverage).zip(find(Builtin::InnerCoverage)) {
            return Err(messages::both_coverages(outer.at.max(inner.at)));
        }
        // All streams write the same registers.
        let mut registers = [Mask::NONE; 32];
        for (_, element) in self.b.interface.signature(Io::Output).filter(|(_, it)| it.register < 32) {
            registers[element.register as usize] |= element.mask;
        }
        let lanes: u32 = registers.iter().map(|mask| u32::from(mask.count())).sum();
        if lanes * self.b.interface.state.max_output_vertices > 1024 {
            return Err(messages::too_much_output(entry.at));
        }
        Ok(())
    }

    fn phase(&mut self, program: &Program<'a>, phase: &Phase<'a>) -> Result<()> {
        self.b.begin_function(phase.kind);
        self.homes.clear();
        self.tables.clear();
        let globals = reach::globals(program, phase.function)?;
        self.mutable_statics = globals
            .iter()
            .copied()
            .filter(|global| global.is_written.get() && !matches!(global.storage, Storage::GroupShared))
            .collect();
        for global in globals {
            if !self.homes.contains_key(&global.number) {
                self.declare(global)?;
            }
        }
        for (&parameter, &source) in phase.definition.parameters.iter().zip(&phase.sources) {
            self.b.place = parameter.at.0;
            self.receive(parameter, source)?;
        }
        self.inline(phase.definition)?;
        self.b.place = phase.definition.end.0;
        for &(variable, first) in &phase.outputs {
            let start = self.stack.len();
            self.read_variable(variable)?;
            // Of other outputs, FXC only warns.
            let is_array = matches!(variable.ty, Type::Array(_)) && variable.ty.innermost().0.numeric().is_some();
            if is_array
                && self.b.is_reachable()
                && self.stack[start..].iter().any(|&it| self.undefined_source(it).is_some())
            {
                return Err(messages::never_written(phase.definition.end, variable.name));
            }
            self.write_ports(first, variable.ty, variable.name, variable.at)?;
        }
        if let Some(first) = phase.clip_ports {
            self.clip_by_planes(phase.function, first)?;
        }
        self.b.end();
        self.located(self.b.check_limits())
    }

    fn receive(&mut self, parameter: &'a Variable<'a>, source: Source) -> Result<()> {
        let ports = |first, vertex| Place::new(Root::Ports { first, vertex, owner: parameter }, parameter.ty);
        let start = self.stack.len();
        let place = match source {
            // FXC leaves out the test of a loop that fills an array of outputs, since it has nothing else to put there.
            Source::Nowhere if self.settings.profile.is_direct3d9() && is_array_of_floats(parameter.ty) => {
                let unwritten = self.b.f32(f32::from_bits(ir::UNWRITTEN));
                self.stack.resize(start + parameter.ty.components() as usize, unwritten.lane(0));
                return self.define(parameter, start).map(drop);
            }
            Source::Nowhere => return self.allocate(parameter).map(drop),
            Source::Streams(first) => {
                (first..=u8::MAX).cycle().take(parameter.ty.components() as usize).for_each(|it| self.push_stream(it));
                return self.define(parameter, start).map(drop);
            }
            Source::Uniform => uniform_place(parameter, self.uniforms.packing),
            Source::Ports(first) => ports(first, None),
            Source::Vertices(first) => ports(first, Some(Value::NONE)),
        };
        if parameter.is_written.get() || self.in_memory.contains(&parameter.number) {
            self.read(&place)?;
            return self.define(parameter, start).map(drop);
        }
        self.homes.insert(parameter.number, place);
        Ok(())
    }

    /// Writes the position's distance from each plane of `[clipplanes]`.
    fn clip_by_planes(&mut self, entry: &'a Function<'a>, first: u32) -> Result<()> {
        let is_position = |inst: &&ir::Inst| {
            inst.op == Op::Output && self.b.interface.elements[inst.element()].system_value == SystemValue::Position
        };
        let position = self.b.code().iter().rfind(is_position).map(|output| output.operand(0));
        let position = position.ok_or_else(|| messages::planes_without_position(self.at()))?;
        let planes = attributes::find(entry, "clipplanes").map_or(&[][..], |attribute| attribute.arguments);
        for (planes, port) in planes.chunks(4).zip(first..) {
            for plane in planes {
                if plane.ty != Numeric::vector(Scalar::Float, 4).into() {
                    return Err(messages::attribute_argument(plane.at, "clipplanes"));
                }
                let plane = self.value(plane)?;
                let distance = self.b.op(Op::Dot, [position, plane]);
                self.push(distance);
            }
            self.write_ports(port, Numeric::lanes(Scalar::Float, planes.len() as u8).into(), entry.text, entry.at)?;
        }
        Ok(())
    }
}

fn is_array_of_floats(ty: Type) -> bool {
    let mut are_floats = matches!(ty, Type::Array(_));
    ty.innermost()
        .0
        .for_each_leaf(&mut |leaf| are_floats &= leaf.numeric().is_some_and(|it| it.scalar == Scalar::Float));
    are_floats
}
