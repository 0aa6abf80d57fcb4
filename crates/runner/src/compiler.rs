//! Every call into dxshade that a test makes: from a section of source to a module, along one route.

use std::collections::HashSet;
use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use dxshade::{Options, Output};

use crate::route::Hlsl;
use crate::script::{Shader, Source};
use crate::suite::{Dialect, References};
use crate::tools;

#[derive(clap::Args)]
pub(crate) struct CompilerArguments {
    /// Check every module with spirv-val before it runs
    #[arg(long)]
    validate: bool,
    /// Write each shader's bytecode and module to this folder, named by its line
    #[arg(long, value_name = "DIR")]
    dump: Option<PathBuf>,
}

pub(crate) struct Compiler<'a> {
    arguments: &'a CompilerArguments,
    hlsl: Hlsl,
    references: &'a References,
    /// One for the whole file, so that reuse is tested too.
    dxshade: dxshade::Compiler,
    validated: HashSet<Vec<u8>>,
}

/// Runs dxshade so that a panic fails one check, and not the rest of its file.
pub(crate) fn guarded<T>(call: impl FnOnce() -> dxshade::Result<T>) -> Result<T> {
    Ok(panic::catch_unwind(AssertUnwindSafe(call)).map_err(|_| anyhow!("dxshade panicked"))??)
}

impl<'a> Compiler<'a> {
    pub(crate) fn new(arguments: &'a CompilerArguments, hlsl: Hlsl, references: &'a References) -> Self {
        Self { arguments, hlsl, references, dxshade: dxshade::Compiler::new(), validated: HashSet::new() }
    }

    pub(crate) fn translate(&mut self, shader: &Shader, dialect: &Dialect, options: &Options) -> Result<Output> {
        self.follow_route(shader, dialect, options).with_context(|| format!("the shader at line {}", shader.line))
    }

    fn follow_route(&mut self, shader: &Shader, dialect: &Dialect, options: &Options) -> Result<Output> {
        let input = match (&shader.source, self.hlsl) {
            (Source::Bytecode(bytes), _) => bytes.clone(),
            (Source::Preceding, _) => bail!("it has no source of its own"),
            (Source::Assembly(text), _) => guarded(|| dxshade::assemble(text))?,
            (Source::Hlsl(_), Hlsl::Reference) => {
                self.references.find(shader, dialect).context("no bytecode is recorded")?.bytes()?
            }
            (Source::Hlsl(_), _) => bail!("no HLSL compiler"),
        };
        self.dump(shader, "bin", &input)?;
        let output = guarded(|| self.dxshade.compile(&input, options))?;
        self.dump(shader, "spv", &output.code)?;
        if self.arguments.validate && !self.validated.contains(&output.code) {
            tools::validate(&output.code, options.spirv.environment)?;
            self.validated.insert(output.code.clone());
        }
        Ok(output)
    }

    fn dump(&self, shader: &Shader, ending: &str, bytes: &[u8]) -> Result<()> {
        let Some(folder) = &self.arguments.dump else { return Ok(()) };
        fs::create_dir_all(folder)?;
        Ok(fs::write(folder.join(format!("{}.{ending}", shader.line)), bytes)?)
    }

    pub(crate) fn check_verdict(&mut self, _shader: &Shader, _dialect: &Dialect, _accepted: bool) -> Result<()> {
        bail!("no HLSL compiler")
    }

    pub(crate) fn check_preprocessor(&mut self, _source: &str, _fails: bool) -> Result<()> {
        bail!("no HLSL compiler")
    }
}
