//! A listing, ours or FXC's or one that a person has edited, back into a signed container.
//!
//! The code comes from the statements. The other chunks come from the comments before them, as far as those go, and
//! the statistics and features from the code itself.

pub(crate) mod chunks;
mod code;
mod declaration;
pub(crate) mod errors;
mod header;
mod implied;
mod instruction;
mod literal;
mod operand;
mod scanner;

use dxshade_base::{Error, Place, Result, limits};
use dxshade_container::signature::Kind as SignatureKind;
use dxshade_container::{ChecksumForm, Container, rdef, write_container_as};

use self::code::{Code, Statement};
use self::header::Header;
use self::scanner::Scanner;
use crate::{Chunks, LegacyCode, Package, Program, Summary, summarize, validate};

/// The only flag that FXC always stores: no preshader.
const COMPILE_FLAGS: u32 = 0x100;

/// Whether a line of the text starts with the profile of a model from 4.0 to 5.1.
pub fn is_assembly(text: &str) -> bool {
    let mut text = Scanner::new(text);
    std::iter::from_fn(|| text.line()).any(|mut line| line.profile().is_some())
}

/// The container for a listing. It is not validated: like the listing, it may be one that Direct3D would refuse.
pub fn assemble(text: &str, legacy: &dyn LegacyCode) -> Result<Vec<u8>> {
    let Assembly { chunks, code, checksum } = Assembly::read(text, legacy)?;
    Ok(write_container_as(&code.overrides.apply(&chunks)?, checksum))
}

/// Like [`assemble`], but refuses what [`validate`] refuses, at the line of the fault.
pub fn assemble_validated(text: &str, legacy: &dyn LegacyCode) -> Result<Vec<u8>> {
    let Assembly { chunks, code, checksum } = Assembly::read(text, legacy)?;
    let bytes = write_container_as(&code.overrides.apply(&chunks)?, checksum);
    let container = Container::parse(&bytes)?;
    let Err(error) = validate(&container) else { return Ok(bytes) };
    let placeless = Error::new(error.kind(), error.code(), error.message().to_owned());
    Err(match statement_at_fault(&error, &container, &code.statements) {
        Some(statement) => placeless.at(Scanner::new(text).place_of(statement.in_text)),
        None => placeless,
    })
}

/// `None` for a fault outside the code, such as one in a signature.
fn statement_at_fault<'a>(
    error: &Error,
    container: &Container<'_>,
    statements: &'a [Statement],
) -> Option<&'a Statement> {
    let &Place::Offset(offset) = error.place()? else { return None };
    let code = container.code()?;
    let offset = offset.checked_sub(code.offset).filter(|&offset| offset < code.data.len())?;
    statements.iter().rfind(|statement| statement.in_code <= offset)
}

/// The chunks that a text without directives gives.
pub(crate) fn described_chunks(text: &str, legacy: &dyn LegacyCode) -> Result<Chunks> {
    Ok(Assembly::read(text, legacy)?.chunks)
}

struct Assembly {
    /// As the text describes them, before its directives.
    chunks: Chunks,
    code: Code,
    checksum: ChecksumForm,
}

impl Assembly {
    fn read(text: &str, legacy: &dyn LegacyCode) -> Result<Self> {
        if text.len() > limits::INPUT_BYTES {
            return Err(errors::too_many("bytes of text", limits::INPUT_BYTES));
        }
        let mut text = Scanner::new(text);
        let (header, (stage, model)) = Header::read(&mut text, legacy)?;
        let mut code = text.code(stage, model)?;
        let program = Program::new(&code.bytes, 0)?;
        let summary = summarize(&program, &header.bindings, header.inputs())?;
        let checksum =
            if header.debug || summary.needs_debug_layer { ChecksumForm::Debug } else { ChecksumForm::Usual };
        let statistics = (!code.uncounted).then_some(summary.statistics);
        let package = Package { statistics, ..package(header, &program, &summary)? };
        Ok(Self { chunks: package.into_chunks(std::mem::take(&mut code.bytes))?, code, checksum })
    }
}

fn package<'a>(mut header: Header<'a>, program: &Program<'_>, summary: &Summary) -> Result<Package<'a>> {
    let mut package = Package { features: header.features | summary.features, ..Package::default() };
    for kind in SignatureKind::ALL {
        let listed = header.take_signature(kind, program.stage);
        package.signatures[kind as usize] = listed.map_or_else(|| implied::signature(program, kind), Ok)?;
    }
    package.reflection = header.creator.map(|creator| {
        let stage = Some(program.stage);
        let model = program.model;
        let interface_slots = header.linkage.slot_count();
        let rdef_header = rdef::Header { stage, model, flags: COMPILE_FLAGS, creator, interface_slots };
        rdef::write(&rdef_header, &header.bindings, &header.buffers)
    });
    if !header.linkage.classes.is_empty() {
        header::complete_linkage(&mut header.linkage, program)?;
        package.linkage = Some(header.linkage.write());
    }
    // A listing has these in the reverse of the container's order.
    package.level9 = header.level9.into_iter().rev().collect();
    Ok(package)
}
