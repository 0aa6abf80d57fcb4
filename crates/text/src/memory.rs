//! Arrays: indexable temporaries, tables and groupshared memory.

use dxshade_ir::{Inst, Storage, Type, Value, Variable, VariableId};

use crate::dialect::Dialect;
use crate::expression::Sign::Unsigned;
use crate::expression::{Expr, Lanes, Level, Piece, Subscript, Traits, WithSign};
use crate::literal::Literal;
use crate::names::Prefix;
use crate::printer::Printer;
use crate::{GlslOptions, Language, MslOptions};

impl<D: Dialect> Printer<'_, D> {
    pub(crate) fn element_of(&mut self, id: VariableId, index: Value) -> Expr {
        if self.state.variables[id].is_none() {
            self.state.variables[id] = self.declare_array(id);
        }
        // An atomic out of range is undefined, but must still compile.
        let array = self.state.variables[id];
        let last = self.module.variables[id].padded_length().saturating_sub(1);
        match self.module.as_u32(index) {
            Some(constant) => self.computed((array, "[", constant.min(last), "]")),
            None => self.computed((array, Subscript(index))),
        }
    }

    /// The builder has clamped the index of any other array.
    fn groupshared_test(&mut self, inst: &Inst) -> Option<Expr> {
        let variable = &self.module.variables[inst.variable()];
        let index = inst.operand(0);
        let (Language::Glsl(&GlslOptions { check_bounds, .. }) | Language::Msl(&MslOptions { check_bounds, .. })) =
            self.job.language;
        (check_bounds && variable.storage == Storage::Groupshared && !self.module[index].is_constant()).then(|| {
            let index = self.reusable(index);
            self.computed((WithSign(index, Unsigned), " < ", variable.length, "u"))
        })
    }

    /// What is stored may take a derivative, which a test must not skip.
    pub(crate) fn evaluate_before_test(&mut self, test: Option<Expr>, stored: Option<Value>) {
        if let Some(stored) = test.and(stored).filter(|&it| self.exprs[it].traits.contains(Traits::VOLATILE)) {
            self.reusable(stored);
        }
    }

    /// What is read, or 0 if there is a test and it fails.
    pub(crate) fn checked(&mut self, test: Option<Expr>, read: Expr, ty: Type) -> Expr {
        let zero = Literal(ty, [0; 4], read.sign());
        test.map_or(read, |test| {
            self.computed((test, " ? ", read, " : ", zero)).at(Level::Choice).with_sign(read.sign())
        })
    }

    pub(crate) fn load_variable(&mut self, inst: &Inst) -> Expr {
        let test = self.groupshared_test(inst);
        let element = self.element_of(inst.variable(), inst.operand(0));
        self.checked(test, element, inst.ty)
    }

    pub(crate) fn store_variable(&mut self, inst: &Inst) -> Expr {
        let test = self.groupshared_test(inst);
        let element = self.element_of(inst.variable(), inst.operand(0));
        self.evaluate_before_test(test, Some(inst.operand(1)));
        let mask = inst.mask();
        let is_partial = mask.count() < self.module.variables[inst.variable()].element.lanes;
        let lanes = is_partial.then_some(Lanes(mask.packed(), mask.count()));
        self.line((test.map(|test| ("if (", test, ") ")), element, lanes, " = ", inst.operand(1), ";"))
    }

    #[cold]
    fn declare_array(&mut self, id: VariableId) -> Expr {
        let (variable, syntax) = (&self.module.variables[id], D::SYNTAX);
        let ty = variable.element;
        let length = variable.padded_length().max(1);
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
            Storage::Table => self.declare_table(variable, array, length),
        }
        name
    }

    fn declare_table(&mut self, table: &Variable, declarator: impl Piece, length: u32) {
        let (opener, closer) =
            if D::SYNTAX.is_cpp { (self.text("{"), "\n};\n") } else { (self.text((table.element, "[](")), "\n);\n") };
        self.declare(|it| &mut it.globals, (D::SYNTAX.table, declarator, " = ", opener));
        for index in 0..length {
            let entry = Literal(table.element, table.entry(index), Unsigned);
            self.declare(|it| &mut it.globals, ((index > 0).then_some(","), "\n    ", entry));
        }
        self.declare(|it| &mut it.globals, closer);
    }
}
