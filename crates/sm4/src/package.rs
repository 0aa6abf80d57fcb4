//! Which chunks a shader's container has, under which tags and in which order. Runtimes refuse tags that are newer
//! than they are, so a shader gets the oldest that can hold it; the order is FXC's, for tools that compare files.

use dxshade_base::Result;
use dxshade_base::d3d::{MinPrecision, Stage};
use dxshade_container::signature::{self, Element, Kind as SignatureKind, Layout};
use dxshade_container::{Features, Statistics, Tag};

use crate::Program;
use crate::opcode::V5_0;

pub type Chunks = Vec<(Tag, Vec<u8>)>;

/// The parts of a shader's container, apart from its code.
#[derive(Clone, Debug, Default)]
pub struct Package<'a> {
    /// Indexed by kind. Those that the stage does not have are ignored.
    pub signatures: [Vec<Element<'a>>; 3],
    pub features: Features,
    pub statistics: Option<Statistics>,
    /// The contents of the RDEF chunk.
    pub reflection: Option<Vec<u8>>,
    /// The contents of the IFCE chunk.
    pub linkage: Option<Vec<u8>>,
    /// Any of XNAS, XNAP and Aon9, in that order.
    pub level9: Chunks,
}

impl Package<'_> {
    /// The chunks of a container for these parts and this code.
    pub(crate) fn into_chunks(self, code: Vec<u8>) -> Result<Chunks> {
        let program = Program::new(&code, 0)?;
        let Program { stage, model, .. } = program;
        let signatures = self.signature_chunks(&program);
        let reflection = self.reflection.map(|bytes| (Tag::RDEF, bytes));
        let interface = reflection.into_iter().chain(signatures).chain(self.linkage.map(|bytes| (Tag::IFCE, bytes)));

        let newer_features = Features::RAW_AND_STRUCTURED_BUFFERS | Features::MINIMUM_PRECISION;
        let is_extended = model >= V5_0 || stage == Stage::Compute || self.features.intersects(newer_features);
        let code = (if is_extended { Tag::SHEX } else { Tag::SHDR }, code);
        let features = (!self.features.is_empty()).then(|| (Tag::SFI0, self.features.write()));
        let statistics = self.statistics.map(|statistics| (Tag::STAT, statistics.write(model)));
        Ok(if self.level9.is_empty() {
            interface.chain([code]).chain(features).chain(statistics).collect()
        } else {
            self.level9.into_iter().chain([code]).chain(statistics).chain(features).chain(interface).collect()
        })
    }

    fn signature_chunks(&self, program: &Program<'_>) -> Chunks {
        use SignatureKind::{Input, Output, PatchConstant};
        let kinds: &[_] = match program.stage {
            Stage::Hull => &[Input, Output, PatchConstant],
            Stage::Domain => &[Input, PatchConstant, Output],
            _ => &[Input, Output],
        };
        let has_precision = self.signatures.iter().flatten().any(|element| element.min_precision != MinPrecision::Full);
        let layout = if has_precision || self.features.contains(Features::MINIMUM_PRECISION) {
            Layout::Precisions
        } else if program.stage == Stage::Geometry && program.model >= V5_0 {
            Layout::Streams
        } else {
            Layout::Plain
        };
        let chunk = |&kind: &SignatureKind| {
            (kind.tag(layout), signature::write(kind.tag(layout), &self.signatures[kind as usize]))
        };
        kinds.iter().map(chunk).collect()
    }
}
