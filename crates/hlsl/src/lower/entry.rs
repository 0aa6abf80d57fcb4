//! The entry point: the checks of its signatures, and the code around its body.

use dxshade_base::Mask;
use dxshade_base::d3d::{Stage, SystemValue};
use dxshade_ir::{self as ir, Builtin, Io, Op, Value};

use super::classes::Classes;
use super::parameters::{Phase, Source};
use super::place::{Place, Root};
use super::semantics::{Meaning, factor_counts};
use super::uniforms::Uniforms;
use super::variables::uniform_place;
use super::{Lowerer, attributes, direct3d9, messages, reach};
use crate::diagnostics::{At, Result};
use crate::program::{Definition, Function, Program, Storage, Variable};
use crate::types::{Numeric, Scalar, Type};

/// The lanes that one run of a geometry shader may put out.
const MOST_EMITTED_LANES: u32 = 1024;
const OUTPUT_REGISTERS: usize = 32;

/// Of several overloads, the last that has a body.
fn find_function<'a>(program: &Program<'a>, name: &str) -> Option<(&'a Function<'a>, &'a Definition<'a>)> {
    let overloads = program.functions.iter().filter(|function| function.text == name);
    overloads.rev().find_map(|&function| Some((function, function.definition.get()?)))
}

impl<'a> Lowerer<'a, '_> {
    /// Returns the text of its root signature.
    pub(super) fn entry_point(&mut self, program: &Program<'a>, name: &str) -> Result<Option<(At, &'a str)>> {
        let (entry, definition) =
            find_function(program, name).ok_or_else(|| messages::no_entry_point(At::NOWHERE, name))?;
        self.locate(entry.at);
        self.b.interface_mut().state = self.stage_state(entry)?;
        self.uniforms = Uniforms::new(program, definition.parameters, direct3d9::uniform_packing(self.settings));
        self.classes = Classes::new(program, definition.parameters);
        let mut phases = vec![self.plan(ir::Function::Main, entry, definition, None)?];
        match self.stage() {
            Stage::Hull => {
                let patch = self.plan_patch_function(program, &mut phases[0])?;
                phases.push(patch);
            }
            Stage::Domain => self.check_factors(entry.at)?,
            Stage::Geometry if self.b.interface.state.input_primitive.is_none() => {
                return Err(messages::no_input_primitive(entry.at, entry.text));
            }
            _ => {}
        }
        self.pack_signatures()?;
        self.check_signatures(entry)?;
        // A hull shader that returns nothing has no code for its control points.
        let passes_through = self.stage() == Stage::Hull && definition.result.ty == Type::Void;
        for phase in &phases[usize::from(passes_through)..] {
            self.phase(program, phase)?;
        }
        self.drop_unused_streams();
        if !self.classes.slots.is_empty() {
            self.declare_instances()?;
        }
        Ok(attributes::text(entry, "RootSignature"))
    }

    fn plan_patch_function(&mut self, program: &Program<'a>, main: &mut Phase<'a>) -> Result<Phase<'a>> {
        let (at, name) = attributes::text(main.function, "patchconstantfunc").unwrap_or_default();
        let (function, definition) =
            find_function(program, name).ok_or_else(|| messages::no_patch_function(at, name))?;
        if std::ptr::eq(function, main.function) {
            return Err(messages::recursion(at, name));
        }
        self.pass_through(main, definition)?;
        let phase = self.plan(ir::Function::Patch, function, definition, Some(main))?;
        self.check_factors(function.at)?;
        let state = &mut self.b.interface_mut().state;
        if state.input_control_points == 0 {
            state.input_control_points = state.output_control_points;
        } else if state.output_control_points == 0 && main.function.result == Type::Void {
            state.output_control_points = state.input_control_points;
        }
        Ok(phase)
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
        let mut registers = [Mask::NONE; OUTPUT_REGISTERS];
        for (_, element) in self.b.interface.signature(Io::Output) {
            if let Some(written) = registers.get_mut(element.register as usize) {
                *written |= element.mask;
            }
        }
        let lanes: u32 = registers.iter().map(|mask| u32::from(mask.count())).sum();
        if lanes * self.b.interface.state.max_output_vertices > MOST_EMITTED_LANES {
            return Err(messages::too_much_output(entry.at));
        }
        Ok(())
    }

    /// Builds a function of the module.
    fn phase(&mut self, program: &Program<'a>, phase: &Phase<'a>) -> Result<()> {
        self.b.begin_function(phase.kind);
        self.homes.clear();
        self.tables.clear();
        self.declare_globals(reach::globals(program, phase.function)?)?;
        for (&parameter, &source) in phase.definition.parameters.iter().zip(&phase.sources) {
            self.locate(parameter.at);
            self.receive(parameter, source)?;
        }
        self.inline(phase.definition)?;
        self.locate(phase.definition.end);
        for &(variable, first_port) in &phase.outputs {
            self.put_out(variable, first_port, phase.definition.end)?;
        }
        if let Some(first) = phase.clip_ports {
            self.clip_by_planes(phase.function, first)?;
        }
        self.b.end();
        self.located(self.b.check_limits())
    }

    fn declare_globals(&mut self, globals: Vec<&'a Variable<'a>>) -> Result<()> {
        let is_mutable =
            |global: &&Variable| global.is_written.get() && !matches!(global.storage, Storage::GroupShared);
        self.mutable_statics = globals.iter().copied().filter(is_mutable).collect();
        for global in globals {
            if !self.homes.contains_key(&global.number) {
                self.declare(global)?;
            }
        }
        Ok(())
    }

    fn put_out(&mut self, variable: &'a Variable<'a>, first_port: u32, end: At) -> Result<()> {
        let start = self.stack.len();
        self.read_variable(variable)?;
        // Of other outputs, FXC only warns.
        let must_be_whole = variable.ty.is_array() && variable.ty.innermost().numeric().is_some();
        if must_be_whole && self.is_partly_unwritten(start) {
            return Err(messages::never_written(end, variable.name));
        }
        self.write_ports(first_port, variable.ty, variable.name, variable.at)
    }

    /// Gives a parameter its home.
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
                for stream in (first..=u8::MAX).cycle().take(parameter.ty.components() as usize) {
                    self.push_stream(stream);
                }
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
    let is_float = |leaf: Type| leaf.numeric().is_some_and(|it| it.scalar == Scalar::Float);
    let mut are_floats = true;
    ty.innermost().for_each_leaf(&mut |leaf| are_floats &= is_float(leaf));
    ty.is_array() && are_floats
}
