//! Refusing a shader that the language cannot express.
//!
//! Only the first refusal is kept, and the walk goes on with `_` in place of what is missing. So no verb of the printer
//! needs to return a `Result`.

use dxshade_base::Error;
use dxshade_ir::{Scalar, Value};

use crate::dialect::Dialect;
use crate::errors;
use crate::expression::Expr;
use crate::printer::Printer;

impl<D: Dialect> Printer<'_, D> {
    #[cold]
    pub(crate) fn refuse(&mut self, error: Error) {
        let error =
            if self.current.is_some() { error.at_offset(self.module[self.current].place as usize) } else { error };
        self.refusal.get_or_insert(error);
    }

    /// Refuses the shader for a feature that no version of the language has.
    #[cold]
    pub(crate) fn refuse_feature(&mut self, feature: &str) {
        self.refuse(errors::lacks(D::SYNTAX.name, feature));
    }

    /// Likewise, with text that stands in for a result.
    pub(crate) fn lacks(&mut self, feature: &str) -> Expr {
        self.refuse_feature(feature);
        self.text("_")
    }

    /// Refuses the shader for a limit that is ours, and not the language's.
    #[cold]
    pub(crate) fn beyond_us(&mut self, feature: &str) -> Expr {
        self.refuse(errors::beyond_us(D::SYNTAX.name, feature));
        self.text("_")
    }

    /// Reports a bug of ours: the passes should have replaced this operation.
    #[cold]
    pub(crate) fn not_spelled_out(&mut self, name: &str) -> Expr {
        self.refuse(errors::not_spelled_out(name));
        self.text("_")
    }

    /// Runs `check` at the first instruction that makes a value of this type, if any does, so that a refusal has a
    /// place.
    pub(crate) fn if_type_is_used(&mut self, scalar: Scalar, check: impl FnOnce(&mut Self)) {
        if self.uses.has(scalar) {
            let mut code = self.module.code().enumerate();
            let first = code.find(|(_, inst)| inst.ty.scalar == scalar && !inst.is_constant());
            self.current = first.map_or(Value::NONE, |(value, _)| value);
            check(self);
            self.current = Value::NONE;
        }
    }
}
