//! The words of device buffers, and atomics.
//!
//! A buffer is a pointer with no size, so sizes come from a table that the runtime binds.

use dxshade_ir::options::{DescriptorType, UNBOUNDED};
use dxshade_ir::{AtomicOp, Inst, Op, Scalar, Type, Usage, Value};

use super::Writer;
use crate::expression::Sign::{self, Unsigned};
use crate::expression::{Expr, Level, Operand, Subscript, TypeName, WithSign};
use crate::literal::Literal;
use crate::operations::atomic_sign;
use crate::resources::{Variant, View};

/// By [`AtomicOp`].
const ATOMICS: [&str; 10] = [
    "fetch_add",
    "fetch_and",
    "fetch_or",
    "fetch_xor",
    "fetch_min",
    "fetch_max",
    "fetch_min",
    "fetch_max",
    "exchange",
    "compare_exchange_weak",
];

/// What an atomic works on: a word through a pointer, or a texel.
#[derive(Clone, Copy)]
struct Target {
    texture: Option<Expr>,
    /// The pointer, or the coordinates.
    place: Expr,
    sign: Sign,
}

impl Writer<'_, '_> {
    /// How many elements of so many bytes a buffer has.
    pub(super) fn buffer_length(&mut self, buffer: &View, bytes: u32) -> Expr {
        let Some(descriptor) = self.job.layout.descriptors.get(buffer.descriptor) else {
            return buffer.expr;
        };
        if descriptor.array == Some(UNBOUNDED) {
            return self.beyond_us("the size of a buffer in a range with no end");
        }
        let (binding, options) = (&descriptor.binding, self.dialect.options);
        let set = if options.argument_buffers { binding.set } else { 0 };
        let table = ("sizes", (set > 0).then_some(set));
        if self.is_first_of("sizes", [set, 0]) {
            let index = options.sizes_buffer.saturating_sub(set);
            self.add_parameter(("constant uint* ", table, " [[buffer(", index, ")]]"));
        }
        let first = binding.binding.saturating_add(binding.array_offset);
        let element = buffer.element.map(|it| (" + ", it));
        self.computed((table, "[", first, element, "] / ", bytes, "u")).at(Level::Product)
    }

    pub(super) fn bounds_test(&mut self, buffer: &View, index: Value, bytes: u32) -> Option<Expr> {
        let is_in_heap =
            self.job.layout.descriptors.get(buffer.descriptor).is_some_and(|it| it.array == Some(UNBOUNDED));
        (self.dialect.options.check_bounds && !is_in_heap).then(|| {
            let length = self.buffer_length(buffer, bytes);
            let index = self.reusable(index);
            self.computed((WithSign(index, Unsigned), " < ", length))
        })
    }

    pub(super) fn access_word(&mut self, inst: &Inst) -> Expr {
        let index = inst.operand(1);
        let stored = (inst.op == Op::StoreWord).then(|| inst.operand(2));
        let ty = stored.map_or(inst.ty, |it| self.module.ty(it));
        let buffer = self.view(inst.operand(0), Value::NONE, Variant::Plain);
        if buffer.kind != DescriptorType::StorageBuffer {
            return match stored {
                Some(word) => self.line((buffer.expr, ".write(uint4(", word, "), ", index, ");")),
                None => {
                    self.fence(&buffer);
                    self.computed((buffer.expr, ".read(", index, ").x"))
                }
            };
        }
        let test = self.bounds_test(&buffer, index, ty.bits() / 8);
        self.evaluate_before_test(test, stored);
        let constant = (!buffer.usage.contains(Usage::WRITE)).then_some("const ");
        let cast = (ty != Type::I32).then_some(("((", constant, "device ", ty, "*)"));
        let word = self.computed((cast, buffer.expr, cast.map(|_| ")"), Subscript(index)));
        match stored {
            Some(stored) => self.line((test.map(|test| ("if (", test, ") ")), word, " = ", stored, ";")),
            None => self.checked(test, word, ty),
        }
    }

    fn pointer_target(&mut self, space: &str, word: Expr, sign: Sign) -> Target {
        let place = self.text(("(", space, " atomic_", TypeName(Type::I32, sign), "*)&", word));
        Target { texture: None, place, sign }
    }

    fn texel_target(&mut self, view: &View, place: Expr) -> Target {
        self.need(310, "atomics on textures");
        if view.texels.scalar != Scalar::I32 {
            self.refuse_feature("atomics on textures of floats");
        }
        Target { texture: Some(view.expr), place, sign: view.texels.sign }
    }

    pub(super) fn atomic(&mut self, inst: &Inst) -> Expr {
        let op = inst.atomic();
        let [handle, address, value, comparand] = inst.padded_operands();
        if inst.ty != Type::I32 {
            return self.lacks("atomics of 64 bits");
        }
        let wanted = atomic_sign(op).unwrap_or(Unsigned);
        let mut test = None;
        let target = if self.module[handle].op == Op::SharedHandle {
            let word = self.element_of(self.module[handle].variable(), address);
            self.pointer_target("threadgroup", word, wanted)
        } else {
            let view = self.view(handle, Value::NONE, Variant::Plain);
            if view.kind == DescriptorType::StorageBuffer {
                test = self.bounds_test(&view, address, 4);
                self.evaluate_before_test(test, Some(value));
                let word = self.text((view.expr, Subscript(address)));
                self.pointer_target("device", word, wanted)
            } else {
                let coordinates = self.texel_coordinates(&view, address);
                self.texel_target(&view, coordinates)
            }
        };
        if op == AtomicOp::CompareExchange {
            return self.compare_exchange(target, test, value, comparand);
        }
        if atomic_sign(op).is_some_and(|wanted| wanted != target.sign) {
            return self.lacks("atomic minimum or maximum of another sign than its texture");
        }
        let value = self.text(Operand(value, target.sign, Level::Choice));
        let old = self.atomic_call(target, op, None, value);
        self.checked(test, old.with_sign(target.sign), inst.ty)
    }

    fn atomic_call(&mut self, target: Target, op: AtomicOp, expected: Option<Expr>, value: Expr) -> Expr {
        let name = ATOMICS[op as usize];
        let arguments = (target.place, expected.map(|it| (", &", it)), ", ");
        let Some(texture) = target.texture else {
            let orders = (", memory_order_relaxed", expected.map(|_| ", memory_order_relaxed"));
            return self.computed(("atomic_", name, "_explicit(", arguments, value, orders, ")"));
        };
        let value = (TypeName(Scalar::I32.times(4), target.sign), "(", value, ")");
        self.computed((texture, ".atomic_", name, "(", arguments, value, ")", expected.is_none().then_some(".x")))
    }

    /// Metal's exchange may fail for no reason, and is then tried again.
    fn compare_exchange(&mut self, target: Target, test: Option<Expr>, value: Value, comparand: Value) -> Expr {
        let [value, comparand] = [value, comparand].map(|operand| {
            let operand = self.reusable(operand);
            self.text(WithSign(operand, target.sign))
        });
        let ty = Scalar::I32.times(if target.texture.is_some() { 4 } else { 1 });
        let zero = self.text(Literal(ty, [0; 4], target.sign)).of(ty).with_sign(target.sign);
        let found = self.variable(zero);
        let old = self.lanes(found, 0, 1);
        let exchange = self.atomic_call(target, AtomicOp::CompareExchange, Some(found), value);
        self.line((test.map(|test| ("if (", test, ") ")), "do {"));
        self.line(("    ", old, " = ", comparand, ";"));
        self.line(("} while (!", exchange, " && ", old, " == ", comparand, ");"));
        old
    }

    pub(super) fn counter(&mut self, inst: &Inst) -> Expr {
        let counter = self.counter_view(inst.operand(0));
        let target = if counter.kind == DescriptorType::StorageBuffer {
            let word = self.text((counter.expr, "[0]"));
            self.pointer_target("device", word, Unsigned)
        } else {
            let first = self.text("0u");
            self.texel_target(&counter, first)
        };
        let counts_up = inst.op == Op::IncrementCounter;
        let step = self.text(if counts_up { "1u" } else { "~0u" });
        let old = self.atomic_call(target, AtomicOp::Add, None, step);
        self.computed((old, (!counts_up).then_some(" - 1u")))
    }
}
