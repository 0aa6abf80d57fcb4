//! The Metal Shading Language.
//!
//! Metal has no global variables for a shader to use. Its resources and built-in inputs are parameters of the function,
//! its varyings are members of `in`, and it returns `out`.

mod arithmetic;
mod buffers;
mod signature;
mod textures;
mod varyings;

use dxshade_base::Result;
use dxshade_base::d3d::Stage;
use dxshade_ir::{Barrier, ElementId, Inst, LateValue, Op, Scalar, Type, Value};
use rustc_hash::FxHashSet;

use crate::dialect::{Dialect, Syntax};
use crate::expression::Sign::{Signed, Unsigned};
use crate::expression::{Expr, type_names};
use crate::operations::Form;
use crate::printer::Printer;
use crate::resources::{Declaration, Variant, View};
use crate::varyings::{Location, Place};
use crate::{MslOptions, errors};

static SYNTAX: Syntax = Syntax {
    name: "Metal",
    types: type_names(&[
        (Scalar::Bool, Unsigned, "bool", "bool"),
        (Scalar::I16, Unsigned, "ushort", "ushort"),
        (Scalar::I16, Signed, "short", "short"),
        (Scalar::I32, Unsigned, "uint", "uint"),
        (Scalar::I32, Signed, "int", "int"),
        (Scalar::I64, Unsigned, "ulong", "ulong"),
        (Scalar::I64, Signed, "long", "long"),
        (Scalar::F16, Unsigned, "half", "half"),
        (Scalar::F32, Unsigned, "float", "float"),
    ]),
    float_suffix: "f",
    float_from_bits: "as_type<float>",
    halves_from_bits: "as_type<half2>",
    table: "constant ",
    groupshared: "threadgroup ",
    helper: "static ",
    shares_names: false,
    is_cpp: true,
};

/// The declarations that make up the function's signature.
#[derive(Default)]
pub(crate) struct State {
    inputs: Vec<Expr>,
    outputs: Vec<Expr>,
    parameters: Vec<Expr>,
    arguments: Vec<Argument>,
    /// What is declared when it is first needed: a name, and numbers where there are several of the kind.
    declared: FxHashSet<(&'static str, [u32; 2])>,
}

/// A member of an argument buffer.
struct Argument {
    set: u32,
    id: u32,
    declaration: Expr,
}

pub(crate) struct Msl<'a> {
    options: &'a MslOptions,
    state: &'a mut State,
    returns_outputs: bool,
}

type Writer<'a, 'b> = Printer<'a, Msl<'b>>;

impl<'a> Msl<'a> {
    pub(crate) fn new(options: &'a MslOptions, state: &'a mut State) -> Result<Self> {
        if options.version < 210 {
            return Err(errors::no_such_msl(options.version));
        }
        let is_identifier = |name: &str| {
            name.starts_with(|it: char| it.is_ascii_alphabetic())
                && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
        };
        if options.entry_point.as_deref().is_some_and(|name| name == "main" || !is_identifier(name)) {
            return Err(errors::bad_entry_point());
        }
        let State { inputs, outputs, parameters, arguments, declared } = state;
        [inputs, outputs, parameters].into_iter().for_each(Vec::clear);
        arguments.clear();
        declared.clear();
        Ok(Self { options, state, returns_outputs: false })
    }
}

impl Dialect for Msl<'_> {
    const SYNTAX: &'static Syntax = &SYNTAX;

    fn start(printer: &mut Printer<'_, Self>) {
        printer.declare_stage();
        printer.if_type_is_used(Scalar::F64, |printer| printer.refuse_feature("doubles"));
        printer.if_type_is_used(Scalar::I64, |printer| printer.need(220, "64-bit integers"));
    }

    fn finish(printer: &mut Printer<'_, Self>) -> Vec<u8> {
        let start = printer.text("#include <metal_stdlib>\nusing namespace metal;\n");
        let structures = printer.structures();
        let signature = printer.signature();
        printer.assemble(start, structures, signature)
    }

    #[inline(always)]
    fn form(_: &mut Printer<'_, Self>, inst: &Inst) -> Option<Form> {
        arithmetic::form(inst)
    }

    fn instruction(printer: &mut Printer<'_, Self>, value: Value, inst: &Inst) -> Expr {
        match inst.op {
            Op::Input | Op::InputAtCentroid | Op::InputAtSample | Op::InputAtOffset => printer.input(inst),
            Op::Output => {
                printer.write_output(inst, "");
                Expr::NONE
            }
            Op::Builtin => printer.builtin(inst.builtin()),
            Op::Parameter => printer.parameter(inst),
            Op::Discard => printer.line_if(inst.operand(0), "discard_fragment();"),
            Op::Barrier => printer.barrier(inst.barrier()),
            // A raster order group needs no marks, and a stage that emits is already refused.
            Op::Interlock | Op::Emit | Op::Cut => Expr::NONE,
            Op::DerivativeX | Op::DerivativeY => printer.derivative(inst),
            Op::LoadWord | Op::StoreWord => printer.access_word(inst),
            Op::Atomic | Op::AtomicWord => printer.atomic(inst),
            Op::IncrementCounter | Op::DecrementCounter => printer.counter(inst),
            Op::LoadTexel => printer.load_texel(value, inst),
            Op::StoreTexel => printer.store_texel(inst),
            Op::Sample | Op::SampleLevel | Op::SampleGradient | Op::Gather => printer.sample(value, inst),
            Op::LevelOfDetail => printer.level_of_detail(inst),
            Op::Size | Op::LevelCount | Op::SampleCount => printer.query(inst),
            _ => printer.wave(inst),
        }
    }

    fn bitcast(printer: &mut Printer<'_, Self>, expr: Expr, ty: Type) -> Expr {
        if expr.ty == ty { expr } else { printer.computed(("as_type<", ty, ">(", expr, ")")).of(ty) }
    }

    fn leave(printer: &mut Printer<'_, Self>, is_last: bool) {
        if printer.dialect.returns_outputs {
            printer.line("return out;");
        } else if !is_last {
            printer.line("return;");
        }
    }

    fn declare_location(printer: &mut Printer<'_, Self>, location: &Location) -> Place {
        printer.declare_varying(location)
    }

    fn system_value(printer: &mut Printer<'_, Self>, id: ElementId) -> Option<Place> {
        printer.system_value(id)
    }

    fn declare_descriptor(printer: &mut Printer<'_, Self>, declaration: &Declaration<'_>, _: Variant) -> Expr {
        printer.declare_descriptor(declaration)
    }

    fn descriptor_index(printer: &mut Printer<'_, Self>, handle: &Inst) -> Expr {
        printer.expr(handle.operand(0))
    }

    fn bounds_test(printer: &mut Printer<'_, Self>, buffer: &View, index: Value, bytes: u32) -> Option<Expr> {
        printer.bounds_test(buffer, index, bytes)
    }
}

impl Writer<'_, '_> {
    /// Refuses the shader unless it may use this version of Metal.
    fn need(&mut self, version: u32, feature: &str) {
        if self.dialect.options.version < version {
            let title = |version| format!("Metal {}.{}", version / 100, version % 100 / 10);
            self.refuse(errors::too_early(&title(self.dialect.options.version), feature, &title(version)));
        }
    }

    /// A specialization constant is a function constant, of type `uint` whatever its bits mean.
    fn parameter(&mut self, inst: &Inst) -> Expr {
        let index = inst.parameter().0 as usize;
        if self.state.parameters[index].is_none() {
            self.state.parameters[index] = match self.module.interface.parameters[inst.parameter()] {
                LateValue::Specialization { id, default, .. } => {
                    let given = self.text(("specialization_", id));
                    if self.is_first_of("specialization", [id, 0]) {
                        let declaration = ("constant uint ", given, " [[function_constant(", id, ")]];\n");
                        self.declare(|it| &mut it.globals, declaration);
                    }
                    let value = ("is_function_constant_defined(", given, ") ? ", given, " : ", default, "u");
                    let name = self.new_name(Type::I32);
                    self.declare(|it| &mut it.globals, ("constant uint ", name, " = ", value, ";\n"));
                    name
                }
                LateValue::PushConstant { offset } => {
                    if self.is_first_need("push_constants") {
                        let index = self.dialect.options.push_constants_buffer;
                        self.add_parameter(("constant uint* push_constants [[buffer(", index, ")]]"));
                    }
                    self.text(("push_constants[", offset / 4, "]"))
                }
            };
        }
        Msl::bitcast(self, self.state.parameters[index].of(Type::I32), inst.ty)
    }

    /// Whether this is the first time that something is needed, so that it must be declared.
    fn is_first_need(&mut self, name: &'static str) -> bool {
        self.is_first_of(name, [0; 2])
    }

    /// Likewise for one of several of a kind.
    fn is_first_of(&mut self, kind: &'static str, numbers: [u32; 2]) -> bool {
        self.dialect.state.declared.insert((kind, numbers))
    }

    /// Metal has no fence alone. A barrier for the SIMD-group orders memory too, and costs nothing to reach.
    fn barrier(&mut self, barrier: Barrier) -> Expr {
        if self.module.interface.stage != Stage::Compute {
            return Expr::NONE;
        }
        let fences_uavs = barrier.intersects(Barrier::UAV_IN_GROUP | Barrier::UAV_IN_DEVICE);
        let flags = match (barrier.contains(Barrier::GROUPSHARED), fences_uavs) {
            (false, false) => "mem_flags::mem_none",
            (true, false) => "mem_flags::mem_threadgroup",
            (false, true) => "mem_flags::mem_device | mem_flags::mem_texture",
            (true, true) => "mem_flags::mem_threadgroup | mem_flags::mem_device | mem_flags::mem_texture",
        };
        self.line((if barrier.contains(Barrier::WAIT) { "threadgroup" } else { "simdgroup" }, "_barrier(", flags, ");"))
    }
}
