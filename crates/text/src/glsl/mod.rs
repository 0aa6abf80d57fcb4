//! GLSL, for OpenGL and OpenGL ES.

mod arithmetic;
mod buffers;
mod builtins;
mod features;
mod images;
mod stage;
mod varyings;

use dxshade_base::Result;
use dxshade_base::d3d::{RegisterClass, Stage};
use dxshade_ir::options::Discard;
use dxshade_ir::{Barrier, ElementId, Flags, Inst, LateValue, Op, Scalar, Type, Value};

use self::features::*;
use crate::dialect::{Dialect, Syntax};
use crate::expression::Sign::{Signed, Unsigned};
use crate::expression::{Expr, type_names};
use crate::operations::Form;
use crate::printer::Printer;
use crate::resources::{Declaration, Variant, View};
use crate::varyings::{Location, Place};
use crate::{GlslOptions, errors};

static SYNTAX: Syntax = Syntax {
    name: "GLSL",
    types: type_names(&[
        (Scalar::Bool, Unsigned, "bool", "bvec"),
        (Scalar::I16, Unsigned, "uint16_t", "u16vec"),
        (Scalar::I16, Signed, "int16_t", "i16vec"),
        (Scalar::I32, Unsigned, "uint", "uvec"),
        (Scalar::I32, Signed, "int", "ivec"),
        (Scalar::I64, Unsigned, "uint64_t", "u64vec"),
        (Scalar::I64, Signed, "int64_t", "i64vec"),
        (Scalar::F16, Unsigned, "float16_t", "f16vec"),
        (Scalar::F32, Unsigned, "float", "vec"),
        (Scalar::F64, Unsigned, "double", "dvec"),
    ]),
    float_suffix: "",
    float_from_bits: "uintBitsToFloat",
    halves_from_bits: "unpackFloat2x16",
    table: "const ",
    groupshared: "shared ",
    helper: "",
    shares_names: true,
    is_cpp: false,
};

#[derive(Default)]
pub(crate) struct State {
    extensions: Vec<&'static str>,
    /// The variable of each output that transform feedback captures.
    captures: Vec<(ElementId, Expr)>,
}

pub(crate) struct Glsl<'a> {
    options: &'a GlslOptions,
    state: &'a mut State,
    is_es: bool,
    texture_units: u32,
    uses_streams: bool,
    /// Whether some `discard` must leave a helper behind.
    demotes: bool,
    compares_cube_arrays: bool,
}

type Writer<'a, 'b> = Printer<'a, Glsl<'b>>;

impl<'a> Glsl<'a> {
    pub(crate) fn new(options: &'a GlslOptions, state: &'a mut State) -> Result<Self> {
        if !matches!(options.version, 300..=330 | 400..=460) || !options.version.is_multiple_of(10) {
            return Err(errors::no_such_glsl(options.version));
        }
        state.extensions.clear();
        state.captures.clear();
        Ok(Self {
            options,
            state,
            is_es: options.version < 330,
            texture_units: 0,
            uses_streams: false,
            demotes: false,
            compares_cube_arrays: false,
        })
    }
}

impl Dialect for Glsl<'_> {
    const SYNTAX: &'static Syntax = &SYNTAX;

    fn start(printer: &mut Printer<'_, Self>) {
        printer.has_precise = printer.has(&PRECISE);
        printer.declare_stage();
        for (scalar, feature) in
            [(Scalar::F64, &DOUBLES), (Scalar::I64, &INT64), (Scalar::F16, &FLOAT16), (Scalar::I16, &INT16)]
        {
            printer.if_type_is_used(scalar, |printer| printer.need(feature));
        }
    }

    fn finish(printer: &mut Printer<'_, Self>) -> Vec<u8> {
        let Glsl { options, is_es, demotes, compares_cube_arrays, .. } = printer.dialect;
        printer.begin();
        printer.put(("#version ", options.version, if is_es { " es\n" } else { " core\n" }));
        for index in 0..printer.dialect.state.extensions.len() {
            printer.put(("#extension ", printer.dialect.state.extensions[index], " : require\n"));
        }
        printer.put((demotes.then_some(DEMOTE), compares_cube_arrays.then_some(images::FIRST_LEVEL)));
        printer.put(is_es.then_some("precision highp float;\nprecision highp int;\n"));
        let start = printer.end();
        let signature = printer.text("void main()");
        printer.assemble(start, Expr::NONE, signature)
    }

    #[inline(always)]
    fn form(printer: &mut Printer<'_, Self>, inst: &Inst) -> Option<Form> {
        printer.form(inst)
    }

    fn instruction(printer: &mut Printer<'_, Self>, value: Value, inst: &Inst) -> Expr {
        match inst.op {
            Op::Input | Op::InputAtCentroid | Op::InputAtSample | Op::InputAtOffset => printer.input(inst),
            Op::Output => printer.output(inst),
            Op::Builtin => printer.builtin(inst.builtin()),
            Op::Parameter => printer.parameter(inst),
            Op::Emit | Op::Cut => printer.emit_or_cut(inst),
            Op::Discard => printer.discard(value, inst),
            Op::Barrier => printer.barrier(inst.barrier()),
            Op::Interlock => printer.interlock(inst),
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
        printer.bitcast(expr, ty)
    }

    fn leave(printer: &mut Printer<'_, Self>, is_last: bool) {
        if !is_last {
            printer.line("return;");
        }
    }

    fn declare_location(printer: &mut Printer<'_, Self>, location: &Location) -> Place {
        printer.declare_varying(location)
    }

    fn system_value(printer: &mut Printer<'_, Self>, id: ElementId) -> Option<Place> {
        printer.system_value(id)
    }

    fn declare_descriptor(printer: &mut Printer<'_, Self>, declaration: &Declaration<'_>, variant: Variant) -> Expr {
        printer.declare_descriptor(declaration, variant)
    }

    fn descriptor_index(printer: &mut Printer<'_, Self>, handle: &Inst) -> Expr {
        let resource = &printer.module.interface.resources[handle.resource()];
        let is_storage = resource.class == RegisterClass::Uav || resource.is_raw_or_structured();
        printer.need(if is_storage { &STORAGE_INDEXING } else { &DESCRIPTOR_INDEXING });
        if !handle.flags.contains(Flags::NON_UNIFORM) {
            return printer.expr(handle.operand(0));
        }
        printer.need(&NON_UNIFORM_INDEXING);
        printer.text(("nonuniformEXT(", handle.operand(0), ")"))
    }

    /// A robust context has its own.
    fn bounds_test(_: &mut Printer<'_, Self>, _: &View, _: Value, _: u32) -> Option<Expr> {
        None
    }
}

/// Without the extension, most drivers keep a discarded pixel as a helper anyway.
const DEMOTE: &str = "\
#ifdef GL_EXT_demote_to_helper_invocation
#extension GL_EXT_demote_to_helper_invocation : enable
#define _demote demote
#else
#define _demote discard
#endif
";

impl Writer<'_, '_> {
    fn discard(&mut self, value: Value, inst: &Inst) -> Expr {
        let is_in_loop = self.state.flow.frames.iter().any(|frame| frame.as_loop.is_some());
        let last = self.uses.last_convergent;
        let is_needed_as_helper = last > value || is_in_loop && last.is_some();
        let demotes = self.job.device.discard == Discard::Demote && is_needed_as_helper;
        self.dialect.demotes |= demotes;
        self.line_if(inst.operand(0), if demotes { "_demote;" } else { "discard;" })
    }

    /// A specialization constant is a macro of its bits, and a word of push constants is a uniform.
    fn parameter(&mut self, inst: &Inst) -> Expr {
        let index = inst.parameter().0 as usize;
        if self.state.parameters[index].is_none() {
            self.state.parameters[index] = match self.module.interface.parameters[inst.parameter()] {
                LateValue::Specialization { id, default, .. } => {
                    let name = self.text(("SPECIALIZATION_", id));
                    let definition = ("#ifndef ", name, "\n#define ", name, " ", default, "u\n#endif\n");
                    self.declare(|it| &mut it.globals, definition);
                    name
                }
                LateValue::PushConstant { offset } => {
                    let name = self.text(("push_constant_", offset));
                    self.declare(|it| &mut it.globals, ("uniform uint ", name, ";\n"));
                    name
                }
            };
        }
        self.bitcast(self.state.parameters[index].of(Type::I32), inst.ty)
    }

    fn barrier(&mut self, barrier: Barrier) -> Expr {
        let in_compute = self.module.interface.stage == Stage::Compute;
        if in_compute && barrier.contains(Barrier::UAV_IN_GROUP) && !barrier.contains(Barrier::UAV_IN_DEVICE) {
            self.line("groupMemoryBarrier();");
        } else if barrier.intersects(Barrier::UAV_IN_GROUP | Barrier::UAV_IN_DEVICE) {
            self.need(&IMAGES);
            self.line("memoryBarrier();");
        } else if in_compute && barrier.contains(Barrier::GROUPSHARED) {
            self.line("memoryBarrierShared();");
        }
        if in_compute && barrier.contains(Barrier::WAIT) || barrier.contains(Barrier::CONTROL_POINTS) {
            self.line("barrier();");
        }
        Expr::NONE
    }

    fn interlock(&mut self, inst: &Inst) -> Expr {
        self.need(&INTERLOCK);
        let is_end = inst.aux != 0;
        if is_end {
            return self.line("endInvocationInterlockARB();");
        }
        let unit = if self.job.device.sample_interlock { "sample" } else { "pixel" };
        self.declare(|it| &mut it.varyings, ("layout(", unit, "_interlock_ordered) in;\n"));
        self.line("beginInvocationInterlockARB();")
    }
}
