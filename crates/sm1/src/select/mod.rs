//! From the IR to bytecode with a constant table.
//!
//! The module comes with Direct3D 9's registers assigned. A constant buffer is a run of `c` registers from its own
//! `register`; a sampler has the dimension of its texture; and a resource with a layout is an entry of the constant
//! table, whose one variable has its registers as offset and size, 16 bytes each.
//!
//! | File | Job |
//! |---|---|
//! | `profile`, `signature` | what the profile allows, and the register of each semantic |
//! | `arrays` | indexing that the profile lacks, as choices |
//! | `selection`, `arithmetic`, `logic` | the IR to [`dxshade_machine`], which packs and allocates |
//! | `emit`, `flow`, `literals`, `legal` | allocated code to instructions that obey the profile |

mod arithmetic;
mod arrays;
mod emit;
mod errors;
mod flow;
mod legal;
mod literals;
mod logic;
mod profile;
mod selection;
mod signature;

use dxshade_base::Result;
use dxshade_base::d3d::{Dimension, RegisterClass};
use dxshade_container::ctab::{self, Constant, ConstantTable, RegisterSet};
use dxshade_ir::{Builder, Function, Interface, Resource, Value};
use dxshade_machine::Machine;

use self::emit::Emitter;
use self::profile::Profile;
use self::selection::Selection;
use crate::encode::Encoder;
use crate::instruction::{Declaration, Instruction, SamplerKind};
use crate::opcode::Opcode;
use crate::register::{File, Register};

/// How many texture reads may each depend on the one before, in ps_2_0 and ps_2_b.
const MAX_DEPENDENT_READS: u32 = 4;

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
        let mut ports = signature::find_ports(builder, profile)?;
        arrays::remove_arrays(builder, !profile.is_pixel())?;
        let module = &builder.module;
        let main = module.function(Function::Main).unwrap_or(Value::NONE);
        self.machine.compile(
            module,
            main,
            &mut Selection { module, profile, ports: &ports, sincos: None },
            profile.temps,
        )?;

        emit::note_ports(&self.machine, &mut ports);
        let declarations = signature::declare(&mut ports, profile)?;
        let mut emitter = Emitter::new(module, &self.machine, profile, &ports);
        emitter.emit()?;
        profile.check("temporary registers", emitter.code.temps.into(), profile.temps)?;
        let code = &emitter.code.instructions;
        check_slots(profile, code)?;

        let mut encoder = Encoder::new(profile.version);
        if let Some(flags) = settings.flags {
            encoder.comment(ctab::TAG, &constant_table(&module.interface, profile, flags).write())?;
        }
        let samplers = declare_samplers(&module.interface, profile)?;
        let opening =
            emitter.literals.definitions().chain(emitter.flow.definitions()).chain(declarations).chain(samplers);
        opening
            .chain(code.iter().map(|(instruction, _)| *instruction))
            .for_each(|instruction| encoder.instruction(&instruction));
        Ok(encoder.finish())
    }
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
        (dcl.literals[0], dcl.destination.register) =
            (Declaration::sampler(kind).0, Register::new(File::Sampler, sampler.register as u16));
        Ok(dcl)
    };
    interface.resources.iter().filter(is_used).map(declare).collect()
}

fn check_slots(profile: &Profile, code: &[(Instruction, u32)]) -> Result<()> {
    let (mut total, mut texture) = (0, 0);
    // How many texture reads lead to each lane of each temporary, one after another.
    let mut depths = [[0; 4]; 32];
    for (instruction, place) in code {
        let (slots, to) = (instruction.opcode.slots(profile.version), instruction.destination);
        let is_texture = slots.texture > 0 || instruction.opcode == Opcode::TexKill;
        (total, texture) = (total + u32::from(slots.total), texture + u32::from(is_texture));
        if profile.is_strict && to.register.file == File::Temp {
            let lanes =
                if is_texture { dxshade_base::Mask::first(2) } else { instruction.opcode.source_lanes(to.mask) };
            let temps = instruction.sources().iter().filter(|source| source.register.file == File::Temp);
            let read = temps.flat_map(|source| {
                source
                    .swizzle
                    .reads(lanes)
                    .lanes()
                    .map(|lane| depths[usize::from(source.register.number)][usize::from(lane)])
            });
            let depth = read.max().unwrap_or(0) + u32::from(slots.texture);
            to.mask.lanes().for_each(|lane| depths[usize::from(to.register.number)][usize::from(lane)] = depth);
            profile
                .check("texture reads that each depend on the last", depth, MAX_DEPENDENT_READS)
                .map_err(|error| error.at_offset(*place as usize))?;
        }
    }
    match profile.texture_slots {
        Some(limit) => profile.check("texture slots", texture, limit).and(profile.check(
            "arithmetic slots",
            total - texture,
            profile.slots,
        )),
        None => profile.check("instruction slots", total, profile.slots),
    }
}

fn constant_table(interface: &Interface, profile: &Profile, flags: u32) -> ConstantTable {
    let constant = |resource: &Resource| {
        let variable = resource.layout.as_ref()?.variables.first()?;
        let set = if resource.class == RegisterClass::Sampler { RegisterSet::Sampler } else { RegisterSet::Float };
        let (register, count) = ((variable.offset / 16) as u16, (variable.size / 16) as u16);
        let reserved = if variable.user_packed { register << 2 | 2 } else { 0 };
        Some(Constant {
            name: variable.name.clone(),
            set,
            register,
            count,
            reserved,
            ty: variable.ty.clone(),
            default: variable.default.clone(),
        })
    };
    let mut constants: Vec<Constant> = interface.resources.iter().filter_map(constant).collect();
    constants.sort_by(|one, other| one.name.cmp(&other.name));
    ConstantTable {
        creator: "dxshade".into(),
        version: profile.version.token(),
        flags,
        target: profile.name.into(),
        constants,
    }
}
