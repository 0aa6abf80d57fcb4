//! The entry point: what each parameter is to its stage, and the code around its body.

use dxshade_base::Mask;
use dxshade_base::d3d::{Primitive, Stage, SystemValue, Topology};
use dxshade_ir::{self as ir, Builtin, Io, Op, Value};

use super::classes::Classes;
use super::place::{Place, Root};
use super::ports::{Side, Stream};
use super::semantics::{Meaning, factor_counts};
use super::uniforms::Uniforms;
use super::variables::uniform_place;
use super::{Lowerer, attributes, messages, reach};
use crate::diagnostics::{At, Fault, Result};
use crate::objects::{Family, Object};
use crate::program::{Definition, Direction, Function, Program, Semantic, Storage, Variable};
use crate::syntax::Modifiers;
use crate::types::{Numeric, Patch, Scalar, Type};

const PRIMITIVES: [(Modifiers, Primitive); 5] = [
    (Modifiers::POINT, Primitive::Point),
    (Modifiers::LINE, Primitive::Line),
    (Modifiers::TRIANGLE, Primitive::Triangle),
    (Modifiers::LINEADJ, Primitive::LineAdjacency),
    (Modifiers::TRIANGLEADJ, Primitive::TriangleAdjacency),
];
const MOST_CONTROL_POINTS: u32 = 32;

/// Where a parameter's value comes from.
#[derive(Clone, Copy)]
enum Source {
    Nowhere,
    Uniform,
    Ports(u32),
    Vertices(u32),
    /// The streams from this one on, as many as it holds.
    Streams(u8),
}

/// A function that the pipeline calls, with the first port of each value that goes in or out.
struct Phase<'a> {
    kind: ir::Function,
    function: &'a Function<'a>,
    definition: &'a Definition<'a>,
    sources: Vec<Source>,
    outputs: Vec<(&'a Variable<'a>, u32)>,
    /// The first port of the distances that `[clipplanes]` asks for.
    clip_ports: Option<u32>,
}

fn is_uniform(parameter: &Variable) -> bool {
    let is_resource = |object: &Object| !object.kind.is_stream();
    let inner = parameter.ty.innermost().0;
    parameter.modifiers.contains(Modifiers::UNIFORM)
        || inner.object().is_some_and(is_resource)
        || inner.interface().is_some()
}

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

    /// Adds the ports of a function. A patch function comes with the plan of the control points' function.
    fn plan(
        &mut self,
        kind: ir::Function,
        function: &'a Function<'a>,
        definition: &'a Definition<'a>,
        main: Option<&Phase<'a>>,
    ) -> Result<Phase<'a>> {
        let (stage, result) = (self.stage(), definition.result);
        let output_io = if main.is_some() { Io::Patch } else { Io::Output };
        let mut phase =
            Phase { kind, function, definition, sources: Vec::new(), outputs: Vec::new(), clip_ports: None };
        if result.ty != Type::Void && matches!(stage, Stage::Geometry | Stage::Compute) {
            return Err(messages::stage_returns_nothing(result.at, self.settings.profile));
        }
        let mut add_output = |this: &mut Self, variable: &'a Variable<'a>, is_result| {
            let side = Side { is_result, ..Side::of(variable, output_io) };
            this.add_ports(variable.ty, side, variable.labels.semantic)
                .map(|first| phase.outputs.push((variable, first)))
        };
        if result.ty != Type::Void {
            add_output(self, result, true)?;
        }
        let mut patches = Vec::new();
        for &parameter in definition.parameters {
            let direction = Direction::of(parameter.modifiers);
            if let Some(patch) = parameter.ty.patch() {
                if patches.contains(&patch) && stage != Stage::Geometry {
                    return Err(messages::second_patch(parameter.at, parameter.ty));
                }
                patches.push(patch);
            }
            let source = self.source(parameter, main)?;
            phase.sources.push(source);
            if direction != Direction::In && !matches!(source, Source::Streams(_)) {
                if matches!((stage, kind), (Stage::Hull, ir::Function::Main) | (Stage::Geometry, _)) {
                    return Err(messages::output_parameter(parameter.at, parameter.name, self.settings.profile));
                }
                add_output(self, parameter, false)?;
            }
        }
        if let Some(planes) = attributes::find(function, "clipplanes")
            .filter(|_| stage == Stage::Vertex && !self.settings.profile.is_direct3d9())
        {
            phase.clip_ports = Some(self.ports.len() as u32);
            for (planes, index) in planes.arguments.chunks(4).zip(0..) {
                let (ty, semantic) = (
                    Numeric::lanes(Scalar::Float, planes.len() as u8),
                    Semantic { name: "SV_ClipDistance", index, ..Semantic::default() },
                );
                self.add_ports(ty.into(), Side::of(result, Io::Output), Some(semantic))?;
            }
        }
        Ok(phase)
    }

    fn source(&mut self, parameter: &'a Variable<'a>, main: Option<&Phase<'a>>) -> Result<Source> {
        let (stage, at, name) = (self.stage(), parameter.at, parameter.name);
        let primitive =
            PRIMITIVES.iter().find(|(modifier, _)| parameter.modifiers.contains(*modifier)).map(|row| row.1);
        if primitive.is_some() && stage != Stage::Geometry {
            return Err(messages::misplaced_primitive(at, name));
        }
        if parameter.ty.is_all_streams() {
            let (first, mut streams) = (self.streams.len().min(u8::MAX.into()) as u8, Vec::new());
            parameter.ty.flatten(&mut streams);
            streams.iter().filter_map(|ty| ty.object()).try_for_each(|stream| self.add_stream(parameter, stream))?;
            let is_of_points = |stream: &Stream| stream.topology == Topology::PointList;
            if streams.len() > 1 && !self.streams[first.into()..].iter().all(is_of_points) {
                return Err(messages::streams_need_points(at));
            }
            return Ok(Source::Streams(first));
        }
        match (parameter.ty, primitive) {
            _ if Direction::of(parameter.modifiers) == Direction::Out => Ok(Source::Nowhere),
            _ if is_uniform(parameter) => Ok(Source::Uniform),
            (Type::Array(array), None) if let Some(patch) = array.patch => self.patch_source(parameter, patch, main),
            (Type::Array(array), Some(_)) if array.patch.is_some() && !self.settings.profile.at_least(5, 0) => {
                Err(messages::misplaced_patch(at, parameter.ty))
            }
            (Type::Array(array), Some(primitive)) if array.length == primitive.vertices() => {
                self.add_vertices(parameter, primitive)
            }
            (_, Some(primitive)) => Err(messages::primitive_size(at, name, primitive.vertices())),
            (Type::Array(_), None) if stage == Stage::Geometry => Err(messages::no_primitive(at, name)),
            _ => {
                let side = Side::of(parameter, if stage == Stage::Domain { Io::Patch } else { Io::Input });
                let ports = self.add_ports(parameter.ty, side, parameter.labels.semantic).map(Source::Ports);
                let is_misplaced = |fault: &Fault| stage == Stage::Geometry && fault.error.code().number() == 4502;
                ports.map_err(|fault| if is_misplaced(&fault) { messages::no_primitive(at, name) } else { fault })
            }
        }
    }

    fn add_vertices(&mut self, parameter: &'a Variable<'a>, primitive: Primitive) -> Result<Source> {
        let stage = self.stage();
        let state = &mut self.b.interface_mut().state;
        if stage != Stage::Geometry {
            state.input_control_points = primitive.vertices();
        } else if *state.input_primitive.get_or_insert(primitive) != primitive {
            return Err(messages::two_primitives(parameter.at, parameter.name));
        }
        let Type::Array(vertices) = parameter.ty else { return Ok(Source::Nowhere) };
        let side = Side { is_per_vertex: true, ..Side::of(parameter, Io::Input) };
        self.add_ports(vertices.element, side, parameter.labels.semantic).map(Source::Vertices)
    }

    fn patch_source(&mut self, parameter: &'a Variable<'a>, patch: Patch, main: Option<&Phase<'a>>) -> Result<Source> {
        let (Type::Array(points), at) = (parameter.ty, parameter.at) else { return Ok(Source::Nowhere) };
        let earlier = main.and_then(|main| {
            let mut parameters = main.definition.parameters.iter().zip(&main.sources);
            parameters.find(|(other, _)| other.ty.patch() == Some(Patch::Input))
        });
        match (self.stage(), patch, main) {
            _ if points.length > MOST_CONTROL_POINTS => Err(messages::too_many_control_points(at, points.length)),
            (Stage::Hull, Patch::Input, _) if let Some((other, &source)) = earlier => {
                if other.ty == parameter.ty {
                    Ok(source)
                } else {
                    Err(messages::other_control_points(at, other.ty))
                }
            }
            (Stage::Hull, Patch::Output, Some(main)) => match main.outputs.first() {
                Some(&(output, first))
                    if points.length == self.b.interface.state.output_control_points
                        && point_type(output) == points.element =>
                {
                    Ok(Source::Vertices(first))
                }
                other => {
                    Err(messages::other_control_points(at, other.map_or(Type::Void, |&(output, _)| point_type(output))))
                }
            },
            (Stage::Hull, Patch::Input, _) | (Stage::Domain, Patch::Output, _) => {
                self.add_vertices(parameter, Primitive::Patch(points.length as u8))
            }
            (Stage::Geometry, Patch::Input, _) if self.settings.profile.at_least(5, 0) => {
                self.add_vertices(parameter, Primitive::Patch(points.length as u8))
            }
            _ => Err(messages::misplaced_patch(at, parameter.ty)),
        }
    }

    fn add_stream(&mut self, parameter: &'a Variable<'a>, object: &Object<'a>) -> Result<()> {
        let (Stage::Geometry, Family::Stream(topology)) = (self.stage(), object.kind.family()) else {
            return Err(messages::misplaced_stream(parameter.at, parameter.name));
        };
        let (stream, mut first_port) = (self.streams.len().min(u8::MAX.into()) as u8, 0);
        if stream < self.most_streams() {
            first_port = self.add_ports(
                object.element,
                Side { stream, ..Side::of(parameter, Io::Output) },
                parameter.labels.semantic,
            )?;
        }
        self.b.interface_mut().state.output_topology.get_or_insert(topology);
        self.streams.push(Stream { first_port, topology, is_used: false });
        Ok(())
    }

    /// A hull shader that returns nothing passes its control points on as they are.
    fn pass_through(&mut self, main: &mut Phase<'a>, patch_function: &Definition<'a>) -> Result<()> {
        let count = self.b.interface.state.output_control_points;
        if count > MOST_CONTROL_POINTS {
            return Err(messages::too_many_control_points(main.function.at, count));
        } else if main.definition.result.ty != Type::Void || count == 0 && patch_function.parameters.is_empty() {
            return Ok(());
        }
        let patch = main.definition.parameters.iter().find(|parameter| parameter.ty.patch() == Some(Patch::Input));
        match patch {
            _ if count == 0 => {}
            Some(&patch) if self.b.interface.state.input_control_points == count => {
                let first = self.add_ports(point_type(patch), Side::of(patch, Io::Output), patch.labels.semantic)?;
                main.outputs.push((patch, first));
            }
            _ => return Err(messages::nothing_to_pass(main.function.at, count)),
        }
        Ok(())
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

/// The type of one control point that a hull shader puts out.
fn point_type<'a>(output: &Variable<'a>) -> Type<'a> {
    match output.ty {
        Type::Array(points) if points.patch.is_some() => points.element,
        other => other,
    }
}
