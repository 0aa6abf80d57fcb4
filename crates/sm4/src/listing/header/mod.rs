//! The comments before the code, which show the container's other chunks.

mod level9;
mod linkage;
mod reflection;
mod signature;

use dxshade_base::Result;
use dxshade_base::d3d::{TessDomain, TessPartitioning, TessPrimitive};
use dxshade_container::classes::Linkage;
use dxshade_container::rdef::Rdef;
use dxshade_container::signature::Kind as SignatureKind;
use dxshade_container::{Checksum, ChecksumForm, Container, Features, Statistics, Tag};

pub(super) use self::level9::write as write_level9;
use super::text::{Left, Name, Put, Right};
use crate::syntax::{self, word_for};
use crate::{Declaration, GlobalFlags, Opcode, Program};

/// An empty line of comment.
const BLANK: &str = "//\n";

pub(super) fn write(
    out: &mut String,
    container: &Container<'_>,
    checksum: Checksum,
    program: &Program<'_>,
    statistics: &Statistics,
) -> Result<()> {
    let rdef = container.find(Tag::RDEF).map(Rdef::parse).transpose()?;
    out.put(BLANK);
    out.comment((syntax::GENERATED_BY, Name(rdef.map_or(syntax::DISASSEMBLER, |rdef| rdef.header.creator))));
    out.put((BLANK, BLANK));
    if checksum == Checksum::Signed(ChecksumForm::Debug) {
        out.put(("// ", syntax::DEBUG_NOTE, '\n', BLANK, BLANK));
    }
    features(out, container.features()?, global_flags(program)?);
    if let Some(rdef) = rdef {
        reflection::write(out, &rdef)?;
    }
    let signatures = syntax::SIGNATURES.into_iter().filter(|&(kind, _)| has_signature(container, kind));
    for (position, (kind, title)) in signatures.enumerate() {
        out.put((position != 0).then_some(BLANK));
        signature::write(out, title, container.signature(kind)?, syntax::is_written(kind, program.stage))?;
    }
    if let Some(chunk) = container.find(Tag::IFCE) {
        linkage::write(out, &Linkage::parse(chunk)?);
    }
    stage_state(out, statistics);
    Ok(())
}

/// FXC prints no comments for a container that lacks either of the usual signatures.
pub(super) fn is_shown(container: &Container<'_>) -> bool {
    has_signature(container, SignatureKind::Input) && has_signature(container, SignatureKind::Output)
}

fn has_signature(container: &Container<'_>, kind: SignatureKind) -> bool {
    container.chunks().any(|chunk| SignatureKind::of(chunk.tag) == Some(kind))
}

fn global_flags(program: &Program<'_>) -> Result<GlobalFlags> {
    for encoded in program.instructions() {
        let encoded = encoded?;
        if !encoded.is_declaration() && encoded.opcode != Opcode::HsDecls {
            break;
        }
        if encoded.opcode == Opcode::DclGlobalFlags
            && let Declaration::GlobalFlags(flags) = encoded.declaration(program)?
        {
            return Ok(flags);
        }
    }
    Ok(GlobalFlags::empty())
}

fn features(out: &mut String, features: Features, flags: GlobalFlags) {
    // Doubles and early depth are older than the chunk, so FXC finds them in the code. It never mentions raw buffers,
    // and knows nothing of Shader Model 6.
    let has_doubles = features.contains(Features::DOUBLES) || flags.contains(GlobalFlags::DOUBLES);
    let known = Features::from_bits_retain(Features::WAVE_OPERATIONS.bits() - 1);
    let others = (features & known) - Features::DOUBLES - Features::RAW_AND_STRUCTURED_BUFFERS;
    let doubles = Features::DOUBLES.descriptions().filter(|_| has_doubles);
    let early_depth = flags.contains(GlobalFlags::EARLY_DEPTH_STENCIL).then_some("Early depth-stencil");
    let mut lines = doubles.chain(early_depth).chain(others.descriptions()).peekable();
    if lines.peek().is_some() {
        out.comment(syntax::FEATURES_NOTE);
        lines.for_each(|line| out.comment(("      ", line)));
        out.put((BLANK, BLANK));
    }
}

fn stage_state(out: &mut String, statistics: &Statistics) {
    if statistics.sample_frequency != 0 {
        out.put(("// Pixel Shader runs at sample frequency\n", BLANK));
    }
    if let Some(domain) = TessDomain::from_number(statistics.tessellator_domain) {
        out.comment("Tessellation Domain   # of control points");
        out.comment("-------------------- --------------------");
        out.comment((Left(20, word_for(&syntax::DOMAINS, domain)), Right(21, statistics.control_points)));
        out.put(BLANK);
    }
    if let Some(primitive) = TessPrimitive::from_number(statistics.tessellator_primitive) {
        let partitioning = TessPartitioning::from_number(statistics.tessellator_partitioning);
        let partitioning = partitioning.and_then(|partitioning| word_for(&syntax::PARTITIONINGS, partitioning));
        out.comment("Tessellation Output Primitive  Partitioning Type ");
        out.comment("------------------------------ ------------------");
        out.comment((Left(31, word_for(&syntax::TESS_PRIMITIVES, primitive)), Left(18, partitioning)));
        out.put(BLANK);
    }
}

/// The start of a table: its title, and its column heads over their dashes.
fn open_table(out: &mut String, title: &str, heads: &str) {
    out.put((BLANK, "// ", title, '\n', BLANK, heads));
}
