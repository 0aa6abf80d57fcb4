//! The Shader Model 2 copies of a feature level 9 shader, each after the tables that feed it.

use dxshade_base::Result;
use dxshade_container::Container;
use dxshade_container::level9::{FloatMapping, Level9};

use super::{BLANK, open_table};
use crate::LegacyCode;
use crate::listing::ListingOptions;
use crate::listing::text::{Joined, Left, Put, Right};
use crate::syntax::{self, word_for};

const LANE_HEADS: &str = "\
// Target Reg Buffer  Source Reg Component
// ---------- ------- ---------- ---------
";

const FLOAT_HEADS: &str = "\
// Target Reg Buffer  Start Reg # of Regs        Data Conversion
// ---------- ------- --------- --------- ----------------------
";

const GENERATED_HEADS: &str = "\
// Target Reg                               Constant Description
// ---------- --------------------------------------------------
";

const SAMPLER_HEADS: &str = "\
// Target Sampler Source Sampler  Source Resource
// -------------- --------------- ----------------
";

pub(crate) fn write(
    out: &mut String,
    container: &Container<'_>,
    options: ListingOptions,
    legacy: &dyn LegacyCode,
) -> Result<()> {
    for (tag, title) in syntax::LEVEL_9_CHUNKS {
        if let Some(chunk) = container.find(tag) {
            let level9 = Level9::parse(chunk)?;
            constants(out, &level9);
            generated_constants(out, &level9);
            samplers(out, &level9);
            open_table(out, title, "");
            legacy.write_listing(out, level9.code, level9.code_offset, options)?;
        }
    }
    Ok(())
}

fn constants(out: &mut String, level9: &Level9<'_>) {
    if !(level9.booleans.is_empty() && level9.integers.is_empty() && level9.floats.is_empty()) {
        open_table(out, syntax::CONSTANT_MAPPINGS, "");
    }
    for (prefix, rows) in [('b', &level9.booleans), ('i', &level9.integers)] {
        if !rows.is_empty() {
            out.put(LANE_HEADS);
            for row in rows {
                let source = (Left(7, ("cb", row.buffer)), Right(11, row.row), Right(10, row.lane));
                out.comment((Left(11, (prefix, row.target)), source));
            }
            out.put(BLANK);
        }
    }
    if !level9.floats.is_empty() {
        out.put(FLOAT_HEADS);
        for row in &level9.floats {
            let target = row.target.checked_sub(FloatMapping::FIRST_CLIP_PLANE);
            let target = target.map_or(("c", row.target), |plane| ("clip", plane));
            let source = (Left(7, ("cb", row.buffer)), Right(10, row.first_row), Right(10, row.rows));
            let lanes = row.conversions.map(|from| Right(4, word_for(&syntax::CONVERSIONS, from).unwrap_or("UNKN")));
            out.comment((Left(11, target), source, "  (", Joined(",", lanes), ')'));
        }
        out.put(BLANK);
    }
}

fn generated_constants(out: &mut String, level9: &Level9<'_>) {
    if !level9.generated.is_empty() {
        open_table(out, syntax::GENERATED_MAPPINGS, GENERATED_HEADS);
        for row in &level9.generated {
            let meaning = word_for(&syntax::GENERATED_CONSTANTS, row.meaning).unwrap_or("Unknown Value");
            out.comment((Left(11, ('c', row.target)), Right(50, meaning)));
        }
        out.put(BLANK);
    }
}

fn samplers(out: &mut String, level9: &Level9<'_>) {
    if !level9.samplers.is_empty() {
        open_table(out, syntax::SAMPLER_MAPPINGS, SAMPLER_HEADS);
        for row in &level9.samplers {
            out.comment((Left(15, ('s', row.target)), Left(16, ('s', row.sampler)), Left(17, ('t', row.resource))));
        }
        out.put(BLANK);
    }
}
