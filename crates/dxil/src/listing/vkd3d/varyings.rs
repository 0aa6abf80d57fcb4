//! Calls of `dx.op` functions on the elements of signatures.

use dxshade_base::d3d::Stage;

use super::Printer;
use super::operands::{Literals, lane};
use super::operations::FIRST;
use crate::bitcode::Metadata;
use crate::fields::{element, entry_point, signature};
use crate::opcode::Opcode::{self, *};

// The arguments. The last is a vertex, a sample or the value to store.
const ELEMENT: usize = FIRST;
const ROW: usize = FIRST + 1;
const LANE: usize = FIRST + 2;
const LAST: usize = FIRST + 3;

/// By DXIL's `SemanticKind`.
const OUTPUTS: [(u64, &str); 5] =
    [(14, "oMask"), (17, "oDepth"), (18, "oDepthLE"), (19, "oDepthGE"), (20, "oStencilRef")];
const SAMPLE_INDEX: u64 = 12;
/// Tessellation factors, which have a row even if there is only one.
const FACTORS: [u64; 2] = [25, 26];

/// The number of the input that is `SV_SampleIndex`, or 0.
pub(super) fn sample_index_input(entry: Metadata<'_>) -> usize {
    let mut inputs = entry.item(entry_point::SIGNATURES).item(signature::INPUT).items();
    inputs.position(|input| input.item(element::SEMANTIC_KIND).number() == Some(SAMPLE_INDEX)).unwrap_or(0)
}

impl Printer<'_> {
    pub(super) fn sample_index(&mut self) {
        self.define("mov", &[format!("v{}.x", self.sample_index_input)]);
    }

    /// The register of the element that the arguments name: its row, its vertex, and last its number.
    fn varying(&mut self, signature: usize, vertex: Option<String>) -> String {
        let file = match signature {
            signature::INPUT => "v",
            signature::OUTPUT => "o",
            _ => "vpc",
        };
        let number = self.number(ELEMENT).unwrap_or(0) as usize;
        let record = self.record.item(entry_point::SIGNATURES).item(signature).item(number);
        let field = |position| record.item(position).number().unwrap_or(0);
        let kind = field(element::SEMANTIC_KIND);
        if let Some(&(_, name)) = OUTPUTS.iter().find(|row| row.0 == kind && signature == signature::OUTPUT) {
            return self.system_register("dcl_output", name);
        }
        let is_store = !self.instruction.has_result();
        let row = (field(element::ROWS) > 1 || FACTORS.contains(&kind)).then(|| self.index(self.operand(ROW)));
        // An output's control point is the running one, whose register the dialect omits after a row.
        let vertex = vertex.map(|vertex| if row.is_some() && is_store { "[0]".into() } else { vertex });
        let shows_brackets = vertex.is_some() && signature == signature::INPUT && self.stage != Stage::Domain;
        let mut indices: String = row.into_iter().chain(vertex).chain([format!("[{number}]")]).collect();
        // Otherwise a constant first index is part of the name.
        if !shows_brackets && indices[1..].starts_with(|letter: char| letter.is_ascii_digit()) {
            indices = indices[1..].replacen(']', "", 1);
        }
        let first_lane = Some(field(element::FIRST_LANE)).filter(|&lane| is_store && lane < 4).unwrap_or(0);
        format!("{file}{indices}{}", lane(first_lane.wrapping_add(self.number(LANE).unwrap_or(0))))
    }

    pub(super) fn load_varying(&mut self, opcode: Opcode) {
        let has_vertex = matches!(opcode, LoadInput | LoadOutputControlPoint) && !self.is_undefined(LAST);
        let vertex = has_vertex.then(|| self.index(self.operand(LAST)));
        let source = match opcode {
            LoadOutputControlPoint => self.varying(signature::OUTPUT, vertex),
            LoadPatchConstant => self.varying(signature::PATCH_CONSTANT, None),
            _ => self.varying(signature::INPUT, vertex),
        };
        match opcode {
            EvalCentroid => self.define("eval_centroid", &[source]),
            EvalSampleIndex => {
                let sample = self.source(LAST);
                self.define("eval_sample_index", &[source, sample]);
            }
            _ => self.define("mov", &[source]),
        }
    }

    pub(super) fn store_varying(&mut self, opcode: Opcode) {
        let destination = if opcode == StorePatchConstant {
            self.varying(signature::PATCH_CONSTANT, None)
        } else {
            self.varying(signature::OUTPUT, (self.stage == Stage::Hull).then(|| "[vOutputControlPointID + 0]".into()))
        };
        self.literals = Literals::Moved;
        let value = self.source(LAST);
        self.line("mov", &[destination, value]);
    }
}
