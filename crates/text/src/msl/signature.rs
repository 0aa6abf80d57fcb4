//! The function's signature: its kind, its resources, and the structures that it takes and returns.

use dxshade_base::Order;
use dxshade_base::d3d::Stage;
use dxshade_ir::options::{BindingKind, DescriptorType, UNBOUNDED};
use dxshade_ir::{Io, ResourceFlags, Usage};

use super::{Argument, Writer};
use crate::errors;
use crate::expression::{Expr, Piece};
use crate::resources::Declaration;

/// A series of bindings.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Series {
    attribute: &'static str,
    /// How many a function can have.
    limit: u32,
}

const BUFFERS: Series = Series { attribute: "buffer", limit: 31 };
const TEXTURES: Series = Series { attribute: "texture", limit: 128 };
const SAMPLERS: Series = Series { attribute: "sampler", limit: 16 };

impl Writer<'_, '_> {
    pub(super) fn declare_stage(&mut self) {
        let interface = &self.module.interface;
        match interface.stage {
            Stage::Geometry => self.refuse_feature("geometry shaders"),
            Stage::Hull | Stage::Domain => self.refuse_feature("hull or domain shaders"),
            Stage::Pixel if interface.state.per_sample => {
                self.builtin_input("sample_id", "uint");
            }
            _ => {}
        }
        if interface.elements.iter().any(|element| element.capture.is_some()) {
            self.refuse_feature("stream output");
        }
        self.dialect.returns_outputs =
            interface.stage == Stage::Vertex || interface.signature(Io::Output).any(|(id, _)| self.uses.elements[id]);
        if self.dialect.returns_outputs {
            self.declare(|it| &mut it.locals, "    Outputs out = {};\n");
        }
        if interface.stage == Stage::Vertex {
            self.declare_position();
        }
    }

    pub(super) fn add_parameter(&mut self, parameter: impl Piece) {
        let parameter = self.text(parameter);
        self.dialect.state.parameters.push(parameter);
    }

    /// The series of a descriptor, and the type of one element. For a buffer, that is what it points to.
    fn descriptor_type(&mut self, declaration: &Declaration<'_>) -> (Series, Expr) {
        let &Declaration { binding, resource, .. } = declaration;
        match binding.descriptor {
            DescriptorType::UniformBuffer => {
                let members = self.constant_members(declaration.descriptor);
                self.declare(|it| &mut it.globals, ("struct Block_", declaration.name, " {\n", members, "};\n"));
                (BUFFERS, self.text(("constant Block_", declaration.name)))
            }
            DescriptorType::StorageBuffer => {
                let is_written = resource.usage.contains(Usage::WRITE) || binding.kind == BindingKind::UavCounter;
                (BUFFERS, self.text(if is_written { "device uint" } else { "const device uint" }))
            }
            DescriptorType::Sampler => (SAMPLERS, self.text("sampler")),
            _ => (TEXTURES, self.texture_type(declaration)),
        }
    }

    pub(super) fn declare_descriptor(&mut self, declaration: &Declaration<'_>) -> Expr {
        let &Declaration { binding, resource, number, length, variable, .. } = declaration;
        let (series, ty) = self.descriptor_type(declaration);
        let is_buffer = series == BUFFERS;
        // Buffers are arrays of pointers in C's way, and other things are in an `array`.
        let whole = match length {
            Some(length) if !is_buffer && length != UNBOUNDED => self.text(("array<", ty, ", ", length, ">")),
            _ => self.text((ty, is_buffer.then_some("*"))),
        };
        let brackets = length.filter(|_| is_buffer).map(|length| ("[", length, "]"));
        let is_reference = binding.descriptor == DescriptorType::UniformBuffer && length.is_none();
        let is_ordered =
            resource.flags.contains(ResourceFlags::RASTERIZER_ORDERED) && self.module.interface.stage == Stage::Pixel;
        let order = is_ordered.then_some(", raster_order_group(0)");
        let attribute = |name, number: u32| (" [[", name, "(", number, ")", order, "]]");
        let last = number.saturating_add(length.unwrap_or(1) - 1);

        if length == Some(UNBOUNDED) {
            self.declare_heap(declaration, whole);
        } else if self.dialect.options.argument_buffers {
            self.add_argument(binding.set, number, (whole, " ", variable, attribute("id", number), brackets));
            let source = (is_reference.then_some("*"), "set", binding.set, ".", variable);
            self.declare(|it| &mut it.locals, ("    constant auto& ", variable, " = ", source, ";\n"));
        } else if last >= series.limit {
            self.refuse(errors::too_many_slots(series.attribute, last, series.limit));
        } else if brackets.is_some() {
            // A parameter cannot be an array of buffers, so each is one of its own, and a local array gathers them.
            self.declare(|it| &mut it.locals, ("    ", whole, " ", variable, brackets, " = {"));
            for element in 0..=last - number {
                let name = ("_", variable, "_", element);
                self.add_parameter((whole, " ", name, attribute(series.attribute, number + element)));
                self.declare(|it| &mut it.locals, ((element > 0).then_some(", "), name));
            }
            self.declare(|it| &mut it.locals, "};\n");
        } else if is_reference {
            self.add_parameter((ty, "& ", variable, " [[buffer(", number, ")]]"));
        } else {
            self.add_parameter((whole, " ", variable, attribute(series.attribute, number)));
        }
        variable
    }

    fn add_argument(&mut self, set: u32, id: u32, declaration: impl Piece) {
        let declaration = self.text(declaration);
        self.dialect.state.arguments.push(Argument { set, id, declaration });
    }

    /// A range with no end is a buffer of descriptors, which several ranges may share and see as different types.
    fn declare_heap(&mut self, declaration: &Declaration<'_>, descriptor: Expr) {
        let &Declaration { binding, variable, .. } = declaration;
        let in_set = self.dialect.options.argument_buffers;
        self.need(300, "arrays of descriptors without a size");
        if self.is_first_need("Descriptor") {
            self.declare(|it| &mut it.globals, "template <typename T> struct Descriptor { T value; };\n");
        }
        let set = if in_set { binding.set } else { 0 };
        let number = binding.binding;
        if self.is_first_of("heap", [set, number]) {
            let heap = ("const device void* heap", number);
            if in_set {
                self.add_argument(set, number, (heap, " [[id(", number, ")]]"));
            } else if number < BUFFERS.limit {
                self.add_parameter((heap, " [[buffer(", number, ")]]"));
            } else {
                self.refuse(errors::too_many_slots(BUFFERS.attribute, number, BUFFERS.limit));
            }
        }
        let heap = (in_set.then_some(("set", set, ".")), "heap", number);
        let offset = (binding.array_offset > 0).then_some((" + ", binding.array_offset));
        let start = ("(const device Descriptor<", descriptor, ">*)", heap, offset);
        self.declare(|it| &mut it.locals, ("    auto ", variable, " = ", start, ";\n"));
    }

    /// The declarations of the argument buffers, the inputs and the outputs. It adds the parameters that take them.
    pub(super) fn structures(&mut self) -> Expr {
        let mut state = std::mem::take(self.dialect.state);
        state.arguments.order_by_key(|argument| (argument.set, argument.id));
        for members in state.arguments.chunk_by(|a, b| a.set == b.set) {
            let set = members[0].set;
            state.parameters.push(self.text(("constant Set", set, "& set", set, " [[buffer(", set, ")]]")));
        }
        if !state.inputs.is_empty() {
            state.parameters.insert(0, self.text("Inputs in [[stage_in]]"));
        }
        self.begin();
        for members in state.arguments.chunk_by(|a, b| a.set == b.set) {
            self.put_structure(("Set", members[0].set), members.iter().map(|member| member.declaration));
        }
        for (name, members) in [("Inputs", &state.inputs), ("Outputs", &state.outputs)] {
            if !members.is_empty() {
                self.put_structure(name, members.iter().copied());
            }
        }
        *self.dialect.state = state;
        self.end()
    }

    fn put_structure(&mut self, name: impl Piece, members: impl Iterator<Item = Expr>) {
        self.put(("struct ", name, " {\n"));
        members.for_each(|member| self.put(("    ", member, ";\n")));
        self.put("};\n\n");
    }

    pub(super) fn signature(&mut self) -> Expr {
        let interface = &self.module.interface;
        let [x, y, z] = interface.state.thread_group;
        self.begin();
        match interface.stage {
            Stage::Vertex => self.put("vertex "),
            Stage::Pixel => {
                self.put((interface.state.early_depth_stencil.then_some("[[early_fragment_tests]] "), "fragment "))
            }
            _ => self.put(("// Dispatch with threadgroups of ", x, " by ", y, " by ", z, ".\nkernel ")),
        }
        let name = self.dialect.options.entry_point.as_deref().unwrap_or("main0");
        self.put((if self.dialect.returns_outputs { "Outputs " } else { "void " }, name, "("));
        for index in 0..self.dialect.state.parameters.len() {
            self.put(((index > 0).then_some(","), "\n    ", self.dialect.state.parameters[index]));
        }
        self.put(")");
        self.end()
    }
}
