//! What each parameter of an entry point is to its stage: a uniform, ports, an array of vertices, a patch or a stream.

use dxshade_base::d3d::{Primitive, Stage};
use dxshade_ir::{self as ir, Io};

use super::ports::Declarer;
use super::{Lowerer, attributes, messages};
use crate::diagnostics::Result;
use crate::objects::Object;
use crate::program::{Attribute, Definition, Direction, Function, Semantic, Variable};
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
pub(super) enum Source {
    /// It is only an output.
    Nowhere,
    Uniform,
    /// The ports from this one on.
    Ports(u32),
    /// The same, for each vertex of a primitive or patch.
    Vertices(u32),
    /// The streams from this one on, as many as it holds.
    Streams(u8),
}

/// A function that the pipeline calls, with the first port of each value that goes in or out.
pub(super) struct Phase<'a> {
    pub kind: ir::Function,
    pub function: &'a Function<'a>,
    pub definition: &'a Definition<'a>,
    pub sources: Vec<Source>,
    pub outputs: Vec<(&'a Variable<'a>, u32)>,
    /// The first port of the distances that `[clipplanes]` asks for.
    pub clip_ports: Option<u32>,
}

pub(super) fn is_uniform(parameter: &Variable) -> bool {
    let is_resource = |object: &Object| !object.kind.is_stream();
    let inner = parameter.ty.innermost();
    parameter.modifiers.contains(Modifiers::UNIFORM)
        || inner.object().is_some_and(is_resource)
        || inner.interface().is_some()
}

impl<'a> Lowerer<'a, '_> {
    /// Adds the ports of a function. A patch function comes with the plan of the control points' function.
    pub(super) fn plan(
        &mut self,
        kind: ir::Function,
        function: &'a Function<'a>,
        definition: &'a Definition<'a>,
        main: Option<&Phase<'a>>,
    ) -> Result<Phase<'a>> {
        let stage = self.stage();
        let result = definition.result;
        let output_io = if main.is_some() { Io::Patch } else { Io::Output };
        let mut phase =
            Phase { kind, function, definition, sources: Vec::new(), outputs: Vec::new(), clip_ports: None };
        if result.ty != Type::Void && matches!(stage, Stage::Geometry | Stage::Compute) {
            return Err(messages::stage_returns_nothing(result.at, self.settings.profile));
        }
        let mut add_output = |this: &mut Self, variable: &'a Variable<'a>| {
            let declarer =
                Declarer { is_result: variable.number == result.number, ..Declarer::of(variable, output_io) };
            this.add_ports(variable.ty, declarer, variable.labels.semantic)
                .map(|first| phase.outputs.push((variable, first)))
        };
        if result.ty != Type::Void {
            add_output(self, result)?;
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
                add_output(self, parameter)?;
            }
        }
        if stage == Stage::Vertex
            && !self.settings.profile.is_direct3d9()
            && let Some(planes) = attributes::find(function, "clipplanes")
        {
            phase.clip_ports = Some(self.add_clip_ports(planes, result)?);
        }
        Ok(phase)
    }

    /// Adds a distance for each plane, four to a port. Returns the first port.
    fn add_clip_ports(&mut self, planes: &Attribute, result: &Variable<'a>) -> Result<u32> {
        let first = self.ports.len() as u32;
        for (planes, index) in planes.arguments.chunks(4).zip(0..) {
            let ty = Numeric::lanes(Scalar::Float, planes.len() as u8);
            let semantic = Semantic { name: "SV_ClipDistance", index, ..Semantic::default() };
            self.add_ports(ty.into(), Declarer::of(result, Io::Output), Some(semantic))?;
        }
        Ok(first)
    }

    fn source(&mut self, parameter: &'a Variable<'a>, main: Option<&Phase<'a>>) -> Result<Source> {
        let stage = self.stage();
        let at = parameter.at;
        let name = parameter.name;
        let primitive = PRIMITIVES
            .into_iter()
            .find_map(|(modifier, primitive)| parameter.modifiers.contains(modifier).then_some(primitive));
        if primitive.is_some() && stage != Stage::Geometry {
            return Err(messages::misplaced_primitive(at, name));
        }
        if parameter.ty.is_structure_with_objects() && !self.settings.profile.at_least(5, 0) {
            return Err(messages::object_in_structure(at, name, self.settings.profile));
        } else if main.is_some() && parameter.modifiers.contains(Modifiers::UNIFORM) {
            return Err(messages::uniform_of_patch(at, name));
        }
        if parameter.ty.is_all_streams() {
            return self.add_streams(parameter);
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
                let declarer = Declarer::of(parameter, if stage == Stage::Domain { Io::Patch } else { Io::Input });
                let ports = self.add_ports(parameter.ty, declarer, parameter.labels.semantic).map(Source::Ports);
                match ports {
                    Err(fault) if stage == Stage::Geometry && fault.is_misplaced_semantic() => {
                        Err(messages::no_primitive(at, name))
                    }
                    other => other,
                }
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
        let declarer = Declarer { is_per_vertex: true, ..Declarer::of(parameter, Io::Input) };
        self.add_ports(vertices.element, declarer, parameter.labels.semantic).map(Source::Vertices)
    }

    fn patch_source(&mut self, parameter: &'a Variable<'a>, patch: Patch, main: Option<&Phase<'a>>) -> Result<Source> {
        let (Type::Array(points), at) = (parameter.ty, parameter.at) else { return Ok(Source::Nowhere) };
        // Both functions of a hull shader read the one input patch.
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

    /// A hull shader that returns nothing passes its control points on as they are.
    pub(super) fn pass_through(&mut self, main: &mut Phase<'a>, patch_function: &Definition<'a>) -> Result<()> {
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
                let first =
                    self.add_ports(point_type(patch), Declarer::of(patch, Io::Output), patch.labels.semantic)?;
                main.outputs.push((patch, first));
            }
            _ => return Err(messages::nothing_to_pass(main.function.at, count)),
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
