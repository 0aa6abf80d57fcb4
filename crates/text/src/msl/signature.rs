//! The function's signature: its kind, its resources, and the structures that it takes and returns.

use dxshade_base::Order;
use dxshade_base::d3d::Stage;
use dxshade_ir::options::{BindingKind, DescriptorType, UNBOUNDED};
use dxshade_ir::{Io, ResourceFlags, Usage};

use super::Writer;
use crate::errors;
use crate::expression::{Expr, Piece};
use crate::resources::Declaration;

/// The attribute of each series of bindings, and how many a function can have.
const BUFFERS: (&str, u32) = ("buffer", 31);
const TEXTURES: (&str, u32) = ("texture", 128);
const SAMPLERS: (&str, u32) = ("sampler", 16);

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

    pub(super) fn declare_descriptor(&mut self, declaration: &Declaration<'_>) -> Expr {
        let &Declaration { binding, resource, number, length, variable, .. } = declaration;
        let (series, ty) = match binding.descriptor {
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
        };
        let is_ordered =
            resource.flags.contains(ResourceFlags::RASTERIZER_ORDERED) && self.module.interface.stage == Stage::Pixel;
        let order = (is_ordered.then_some(", raster_order_group(0)"), "]]");
        if length == Some(UNBOUNDED) {
            let descriptor = self.text((ty, (series == BUFFERS).then_some("*")));
            return self.declare_heap(declaration, descriptor);
        }
        let is_reference = binding.descriptor == DescriptorType::UniformBuffer && length.is_none();
        let is_buffer = series == BUFFERS;
        let array = length.map(|length| ("[", length, "]"));
        // Buffers are arrays of pointers in C's way, and other things are in an `array`.
        let whole = match length {
            Some(length) if !is_buffer => self.text(("array<", ty, ", ", length, ">")),
            _ => self.text((ty, is_buffer.then_some("*"))),
        };

        if self.dialect.options.argument_buffers {
            let member = self.text((whole, " ", variable, " [[id(", number, ")", order, array.filter(|_| is_buffer)));
            self.dialect.state.arguments.push((binding.set, number, member));
            let source = (is_reference.then_some("*"), "set", binding.set, ".", variable);
            self.declare(|it| &mut it.locals, ("    constant auto& ", variable, " = ", source, ";\n"));
            return variable;
        }
        let (attribute, limit) = series;
        let last = number.saturating_add(length.unwrap_or(1) - 1);
        match length {
            _ if last >= limit => self.refuse(errors::too_many_slots(attribute, last, limit)),
            Some(length) if is_buffer => {
                self.declare(|it| &mut it.locals, ("    ", whole, " ", variable, array, " = {"));
                for element in 0..length {
                    let name = ("_", variable, "_", element);
                    self.add_parameter((whole, " ", name, " [[buffer(", number + element, ")", order));
                    self.declare(|it| &mut it.locals, ((element > 0).then_some(", "), name));
                }
                self.declare(|it| &mut it.locals, "};\n");
            }
            _ if is_reference => self.add_parameter((ty, "& ", variable, " [[buffer(", number, ")]]")),
            _ => self.add_parameter((whole, " ", variable, " [[", attribute, "(", number, ")", order)),
        }
        variable
    }

    /// A range with no end is a buffer of descriptors, which several ranges may share and see as different types.
    fn declare_heap(&mut self, declaration: &Declaration<'_>, descriptor: Expr) -> Expr {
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
                let member = self.text((heap, " [[id(", number, ")]]"));
                self.dialect.state.arguments.push((set, number, member));
            } else if number < BUFFERS.1 {
                self.add_parameter((heap, " [[buffer(", number, ")]]"));
            } else {
                self.refuse(errors::too_many_slots(BUFFERS.0, number, BUFFERS.1));
            }
        }
        let heap = (in_set.then_some(("set", set, ".")), "heap", number);
        let offset = (binding.array_offset > 0).then_some((" + ", binding.array_offset));
        let start = ("(const device Descriptor<", descriptor, ">*)", heap, offset);
        self.declare(|it| &mut it.locals, ("    auto ", variable, " = ", start, ";\n"));
        variable
    }

    pub(super) fn structures(&mut self) -> Expr {
        let mut state = std::mem::take(self.dialect.state);
        state.arguments.order_by_key(|&(set, id, _)| (set, id));
        for members in state.arguments.chunk_by(|a, b| a.0 == b.0) {
            let set = members[0].0;
            state.parameters.push(self.text(("constant Set", set, "& set", set, " [[buffer(", set, ")]]")));
        }
        if !state.inputs.is_empty() {
            state.parameters.insert(0, self.text("Inputs in [[stage_in]]"));
        }
        self.begin();
        for members in state.arguments.chunk_by(|a, b| a.0 == b.0) {
            self.put_structure(("Set", members[0].0), members.iter().map(|member| member.2));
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
