//! Interfaces that the application binds at run time. A call through one is a switch on the function table of its
//! slot, with the method of every class that fits inlined in a case. The members of such an instance are found through
//! the slot too: it says in which registers they start.

use dxshade_base::d3d::RegisterClass;
use dxshade_ir::options::Register;
use dxshade_ir::{self as ir, Resource, ResourceFlags, Value};

use super::place::{Place, Root};
use super::resources::{Origin, describe};
use super::{Lowerer, linkage, messages, registers};
use crate::diagnostics::{At, Result};
use crate::objects::Object;
use crate::program::{Argument, Function, Program, Variable};
use crate::syntax::{Modifiers, StructKind};
use crate::types::{Struct, Type};

const MOST_SLOTS: u32 = 253;

// The lanes of what the runtime says of a slot's instance: where each kind of member starts.
const BUFFER_LANE: u8 = 0;
const ROW_LANE: u8 = 1;
const TEXTURE_LANE: u8 = 2;
const SAMPLER_LANE: u8 = 3;

#[derive(Default)]
pub(super) struct Classes<'a> {
    /// Those that implement an interface. FXC numbers them from the last.
    all: Vec<&'a Struct<'a>>,
    /// The globals and uniform parameters that are interfaces.
    pub pointers: Vec<&'a Variable<'a>>,
    /// Those of them that are called, in the order of their first calls.
    pub slots: Vec<Slots<'a>>,
    /// The resource for each shape of member.
    ranges: Vec<(Option<&'a Object<'a>>, ir::ResourceId)>,
}

/// The slots of one interface variable.
#[derive(Clone)]
pub(super) struct Slots<'a> {
    pub variable: &'a Variable<'a>,
    pub first: u32,
    /// Each class that fits, with its function table.
    pub tables: Vec<(&'a Struct<'a>, u32)>,
}

/// One slot.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    first: u32,
    element: Value,
}

impl<'a> Classes<'a> {
    pub(super) fn new(program: &Program<'a>, parameters: &[&'a Variable<'a>]) -> Self {
        let has_interface = |class: &&'a Struct<'a>| {
            class.kind != StructKind::Interface && class.lineage().any(|ancestor| !ancestor.interfaces.is_empty())
        };
        let uniforms = program.globals.iter().filter(|global| global.storage.is_uniform());
        let pointers = uniforms.chain(parameters).copied().filter(|it| it.ty.innermost().interface().is_some());
        let all = program.structures.iter().rev().copied().filter(has_interface).collect();
        Self { all, pointers: pointers.collect(), ..Self::default() }
    }

    /// Whether some slot can take a class.
    pub(super) fn is_linked(&self, class: &Struct<'a>) -> bool {
        self.slots.iter().flat_map(|slots| &slots.tables).any(|&(other, _)| other == class)
    }

    fn slots_of(&mut self, variable: &'a Variable<'a>) -> Slots<'a> {
        if let Some(known) = self.slots.iter().find(|slots| slots.variable.number == variable.number) {
            return known.clone();
        }
        let first = self.slots.iter().map(|slots| slots.variable.ty.element_count()).sum();
        let first_table = self.slots.iter().map(|slots| slots.tables.len() as u32).sum();
        let interface = variable.ty.innermost().interface();
        let fitting = self.all.iter().copied().filter(|class| interface.is_some_and(|it| class.is_a(it)));
        let slots = Slots { variable, first, tables: fitting.zip(first_table..).collect() };
        self.slots.push(slots.clone());
        slots
    }
}

impl<'a> Lowerer<'a, '_> {
    /// Calls a method of whatever is bound to an element of `variable`.
    #[inline(never)]
    pub(super) fn call_through(
        &mut self,
        at: At,
        variable: &'a Variable<'a>,
        element: Value,
        method: &'a Function<'a>,
        arguments: &'a [Argument<'a>],
    ) -> Result<()> {
        let Slots { first, tables, .. } = self.classes.slots_of(variable);
        let slot = Slot { first, element: self.add_constant(element, 0) };
        self.check_slot(at, variable, slot)?;
        let start = self.stack.len();
        let first_target = self.targets.len();
        self.pass_all(arguments)?;
        let end = self.stack.len();
        let targets_end = self.targets.len();
        let result = self.new_temporary(method.result);
        // The last class is the default case. Each case passes a copy of the arguments.
        let &(_, last) = tables.last().ok_or_else(|| messages::not_implemented(at, method.text))?;
        let has_choice = tables.len() > 1;
        if has_choice {
            let table = self.b.class_instance(slot.first, slot.element, true);
            self.b.begin_switch(table, ir::Hint::None);
        }
        for (class, table) in tables {
            if has_choice {
                self.b.begin_case(&[table.into()], table == last);
            }
            let definition = class.implementation(method).and_then(|own| own.definition.get());
            let definition = definition.ok_or_else(|| messages::no_body(at, method.text))?;
            self.stack.extend_from_within(start..end);
            self.targets.extend_from_within(first_target..targets_end);
            let object = Place::new(Root::Instance { slot, class }, Type::Struct(class));
            self.bind_parameters(definition, arguments, Vec::new(), Some(object))?;
            self.run(at, definition, arguments, targets_end)?;
            self.write(&result, end)?;
            self.stack.truncate(end);
        }
        if has_choice {
            self.b.end();
        }
        self.stack.truncate(start);
        self.targets.truncate(first_target);
        self.read(&result)
    }

    fn check_slot(&self, at: At, variable: &Variable, slot: Slot) -> Result<()> {
        let profile = self.settings.profile;
        if !profile.at_least(5, 0) || profile.at_least(5, 1) {
            Err(messages::no_class_linkage(at, variable.name, profile))
        } else if slot.first + variable.ty.element_count() > MOST_SLOTS {
            Err(messages::too_many_slots(at, MOST_SLOTS))
        } else if self.comes_from(slot.element, |_, inst| matches!(inst.op, ir::Op::Input | ir::Op::Builtin)) {
            Err(messages::varying_slot(at))
        } else {
            Ok(())
        }
    }

    /// Row `index + row` of the instance in a slot.
    pub(super) fn load_instance_row(&mut self, slot: Slot, index: Value, row: u32) -> Result<Value> {
        let registers = self.b.class_instance(slot.first, slot.element, false);
        let [buffer, first] = [BUFFER_LANE, ROW_LANE].map(|lane| self.b.extract(registers, lane));
        let handle = self.class_handle(None, buffer)?;
        let first = self.add_scaled(index, first, 1);
        let row = self.add_constant(first, row);
        Ok(self.b.load_constant(handle, row))
    }

    /// The texture or sampler that is one component of the instance in a slot.
    pub(super) fn member_handle(
        &mut self,
        slot: Slot,
        class: &'a Struct<'a>,
        component: u32,
        object: &'a Object<'a>,
    ) -> Result<Value> {
        let (lane, kind) = match object.kind.class() {
            Some(kind @ RegisterClass::Srv) => (TEXTURE_LANE, kind),
            Some(kind @ RegisterClass::Sampler) => (SAMPLER_LANE, kind),
            _ => return Err(messages::object_not_known(self.at())),
        };
        let registers = self.b.class_instance(slot.first, slot.element, false);
        let first = self.b.extract(registers, lane);
        let register = self.add_constant(first, Type::Struct(class).objects_before(kind, component));
        self.class_handle(Some(object), register)
    }

    /// Whatever is in a register that the runtime chose: such an object, or else a constant buffer.
    fn class_handle(&mut self, object: Option<&'a Object<'a>>, register: Value) -> Result<Value> {
        let id = self.class_range(object)?;
        Ok(self.b.handle(id, register, false))
    }

    /// The resource that spans all registers in which such a member may be.
    fn class_range(&mut self, object: Option<&'a Object<'a>>) -> Result<ir::ResourceId> {
        if let Some(&(_, id)) = self.classes.ranges.iter().find(|&&(known, _)| known == object) {
            return Ok(id);
        }
        let mut resource = match object.and_then(|object| Some((object, object.kind.class()?))) {
            Some((object, class)) => describe(object, class, Modifiers::empty()),
            None => Resource::new(RegisterClass::Cbv, Register::default()),
        };
        resource.count = registers::capacity(resource.class, self.settings.profile) as u32;
        resource.flags |= ResourceFlags::CLASS_RANGE;
        let id = self.add_resource(resource, Origin::Pipeline)?;
        self.classes.ranges.push((object, id));
        Ok(id)
    }

    /// Gives registers to all that the application may bind to a slot, although no instruction names it.
    pub(super) fn declare_instances(&mut self) -> Result<()> {
        for (variable, _) in linkage::instances(&self.uniforms, &self.classes) {
            let mut resources = Vec::new();
            if let Some(position) = self.uniforms.position(variable) {
                resources.push(self.buffer_resource(position.buffer)?);
            }
            let components = if variable.ty.has_objects() { variable.ty.flattened() } else { Vec::new() };
            for (component, ty) in (0..).zip(components) {
                if let Some(object) = ty.object().filter(|object| object.kind.class().is_some()) {
                    resources.push(self.object_resource(variable, component, object)?);
                }
            }
            for id in resources {
                self.b.interface_mut().resources[id].flags |= ResourceFlags::IN_CLASS_INSTANCE;
            }
        }
        Ok(())
    }
}
