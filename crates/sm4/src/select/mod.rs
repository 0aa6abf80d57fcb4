//! From the IR to a signed container.
//!
//! Each function is selected into [`dxshade_machine`], which packs and allocates it, and is then encoded. What must
//! be declared is noted on the way, so declarations are written last. The validator then holds the result to the
//! limits of its profile, which are therefore stated once.
//!
//! | File | Job |
//! |---|---|
//! | `selection`, `arithmetic`, `integers`, `bit_fields`, `doubles`, `emulation` | computations |
//! | `registers`, `tables`, `memory`, `textures` | inputs, outputs, arrays and resources |
//! | `linkage` | calls through interfaces |
//! | `emit`, `usage` | allocated code to tokens, and what it touches |
//! | `declarations`, `varyings`, `bindings` | the declarations |
//! | `reflection`, `chunks` | the rest of the container |

mod arithmetic;
mod bindings;
mod bit_fields;
mod chunks;
mod declarations;
mod doubles;
mod emit;
mod emulation;
mod errors;
mod integers;
mod linkage;
mod memory;
mod reflection;
mod registers;
mod selection;
mod tables;
mod textures;
mod usage;
mod varyings;

use dxshade_base::{Error, ErrorKind, Place, Result};
use dxshade_container::Container;
use dxshade_container::classes::Interfaces;
use dxshade_ir::{Function, Module};
use dxshade_machine::Machine;

use self::bindings::Bindings;
use self::emit::{Emitter, Origin};
use self::selection::Selection;
use self::tables::Tables;
use self::usage::Usage;
use crate::opcode::{V4_0, V5_1};
use crate::{Encoder, validate};

const TEMP_REGISTERS: u32 = 4096;

/// What goes into a container besides the shader.
#[derive(Clone, Copy, Debug, Default)]
pub struct Settings<'a> {
    /// The `D3DCOMPILE_*` bits, which RDEF records and some global flags follow.
    pub flags: u32,
    /// The contents of an RTS0 chunk.
    pub root_signature: Option<&'a [u8]>,
    /// The contents of an RDEF chunk to keep, for a source whose interface has no names.
    pub reflection: Option<&'a [u8]>,
    /// The slots that the code's `class_instance` operations name.
    pub interfaces: Option<&'a Interfaces<'a>>,
}

/// Writes one shader after another in the same buffers.
#[derive(Clone, Default)]
pub struct Selector {
    machine: Machine,
    /// Of each instruction, with offsets from the end of the global declarations.
    origins: Vec<Origin>,
}

impl Selector {
    /// The module is compacted, with its usage noted and its exits reduced. An error that has a place has the
    /// [`place`](dxshade_ir::Inst::place) of an instruction as its offset.
    pub fn compile(&mut self, module: &Module, settings: Settings<'_>) -> Result<Vec<u8>> {
        let interface = &module.interface;
        if !(V4_0..=V5_1).contains(&interface.model) {
            return Err(errors::unknown_model(interface.model));
        }
        let tables = Tables::lay_out(module)?;
        let mut bindings = Bindings::new(interface);
        let mut usage = Usage::new(module)?;
        // Each function is encoded into `body`, and then appended to `phases` after its own declarations.
        let mut phases = Encoder::new(interface.stage, interface.model);
        let mut body = phases.detached();
        self.origins.clear();

        let passes_through = declarations::passes_control_points_through(module);
        for function in [Function::Main, Function::Patch] {
            let Some(marker) = module.function(function) else { continue };
            if function == Function::Main && passes_through {
                continue;
            }
            self.machine.compile(module, marker, &mut Selection::new(module, &tables, function), TEMP_REGISTERS)?;
            let first_origin = self.origins.len();
            let first_site = usage.call_sites.len();
            usage.begin_phase();
            Emitter::new(module, &self.machine, &mut usage, &mut bindings).emit(&mut body, &mut self.origins)?;
            if let Some(interfaces) = settings.interfaces {
                linkage::define(&mut body, &interfaces.linkage, &usage.call_sites, first_site)?;
            }
            declarations::phase(&mut phases, module, function, &mut usage, self.machine.register_count())?;
            let declared = 4 * phases.tokens().len();
            self.origins[first_origin..].iter_mut().for_each(|origin| origin.offset += declared);
            phases.append(body.tokens());
            body.clear();
        }
        if passes_through {
            usage.pass_control_points_through(interface);
        }

        let mut code = body;
        declarations::globals(&mut code, module, &usage, &tables, settings.flags)?;
        bindings.declare(&mut code);
        if let Some(interfaces) = settings.interfaces {
            linkage::declare(&mut code, &interfaces.linkage, &usage.call_sites);
        }
        let declared = code.position();
        code.append(phases.tokens());
        let bytes = chunks::container(module, code.finish(), &usage, &bindings, settings)?;
        let container = Container::parse(&bytes)?;
        let start = container.code().map_or(0, |code| code.offset) + declared;
        validate(&container).map_err(|fault| self.refusal(&fault, start))?;
        Ok(bytes)
    }

    /// A fault in our own bytecode, as the reason why the profile cannot take the shader.
    fn refusal(&self, fault: &Error, start: usize) -> Error {
        let error = Error::new(ErrorKind::Unsupported, fault.code(), fault.message().to_owned());
        match self.origins.iter().find(|origin| fault.place() == Some(&Place::Offset(start + origin.offset))) {
            Some(origin) => error.at_offset(origin.place as usize),
            None => error,
        }
    }
}
