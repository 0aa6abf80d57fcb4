//! Every call into dxshade that a test makes: from a section of source to a module, along one route.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fs;
use std::panic::{self, AssertUnwindSafe};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use dxshade::{ErrorKind, Options, Output, Target};

use crate::route::Hlsl;
use crate::script::{Shader, Source};
use crate::suite::{Dialect, References};
use crate::target;

#[derive(clap::Args)]
pub(crate) struct CompilerArguments {
    /// Check every module with its target's validator before it runs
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
        let mut options = Cow::Borrowed(options);
        let input = match (&shader.source, self.hlsl) {
            (Source::Bytecode(bytes), _) => bytes.clone(),
            (Source::Preceding | Source::Effect(_), _) => bail!("it has no shader of its own"),
            (Source::Assembly(text), _) => guarded(|| dxshade::assemble(text))?,
            (Source::Hlsl(_), Hlsl::Reference) => {
                self.references.find(shader, dialect).context("no bytecode is recorded")?.bytes()?
            }
            (Source::Hlsl(text), Hlsl::ThroughBytecode) => self.compile_hlsl(text, shader, dialect)?.code,
            (Source::Hlsl(text), Hlsl::Straight) => {
                let strip_names = options.hlsl.strip_names;
                options.to_mut().hlsl = hlsl_options(shader, dialect);
                options.to_mut().hlsl.strip_names = strip_names;
                text.clone().into_bytes()
            }
        };
        self.dump(shader, "bin", &input)?;
        let output = guarded(|| self.dxshade.compile(&input, &options))?;
        self.dump(shader, options.target.extension(), &output.code)?;
        if self.arguments.validate && !self.validated.contains(&output.code) {
            target::validate(&output, &options)?;
            self.validated.insert(output.code.clone());
        }
        Ok(output)
    }

    fn dump(&self, shader: &Shader, ending: &str, bytes: &[u8]) -> Result<()> {
        let Some(folder) = &self.arguments.dump else { return Ok(()) };
        fs::create_dir_all(folder)?;
        Ok(fs::write(folder.join(format!("{}.{ending}", shader.line)), bytes)?)
    }

    /// To the route's first target, with no pipeline state.
    fn compile_hlsl(&mut self, text: &str, shader: &Shader, dialect: &Dialect) -> Result<Output> {
        let mut options = Options::default();
        options.hlsl = hlsl_options(shader, dialect);
        if self.hlsl == Hlsl::ThroughBytecode {
            options.target = Target::Bytecode;
        }
        guarded(|| self.dxshade.compile(text.as_bytes(), &options))
    }

    pub(crate) fn check_verdict(&mut self, shader: &Shader, dialect: &Dialect, accepted: bool) -> Result<()> {
        let (Source::Hlsl(text) | Source::Effect(text)) = &shader.source else { return Ok(()) };
        let is_refusal = |error: &dxshade::Error| error.kind() != ErrorKind::Internal;
        match self.compile_hlsl(text, shader, dialect) {
            Ok(_) if !accepted => bail!("it compiles, but must not"),
            Err(error) if accepted || !error.downcast_ref().is_some_and(is_refusal) => Err(error),
            _ => Ok(()),
        }
    }

    pub(crate) fn check_preprocessor(&mut self, source: &str, fails: bool) -> Result<()> {
        match guarded(|| Ok(dxshade::preprocess(source.as_bytes(), &Default::default())))? {
            Ok(_) if fails => bail!("it preprocesses, but must not"),
            Ok(output) if !output.text.contains("pass") || output.text.contains("fail") => {
                bail!("it gives {:?}", output.text)
            }
            Err(error) if !fails => Err(error.into()),
            _ => Ok(()),
        }
    }
}

fn hlsl_options(shader: &Shader, dialect: &Dialect) -> dxshade::hlsl::Hlsl {
    let mut options = dxshade::hlsl::Hlsl::default();
    options.profile = dialect.profile(shader);
    options.row_major = dialect.has("row-major");
    options.backwards_compatible = dialect.has("backcompat");
    options.unbounded_tables = dialect.has("unbounded-descriptor-arrays");
    options
}
