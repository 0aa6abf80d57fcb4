//! The attributes of an entry point, which give its stage's state.

use dxshade_base::d3d::{Stage, TessDomain, TessPartitioning, TessPrimitive};
use dxshade_ir::StageState;

use super::expression::numeric;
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

fn choice<T: Copy>(entry: &Function, name: &str, choices: &[(&str, T)]) -> Result<T> {
    let given = text(entry, name).and_then(|(_, text)| choices.iter().find(|choice| choice.0 == text));
    given.map(|choice| choice.1).ok_or_else(|| {
        let names: Vec<_> = choices.iter().map(|choice| choice.0).collect();
        messages::attribute_missing(start_of(entry), entry.text, &format!("{name}(\"{}\")", names.join("\" or \"")))
    })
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
            Stage::Geometry => {
                let count = self.counts(entry, "maxvertexcount")?.filter(|&[count]| (1..=1024).contains(&count));
                [state.max_output_vertices] = count.ok_or_else(|| messages::no_vertex_count(entry.at, entry.text))?;
                [state.instances] = self.counts(entry, "instance")?.unwrap_or([0]);
                if state.instances > 32 || state.instances > 0 && !self.settings.profile.at_least(5, 0) {
                    return Err(messages::attribute_argument(entry.at, "instance"));
                }
            }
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
        let (most, deepest) = if self.settings.profile.at_least(5, 0) { (1024, 64) } else { (768, 64) };
        let threads = size.iter().fold(1u32, |product, &side| product.saturating_mul(side));
        if !(1..=most).contains(&threads) || size[2] > deepest {
            return Err(messages::thread_group_size(start_of(entry), most, deepest));
        }
        Ok(size)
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
        if let Some(attribute) = find(entry, "maxtessfactor")
            && let [most] = *attribute.arguments
        {
            let is_float = most.ty.components() == 1 && numeric(most.ty).scalar.lowered() == Scalar::Float.lowered();
            state.max_tess_factor =
                constant_bits(most, self.settings).filter(|_| is_float).map(|bits| f32::from_bits(bits[0] as u32));
            match state.max_tess_factor {
                None => self.log.warn(messages::unknown_attribute(attribute.at, attribute.name)),
                Some(most) if !(1.0..=64.0).contains(&most) => {
                    return Err(messages::attribute_argument(attribute.at, attribute.name));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }
}
