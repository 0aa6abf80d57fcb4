//! The attributes of an entry point, which give its stage's state.

use dxshade_base::d3d::{Stage, TessDomain, TessPartitioning, TessPrimitive};
use dxshade_ir::StageState;

use super::{Lowerer, constant_bits, messages};
use crate::diagnostics::{At, Result};
use crate::program::{Attribute, ExprKind, Function};
use crate::types::{Scalar, Shape};

/// Each attribute, and the stages that take it.
const KNOWN: [(&str, &str); 12] = [
    ("RootSignature", "vs hs ds gs ps cs"),
    ("numthreads", "cs"),
    ("earlydepthstencil", "ps"),
    ("maxvertexcount", "gs"),
    ("instance", "gs"),
    ("domain", "hs ds"),
    ("partitioning", "hs"),
    ("outputtopology", "hs"),
    ("outputcontrolpoints", "hs"),
    ("patchconstantfunc", "hs"),
    ("maxtessfactor", "hs"),
    ("clipplanes", "vs"),
];

const DOMAINS: [(&str, TessDomain); 3] =
    [("tri", TessDomain::Triangle), ("quad", TessDomain::Quad), ("isoline", TessDomain::Isoline)];
const PARTITIONINGS: [(&str, TessPartitioning); 4] = [
    ("integer", TessPartitioning::Integer),
    ("pow2", TessPartitioning::Pow2),
    ("fractional_even", TessPartitioning::FractionalEven),
    ("fractional_odd", TessPartitioning::FractionalOdd),
];
const TOPOLOGIES: [(&str, TessPrimitive); 4] = [
    ("point", TessPrimitive::Point),
    ("line", TessPrimitive::Line),
    ("triangle_cw", TessPrimitive::TriangleCw),
    ("triangle_ccw", TessPrimitive::TriangleCcw),
];

/// The threads of a group in z.
const MOST_DEPTH: u32 = 64;
const MOST_VERTICES: u32 = 1024;
const MOST_INSTANCES: u32 = 32;

pub(super) fn find<'a>(entry: &Function<'a>, name: &str) -> Option<&'a Attribute<'a>> {
    entry.attributes.iter().find(|attribute| attribute.name == name)
}

pub(super) fn text<'a>(entry: &Function<'a>, name: &str) -> Option<(At, &'a str)> {
    match find(entry, name)?.arguments {
        [only] if let ExprKind::String(text) = only.kind => Some((only.at, text)),
        _ => None,
    }
}

/// Where FXC reports what is wrong with a function's attributes.
fn start_of(entry: &Function) -> At {
    entry.attributes.first().map_or(entry.at, |first| first.at)
}

/// The meaning of the word that an attribute must have for its argument.
fn choice<T: Copy>(entry: &Function, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let given = text(entry, name).map(|(_, text)| text);
    if let Some(&(_, meaning)) = choices.iter().find(|&&(word, _)| given == Some(word)) {
        return Ok(meaning);
    }
    let words: Vec<_> = choices.iter().map(|(word, _)| format!("\"{word}\"")).collect();
    Err(messages::attribute_missing(start_of(entry), entry.text, &format!("{name}({})", words.join(" or "))))
}

impl<'a> Lowerer<'a, '_> {
    /// The arguments of an attribute, if it is there and has `N`.
    fn counts<const N: usize>(&self, entry: &Function<'a>, name: &str) -> Result<Option<[u32; N]>> {
        let Some(attribute) = find(entry, name).filter(|attribute| attribute.arguments.len() == N) else {
            return Ok(None);
        };
        if attribute.has_side_effects {
            return Err(messages::attribute_side_effects(attribute.at));
        }
        let mut counts = [0; N];
        for (count, &argument) in counts.iter_mut().zip(attribute.arguments) {
            let is_integer =
                argument.ty.numeric().is_some_and(|it| it.shape == Shape::Scalar && it.scalar.is_integer());
            let value = match argument.kind {
                ExprKind::Constant(constant) => Some(constant.integer()),
                _ => constant_bits(argument, self.settings).and_then(|bits| Some((*bits.first()? as i32).into())),
            };
            let value = value.filter(|_| is_integer).and_then(|value| u32::try_from(value).ok());
            *count = value.ok_or_else(|| messages::attribute_argument(attribute.at, name))?;
        }
        Ok(Some(counts))
    }

    pub(super) fn stage_state(&mut self, entry: &'a Function<'a>) -> Result<StageState> {
        let stage = self.stage();
        for attribute in entry.attributes {
            if !KNOWN.iter().any(|&(name, stages)| name == attribute.name && stages.contains(stage.name())) {
                self.log.warn(messages::unknown_attribute(attribute.at, attribute.name));
            }
        }
        let mut state = StageState::default();
        match stage {
            Stage::Compute => state.thread_group = self.thread_group(entry)?,
            Stage::Pixel => {
                state.early_depth_stencil =
                    find(entry, "earlydepthstencil").is_some() && self.settings.profile.at_least(5, 0)
            }
            Stage::Geometry => self.geometry_state(entry, &mut state)?,
            Stage::Domain => state.domain = Some(choice(entry, "domain", &DOMAINS)?),
            Stage::Hull => self.hull_state(entry, &mut state)?,
            _ => {}
        }
        Ok(state)
    }

    fn thread_group(&self, entry: &Function<'a>) -> Result<[u32; 3]> {
        let size = self
            .counts(entry, "numthreads")?
            .ok_or_else(|| messages::attribute_missing(start_of(entry), entry.text, "numthreads(X, Y, Z)"))?;
        let most = if self.settings.profile.at_least(5, 0) { 1024 } else { 768 };
        let threads = size.iter().fold(1u32, |product, &side| product.saturating_mul(side));
        if !(1..=most).contains(&threads) || size[2] > MOST_DEPTH {
            return Err(messages::thread_group_size(start_of(entry), most, MOST_DEPTH));
        }
        Ok(size)
    }

    fn geometry_state(&self, entry: &Function<'a>, state: &mut StageState) -> Result<()> {
        let count = self.counts(entry, "maxvertexcount")?.filter(|&[count]| (1..=MOST_VERTICES).contains(&count));
        [state.max_output_vertices] = count.ok_or_else(|| messages::no_vertex_count(entry.at, entry.text))?;
        [state.instances] = self.counts(entry, "instance")?.unwrap_or([0]);
        let most = if self.settings.profile.at_least(5, 0) { MOST_INSTANCES } else { 0 };
        if state.instances > most {
            return Err(messages::attribute_argument(entry.at, "instance"));
        }
        Ok(())
    }

    fn hull_state(&mut self, entry: &Function<'a>, state: &mut StageState) -> Result<()> {
        let missing = |form| messages::attribute_missing(start_of(entry), entry.text, form);
        text(entry, "patchconstantfunc").ok_or_else(|| missing("patchconstantfunc(\"name\")"))?;
        let domain = choice(entry, "domain", &DOMAINS)?;
        let primitive = choice(entry, "outputtopology", &TOPOLOGIES)?;
        if primitive != TessPrimitive::Point && (primitive == TessPrimitive::Line) != (domain == TessDomain::Isoline) {
            return Err(messages::topology_for_other_domain(entry.at));
        }
        state.domain = Some(domain);
        state.tess_primitive = Some(primitive);
        state.partitioning = Some(choice(entry, "partitioning", &PARTITIONINGS)?);
        [state.output_control_points] =
            self.counts(entry, "outputcontrolpoints")?.ok_or_else(|| missing("outputcontrolpoints(N)"))?;
        state.max_tess_factor = self.max_tess_factor(entry)?;
        Ok(())
    }

    fn max_tess_factor(&mut self, entry: &Function<'a>) -> Result<Option<f32>> {
        let Some(&Attribute { name, at, arguments: &[most], .. }) = find(entry, "maxtessfactor") else {
            return Ok(None);
        };
        let is_float = most.ty.components() == 1 && most.ty.as_numeric().scalar.lowered() == Scalar::Float.lowered();
        let most = constant_bits(most, self.settings).filter(|_| is_float).map(|bits| f32::from_bits(bits[0] as u32));
        match most {
            None => self.log.warn(messages::unknown_attribute(at, name)),
            Some(most) if !(1.0..=64.0).contains(&most) => return Err(messages::attribute_argument(at, name)),
            Some(_) => {}
        }
        Ok(most)
    }
}
