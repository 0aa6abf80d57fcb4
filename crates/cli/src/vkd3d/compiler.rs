//! `vkd3d-compiler`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use dxshade::container::{self, Container, Tag};
use dxshade::hlsl::{Diagnostic, Severity};
use dxshade::options::{BufferStyle, Environment};
use dxshade::{Compiler, Dialect, ListingOptions, Options, Target};

use super::types::{Product, Source, name, table};
use crate::failure::note;
use crate::include::Sources;
use crate::output::{Content, print};
use crate::products::Products;
use crate::{hlsl, input, paths, terminal};

#[derive(clap::Args)]
#[command(version, args_override_self = true, infer_long_args = true)]
pub(crate) struct Arguments {
    /// The input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Where to write
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// What the input is [default: found from its content]
    #[arg(short = 'x', value_name = "TYPE")]
    source: Option<Source>,
    /// What to produce [default: the first that --print-target-types lists]
    #[arg(short = 'b', value_name = "TYPE")]
    target: Option<Product>,
    /// The profile for HLSL, such as ps_5_0
    #[arg(short, long, value_name = "NAME")]
    profile: Option<String>,
    /// The function to compile
    #[arg(short, long, value_name = "NAME", default_value = "main")]
    entry: String,
    /// Only preprocess
    #[arg(short = 'E')]
    preprocess: bool,
    /// Leave names out of the output
    #[arg(long)]
    strip_debug: bool,
    /// How raw and structured UAVs are bound
    #[arg(long, value_name = "TYPE", value_parser = ["buffer-texture", "storage-buffer"])]
    buffer_uav: Option<String>,
    /// Any of colour, indent, offsets, header, raw-ids and signatures, with commas between; `-` turns one off
    #[arg(long, value_name = "FLAGS", value_delimiter = ',', allow_hyphen_values = true, value_parser = formatting)]
    formatting: Vec<(String, bool)>,
    /// How matrices are stored unless the source says otherwise
    #[arg(long, value_name = "ORDER", value_parser = ["column", "row"])]
    matrix_storage_order: Option<String>,
    /// The corner from which a pixel's position counts
    #[arg(long, value_name = "ORIGIN", value_parser = ["upper-left", "lower-left"])]
    fragment_coordinate_origin: Option<String>,
    /// Accept Direct3D 9's semantics in Shader Model 4 and later
    #[arg(long)]
    semantic_compat_map: bool,
    /// Has no effect: before Shader Model 4 a double is always a float, as in FXC
    #[arg(long)]
    alias_double_as_float: bool,
    /// Compile a child effect, for a pool
    #[arg(long)]
    child_effect: bool,
    /// Keep an effect's buffers that have no variable
    #[arg(long)]
    fx_include_empty_buffers: bool,
    /// List the types for -x
    #[arg(long)]
    print_source_types: bool,
    /// List the types for -b that the type of -x has
    #[arg(long, requires = "source")]
    print_target_types: bool,
}

fn formatting(flag: &str) -> Result<(String, bool)> {
    let name = flag.strip_prefix(['+', '-']).unwrap_or(flag);
    let is_known = ["colour", "indent", "offsets", "header", "raw-ids", "signatures"].contains(&name);
    ensure!(is_known, "there is no such formatting flag");
    Ok((name.into(), !flag.starts_with('-')))
}

pub(crate) fn run(arguments: Arguments) -> Result<()> {
    if arguments.print_source_types {
        return print(table("Supported source types", Source::value_variants()));
    }
    if let Some(source) = arguments.source.filter(|_| arguments.print_target_types) {
        let types = table(&format!("Supported target types for source type '{}'", name(source)), source.products());
        return print(format!("{types}The default target type is '{}'.\n", name(source.products()[0])));
    }
    let mut products = Products::default();
    let sources = Sources::new(Vec::new());
    let mut options = arguments.options();
    options.hlsl.includes = Some(sources.includes());
    let (bytes, content) = arguments
        .convert(&sources.read(&arguments.file)?.text, options)
        .with_context(|| input::name(&arguments.file))?;
    products.depend_on_all(&sources);
    products.add(arguments.output, bytes, content);
    products.write()
}

impl Arguments {
    fn options(&self) -> Options {
        let is = |flag: &Option<String>, value| flag.as_deref() == Some(value);
        let mut options = Options::vkd3d();
        options.debug_names = !self.strip_debug;
        options.spirv.lower_left_origin = is(&self.fragment_coordinate_origin, "lower-left");
        if is(&self.buffer_uav, "storage-buffer") {
            [options.bindings.raw_uavs, options.bindings.counters] = [BufferStyle::Storage; 2];
        }
        options.hlsl.name = input::name(&self.file);
        options.hlsl.entry.clone_from(&self.entry);
        options.hlsl.row_major = is(&self.matrix_storage_order, "row");
        options.hlsl.backwards_compatible = self.semantic_compat_map;
        options.hlsl.child_effect = self.child_effect;
        options.hlsl.keep_empty_buffers = self.fx_include_empty_buffers;
        options.hlsl.writable_uniforms = true;
        options.hlsl.unbounded_tables = true;
        options
    }

    fn convert(&self, bytes: &[u8], mut options: Options) -> Result<(Vec<u8>, Content)> {
        if self.preprocess {
            let output = dxshade::preprocess(bytes, &options.hlsl)?;
            output.diagnostics.iter().for_each(show);
            return Ok((output.text.into(), Content::Text));
        }
        let found = Source::of(bytes);
        let source = self.source.filter(|&source| source != Source::Detected).unwrap_or(found);
        ensure!(source == found || source == Source::Hlsl, "it is {}, not {}", name(found), name(source));
        let product = self.target.unwrap_or(source.products()[0]);
        ensure!(source.products().contains(&product), "{} cannot be made from {}", name(product), name(source));
        if source == Source::Hlsl {
            options.hlsl.profile = self.profile.clone().context("HLSL needs a profile: name one with -p")?;
        } else if product == Product::D3dAsm {
            return self.list(bytes);
        }
        if source == Source::DxbcDxil {
            options.spirv.environment = Environment::Vulkan1_1;
        }
        options.target = product.target();
        let code = compile(bytes, &options)?;
        if options.target != Target::Bytecode {
            return Ok((code, if options.target.is_binary() { Content::Binary } else { Content::Text }));
        }
        // The profile has chosen the format of the bytecode, which must be the one that was asked for.
        match (product, Source::of(&code)) {
            (Product::D3dAsm, _) => self.list(&code),
            (Product::Fx, Source::DxbcFx) => Ok((Container::parse(&code)?.chunks()[0].data.to_vec(), Content::Binary)),
            (_, made) if name(made) == name(product) => Ok((code, Content::Binary)),
            (_, made) => bail!("the profile {} gives {}, not {}", options.hlsl.profile, name(made), name(product)),
        }
    }

    fn list(&self, code: &[u8]) -> Result<(Vec<u8>, Content)> {
        let flag = |name: &str| self.formatting.iter().rfind(|(flag, _)| flag == name).map(|&(_, is_on)| is_on);
        let mut options = ListingOptions::default();
        options.dialect = Dialect::Vkd3d;
        options.colour = flag("colour").unwrap_or(paths::is_dash(&self.output) && terminal::wants_colour());
        options.indent = flag("indent").unwrap_or(true);
        options.signatures = flag("signatures").unwrap_or(false);
        // The library reads a later effect only in its container.
        let is_bare = Source::of(code) == Source::Fx && !dxshade::effect::is_effect(code);
        let wrapped = is_bare.then(|| container::build(&[(Tag::FX10, code)]));
        Ok((dxshade::disassemble(wrapped.as_deref().unwrap_or(code), &options)?.into(), Content::Text))
    }
}

fn compile(input: &[u8], options: &Options) -> Result<Vec<u8>> {
    let mut compiler = Compiler::new();
    let result = compiler.compile(input, options);
    compiler.diagnostics().iter().for_each(show);
    ensure!(hlsl::count_errors(compiler.diagnostics()) == 0, "it does not compile");
    Ok(result?.code)
}

/// As `name:line:column: E1234: text`, with `W` for a warning.
fn show(diagnostic: &Diagnostic) {
    let place = diagnostic.place().map(|place| format!("{place}: ")).unwrap_or_default();
    let letter = match diagnostic.severity() {
        Severity::Error => 'E',
        Severity::Warning => 'W',
        _ => return note(format_args!("{place}{}", diagnostic.message())),
    };
    note(format_args!("{place}{letter}{:04}: {}", diagnostic.code().number(), diagnostic.message()));
}
