//! The classes, instances and interface slots of an IFCE chunk.

use dxshade_container::classes::{Choice, Class, Instance, Linkage};

use super::{BLANK, open_table};
use crate::listing::text::{Joined, Left, Name, Piece, Put, Right};
use crate::syntax;

const CLASS_HEADS: &str = "\
// Name                             ID CB Stride Texture Sampler
// ------------------------------ ---- --------- ------- -------
";

const INSTANCE_HEADS: &str = "\
// Name                        Type CB CB Offset Texture Sampler
// --------------------------- ---- -- --------- ------- -------
";

const RULE: &str = "// +----------+---------+---------------------------------------\n";

/// FXC steps through a slot's classes by nine, but prints only eight of each nine.
const CHOICES_PER_STEP: usize = 9;

pub(super) fn write(out: &mut String, linkage: &Linkage<'_>) {
    if !linkage.classes.is_empty() {
        classes(out, &linkage.classes);
    }
    if !linkage.instances.is_empty() {
        instances(out, &linkage.instances);
    }
    if !linkage.slots.is_empty() {
        slots(out, linkage);
    }
}

fn classes(out: &mut String, classes: &[Class<'_>]) {
    open_table(out, syntax::CLASSES, CLASS_HEADS);
    for (id, class) in (0_u32..).zip(classes) {
        let registers = (Right(10, class.constant_registers), Right(8, class.textures), Right(8, class.samplers));
        out.comment((Left(30, Name(class.name)), ' ', Right(4, id), registers));
    }
}

fn instances(out: &mut String, instances: &[Instance<'_>]) {
    open_table(out, syntax::INSTANCES, INSTANCE_HEADS);
    for instance in instances {
        let name = (Name(instance.name), (instance.elements > 1).then_some(('[', instance.elements, ']')));
        let constants = (register(2, instance.constant_buffer), register(9, instance.constant_offset));
        let resources = (register(7, instance.texture), register(7, instance.sampler));
        out.comment((Left(27, name), ' ', Right(4, instance.class), constants, resources));
    }
}

fn slots(out: &mut String, linkage: &Linkage<'_>) {
    out.put(BLANK);
    out.comment((syntax::SLOTS, linkage.slot_count(), " total:"));
    out.put((BLANK, "//             Slots\n", RULE));
    let mut first = 0_u32;
    for range in &linkage.slots {
        let next = first.saturating_add(range.count);
        let mut slots = Some((Right(4, first), (range.count > 1).then(|| ('-', next - 1))));
        for step in range.choices.chunks(CHOICES_PER_STEP) {
            let row = |number: fn(&Choice) -> u32| {
                Joined("", step.iter().take(CHOICES_PER_STEP - 1).map(move |choice| (Left(4, number(choice)), ' ')))
            };
            out.comment(("| Type ID  |", Left(9, slots.take()), '|', row(|choice| choice.class.into())));
            out.comment(("| Table ID |         |", row(|choice| choice.table)));
        }
        out.put(RULE);
        first = next;
    }
}

fn register(width: usize, register: Option<u16>) -> impl Piece {
    (' ', Right(width, (register, register.is_none().then_some('-'))))
}
