//! Descriptors: their numbers and names, and the way from a handle to one of them.

use dxshade_base::d3d::{Dimension, RegisterClass, ReturnType};
use dxshade_ir::binding::Layout;
use dxshade_ir::options::{Binding, BindingKind, Bindings, DESCRIPTOR_HEAP, DescriptorType, Register, UNBOUNDED};
use dxshade_ir::{Resource, ResourceFlags, Scalar, Usage, Value};
use rustc_hash::FxHashMap;

use crate::dialect::Dialect;
use crate::expression::Sign::{self, Unsigned};
use crate::expression::{Expr, Piece, TypeName, pieces};
use crate::names::Prefix;
use crate::printer::Printer;
use crate::{Language, errors};

/// Numbers descriptors again, unless the caller placed them. Vulkan has one series of bindings, in which an array takes
/// one. OpenGL and Metal have a short series for each kind of object, in which an array takes one for each element.
pub fn number_bindings(layout: &mut Layout, bindings: &Bindings, language: Language<'_>) {
    use DescriptorType::*;
    const BUFFERS: usize = 0;
    // Only GLSL has a series of the first, and only Metal of the second.
    const STORAGE_BLOCKS_OR_SAMPLERS: usize = 1;
    const IMAGES: usize = 2;
    const TEXTURES: usize = 3;
    if bindings.map.is_some() || bindings.shifts.is_some() {
        return;
    }
    let mut next = [bindings.first_binding; 4];
    for descriptor in layout.descriptors.iter_mut().filter(|it| it.binding.kind != BindingKind::Parameters) {
        let series = match (language, descriptor.binding.descriptor) {
            (Language::Msl(options), _) if options.argument_buffers || descriptor.array == Some(UNBOUNDED) => BUFFERS,
            (_, UniformBuffer) | (Language::Msl(_), StorageBuffer) => BUFFERS,
            (_, StorageBuffer | Sampler) => STORAGE_BLOCKS_OR_SAMPLERS,
            (Language::Glsl(_), StorageImage | StorageTexelBuffer) => IMAGES,
            _ => TEXTURES,
        };
        descriptor.binding.binding = next[series];
        next[series] = next[series].wrapping_add(descriptor.array.filter(|&length| length != UNBOUNDED).unwrap_or(1));
    }
}

/// One of the types as which GLSL must declare a descriptor, where the code uses it in several ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Variant {
    Plain,
    Shadow,
    /// A storage buffer of other than unsigned words.
    Words(Scalar, Sign),
}

#[derive(Default)]
pub(crate) struct State {
    /// The name by which the API knows each descriptor.
    pub(crate) names: Vec<Expr>,
    /// The variable of each descriptor, in the variant that was needed first.
    variables: Vec<(Variant, Expr)>,
    /// Its variables in other variants.
    aliases: Vec<(usize, Variant, Expr)>,
    /// How many variables each register has.
    registers: FxHashMap<(BindingKind, u32, u32, Option<Register>), u32>,
}

impl State {
    pub(crate) fn reset(&mut self, layout: &Layout) {
        self.names.clear();
        self.names.resize(layout.descriptors.len(), Expr::NONE);
        self.variables.clear();
        self.variables.resize(layout.descriptors.len(), (Variant::Plain, Expr::NONE));
        self.aliases.clear();
        self.registers.clear();
    }
}

/// What a dialect needs to declare a descriptor.
pub(crate) struct Declaration<'a> {
    pub(crate) descriptor: usize,
    pub(crate) binding: &'a Binding,
    pub(crate) resource: &'a Resource,
    /// The number of its first element.
    pub(crate) number: u32,
    /// How many it has, or [`UNBOUNDED`], if it is an array.
    pub(crate) length: Option<u32>,
    pub(crate) texels: Texels,
    /// The source's name and the register.
    pub(crate) name: Expr,
    /// What the code calls it: the same, but for a constant buffer, whose members have the names.
    pub(crate) variable: Expr,
}

/// The shape and type of an image.
#[derive(Clone, Copy)]
pub(crate) struct Texels {
    pub(crate) dimension: Dimension,
    pub(crate) scalar: Scalar,
    pub(crate) sign: Sign,
}

impl Texels {
    const WORDS: Self = Self { dimension: Dimension::Buffer, scalar: Scalar::I32, sign: Unsigned };

    fn of(resource: &Resource, binding: &Binding) -> Self {
        if resource.is_raw_or_structured() || binding.kind == BindingKind::UavCounter {
            return Self::WORDS;
        }
        let scalar =
            if resource.flags.contains(ResourceFlags::NOT_ONLY_WORDS) { Scalar::I64 } else { resource.texel() };
        Self { dimension: resource.dimension, scalar, sign: Sign::signed_if(resource.return_type == ReturnType::Sint) }
    }
}

/// One descriptor, as a handle selects it.
#[derive(Clone, Copy)]
pub(crate) struct View {
    pub(crate) expr: Expr,
    pub(crate) descriptor: usize,
    /// Its place in its array, if it is in one.
    pub(crate) element: Option<Expr>,
    pub(crate) kind: DescriptorType,
    pub(crate) texels: Texels,
    pub(crate) usage: Usage,
}

impl View {
    pub(crate) fn is_storage_image(&self) -> bool {
        matches!(self.kind, DescriptorType::StorageImage | DescriptorType::StorageTexelBuffer)
    }
}

#[derive(Clone, Copy)]
struct RegisterName(RegisterClass, Register);

pieces! {
    RegisterName => |RegisterName(class, Register { space, register }), printer| match space {
        0 => printer.put((class.name(), register)),
        DESCRIPTOR_HEAP => printer.put((class.name(), register, "_heap")),
        _ => printer.put((class.name(), register, "_space", space)),
    };
}

impl<'a, D: Dialect> Printer<'a, D> {
    /// The descriptor of a handle. With combined samplers, a texture's depends on `sampler`.
    #[inline]
    pub(crate) fn view(&mut self, handle: Value, sampler: Value, variant: Variant) -> View {
        let layout = self.job.layout;
        let resource = self.module[handle].resource();
        let descriptor = layout.placements[resource].descriptor.or_else(|| {
            let sampler = sampler.is_some().then(|| self.module[sampler].resource());
            layout.descriptor_of_pair(&self.module.interface, resource, sampler)
        });
        self.select(handle, descriptor, variant)
    }

    pub(crate) fn counter_view(&mut self, handle: Value) -> View {
        self.select(handle, self.job.layout.placements[self.module[handle].resource()].counter, Variant::Plain)
    }

    #[inline]
    fn select(&mut self, handle: Value, descriptor: Option<usize>, variant: Variant) -> View {
        let Some(index) = descriptor else {
            return self.missing_view();
        };
        let descriptor = &self.job.layout.descriptors[index];
        let handle = &self.module[handle];
        let mut expr = match self.state.resources.variables[index] {
            (first, variable) if first == variant && !variable.is_none() => variable,
            _ => self.variable_of(index, variant),
        };
        let element = descriptor.array.map(|_| match self.module.as_u32(handle.operand(0)) {
            None if handle.operand(0).is_some() => D::descriptor_index(self, handle),
            constant => self.text(constant.unwrap_or(0)),
        });
        if let Some(element) = element {
            let is_pointer = D::SYNTAX.is_cpp && descriptor.binding.descriptor == DescriptorType::UniformBuffer;
            let member = (descriptor.array == Some(UNBOUNDED)).then_some(".value");
            expr = self.text((is_pointer.then_some("(*"), expr, "[", element, "]", member, is_pointer.then_some(")")));
        }
        let resource = &self.module.interface.resources[descriptor.resource];
        let binding = &descriptor.binding;
        let kind = binding.descriptor;
        let texels = Texels::of(resource, binding);
        View { expr, descriptor: index, element, kind, texels, usage: resource.usage }
    }

    #[cold]
    fn missing_view(&mut self) -> View {
        self.refuse(errors::no_descriptor());
        let (expr, kind) = (self.text("_"), DescriptorType::Sampler);
        View { expr, descriptor: usize::MAX, element: None, kind, texels: Texels::WORDS, usage: Usage::empty() }
    }

    #[inline(never)]
    fn variable_of(&mut self, index: usize, variant: Variant) -> Expr {
        let aliases = &self.state.resources.aliases;
        if let Some(&(.., variable)) = aliases.iter().rfind(|alias| (alias.0, alias.1) == (index, variant)) {
            return variable;
        }
        let declaration = self.describe(index);
        let name = D::declare_descriptor(self, &declaration, variant);
        let state = &mut self.state.resources;
        if state.variables[index].1.is_none() {
            state.variables[index] = (variant, declaration.variable);
            state.names[index] = name;
        } else {
            state.aliases.push((index, variant, declaration.variable));
        }
        declaration.variable
    }

    fn describe(&mut self, index: usize) -> Declaration<'a> {
        let descriptor = &self.job.layout.descriptors[index];
        let interface = &self.module.interface;
        let binding = &descriptor.binding;
        let resource = &interface.resources[descriptor.resource];
        // Ranges that share a mapped array each declare their own part of it.
        let length = descriptor.array.map(|length| match length {
            UNBOUNDED => UNBOUNDED,
            _ => length.saturating_sub(binding.array_offset).clamp(1, binding.count),
        });

        let register = self.register_name(resource, binding);
        let is_block = matches!(binding.descriptor, DescriptorType::UniformBuffer | DescriptorType::StorageBuffer);
        let stage = (D::SYNTAX.shares_names && !is_block).then_some((interface.stage.name(), "_"));
        let name = self.text((stage, Prefix(interface.name(resource.name)), register));
        Declaration {
            descriptor: index,
            binding,
            resource,
            number: binding.binding.saturating_add(binding.array_offset),
            length,
            texels: Texels::of(resource, binding),
            name,
            variable: if resource.class == RegisterClass::Cbv { register } else { name },
        }
    }

    /// What makes a descriptor's name unique, as in `t0_s1`. Where ranges overlap, the later ones are numbered.
    fn register_name(&mut self, resource: &Resource, binding: &Binding) -> Expr {
        let key = (binding.kind, binding.space, binding.register, binding.sampler);
        let count = *self.state.resources.registers.entry(key).and_modify(|count| *count += 1).or_insert(1);
        let again = (count > 1).then_some(("_", count));
        match binding.kind {
            BindingKind::ClassInstances => self.text("class_instances"),
            BindingKind::ImmediateConstants => self.text(("immediate_constants", again)),
            BindingKind::Parameters => self.text(("parameters", binding.space, "_", binding.register)),
            kind => {
                let sampler = binding.sampler.map(|sampler| ("_", RegisterName(RegisterClass::Sampler, sampler)));
                let counter = (kind == BindingKind::UavCounter).then_some("_counter");
                self.text((RegisterName(resource.class, resource.first_register()), sampler, counter, again))
            }
        }
    }

    /// Whether all that an earlier read touched was mapped.
    pub(crate) fn resident(&mut self, read: Value) -> Expr {
        match self.state.feedback.binary_search_by_key(&read, |&(value, _)| value) {
            Ok(index) => self.state.feedback[index].1,
            // Buffers cannot tell.
            Err(_) => self.text("true"),
        }
    }

    /// A coordinate, a gradient or an offset of one axis, as that of a texture which is one texel high.
    pub(crate) fn with_second_axis(&mut self, expr: Expr, second: &str) -> Expr {
        let ty = expr.ty.scalar.times(expr.ty.lanes + 1);
        let sign = expr.sign();
        let expr = if expr.ty.lanes > 1 { self.make_reusable(expr) } else { expr };
        let x = self.lanes(expr, 0, 1);
        let layer = (expr.ty.lanes > 1).then(|| (", ", self.lanes(expr, 1, 1)));
        self.computed((TypeName(ty, sign), "(", x, ", ", second, layer, ")")).of(ty).with_sign(sign)
    }
}
