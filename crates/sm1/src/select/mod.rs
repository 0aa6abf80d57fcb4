//! From the IR to bytecode with a constant table.
//!
//! The module comes with Direct3D 9's registers assigned. A constant buffer is a run of `c` registers from its own
//! `register`, or of `i` or `b` registers if its `space` says so; a sampler has the dimension of its texture; and a
//! resource with a layout is an entry of the constant table, whose one variable has its registers as offset and size,
//! 16 bytes each.
//!
//! | File | Job |
//! |---|---|
//! | `profile`, `signature` | what the profile allows, and the register of each semantic |
//! | `arrays` | indexing that the profile lacks, as choices |
//! | `selection`, `arithmetic`, `logic`, `registers`, `textures` | the IR to [`dxshade_machine`] |
//! | `level9` | the interface of Direct3D 10 as that of Direct3D 9, for the Aon9 chunk |
//! | `dependence`, `order` | ps_2_0's limit on chains of texture reads, and other orders for code that does not fit |
//! | `steps`, `flow`, `literals` | allocated code to Direct3D 9's opcodes and registers |
//! | `legal`, `scratch` | those to instructions that obey the profile |
//! | `constant_table` | the CTAB comment |

mod arithmetic;
mod arrays;
mod constant_table;
mod dependence;
mod errors;
mod flow;
mod legal;
mod level9;
mod literals;
mod logic;
mod order;
mod profile;
mod registers;
mod scratch;
mod selection;
mod signature;
mod steps;
mod textures;

use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_base::{Error, Result};
use dxshade_container::ctab;
use dxshade_ir::{Builder, Function, Interface, Module, Resource, Value};
use dxshade_machine::Machine;

use self::constant_table::constant_table;
use self::dependence::{MAX_DEPENDENT_READS, dependent_reads};
use self::profile::Profile;
use self::selection::{Aim, Selection};
use self::steps::Steps;
use crate::encode::Encoder;
use crate::instruction::{Declaration, Instruction, SamplerKind};
use crate::opcode::Opcode;
use crate::register::{File, Register};

#[derive(Clone, Copy, Debug)]
pub struct Settings<'a> {
    /// As FXC names it, such as `ps_2_a`.
    pub profile: &'a str,
    /// The `D3DCOMPILE_*` bits, which the constant table records; `None` for no table.
    pub flags: Option<u32>,
}

/// Writes one shader after another in the same buffers.
#[derive(Clone, Default)]
pub struct Selector {
    machine: Machine,
}

impl Selector {
    /// The module is compacted, with its exits reduced. An error that has a place has the
    /// [`place`](dxshade_ir::Inst::place) of an instruction as its offset.
    pub fn compile(&mut self, builder: &mut Builder, settings: Settings<'_>) -> Result<Vec<u8>> {
        let profile = &Profile::from_name(settings.profile)?;
        arrays::remove_arrays(builder, !profile.is_pixel())?;
        let error = match self.write(builder, profile, settings.flags, Aim::Short) {
            Err(error) if is_past_limit(&error) => error,
            result => return result,
        };
        // What saves instructions takes registers, and what saves registers makes reads depend on one another.
        for ordered in order::alternatives(builder, profile) {
            let ordered = ordered?;
            for aim in [Aim::FewSlots, Aim::FewRegisters] {
                if let Ok(code) = self.write(&ordered, profile, settings.flags, aim) {
                    return Ok(code);
                }
            }
        }
        Err(error)
    }

    fn write(&mut self, module: &Module, profile: &Profile, flags: Option<u32>, aim: Aim) -> Result<Vec<u8>> {
        let mut ports = signature::find_ports(module, profile)?;
        let main = module.function(Function::Main).unwrap_or(Value::NONE);
        self.machine.compile(module, main, &mut Selection::new(module, profile, &ports, aim), profile.temps)?;

        steps::note_ports(&self.machine, &mut ports);
        let declarations = signature::declare(&mut ports, profile)?;
        let Steps { literals, flow, .. } = Steps::of(module, &self.machine, profile, &ports)?;
        let code = legal::legalize(&flow.steps, self.machine.register_count(), profile)?;
        check_slots(profile, &code)?;
        if profile.limits_dependent_reads() {
            let chain = dependent_reads(&code, profile);
            profile.check("texture reads that each depend on the last", chain, MAX_DEPENDENT_READS)?;
        }

        let mut encoder = Encoder::new(profile.version);
        if let Some(flags) = flags {
            encoder.comment(ctab::TAG, &constant_table(&module.interface, profile, flags).write())?;
        }
        let samplers = declare_samplers(&module.interface, profile)?;
        literals.definitions().chain(flow.definitions()).for_each(|definition| encoder.instruction(&definition));
        for part in [&declarations, &samplers, &code] {
            part.iter().for_each(|instruction| encoder.instruction(instruction));
        }
        Ok(encoder.finish())
    }
}

/// Whether a shader was refused only for needing too much of something.
pub fn is_past_limit(error: &Error) -> bool {
    // Our `past_limit`, and the machine's `too_many_registers`.
    matches!(error.code().number(), 3302 | 8001)
}

fn declare_samplers(interface: &Interface, profile: &Profile) -> Result<Vec<Instruction>> {
    let is_used =
        |resource: &&Resource| resource.class == RegisterClass::Sampler && resource.dimension != Dimension::Unknown;
    let declare = |sampler: &Resource| {
        profile.check("samplers", sampler.register + 1, File::Sampler.size(profile.version).into())?;
        let kind = match sampler.dimension {
            Dimension::TextureCube => SamplerKind::Cube,
            Dimension::Texture3d => SamplerKind::Volume,
            _ => SamplerKind::Flat,
        };
        let mut dcl = Instruction::new(Opcode::Dcl);
        dcl.literals[0] = Declaration::sampler(kind).0;
        dcl.destination.register = Register::new(File::Sampler, sampler.register as u16);
        Ok(dcl)
    };
    interface.resources.iter().filter(is_used).map(declare).collect()
}

fn check_slots(profile: &Profile, code: &[Instruction]) -> Result<()> {
    // A listing counts `lrp` as one slot, and the runtime as two.
    let slots = |opcode: Opcode| u32::from(opcode.slots(profile.version).total) + u32::from(opcode == Opcode::Lrp);
    let total: u32 = code.iter().map(|instruction| slots(instruction.opcode)).sum();
    let Some(texture_slots) = profile.texture_slots else {
        return profile.check("instruction slots", total, profile.slots);
    };
    let texture = code.iter().filter(|instruction| profile.uses_texture_unit(instruction.opcode)).count() as u32;
    profile.check("texture slots", texture, texture_slots)?;
    profile.check("arithmetic slots", total - texture, profile.slots)
}
