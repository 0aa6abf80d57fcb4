//! Which parts of a file a route runs, and with which shaders.
//!
//! A plan needs no driver and no compiler. So the process that watches a test can count the checks that a crash cut
//! off, and `record` can tell which compiles a file needs.

use std::fmt;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use dxshade::Stage;

use crate::route::{Hlsl, Route};
use crate::script::{Command, Condition, Requirements, STAGES, Section, Shader, Source, TestLine, Topology};
use crate::suite::{Dialect, TestFile};

static DEFAULT_VERTEX_SHADER: LazyLock<Shader> = LazyLock::new(|| Shader {
    line: 0,
    stage: Stage::Vertex,
    source: Source::Hlsl("float4 main(float4 pos : position) : sv_position\n{\n    return pos;\n}\n".into()),
    fails: Condition::default(),
});

/// What a command translates, and how.
#[derive(Clone, Default)]
pub(crate) struct Selection<'a> {
    pub dialect: Dialect,
    /// In the order of the pipeline.
    pub shaders: Vec<&'a Shader>,
    /// `[options]` sections, for one stage or for all.
    pub options: Vec<(Option<Stage>, &'a serde_json::Value)>,
}

impl<'a> Selection<'a> {
    pub(crate) fn before(&self, shader: &Shader) -> Result<&'a Shader> {
        self.shaders
            .iter()
            .copied()
            .take_while(|other| other.stage != shader.stage)
            .last()
            .context("no stage is before it")
    }
}

pub(crate) enum Step<'a> {
    /// From here on, these features of the driver are needed.
    Require(&'a [&'static str]),
    /// A resource, a sampler or the input layout.
    Declare(&'a Section),
    /// A shader becomes current; nothing is run for that.
    Select(&'a Shader, Dialect),
    /// Our compiler must accept or reject as Microsoft's does.
    Verdict {
        shader: &'a Shader,
        dialect: Dialect,
        accepted: bool,
    },
    Preprocess {
        line: u32,
        source: &'a str,
        fails: bool,
    },
    Run(&'a TestLine, Selection<'a>),
}

/// Names something that passes or fails, within its file.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Check {
    pub line: u32,
    /// What tells apart the checks of one line, such as the model of a verdict; empty for a probe.
    pub variant: String,
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}{}", self.line, if self.variant.is_empty() { "" } else { "@" }, self.variant)
    }
}

impl Check {
    pub(crate) fn of_compile(shader: &Shader, dialect: &Dialect) -> Self {
        let options = dialect.options.iter().map(|option| format!("+{option}"));
        Self { line: shader.line, variant: dialect.model.to_string() + &options.collect::<String>() }
    }
}

impl Step<'_> {
    pub(crate) fn check(&self) -> Option<Check> {
        match *self {
            Self::Verdict { shader, ref dialect, .. } => Some(Check::of_compile(shader, dialect)),
            Self::Preprocess { line, .. }
            | Self::Run(&TestLine { number: line, command: Command::Probe(_) | Command::Translate(..), .. }, _) => {
                Some(Check { line, variant: String::new() })
            }
            _ => None,
        }
    }
}

pub(crate) fn plan<'a>(file: &'a TestFile, route: &Route, tags: &[&str]) -> Vec<Step<'a>> {
    let dialect_of = |requirements: &Requirements| {
        let options = requirements.options.iter().map(|&option| option.into()).collect();
        requirements.lowest_model(&route.models).map(|model| Dialect { model, options })
    };
    let compiles_hlsl = route.hlsl != Hlsl::Reference;
    let mut steps = Vec::new();
    // `None` while the file is not for this route.
    let mut dialect = dialect_of(&Requirements::default());
    let mut current: Vec<&Shader> = Vec::new();
    let mut options = Vec::new();
    let mut latest_fails = None;

    for section in &file.sections {
        match section {
            Section::Require(requirements) => {
                dialect = dialect_of(requirements);
                options.clear();
                steps.push(Step::Require(&requirements.features));
            }
            Section::Shader(shader) => {
                current.retain(|other| other.stage != shader.stage);
                current.push(shader);
                latest_fails = Some(&shader.fails);
                steps.extend(dialect.clone().map(|dialect| Step::Select(shader, dialect)));
                if compiles_hlsl && matches!(shader.source, Source::Hlsl(_)) {
                    steps.extend(verdicts(file, shader, route));
                }
            }
            Section::NoShader(stage) => current.retain(|other| other.stage != *stage),
            Section::Effect(effect) => {
                latest_fails = Some(&effect.fails);
                steps.extend(verdicts(file, effect, route).filter(|_| route.hlsl == Hlsl::ThroughBytecode));
            }
            &Section::Preprocess { line, ref source, fails } => {
                steps.extend(compiles_hlsl.then_some(Step::Preprocess { line, source, fails }));
            }
            Section::Options(stage, json) => {
                options.retain(|(other, _)| other != stage);
                options.push((*stage, json));
                options.sort_by_key(|&(stage, _)| stage);
            }
            Section::Test(lines) => {
                let Some(dialect) = &dialect else { continue };
                if latest_fails.is_some_and(|fails| fails.holds(dialect.model, tags)) {
                    continue;
                }
                for line in lines.iter().filter(|line| line.condition.holds(dialect.model, tags)) {
                    if matches!(line.command, Command::DrawQuad)
                        && !current.iter().any(|shader| shader.stage == Stage::Vertex)
                    {
                        current.push(&DEFAULT_VERTEX_SHADER);
                    }
                    let stages = STAGES.iter().map(|&(_, stage)| stage).filter(|&stage| uses(&line.command, stage));
                    let shaders =
                        stages.filter_map(|stage| current.iter().copied().find(|shader| shader.stage == stage));
                    let selection =
                        Selection { dialect: dialect.clone(), shaders: shaders.collect(), options: options.clone() };
                    steps.push(Step::Run(line, selection));
                }
            }
            Section::Resource(..) | Section::Sampler(..) | Section::InputLayout(_) => {
                steps.extend(dialect.is_some().then_some(Step::Declare(section)));
            }
        }
    }
    steps
}

/// One for each compile of the reference at the route's models.
fn verdicts<'a>(file: &'a TestFile, shader: &'a Shader, route: &Route) -> impl Iterator<Item = Step<'a>> {
    file.references.of(shader).iter().filter_map(move |compile| {
        let dialect = compile.dialect().filter(|dialect| route.models.contains(&dialect.model))?;
        Some(Step::Verdict { shader, dialect, accepted: compile.accepted })
    })
}

fn uses(command: &Command, stage: Stage) -> bool {
    let tessellates = matches!(stage, Stage::Hull | Stage::Domain);
    match *command {
        Command::Dispatch(_) => stage == Stage::Compute,
        Command::Draw(draw) if matches!(draw.topology, Topology::Patches(_)) => stage != Stage::Compute,
        Command::Draw(_) | Command::DrawQuad => stage != Stage::Compute && !tessellates,
        Command::Translate(named, ..) => stage == named,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::route::ROUTES;

    fn checked_lines(text: &str, route: &str) -> Vec<u32> {
        let file = TestFile { sections: crate::script::parse(text).unwrap(), references: Default::default() };
        let route = ROUTES.iter().find(|row| row.name == route).unwrap();
        plan(&file, route, &["vulkan"]).iter().filter_map(Step::check).map(|check| check.line).collect()
    }

    #[test]
    fn a_route_runs_what_its_models_allow() {
        let text = "[test]\nif(sm<4) probe (0) u32(0)\ntodo probe (0) u32(0)\n\
                    [require]\nshader model >= 5.0\n[test]\nprobe (0) u32(0)\n\
                    [pixel shader fail(sm>=5)]\n[test]\nprobe (0) u32(0)\n";
        assert_eq!(checked_lines(text, "sm1"), [2, 3]);
        assert_eq!(checked_lines(text, "sm4"), [3, 7]);
    }
}
