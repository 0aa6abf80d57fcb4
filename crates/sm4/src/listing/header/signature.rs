//! The table of one signature.

use dxshade_base::d3d::MinPrecision;
use dxshade_base::{Mask, Result};
use dxshade_container::signature::{Element, NO_REGISTER, Signature};

use super::BLANK;
use crate::listing::text::{Joined, Left, Name, Piece, Put, Right, lane_name};
use crate::syntax::{SPECIAL_REGISTERS, word_for};

const HEADS: &str = "\
// Name                 Index   Mask Register SysValue  Format   Used
// -------------------- ----- ------ -------- -------- ------- ------
";

pub(super) fn write(out: &mut String, title: &str, signature: Signature<'_>, written: bool) -> Result<()> {
    out.put(("// ", title, " signature:\n", BLANK, HEADS));
    let elements: Vec<_> = signature.elements().collect::<Result<_>>()?;
    let streams = elements.iter().any(|element| element.stream != 0);
    for element in &elements {
        let name = (streams.then_some(('m', element.stream, ':')), Name(element.semantic));
        out.put(("// ", Left(20, name), ' ', Right(5, element.semantic_index)));
        let used = if written { !element.read_write_mask } else { element.read_write_mask };
        let meaning = (' ', Right(8, element.system_value.name()), ' ', Right(7, format(element)));
        if element.register == NO_REGISTER {
            let register = word_for(&SPECIAL_REGISTERS, element.system_value).unwrap_or("special");
            out.put(("    N/A ", Right(8, register), meaning, if used.is_empty() { "     NO\n" } else { "    YES\n" }));
        } else {
            out.put((lanes(element.mask), ' ', Right(8, element.register), meaning, lanes(used), '\n'));
        }
    }
    if elements.is_empty() {
        out.comment(("no ", title));
    } else {
        out.put(BLANK);
    }
    Ok(())
}

/// Each lane in a column of its own.
fn lanes(mask: Mask) -> impl Piece {
    ("   ", Joined("", (0..4).map(move |lane| if mask.has(lane) { lane_name(lane) } else { ' ' })))
}

fn format(element: &Element<'_>) -> &'static str {
    match element.min_precision {
        MinPrecision::Full | MinPrecision::Any16 | MinPrecision::Any10 => element.component_type.name(),
        precision => precision.name(),
    }
}
