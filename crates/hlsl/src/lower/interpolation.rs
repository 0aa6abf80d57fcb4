//! `EvaluateAttribute…`, which reads an input again at another place in the pixel.

use dxshade_base::d3d::{Stage, SystemValue};
use dxshade_ir::{Op, Value};

use super::place::{Place, Root};
use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::intrinsics::Evaluation;
use crate::layout::{Packing, ROW};
use crate::program::{Argument, Expr};
use crate::types::{Scalar, Type};

impl<'a> Lowerer<'a, '_> {
    #[inline(never)]
    pub(super) fn evaluate_attribute(
        &mut self,
        call: &Expr<'a>,
        evaluation: Evaluation,
        arguments: &[Argument<'a>],
    ) -> Result<()> {
        self.require_stage(Stage::Pixel, "evaluating an attribute")?;
        self.require_model(5, 0, "evaluating an attribute")?;
        let attribute = self.place(arguments[0].value)?;
        let (op, position) = match evaluation {
            Evaluation::Centroid => (Op::InputAtCentroid, Value::NONE),
            Evaluation::Sample => (Op::InputAtSample, self.value(arguments[1].value)?),
            Evaluation::Snapped => (Op::InputAtOffset, self.value(arguments[1].value)?),
        };
        self.locate(call.at);
        match attribute.root {
            Root::Ports { first, owner, .. } if attribute.index.is_some() => {
                self.push_evaluated_element(&attribute, first, owner.ty, op, position)
            }
            _ => self.push_evaluated(&attribute, op, position),
        }
    }

    /// For an element that is chosen at run time, in a `whole` whose ports start at `first`. Each element that it may
    /// be is evaluated.
    fn push_evaluated_element(
        &mut self,
        attribute: &Place<'a>,
        first: u32,
        whole: Type,
        op: Op,
        position: Value,
    ) -> Result<()> {
        let ty = attribute.ty.as_numeric();
        let nearest = Place { index: Value::NONE, ..*attribute };
        let last_offset = attribute.offsets(ty).into_iter().take(ty.count().into()).max().unwrap_or(0);
        let room = Packing::Registers.size(whole).div_ceil(ROW) - (attribute.offset + u32::from(last_offset)) / ROW;
        let port = (first + attribute.offset / ROW) as usize;
        self.push_evaluated(&nearest, op, position)?;
        for row in 1..room {
            let [model, other] = [port, port + row as usize].map(|number| &self.ports[number]);
            if (model.scalar, model.lanes, model.meaning) == (other.scalar, other.lanes, other.meaning) {
                self.push_evaluated(&Place { offset: nearest.offset + row * ROW, ..nearest }, op, position)?;
                let is_chosen = self.b.op_int(Op::IEq, attribute.index, row.into());
                self.stack.resize(self.stack.len() + usize::from(ty.count()), is_chosen.lane(0));
                let scalars = [ty.scalar, ty.scalar, Scalar::Bool];
                self.lanewise(ty, scalars, |this, [old, new, test]| this.b.select(test, new, old));
            }
        }
        Ok(())
    }

    fn push_evaluated(&mut self, attribute: &Place<'a>, op: Op, position: Value) -> Result<()> {
        let start = self.stack.len();
        self.read(attribute)?;
        for component in start..self.stack.len() {
            let lane = self.b.origin(self.stack[component]);
            let input = self.b[lane.value()];
            if input.op != Op::Input {
                return Err(messages::evaluated_non_input(self.at()));
            } else if self.b.interface.elements[input.element()].system_value == SystemValue::Position {
                return Err(messages::evaluated_position(self.at()));
            }
            self.stack[component] = self.b.input_at(op, input.element(), position).lane(lane.position());
        }
        Ok(())
    }
}
