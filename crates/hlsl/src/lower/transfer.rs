//! The code that moves values through ports: reads of inputs, and writes of outputs.

use dxshade_base::Mask;
use dxshade_base::d3d::{Stage, SystemValue};
use dxshade_ir::{self as ir, Builtin, Lane, Op, Value};

use super::ports::Port;
use super::semantics::Meaning;
use super::{Lowerer, messages};
use crate::diagnostics::{At, Result};
use crate::types::{Scalar, Type};

impl<'a> Lowerer<'a, '_> {
    /// The value of a port, with the bits that a variable of its type would hold.
    pub(super) fn read_port(&mut self, number: u32, vertex: Value) -> Result<Value> {
        let port = self.ports[number as usize];
        let value = match port.meaning {
            Meaning::Builtin(builtin) => self.b.builtin(builtin),
            Meaning::Unpacked(SystemValue::PrimitiveId) => self.b.builtin(Builtin::PrimitiveId),
            _ => self.b.input(port.element, vertex),
        };
        Ok(match self.b.ty(value).scalar {
            _ if port.is_signed_face => {
                let is_front = self.b.reinterpret(value, ir::Scalar::Bool);
                let front = self.b.f32(1.0);
                let back = self.b.f32(-1.0);
                let face = self.b.select(is_front, front, back);
                self.cast(face, Scalar::Float, port.scalar)
            }
            ir::Scalar::Bool => self.cast(value, Scalar::Bool, port.scalar),
            ir::Scalar::I32 if port.scalar.is_float() => self.cast(value, Scalar::Uint, port.scalar),
            _ => value,
        })
    }

    /// Takes a value off the stack and writes it to the ports from `first` on. Lanes that were never set are left out.
    pub(super) fn write_ports(&mut self, first: u32, ty: Type<'a>, name: &str, at: At) -> Result<()> {
        let start = self.stack.len() - ty.components() as usize;
        let mut number = first as usize;
        let mut position = start;
        let mut is_complete = true;
        let mut unset = None;
        ty.for_each_leaf(&mut |leaf| {
            let leaf = leaf.as_numeric();
            let vectors = leaf.stored_vectors();
            let count = leaf.stored_lanes();
            for vector in 0..vectors {
                let lanes = [0, 1, 2, 3].map(|lane| {
                    let source = self.stack[position + usize::from(leaf.stored_component(vector, lane.min(count - 1)))];
                    if self.undefined_source(source).is_some() { Lane::UNDEFINED } else { source }
                });
                is_complete &= !lanes.contains(&Lane::UNDEFINED);
                let port = self.ports[number];
                let is_needed = matches!(
                    port.meaning,
                    Meaning::Packed(SystemValue::Position) | Meaning::Unpacked(SystemValue::Depth)
                );
                if is_needed && lanes == [Lane::UNDEFINED; 4] {
                    unset.get_or_insert(port.semantic.name);
                }
                self.write_port(port, &lanes[..count.into()]);
                number += 1;
            }
            position += usize::from(leaf.count());
        });
        if !is_complete && self.b.is_reachable() {
            self.report_incomplete(start, name, at, unset)?;
        }
        self.stack.truncate(start);
        Ok(())
    }

    /// For the output `name`, from `start` on the stack. `unset` is a semantic in it that a stage cannot do without.
    fn report_incomplete(&mut self, start: usize, name: &str, at: At, unset: Option<&str>) -> Result<()> {
        // Before Shader Model 4, only an output itself may be left unwritten, and not a variable that it copies.
        if self.settings.profile.is_direct3d9() {
            let mut sources = self.stack[start..].iter().filter_map(|&lane| self.undefined_source(lane));
            if let Some((_, copied)) = sources.find(|&(_, source)| source != name && !source.is_empty()) {
                return Err(messages::never_written(at, copied));
            }
        }
        if let Some(semantic) = unset.filter(|_| matches!(self.stage(), Stage::Vertex | Stage::Pixel)) {
            return Err(messages::system_value_unset(at, name, semantic));
        }
        self.log.warn(messages::incomplete_output(at, name));
        Ok(())
    }

    fn write_port(&mut self, port: Port, lanes: &[Lane]) {
        let mut written = 0;
        for (position, &lane) in lanes.iter().enumerate() {
            written |= u8::from(lane != Lane::UNDEFINED) << position;
        }
        if written == 0 || !self.b.is_reachable() {
            return;
        }
        let element = &mut self.b.interface_mut().elements[port.element];
        element.used |= Mask::new(written << element.mask.lowest());
        let scalar = element.ty().scalar;
        let is_factor = element.is_tess_factor();
        let value = self.b.gather(lanes, port.scalar.lowered());
        let mut value = self.b.reinterpret(value, scalar);
        if let Some(most) = self.b.interface.state.max_tess_factor.filter(|_| is_factor) {
            value = self.b.op_float(Op::FMin, value, most.into());
        }
        self.b.output(port.element, value);
    }
}
