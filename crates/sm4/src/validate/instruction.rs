//! What an instruction asks of its controls and resources, beyond what each operand must be on its own.

use dxshade_base::d3d::{Dimension, ReturnType, Stage};
use dxshade_base::{Mask, Result};

use super::declaration::Resource;
use super::registers::Register;
use super::{Validator, ensure, errors, rule, within};
use crate::opcode::V5_0;
use crate::{Flags, GlobalFlags, Instruction, Kind, Opcode, Operand, Role, SamplerMode, SyncFlags, Type, View};

impl Validator<'_> {
    pub(super) fn instruction(&mut self, instruction: &Instruction) -> Result<()> {
        let row = instruction.opcode.row();
        let place = row.accessed.map(usize::from);
        let view = place.and_then(|position| self.view_of(&instruction[position]));
        self.controls(instruction)?;
        for position in 0..row.operands.len() {
            let lanes = lanes_used(instruction, position, view);
            self.operand(instruction, position, lanes)?;
            if position < row.destinations.into() {
                self.registers.note_write(&instruction[position], lanes);
            } else {
                self.registers.note_read(&instruction[position], lanes, &self.current);
            }
        }
        for operand in instruction.nested() {
            self.index(operand)?;
            self.registers.note_read(operand, operand.mask(), &self.current);
        }
        if let Some(position) = place {
            let operand = &instruction[position];
            require_access(instruction.opcode.without_status(), operand)?;
            if let Some(view) = view {
                require_view(instruction, Register::of(operand), &view)?;
            }
        }
        self.sampler(instruction)?;
        self.particulars(instruction)?;
        self.flow.step(instruction, self.current.offset)
    }

    /// None for the rasterizer, for a view of a class instance, and for what is no declared view.
    fn view_of(&self, operand: &Operand) -> Option<View> {
        match self.declared.resources.get(&Register::of(operand)) {
            Some(&(_, Resource::View(view))) if operand.relative(0).is_none() => Some(view),
            _ => None,
        }
    }

    fn controls(&self, instruction: &Instruction) -> Result<()> {
        let opcode = instruction.opcode;
        let has_resource = opcode.row().position(Role::Resource).is_some();
        for (is_present, is_allowed, control) in [
            (instruction.saturate(), opcode.is(Flags::SAT), "_sat"),
            (instruction.tests_nonzero(), opcode.is(Flags::TEST), "_nz"),
            (instruction.offsets().is_some(), opcode.is(Flags::OFFSETS), "texel offsets"),
            (instruction.dimension().is_some(), has_resource, "a resource's dimension"),
            (instruction.stray.is_some(), opcode == Opcode::SamplePos || opcode.is(Flags::STATUS), "a further word"),
        ] {
            ensure(!is_present || is_allowed, || errors::wrong_control(control))?;
        }
        match (opcode.is(Flags::DOUBLES), opcode.is(Flags::EXTENSION)) {
            (true, false) => self.require_flag("it", GlobalFlags::DOUBLES),
            (true, true) => self.require_flag("it", GlobalFlags::DOUBLE_EXTENSIONS),
            (false, true) => self.require_flag("it", GlobalFlags::SHADER_EXTENSIONS),
            (false, false) => Ok(()),
        }
    }

    fn sampler(&self, instruction: &Instruction) -> Result<()> {
        if let Some(sampler) = instruction.opcode.row().position(Role::Sampler).map(|position| &instruction[position])
            && let Some((_, Resource::Sampler(mode))) = self.declared.resources.get(&Register::of(sampler))
            && sampler.relative(0).is_none()
        {
            let suits = (*mode == SamplerMode::Comparison) == instruction.opcode.is(Flags::COMPARES);
            rule(suits, "comparisons, and only they, take a sampler of mode_comparison")?;
        }
        Ok(())
    }

    /// The rules that hold for one or two opcodes.
    fn particulars(&self, instruction: &Instruction) -> Result<()> {
        use Opcode::*;
        let (opcode, row) = (instruction.opcode, instruction.opcode.row());
        match opcode {
            Gather4 if instruction[3].swizzle().lane(0) != 0 => self.require_model("a channel other than red", V5_0),
            EvalCentroid | EvalSampleIndex | EvalSnapped => ensure(instruction[1].kind() == Kind::Input, || {
                errors::wrong_kind(Register::of(&instruction[1]), "interpolated")
            }),
            Emit | Cut | EmitThenCut => rule(self.declared.stream.is_none(), "with streams, it must name one"),
            Call => rule(instruction[0].kind() == Kind::Label, "only fcall calls a function body"),
            CallC => rule(instruction[1].kind() == Kind::Label, "only fcall calls a function body"),
            Case => rule(instruction[0].kind() == Kind::Immediate32, "a case needs an immediate"),
            FCall => match self.look_up(Register::of(&instruction[0]))?.1 {
                Resource::Interface { call_sites, .. } => {
                    within("the call site, counted from 1,", u64::from(instruction.call_site) + 1, 1, call_sites)
                }
                _ => Ok(()),
            },
            Sync => {
                let flags = instruction.sync_flags();
                rule(!(flags - SyncFlags::THREADS).is_empty(), "it must wait for some memory")?;
                rule(!flags.contains(SyncFlags::UAV_GROUP | SyncFlags::UAV_GLOBAL), "_ugroup excludes _uglobal")?;
                rule(
                    self.program.stage == Stage::Compute || flags == SyncFlags::UAV_GLOBAL,
                    "only a compute shader has a group",
                )
            }
            _ if opcode.is(Flags::ATOMIC) && row.destinations == 1 => {
                ensure(instruction[0].mask().count() <= 1, || {
                    errors::wrong_lanes(Register::of(&instruction[0]), "one lane")
                })
            }
            _ => Ok(()),
        }
    }
}

/// Whether the opcode can use this kind of resource, and with this mask.
fn require_access(opcode: Opcode, operand: &Operand) -> Result<()> {
    use Opcode::*;
    let register = Register::of(operand);
    let kinds: &[Kind] = match opcode {
        LdRaw | LdStructured => &[Kind::Resource, Kind::Uav, Kind::Shared],
        ResInfo | BufInfo => &[Kind::Resource, Kind::Uav],
        SamplePos | SampleInfo => &[Kind::Resource, Kind::Rasterizer],
        LdUavTyped | StoreUavTyped | ImmAtomicAlloc | ImmAtomicConsume => &[Kind::Uav],
        _ if opcode.row().position(Role::Memory).is_some() => &[Kind::Uav, Kind::Shared],
        _ => &[Kind::Resource],
    };
    ensure(kinds.contains(&register.kind), || errors::wrong_kind(register, "used by this instruction"))?;
    let is_store = matches!(opcode, StoreRaw | StoreStructured);
    let lanes = operand.mask();
    let is_leading = !lanes.is_empty() && lanes == Mask::first(lanes.count());
    ensure(!is_store || is_leading, || errors::wrong_lanes(register, "the mask x, xy, xyz or xyzw"))?;
    ensure(opcode != StoreUavTyped || lanes == Mask::ALL, || errors::wrong_lanes(register, "the mask xyzw"))
}

/// Whether the instruction agrees with the declaration of its view.
fn require_view(instruction: &Instruction, register: Register, view: &View) -> Result<()> {
    use Opcode::*;
    let opcode = instruction.opcode.without_status();
    ensure(suits(instruction, view.dimension), || errors::wrong_dimension(register, view.dimension))?;
    let repeats_declaration = instruction.dimension().is_none_or(|stated| stated == (view.dimension, view.stride))
        && instruction.return_types().is_none_or(|stated| stated == view.return_types);
    rule(repeats_declaration, "its dimension, stride or return types are not those of the declaration")?;
    let is_integer = matches!(view.return_types[0], ReturnType::Sint | ReturnType::Uint);
    let is_typed = view.dimension < Dimension::RawBuffer;
    rule(!opcode.is(Flags::ATOMIC) || is_integer || !is_typed, "an atomic operation needs a view of integers")?;
    let filters = matches!(opcode, Sample | SampleB | SampleC | SampleCLz | SampleD | SampleL);
    rule(!filters || !is_integer, "a texture of integers cannot be sampled")
}

/// Whether the instruction can use a view of this dimension.
fn suits(instruction: &Instruction, dimension: Dimension) -> bool {
    use Dimension::*;
    use Opcode::*;
    let is_flat = matches!(dimension, Texture2d | Texture2dArray);
    let is_sampled = !dimension.is_buffer() && !dimension.is_multisampled();
    let has_offsets = instruction.offsets().is_some_and(|offsets| offsets != [0; 3]);
    if has_offsets && (dimension.is_cube() || dimension.is_buffer()) {
        return false;
    }
    match instruction.opcode.without_status() {
        Ld | LdUavTyped | StoreUavTyped => dimension == Buffer || is_sampled && !dimension.is_cube(),
        LdMs | SamplePos | SampleInfo => dimension.is_multisampled(),
        LdRaw | StoreRaw => dimension == RawBuffer,
        LdStructured | StoreStructured | ImmAtomicAlloc | ImmAtomicConsume => dimension == StructuredBuffer,
        ResInfo => !dimension.is_buffer(),
        BufInfo => dimension.is_buffer(),
        Sample | SampleB | SampleD | SampleL | Lod => is_sampled,
        SampleC | SampleCLz => is_sampled && dimension != Texture3d,
        Gather4 | Gather4C => is_flat || dimension.is_cube(),
        Gather4Po | Gather4PoC => is_flat,
        _ => true,
    }
}

/// The lanes of an operand's register that the instruction is certain to read or write.
fn lanes_used(instruction: &Instruction, position: usize, view: Option<View>) -> Mask {
    let operand = &instruction[position];
    let row = instruction.opcode.row();
    let slot = row.operands[position];
    let written = match row.position(Role::Memory) {
        Some(memory) if slot.ty == Type::Bits => instruction[memory].mask(),
        _ => instruction.destinations().iter().fold(Mask::NONE, |all, destination| all | destination.mask()),
    };
    let is_coordinates = row.position(Role::Vector) == Some(position);
    let positions = match (slot.role, instruction.opcode) {
        (Role::Destination, _) => return operand.mask(),
        (Role::Source, _) if (slot.ty == Type::Double) == (row.operands[0].ty == Type::Double) => written,
        (Role::Vector, Opcode::Dp2) => Mask::first(2),
        (Role::Vector, Opcode::Dp3) => Mask::first(3),
        (Role::Vector, Opcode::Dp4) => Mask::ALL,
        (Role::Vector, Opcode::Lod) => Mask::first(view.map_or(1, |view| view.dimension.axes())),
        (Role::Vector, _) if is_coordinates => Mask::first(view.map_or(1, |view| view.dimension.coordinates())),
        (Role::Vector | Role::Scalar, _) => Mask::X,
        _ => Mask::NONE,
    };
    operand.swizzle().reads(positions)
}
