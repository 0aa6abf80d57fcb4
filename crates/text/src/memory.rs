//! Arrays: indexable temporaries, tables and groupshared memory.

use dxshade_ir::{Inst, Storage, Value, VariableId};

use crate::expression::{Expr, Lanes, Subscript};
use crate::literal::Literal;
use crate::names::Prefix;
use crate::printer::{Dialect, Printer};

impl<D: Dialect> Printer<'_, D> {
    pub(crate) fn element_of(&mut self, id: VariableId, index: Value) -> Expr {
        if self.lists.variables[id].is_none() {
            self.lists.variables[id] = self.declare_array(id);
        }
        // An atomic out of range is undefined, but must still compile.
        let (array, last) = (self.lists.variables[id], self.module.variables[id].padded_length().saturating_sub(1));
        match self.module.as_u32(index) {
            Some(constant) => self.computed((array, "[", constant.min(last), "]")),
            None => self.computed((array, Subscript(index))),
        }
    }

    pub(crate) fn load_variable(&mut self, inst: &Inst) -> Expr {
        self.element_of(inst.variable(), inst.operand(0))
    }

    pub(crate) fn store_variable(&mut self, inst: &Inst) -> Expr {
        let (element, mask) = (self.element_of(inst.variable(), inst.operand(0)), inst.mask());
        let is_partial = mask.count() < self.module.variables[inst.variable()].element.lanes;
        self.line((element, is_partial.then_some(Lanes(mask.packed(), mask.count())), " = ", inst.operand(1), ";"))
    }

    #[cold]
    fn declare_array(&mut self, id: VariableId) -> Expr {
        let (variable, syntax) = (&self.module.variables[id], D::SYNTAX);
        let (ty, length) = (variable.element, variable.padded_length().max(1));
        let kind = match variable.storage {
            Storage::Local => "x",
            Storage::Groupshared => "g",
            Storage::Table => "table",
        };
        let name = self.text((Prefix(self.module.interface.name(variable.name)), kind, id.0));
        let array = (ty, " ", name, "[", length, "]");
        match variable.storage {
            Storage::Local => {
                self.declare(|it| &mut it.locals, ("    ", array, ";\n"));
                if self.job.device.zero_temps {
                    let header = ("    for (int _i = 0; _i < ", length, "; _i++) ");
                    self.declare(|it| &mut it.locals, (header, name, "[_i] = ", Literal::zero(ty), ";\n"));
                }
            }
            Storage::Groupshared if syntax.is_cpp => {
                let volatile = self.job.device.volatile_groupshared.then_some("volatile ");
                self.declare(|it| &mut it.locals, ("    ", syntax.groupshared, volatile, array, ";\n"));
            }
            Storage::Groupshared => self.declare(|it| &mut it.globals, (syntax.groupshared, array, ";\n")),
            Storage::Table => {
                let opener = if syntax.is_cpp { self.text("{") } else { self.text((ty, "[](")) };
                self.declare(|it| &mut it.globals, (syntax.table, array, " = ", opener));
                for index in 0..length {
                    let entry = Literal(ty, variable.entry(index), false);
                    self.declare(|it| &mut it.globals, ((index > 0).then_some(","), "\n    ", entry));
                }
                self.declare(|it| &mut it.globals, if syntax.is_cpp { "\n};\n" } else { "\n);\n" });
            }
        }
        name
    }
}
