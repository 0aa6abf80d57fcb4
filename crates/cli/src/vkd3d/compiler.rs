//! `vkd3d-compiler`.

use std::fmt::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use dxshade::container::{self, Container, Tag};
use dxshade::hlsl::{Diagnostic, Severity};
use dxshade::options::{BufferStyle, Environment};
use dxshade::{Compiler, Dialect, ListingOptions, Options, Target};

use crate::failure::note;
use crate::include::Sources;
use crate::input;
use crate::output::{self, Content, print};
use crate::products::Products;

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

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Source {
    /// Bytecode of Shader Model 4 to 5.1
    DxbcTpf,
    /// Source code
    Hlsl,
    /// Bytecode of Shader Model 1 to 3
    D3dbc,
    /// Bytecode of Shader Model 6
    DxbcDxil,
    /// An effect without a container
    Fx,
    /// An effect in a container
    DxbcFx,
    /// A texture shader of D3DX
    Tx,
    /// Found from its content
    #[value(name = "none", hide = true)]
    Detected,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Product {
    /// SPIR-V
    SpirvBinary,
    /// SPIR-V as text
    SpirvText,
    /// A listing of the bytecode
    D3dAsm,
    /// Bytecode of Shader Model 1 to 3
    D3dbc,
    /// Bytecode of Shader Model 4 to 5.1
    DxbcTpf,
    /// An effect without a container
    Fx,
    /// GLSL
    Glsl,
    /// The Metal Shading Language
    Msl,
}

/// How the data of an effect of Shader Model 4 or 5 ends its first word.
const FX_4_MARK: [u8; 2] = [0xff, 0xfe];

impl Source {
    fn of(bytes: &[u8]) -> Self {
        let has = |tag| Container::parse(bytes).is_ok_and(|container| container.find(tag).is_some());
        match bytes {
            [b'D', b'X', b'B', b'C', ..] if has(Tag::DXIL) => Self::DxbcDxil,
            [b'D', b'X', b'B', b'C', ..] if has(Tag::FX10) => Self::DxbcFx,
            [b'D', b'X', b'B', b'C', ..] => Self::DxbcTpf,
            [_, _, 0xfe | 0xff, 0xff, ..] => Self::D3dbc,
            [_, _, 0xff, 0xfe, ..] => Self::Fx,
            [0, 1, b'X', b'T', ..] => Self::Tx,
            _ => Self::Hlsl,
        }
    }

    /// The first is the default.
    fn products(self) -> &'static [Product] {
        use Product::*;
        match self {
            Self::Hlsl => &[DxbcTpf, D3dbc, Fx, SpirvBinary, SpirvText, D3dAsm, Glsl, Msl],
            Self::DxbcTpf | Self::D3dbc | Self::DxbcDxil | Self::Detected => {
                &[SpirvBinary, SpirvText, D3dAsm, Glsl, Msl]
            }
            Self::Fx | Self::DxbcFx | Self::Tx => &[D3dAsm],
        }
    }
}

fn formatting(flag: &str) -> Result<(String, bool)> {
    let name = flag.strip_prefix(['+', '-']).unwrap_or(flag);
    let is_known = ["colour", "indent", "offsets", "header", "raw-ids", "signatures"].contains(&name);
    ensure!(is_known, "there is no such formatting flag");
    Ok((name.into(), !flag.starts_with('-')))
}

fn name(value: impl ValueEnum) -> String {
    value.to_possible_value().unwrap_or_default().get_name().into()
}

fn table(title: &str, values: &[impl ValueEnum]) -> String {
    let mut text = format!("{title}:\n");
    for value in values.iter().filter_map(ValueEnum::to_possible_value).filter(|value| !value.is_hide_set()) {
        let _ = writeln!(text, "  {:12}  {}", value.get_name(), value.get_help().unwrap_or_default());
    }
    text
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
    let (bytes, content) = input::with(&arguments.file, |bytes| arguments.convert(bytes, options))?;
    products.depend_on(&arguments.file);
    products.depend_on_all(&sources);
    products.add(arguments.output, bytes, content);
    products.write(None)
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
            let output = dxshade::preprocess(input::text(bytes).as_bytes(), &options.hlsl)?;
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
        options.target = match product {
            Product::SpirvBinary => Target::Spirv,
            Product::SpirvText => Target::SpirvText,
            Product::Glsl => Target::Glsl,
            Product::Msl => Target::Msl,
            _ => Target::Bytecode,
        };
        let mut compiler = Compiler::new();
        let text = (source == Source::Hlsl).then(|| input::text(bytes));
        let result = compiler.compile(text.as_ref().map_or(bytes, |text| text.as_bytes()), &options);
        compiler.diagnostics().iter().for_each(show);
        ensure!(compiler.diagnostics().iter().all(|it| it.severity() != Severity::Error), "it does not compile");
        let code = result?.code;
        let code = match (product, Source::of(&code)) {
            _ if options.target != Target::Bytecode => code,
            (Product::D3dAsm, _) => return self.list(&code),
            (Product::Fx, Source::DxbcFx) => Container::parse(&code)?.chunks()[0].data.to_vec(),
            (_, made) if name(made) == name(product) => code,
            (_, made) => bail!("the profile {} gives {}, not {}", options.hlsl.profile, name(made), name(product)),
        };
        Ok((code, if options.target.is_binary() { Content::Binary } else { Content::Text }))
    }

    fn list(&self, code: &[u8]) -> Result<(Vec<u8>, Content)> {
        let flag = |name: &str| self.formatting.iter().rfind(|(flag, _)| flag == name).map(|&(_, is_on)| is_on);
        let mut options = ListingOptions::default();
        options.dialect = Dialect::Vkd3d;
        options.colour = flag("colour").unwrap_or(input::is_standard(&self.output) && output::wants_colour());
        options.indent = flag("indent").unwrap_or(true);
        options.signatures = flag("signatures").unwrap_or(false);
        // The library reads a later effect only in its container.
        let is_bare = code.get(2..4) == Some(&FX_4_MARK) && !dxshade::effect::is_effect(code);
        let wrapped = is_bare.then(|| container::build(&[(Tag::FX10, code)]));
        Ok((dxshade::disassemble(wrapped.as_deref().unwrap_or(code), &options)?.into(), Content::Text))
    }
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
