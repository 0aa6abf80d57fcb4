//! When a line or a section applies: the conditions in parentheses, and `[require]`.

use std::ops::RangeInclusive;

use anyhow::{Context, Result, ensure};
use dxshade::Model;

use super::cursor::Cursor;
use super::resource::Format;

/// The tags of the format. Only a target's own holds: a driver's faults belong in the list of known failures, where
/// they are counted, and not in a condition that hides them.
const TAGS: &[&str] =
    &["vulkan", "opengl", "d3d12", "glsl", "msl", "llvmpipe", "warp", "mvk", "mvk<1.2.11", "mesa<23.3"];

/// The compiler options, in the one order in which they are recognised.
const OPTIONS: &[&str] = &["none", "row-major", "column-major", "backcompat", "unbounded-descriptor-arrays"];

/// What a file may ask of the driver.
const FEATURES: &[&str] = &[
    "clip-planes",
    "depth-bounds",
    "descriptor-indexing",
    "descriptor-sets",
    "float64",
    "fog",
    "geometry-shader",
    "int64",
    "native-16-bit",
    "point-size",
    "rov",
    "rt-vp-array-index",
    "sparse-feedback",
    "stencil-export",
    "stream-output",
    "stream-rasterization",
    "tessellation-shader",
    "uav-load-without-format",
    "wave-ops",
];

#[derive(Clone, Debug)]
enum Term {
    Below(Model),
    From(Model),
    Tag { name: String, holds: bool },
}

/// Alternatives, each a list of terms that must all hold. The default never holds.
#[derive(Clone, Debug, Default)]
pub(crate) struct Condition(Vec<Vec<Term>>);

impl Condition {
    pub(super) fn always() -> Self {
        Self(vec![Vec::new()])
    }

    /// Reads `(CONDITION)`; without one, a qualifier always holds.
    pub(super) fn parse(line: &mut Cursor) -> Result<Self> {
        if !line.accept("(") {
            return Ok(Self::always());
        }
        let alternatives = line.until(')')?.split('|').map(|terms| terms.split('&').map(parse_term).collect());
        alternatives.collect::<Result<_>>().map(Self)
    }

    pub(super) fn or(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub(crate) fn holds(&self, model: Model, tags: &[&str]) -> bool {
        let term_holds = |term: &Term| match term {
            Term::Below(limit) => model < *limit,
            Term::From(limit) => model >= *limit,
            Term::Tag { name, holds } => tags.contains(&name.as_str()) == *holds,
        };
        self.0.iter().any(|terms| terms.iter().all(term_holds))
    }
}

fn parse_term(text: &str) -> Result<Term> {
    let text = text.trim();
    if let Some(model) = text.strip_prefix("sm<") {
        return parse_model(model).map(Term::Below);
    }
    if let Some(model) = text.strip_prefix("sm>=") {
        return parse_model(model).map(Term::From);
    }
    let name = text.trim_start_matches('!');
    ensure!(TAGS.contains(&name), "unknown tag `{name}`");
    Ok(Term::Tag { name: name.into(), holds: !text.starts_with('!') })
}

/// Reads `4` or `4.1`.
pub(crate) fn parse_model(text: &str) -> Result<Model> {
    let (major, minor) = text.split_once('.').unwrap_or((text, "0"));
    let model = major.parse().and_then(|major| Ok(Model::new(major, minor.parse()?)));
    model.with_context(|| format!("`{text}` is no shader model"))
}

/// A `[require]` section.
#[derive(Clone, Debug, Default)]
pub(crate) struct Requirements {
    from: Model,
    below: Option<Model>,
    pub options: Vec<&'static str>,
    pub features: Vec<&'static str>,
}

impl Requirements {
    pub(super) fn add(&mut self, line: &mut Cursor) -> Result<()> {
        if line.accept("shader model >=") {
            self.from = parse_model(line.token())?;
        } else if line.accept("shader model <") {
            self.below = Some(parse_model(line.token())?);
        } else if line.accept("options:") {
            self.options.extend(OPTIONS.iter().filter(|&&option| line.accept(option) && option != "none"));
        } else if line.accept("format") {
            // Every driver loads one 32-bit channel.
            self.features.extend((Format::parse(line)?.channels > 1).then_some("uav-load-without-format"));
            line.require("uav-load")?;
        } else {
            let feature = FEATURES.iter().find(|feature| line.accept(feature)).context("unknown requirement")?;
            self.features.push(feature);
            if *feature == "native-16-bit" {
                self.options.push(feature);
            }
        }
        Ok(())
    }

    /// The model at which a route of these `models` executes the file, if the file is for it at all.
    pub(crate) fn lowest_model(&self, models: &RangeInclusive<Model>) -> Option<Model> {
        let model = self.from.max(*models.start());
        let fog_is_gone = model.major >= 4 && self.features.contains(&"fog");
        (models.contains(&model) && self.below.is_none_or(|limit| model < limit) && !fog_is_gone).then_some(model)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn and_binds_tighter_than_or() {
        let condition = Condition::parse(&mut Cursor::new("(sm>=4 & sm<5.1 | !vulkan)")).unwrap();
        let holds = |major, minor, tag| condition.holds(Model::new(major, minor), &[tag]);
        assert!(holds(4, 0, "vulkan") && holds(5, 0, "vulkan") && holds(6, 0, "opengl"));
        assert!(!holds(3, 0, "vulkan") && !holds(5, 1, "vulkan"));
    }

    #[test]
    fn options_are_recognised_in_one_order() {
        let mut requirements = Requirements::default();
        requirements.add(&mut Cursor::new("options: column-major row-major")).unwrap();
        assert_eq!(requirements.options, ["column-major"]);
    }
}
