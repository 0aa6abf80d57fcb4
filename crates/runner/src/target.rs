//! What shaders are translated to, and so what checks and executes them.

use anyhow::Result;
use dxshade::{Options, Output, Stage};

use crate::executor::Executor;
use crate::{metal, opengl, tools, vulkan};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Target {
    Spirv,
    Glsl,
    Msl,
}

impl Target {
    /// The tags that hold in conditions.
    pub(crate) fn tags(self) -> &'static [&'static str] {
        match self {
            Self::Spirv => &["vulkan"],
            Self::Glsl => &["opengl", "glsl"],
            Self::Msl => &["msl"],
        }
    }

    pub(crate) fn open(self) -> Result<Box<dyn Executor>> {
        Ok(match self {
            Self::Spirv => Box::new(vulkan::Vulkan::open()?),
            Self::Glsl => Box::new(opengl::OpenGl::open()?),
            Self::Msl => Box::new(metal::Cpu::open()?),
        })
    }

    pub(crate) fn options(self) -> Options {
        let mut options = Options::default();
        options.target = match self {
            Self::Spirv => dxshade::Target::Spirv,
            Self::Glsl => dxshade::Target::Glsl,
            Self::Msl => dxshade::Target::Msl,
        };
        options
    }

    /// A route as the list of known failures names it.
    pub(crate) fn qualify(self, route: &str) -> String {
        match self {
            Self::Spirv => route.into(),
            Self::Glsl => format!("glsl:{route}"),
            Self::Msl => format!("msl:{route}"),
        }
    }
}

/// Checks an output with the validator of its target.
pub(crate) fn validate(output: &Output, options: &Options) -> Result<()> {
    match options.target {
        dxshade::Target::Spirv => tools::validate(&output.code, options.spirv.environment),
        text => validate_texts(text, &[(output.stage, &output.code)])?.remove(0),
    }
}

/// Checks many texts in one process, as starting it costs more than a shader does.
pub(crate) fn validate_texts(target: dxshade::Target, texts: &[(Stage, &[u8])]) -> Result<Vec<Result<()>>> {
    if target == dxshade::Target::Glsl { opengl::validate(texts) } else { metal::validate(texts) }
}
