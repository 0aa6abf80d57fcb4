//! The invariants of compacted code. Passes and writers rely on them without defending themselves.
//!
//! - Constants come first, then functions. Each region has the parts that its kind has, linked by `next_marker`.
//! - Each part ends in exactly one exit, which names a region around it that it may leave.
//! - An operand comes before its user, in the same part or one around it. A loop's phis are also visible in its
//!   continuing part.
//! - Operands and results have the types that the operation's row gives.
//! - Phis follow their marker, and each exit carries one value of the right type for each.

use dxshade_base::{IndexVec, Result};

use crate::{Inst, Module, Op, Operand, Scalar, Type, Value, Yields, errors};

/// The rule that is broken.
type Check = Result<(), &'static str>;

fn require(holds: bool, rule: &'static str) -> Check {
    if holds { Ok(()) } else { Err(rule) }
}

impl Module {
    /// `step` names what made the module, for the message.
    pub fn verify(&self, step: &str) -> Result<()> {
        let mut verifier =
            Verifier { module: self, parts: Vec::new(), open: self.code.iter().map(|_| false).collect() };
        let checked =
            self.code.indices().skip(1).try_for_each(|value| verifier.check(value).map_err(|rule| (value, rule)));
        checked
            .and_then(|()| verifier.parts.last().map_or(Ok(()), |part| Err((part.marker, "every region ends"))))
            .map_err(|(value, rule)| errors::broken_invariant(step, &self.show(value).to_string(), rule))
    }
}

struct Part {
    region: Value,
    marker: Value,
    end: Value,
    defaults: usize,
}

struct Verifier<'a> {
    module: &'a Module,
    parts: Vec<Part>,
    /// Which markers begin a part that is open.
    open: IndexVec<Value, bool>,
}

impl Verifier<'_> {
    fn check(&mut self, value: Value) -> Check {
        let module = self.module;
        let (inst, previous) = (&module[value], &module[Value(value.0 - 1)]);
        require(!matches!(inst.op, Op::Nop | Op::Copy), "compaction leaves no stand-ins")?;
        require(module.uses(inst).all(|operand| operand < value), "operands come before their users")?;
        if inst.is_constant() {
            require(previous.is_constant() || previous.op == Op::Nop, "constants come first")?;
            return self.check_types(inst);
        }
        let continues_region = inst.op.is_marker() && !inst.op.opens_region();
        let ends_part = previous.op.is_exit() || previous.op == Op::Switch;
        require(continues_region == ends_part, "a part ends in exactly one exit")?;
        let closed = if continues_region { Some(self.close_part(value, inst)?) } else { None };

        let scope = self.parts.last().map_or(Value::NONE, |part| part.marker);
        require(scope.is_some() != (inst.op == Op::Function) || inst.op == Op::End, "code stands in a function")?;
        require(inst.scope == scope, "an instruction knows its part")?;
        for operand in module.uses(inst).filter(|&operand| !module[operand].op.is_marker()) {
            require(self.is_visible(operand), "a value is used only in its part and those inside it")?;
        }
        self.check_types(inst)?;
        match inst.op {
            Op::Phi => require(previous.op == Op::Phi || inst.operand(0).0 == value.0 - 1, "phis follow their marker")?,
            Op::Loop => self.check_carried(inst, value)?,
            op if op.is_exit() => self.check_exit(inst)?,
            _ => {}
        }
        if inst.op.is_marker() && inst.op != Op::End {
            let part =
                closed.unwrap_or_else(|| Part { region: value, marker: value, end: module.end_of(value), defaults: 0 });
            let defaults = part.defaults + usize::from(inst.op == Op::Case && inst.aux != 0);
            self.parts.push(Part { marker: value, defaults, ..part });
            self.open[value] = true;
        }
        Ok(())
    }

    fn close_part(&mut self, value: Value, inst: &Inst) -> Result<Part, &'static str> {
        let part = self.parts.pop().ok_or("a marker belongs to an open region")?;
        self.open[part.marker] = false;
        let marker = &self.module[part.marker];
        require(inst.operand(0) == part.region && marker.next_marker() == value, "markers link up their region")?;
        let follows = match marker.op {
            Op::If => inst.op == Op::Else,
            Op::Loop => inst.op == Op::Continuing,
            Op::Switch => inst.op == Op::Case,
            Op::Case => inst.op == Op::Case || inst.op == Op::End && part.defaults == 1,
            _ => inst.op == Op::End,
        };
        require(follows, "a region has the parts of its kind").map(|()| part)
    }

    fn is_visible(&self, value: Value) -> bool {
        let inst = &self.module[value];
        let scope = &self.module[inst.scope];
        let is_loop_phi = inst.op == Op::Phi && inst.operand(0) == inst.scope && scope.op == Op::Loop;
        inst.is_constant() || self.open[inst.scope] || is_loop_phi && self.open[scope.next_marker()]
    }

    fn check_exit(&self, exit: &Inst) -> Check {
        let module = self.module;
        let target = if exit.op == Op::Return { self.parts[0].region } else { exit.operand(0) };
        let depth =
            self.parts.iter().rposition(|part| part.region == target).ok_or("an exit names a region around it")?;
        let is_direct = depth + 1 == self.parts.len();
        let leaves_continuing = self.parts[depth..].iter().any(|part| module[part.marker].op == Op::Continuing);
        require(leaves_continuing == (exit.op == Op::Repeat), "a continuing part is left by its `repeat` alone")?;
        let mut landing = target;
        match (exit.op, module[target].op) {
            (Op::Return | Op::Unreachable, _) => return Ok(()),
            (Op::Repeat, Op::Loop) if is_direct => {}
            (Op::Continue, Op::Loop) => landing = module[target].next_marker(),
            (Op::Break, Op::Block | Op::Loop | Op::Switch | Op::If) if is_direct || module[target].op != Op::If => {
                landing = self.parts[depth].end;
            }
            _ => return Err("an exit fits the kind of its region"),
        }
        self.check_carried(exit, landing)
    }

    fn check_carried(&self, inst: &Inst, landing: Value) -> Check {
        let module = self.module;
        let carried = module.list(inst).iter().map(|&value| module.ty(value));
        require(carried.eq(module.phis(landing).map(|phi| module.ty(phi))), "each phi gets a value of its type")
    }

    fn check_types(&self, inst: &Inst) -> Check {
        let module = self.module;
        let info = inst.op.info();
        require((1..=4).contains(&inst.ty.lanes), "a type has one to four lanes")?;
        if inst.op == Op::Compose {
            require(inst.operands().len() == inst.ty.lanes.into(), "a `compose` has an operand for each lane")?;
            return (0..inst.ty.lanes).map(|lane| inst.source(lane)).try_for_each(|source| {
                let from = &module[source.value()];
                let fits = from.ty.scalar == inst.ty.scalar && source.position() < from.ty.lanes;
                require(fits, "a `compose` takes lanes of its own type")
            });
        }
        require(inst.operands().len() == info.operands.len(), "an operation has the operands of its row")?;
        if info.operands.is_empty() {
            return Ok(());
        }
        let first = module.ty(inst.operand(0));
        for (operand, kind) in inst.operands().zip(info.operands) {
            let ty = module.ty(operand);
            let fits = match kind {
                Operand::Float => ty.scalar.is_float(),
                Operand::Int => ty.scalar.is_int(),
                Operand::Bits => ty.scalar.is_int() || ty.scalar == Scalar::Bool,
                Operand::Number => ty.scalar.bits() != 0,
                Operand::Same => ty == first,
                Operand::Own => ty == inst.ty,
                Operand::Condition => ty == inst.ty.of(Scalar::Bool),
                Operand::Index => ty == Type::I32,
                Operand::Handle => ty == Type::HANDLE,
                Operand::Marker => module[operand].op.is_marker(),
                Operand::MaybeInt => ty.scalar.is_int() || !operand.is_some(),
            };
            require(fits, "operands have the types of their row")?;
        }
        let fits = match (inst.op, info.yields) {
            (Op::Bitcast, _) => first.bits() == inst.ty.bits() && first.scalar != Scalar::Bool && first != inst.ty,
            (Op::Output, _) => first == module.interface.elements[inst.element()].ty(),
            (Op::Store, _) => {
                module.ty(inst.operand(1))
                    == module.variables[inst.variable()].element.scalar.times(inst.mask().count())
            }
            (_, Yields::Nothing) => inst.ty == Type::VOID,
            (_, Yields::First) => inst.ty == first,
            (_, Yields::Bools) => inst.ty == first.of(Scalar::Bool),
            (_, Yields::OneLane) => inst.ty == first.lane(),
            (_, Yields::Counts) => inst.ty == first.of(Scalar::I32),
            (_, Yields::Second | Yields::Given) => true,
        };
        require(fits, "a result has the type of its row")
    }
}
