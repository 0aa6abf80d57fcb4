//! The sections of a feature level 9 shader: tables of mappings, then Shader Model 2 code.

use dxshade_base::{Place, Result};
use dxshade_container::level9::{FloatMapping, GeneratedConstant, LaneMapping, Level9, SamplerMapping};

use crate::assemble::errors;
use crate::assemble::scanner::Scanner;
use crate::{LegacyCode, syntax};

/// Direct3D 9 has 256 float constants, and the chunk's offsets have 16 bits.
const MAX_MAPPINGS: usize = 1024;

/// Reads the table that `title` starts, if it starts one. Those of constants have a title only in their heads.
pub(super) fn mappings(mut title: Scanner<'_>, text: &mut Scanner<'_>, level9: &mut Level9<'_>) -> Result<()> {
    if title.accept(syntax::GENERATED_MAPPINGS) {
        level9.generated = text.table(generated)?;
    } else if title.accept(syntax::SAMPLER_MAPPINGS) {
        level9.samplers = text.table(|row| {
            Ok(SamplerMapping { target: row.numbered("s")?, sampler: row.numbered("s")?, resource: row.numbered("t")? })
        })?;
    } else if title.accept("Target Reg Buffer") && title.accept("Start") {
        level9.floats = text.table(floats)?;
    } else if title.accept("Source Reg Component") {
        text.table(|row| {
            let table = if row.accept("b") {
                &mut level9.booleans
            } else {
                row.require("i")?;
                &mut level9.integers
            };
            let (target, buffer) = (row.number()?, row.numbered("cb")?);
            table.push(LaneMapping { target, buffer, row: row.number()?, lane: row.number()? });
            Ok(())
        })?;
    }
    let rows = level9.floats.len() + level9.integers.len() + level9.booleans.len();
    if rows + level9.samplers.len() + level9.generated.len() > MAX_MAPPINGS {
        return Err(title.locate(errors::too_many("mappings", MAX_MAPPINGS)));
    }
    Ok(())
}

fn generated(row: &mut Scanner<'_>) -> Result<GeneratedConstant> {
    let target = row.numbered("c")?;
    let found = syntax::GENERATED_CONSTANTS.iter().find(|known| row.accept(known.1));
    found.map(|&(meaning, _)| GeneratedConstant { meaning, target }).ok_or_else(|| row.expected("a runtime constant"))
}

fn floats(row: &mut Scanner<'_>) -> Result<FloatMapping> {
    let target = if row.accept("clip") {
        FloatMapping::FIRST_CLIP_PLANE + u16::from(row.number::<u8>()?)
    } else {
        row.numbered("c")?
    };
    let buffer = row.numbered("cb")?;
    let first_row = row.number()?;
    let rows = row.number()?;
    let conversions = row.array(["(", ")"], |row| row.one_of("conversion", &syntax::CONVERSIONS))?;
    Ok(FloatMapping { buffer, first_row, rows, target, conversions })
}

/// Assembles the lines up to the next section or the profile.
pub(super) fn code(text: &mut Scanner<'_>, legacy: &dyn LegacyCode) -> Result<Vec<u8>> {
    let tables = [syntax::CONSTANT_MAPPINGS, syntax::GENERATED_MAPPINGS, syntax::SAMPLER_MAPPINGS];
    let ends_code = |mut line: Scanner<'_>| {
        let mut titles = syntax::LEVEL_9_CHUNKS.iter().map(|row| row.1).chain(tables);
        line.profile().is_some() || line.accept("//") && titles.any(|title| line.accept(title))
    };
    let mut start = *text;
    let mut ahead = *text;
    while ahead.line().is_some_and(|line| !ends_code(line)) {
        *text = ahead;
    }
    let Place::Text { line, .. } = start.place_of(start.position()) else { unreachable!("text has lines") };
    let code = start.advance(text.position() - start.position());
    // Empty lines stand for what comes before, so that an error has its line in the whole text.
    legacy.assemble(&("\n".repeat(line as usize - 1) + code))
}
