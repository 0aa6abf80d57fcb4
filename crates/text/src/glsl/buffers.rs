//! Blocks, the words in them, and atomics.

use dxshade_ir::options::{BindingKind, DescriptorType, UNBOUNDED};
use dxshade_ir::{AtomicOp, Inst, Op, ResourceFlags, Scalar, Type, Usage, Value};

use super::Writer;
use super::features::*;
use crate::errors;
use crate::expression::Sign::{self, Unsigned};
use crate::expression::{Expr, Int, Level, Operand, Subscript, TypeName, WithSign};
use crate::operations::atomic_sign;
use crate::resources::{Declaration, Variant, View};

/// By [`AtomicOp`].
const ATOMICS: [&str; 10] = ["Add", "And", "Or", "Xor", "Min", "Max", "Min", "Max", "Exchange", "CompSwap"];

/// What an atomic works on: the start of its functions' names, their first arguments, and the type there.
#[derive(Clone, Copy)]
struct Target {
    family: &'static str,
    place: Expr,
    scalar: Scalar,
    sign: Sign,
}

impl Writer<'_, '_> {
    pub(super) fn declare_descriptor(&mut self, declaration: &Declaration<'_>, variant: Variant) -> Expr {
        let &Declaration { binding, number, variable, .. } = declaration;
        if declaration.length == Some(UNBOUNDED) {
            self.refuse(errors::unbounded());
        }
        let place = self.has(&BINDINGS).then_some(("binding = ", number));
        let length = declaration.length.map(|it| ("[", it, "]"));
        let (packing, access, members) = match binding.descriptor {
            DescriptorType::UniformBuffer => {
                ("std140", ("", "uniform "), self.constant_members(declaration.descriptor))
            }
            DescriptorType::StorageBuffer => {
                self.need(&STORAGE_BUFFERS);
                let (scalar, sign) =
                    if let Variant::Words(scalar, sign) = variant { (scalar, sign) } else { (Scalar::I32, Unsigned) };
                let members = self.text(("    ", TypeName(scalar.times(1), sign), " words[];\n"));
                ("std430", (self.memory_qualifier(declaration), "buffer "), members)
            }
            _ => return self.declare_image(declaration, variant),
        };
        let block = self.text((self.module.interface.stage.name(), "_", declaration.name, "_block"));
        let layout = ("layout(", packing, place.map(|place| (", ", place)), ") ");
        self.declare(|it| &mut it.globals, (layout, access, block, " {\n", members, "} ", variable, length, ";\n"));
        block
    }

    /// In Direct3D a barrier alone shows a group its own writes. Here the variable must be coherent too.
    pub(super) fn memory_qualifier(&self, declaration: &Declaration<'_>) -> &'static str {
        let resource = declaration.resource;
        let usage = declaration.resource.usage;
        let is_coherent =
            resource.flags.intersects(ResourceFlags::GLOBALLY_COHERENT | ResourceFlags::RASTERIZER_ORDERED)
                || self.uses.fences_uavs && usage.contains(Usage::READ | Usage::WRITE);
        match (usage.contains(Usage::WRITE), is_coherent) {
            _ if declaration.binding.kind == BindingKind::UavCounter => "",
            (true, true) => "coherent ",
            (true, false) => "",
            (false, true) => "coherent readonly ",
            (false, false) => "readonly ",
        }
    }

    /// A raw or structured buffer, as integers of this type if it is a storage buffer.
    pub(super) fn words_view(&mut self, handle: Value, scalar: Scalar, sign: Sign) -> View {
        let layout = self.job.layout;
        let descriptor = layout.placements[self.module[handle].resource()].descriptor;
        let is_block =
            descriptor.is_some_and(|it| layout.descriptors[it].binding.descriptor == DescriptorType::StorageBuffer);
        let is_plain = !is_block || (scalar, sign) == (Scalar::I32, Unsigned);
        self.view(handle, Value::NONE, if is_plain { Variant::Plain } else { Variant::Words(scalar, sign) })
    }

    pub(super) fn access_word(&mut self, inst: &Inst) -> Expr {
        let index = inst.operand(1);
        let stored = (inst.op == Op::StoreWord).then(|| inst.operand(2));
        let scalar = stored.map_or(inst.ty, |stored| self.module.ty(stored)).scalar;
        let View { expr: buffer, kind, .. } = self.words_view(inst.operand(0), scalar, Unsigned);
        match (kind, stored) {
            (DescriptorType::StorageBuffer, None) => self.computed((buffer, ".words", Subscript(index))),
            (DescriptorType::StorageBuffer, Some(word)) => {
                self.line((buffer, ".words", Subscript(index), " = ", word, ";"))
            }
            (DescriptorType::UniformTexelBuffer, _) => self.computed(("texelFetch(", buffer, ", ", Int(index), ").x")),
            (_, None) => self.computed(("imageLoad(", buffer, ", ", Int(index), ").x")),
            (_, Some(word)) => self.line(("imageStore(", buffer, ", ", Int(index), ", uvec4(", word, "));")),
        }
    }

    fn atomic_target(&mut self, inst: &Inst, wanted: Sign) -> Target {
        let handle = inst.operand(0);
        let address = inst.operand(1);
        let scalar = inst.ty.scalar;
        if self.module[handle].op == Op::SharedHandle {
            let id = self.module[handle].variable();
            let scalar = self.module.variables[id].element.scalar;
            return Target { family: "atomic", place: self.element_of(id, address), scalar, sign: Unsigned };
        }
        let view = self.words_view(handle, scalar, wanted);
        if view.kind == DescriptorType::StorageBuffer {
            let place = self.text((view.expr, ".words", Subscript(address)));
            return Target { family: "atomic", place, scalar, sign: wanted };
        }
        self.need(&IMAGE_ATOMICS);
        let coordinates = self.texel_coordinates(&view, address);
        let place = self.text((view.expr, ", ", coordinates));
        Target { family: "imageAtomic", place, scalar: view.texels.scalar, sign: view.texels.sign }
    }

    pub(super) fn atomic(&mut self, inst: &Inst) -> Expr {
        let (op, value) = (inst.atomic(), inst.operand(2));
        let target @ Target { family, place, scalar, sign } =
            self.atomic_target(inst, atomic_sign(op).unwrap_or(Unsigned));
        if inst.ty.scalar == Scalar::I64 {
            self.need(&INT64_ATOMICS);
        }
        let function = (family, ATOMICS[op as usize], "(", place, ", ");
        match op {
            AtomicOp::Exchange if scalar == Scalar::F32 && family == "imageAtomic" => {
                self.computed(("floatBitsToUint(", function, "uintBitsToFloat(", value, ")))"))
            }
            _ if scalar != inst.ty.scalar => self.lacks("integer atomics on floats"),
            _ if let Some(wanted) = atomic_sign(op).filter(|&wanted| wanted != sign) => {
                self.extreme_by_loop(inst, target, wanted)
            }
            _ => {
                let [value, comparand] = [value, inst.operand(3)].map(|it| Operand(it, sign, Level::Choice));
                let comparand = (op == AtomicOp::CompareExchange).then_some((comparand, ", "));
                self.computed((function, comparand, value, ")")).with_sign(sign)
            }
        }
    }

    /// An atomic minimum or maximum takes its sign from the type of the memory. For the other sign, this compares and
    /// swaps until no other thread has come between.
    fn extreme_by_loop(&mut self, inst: &Inst, Target { family, place, sign, .. }: Target, wanted: Sign) -> Expr {
        let (value, ty) = (self.reusable(inst.operand(2)), TypeName(inst.ty, sign));
        let zero = self.text((ty, "(0)")).of(inst.ty).with_sign(sign);
        let old = self.variable(zero);
        let seen = self.unset_variable(inst.ty, sign);
        let extreme = if matches!(inst.atomic(), AtomicOp::SMin | AtomicOp::UMin) { "(min(" } else { "(max(" };
        let new = (ty, extreme, WithSign(seen, wanted), ", ", WithSign(value, wanted), "))");
        self.line("do {");
        self.line(("    ", seen, " = ", old, ";"));
        self.line(("    ", old, " = ", family, "CompSwap(", place, ", ", seen, ", ", new, ");"));
        self.line(("} while (", old, " != ", seen, ");"));
        old
    }

    pub(super) fn counter(&mut self, inst: &Inst) -> Expr {
        let counter = self.counter_view(inst.operand(0));
        let (function, place) = if counter.kind == DescriptorType::StorageBuffer {
            ("atomicAdd(", ".words[0], ")
        } else {
            self.need(&IMAGE_ATOMICS);
            ("imageAtomicAdd(", ", 0, ")
        };
        let step = if inst.op == Op::IncrementCounter { "1u)" } else { "~0u) - 1u" };
        self.computed((function, counter.expr, place, step)).of(Type::I32)
    }
}
