//! Bytecode to the IR.
//!
//! `program` decodes and checks the shader once; `signature` and `resources` make its interface from that, which is
//! all that a scan does. Lifting then walks the main program, inlining its calls. Registers are the builder's own, so
//! SSA form comes by itself.

mod arithmetic;
mod boundary;
mod constants;
mod flow;
mod operands;
mod program;
mod resources;
mod sampling;
mod signature;
mod stages;
mod subroutines;

use std::ops::Range;

use dxshade_base::{Mask, Order, Result};
use dxshade_ir::options::{Arithmetic, Direct3d9};
use dxshade_ir::{Builder, Carried, Flags, Function, Interface, Lane, Op, Read, Reg, Scalar, Value};

use self::constants::{Definitions, Overrides};
use self::flow::OpenLoop;
use self::operands::{INPUT_COUNT, SLOT_COUNT, Write};
use self::program::{Located, Program};
use self::resources::Resources;
use self::signature::{Port, find_ports};
use self::subroutines::Subroutines;
use crate::instruction::ResultModifiers;
use crate::opcode::Opcode;
use crate::register::{File, Register};
use crate::version::Version;
use crate::version::profiles::ONLY_PS_1;

/// With calls inlined. Devices have at most 32,768 slots.
const MAX_INSTRUCTIONS: usize = 500_000;

/// Lifts and scans one shader after another in the same buffers.
#[derive(Default)]
pub struct Lifter {
    program: Program,
    subroutines: Subroutines,
    ports: Vec<Port>,
    definitions: Definitions,
    loops: Vec<OpenLoop>,
    carried: Vec<Carried>,
}

impl Lifter {
    /// Fills an empty interface, without translating. Its elements are in Direct3D's registers, and not at the
    /// locations that [`lift`](Self::lift) gives them. Undeclared ones, and the reads, are in the order in
    /// which the code first names them. Gives the lanes that it names of each element's register.
    pub fn scan(&mut self, interface: &mut Interface, bytes: &[u8], options: &Direct3d9) -> Result<Vec<Mask>> {
        let version = self.program.read(bytes)?;
        interface.stage = version.stage();
        interface.model = version.model();
        find_ports(&mut self.ports, version, &self.program)?;
        let mentions = self.program.mentions(version);
        let first = |register| mentions.iter().position(|&(other, _)| other == register).unwrap_or(usize::MAX);
        self.ports[self.program.declarations.len()..].order_by_key(|port| first(port.register));
        for port in &self.ports {
            let file = self.program.uses(port.register.file);
            let used = if file.is_indexed { Mask::ALL } else { file.lanes[usize::from(port.register.number)] };
            let element = port.element(interface, version, used);
            interface.add_element(element)?;
        }
        Resources::declare(interface, version, &self.program, options)?;
        let Interface { sampled_pairs, resources, reads, .. } = interface;
        let only = |id| (id, Some(0));
        reads.extend(sampled_pairs.iter().map(|pair| Read {
            view: only(pair.0),
            sampler: pair.1.map(only),
            feedback: false,
        }));
        reads.order_by_key(|read| first(Register::new(File::Sampler, resources[read.view.0].register as u16)));
        let named = |port: &Port| mentions.get(first(port.register)).map_or(Mask::NONE, |&(_, lanes)| lanes);
        Ok(self.ports.iter().map(named).collect())
    }

    /// Fills a builder that has been reset.
    pub fn lift(&mut self, b: &mut Builder, bytes: &[u8], options: &Direct3d9) -> Result<()> {
        let version = self.program.read(bytes)?;
        let main_length = self.subroutines.find(&self.program)?;
        find_ports(&mut self.ports, version, &self.program)?;
        b.set_profile(version.stage(), version.model());
        let resources = Resources::declare(b.interface_mut(), version, &self.program, options)?;

        b.begin_function(Function::Main);
        self.loops.clear();
        let mut lifting = Lifting {
            version,
            options,
            program: &self.program,
            subroutines: &self.subroutines,
            ports: &self.ports,
            buffers: resources.buffers.map(|buffer| buffer.map_or(Value::NONE, |id| b.handle(id, Value::NONE, false))),
            resources,
            product: if options.arithmetic == Arithmetic::Exact { Op::LegacyMul } else { Op::FMul },
            zero: b.f32(0.0),
            one: b.f32(1.0),
            first_reg: b.new_registers(SLOT_COUNT as u32),
            inputs: [[Lane::UNDEFINED; 4]; INPUT_COUNT],
            definitions: &mut self.definitions,
            overrides: Overrides::None,
            can_coissue: version.is(ONLY_PS_1),
            waiting: None,
            loops: &mut self.loops,
            carried: &mut self.carried,
            taken_locations: 0,
            b,
        };
        lifting.define_constants()?;
        lifting.load_inputs()?;
        lifting.lift_code(0..main_length)?;
        lifting.b.flags = Flags::empty();
        lifting.store_outputs()?;
        b.end();
        b.check_limits()
    }
}

/// The state of one translation.
struct Lifting<'a> {
    b: &'a mut Builder,
    version: Version,
    options: &'a Direct3d9,
    program: &'a Program,
    subroutines: &'a Subroutines,
    ports: &'a [Port],
    resources: Resources,
    /// The handles of the constant files.
    buffers: [Value; 3],
    /// The multiplication that the options ask for.
    product: Op,
    zero: Value,
    one: Value,
    /// That of slot 0.
    first_reg: Reg,
    inputs: [[Lane; 4]; INPUT_COUNT],
    definitions: &'a mut Definitions,
    overrides: Overrides,
    can_coissue: bool,
    waiting: Option<Write>,
    /// Outermost first.
    loops: &'a mut Vec<OpenLoop>,
    carried: &'a mut Vec<Carried>,
    /// A bit for each location that a varying has.
    taken_locations: u32,
}

impl Lifting<'_> {
    fn lift_code(&mut self, range: Range<usize>) -> Result<()> {
        let mut code = &self.program.code()[range];
        while let [located, rest @ ..] = code {
            self.lift_instruction(located, rest)
                .and_then(|()| self.b.check_limits())
                .map_err(|error| located.blame(error))?;
            // Co-issued instructions run at once, so the second still reads what the first overwrites.
            if !(self.can_coissue && rest.first().is_some_and(|next| next.instruction.coissue)) {
                self.finish_write();
            }
            code = rest;
        }
        Ok(())
    }

    #[inline]
    fn lift_instruction(&mut self, Located { instruction, offset }: &Located, rest: &[Located]) -> Result<()> {
        use Opcode::*;
        let to = &instruction.destination;
        if !instruction.opcode.info().head.has_destination() {
            self.b.flags = Flags::empty();
            return self.flow(instruction, rest);
        }
        if to.mask.is_empty() {
            return Ok(());
        }
        self.b.place = *offset as u32;
        self.b.flags =
            if to.modifiers.contains(ResultModifiers::PARTIAL_PRECISION) { Flags::RELAXED } else { Flags::empty() };
        match instruction.opcode {
            Mov | MovA => self.mov(instruction),
            Add => self.per_lane::<2>(instruction, Op::FAdd),
            Sub => self.per_lane::<2>(instruction, Op::FSub),
            Mul => self.per_lane::<2>(instruction, self.product),
            Min => self.per_lane::<2>(instruction, Op::FMin),
            Max => self.per_lane::<2>(instruction, Op::FMax),
            Frc => self.per_lane::<1>(instruction, Op::Fract),
            Abs => self.per_lane::<1>(instruction, Op::FAbs),
            Mad | Lrp | Slt | Sge | Sgn | Cmp | Cnd | Nrm | Dsx | Dsy => self.compound(instruction),
            ExpP if self.version.major() == 1 => self.assorted(instruction),
            Dp3 | Dp4 | Dp2Add | Rcp | Rsq | Exp | ExpP | Log | LogP | Pow => self.scalar(instruction),
            SinCos | SinCos2 | Dst | Lit | Crs | M4x4 | M4x3 | M3x4 | M3x3 | M3x2 => self.assorted(instruction),
            SetP => {
                let holds = self.compare(instruction, to.mask)?;
                self.write_unmodified(instruction, holds.spread(to.mask), Scalar::Bool)
            }
            TexLd | TexLdP | TexLdB | TexLdL | TexLdD => self.texld(instruction),
            TexKill => self.texkill(instruction),
            TexDepth => self.texdepth(instruction),
            _ => self.texture_stage(instruction),
        }
    }
}
