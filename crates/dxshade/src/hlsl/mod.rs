//! HLSL source: its options, its includes and its messages.

mod back_end;
mod reader;
pub(crate) mod settings;

use std::fmt;
use std::sync::Arc;

use dxshade_container::root_signature::Version;
use dxshade_hlsl::FrontEnd;
pub use dxshade_hlsl::{Diagnostic, Include, IncludeRequest, IncludedFile, Severity};
use dxshade_ir::{option_enums, option_structs};

pub(crate) use self::back_end::Route;
pub(crate) use self::reader::Reader;
use crate::Result;

option_structs! {
    /// How to read HLSL. The switches of FXC are given in brackets.
    pub struct Hlsl {
        /// Such as `ps_5_0` or `fx_4_0` (`/T`). The input is HLSL if this is not empty.
        pub profile: String,
        /// The function to compile, or the macro of a root signature (`/E`).
        pub entry: String = "main".into(),
        /// What messages and `__FILE__` call the input, and where its includes are looked for first.
        pub name: String,
        /// Macros, each with its body (`/D`).
        pub defines: Vec<(String, String)>,
        /// Finds included files. Without it, `#include` is an error.
        #[cfg_attr(feature = "serde", serde(skip))]
        pub includes: Option<Includes>,
        /// Fails on any warning (`/WX`).
        pub warnings_are_errors: bool,
        /// Stores matrices by rows unless the source says otherwise (`/Zpr`).
        pub row_major: bool,
        /// Accepts Direct3D 9's texture functions and semantics, and writes to uniforms (`/Gec`).
        pub backwards_compatible: bool,
        /// Accepts writes to uniforms, without the rest of `backwards_compatible`.
        pub writable_uniforms: bool,
        /// Refuses Direct3D 9's sampler and texture types and its effect syntax (`/Ges`).
        pub strict: bool,
        /// Takes no liberty with floating-point arithmetic (`/Gis`).
        pub ieee_strict: bool,
        /// What to do with branches and loops that have no attribute.
        pub flow_control: FlowControl,
        /// Unrolls a loop only if it must be, and says so in the bytecode (`/Od`). The code is optimised all the same.
        pub skip_optimization: bool,
        /// Leaves the source's names out of SPIR-V, unless `debug_names` asks for them. A constant buffer is then an
        /// array of rows.
        pub strip_names: bool,
        /// Accepts arrays of resources that have no bound (`/enable_unbounded_descriptor_tables`).
        pub unbounded_tables: bool,
        /// The version of a shader's `[RootSignature]` (`/force_rootsig_ver`). The default is 1.1.
        pub root_signature_version: Version,
        /// Compiles an `fx_4` effect for a pool, which holds what is `shared` (`/Gch`).
        pub child_effect: bool,
        /// Lets an effect's state blocks depend on its parameters (`/Gdp`).
        pub slow_effect: bool,
        /// Keeps the buffers of an `fx_4` effect that have no variable, as `d3dcompiler_39` and earlier did.
        pub keep_empty_buffers: bool,
    }
}

option_enums! {
    /// What to do with branches and loops that have no attribute.
    #[derive(Default)]
    pub enum FlowControl {
        /// Whatever costs least.
        #[default]
        Automatic,
        /// Flatten branches (`/Gfa`).
        Avoid,
        /// Keep branches and loops (`/Gfp`).
        Prefer,
    }
}

/// An [`Include`] that options can hold.
///
/// ```
/// use dxshade::hlsl::{Hlsl, IncludeRequest, IncludedFile, Includes};
///
/// let mut options = Hlsl::default();
/// options.includes = Some(Includes::new(|file: &IncludeRequest| Ok(IncludedFile::new(file.name, "#define N 4"))));
/// let output = dxshade::preprocess(b"#include <sizes.h>\nfloat weights[N];", &options)?;
/// assert!(output.text.ends_with("float weights[4];\n"));
/// # Ok::<(), dxshade::Error>(())
/// ```
#[derive(Clone)]
pub struct Includes(Arc<dyn Include + Send + Sync>);

impl Includes {
    /// It is called on the thread that compiles.
    pub fn new(include: impl Include + Send + Sync + 'static) -> Self {
        Self(Arc::new(include))
    }
}

impl fmt::Debug for Includes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Includes")
    }
}

impl PartialEq for Includes {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

/// Source with its directives carried out and its macros expanded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Preprocessed {
    /// It keeps its places by `#line`, and the pragmas that later steps need.
    pub text: String,
    /// Its warnings and notes.
    pub diagnostics: Vec<Diagnostic>,
}

/// Preprocesses HLSL. As with FXC, a malformed directive is only a warning here.
pub fn preprocess(source: &[u8], options: &Hlsl) -> Result<Preprocessed> {
    let mut reader = Reader::default();
    let text = reader.run(source, options, FrontEnd::preprocess)?;
    Ok(Preprocessed { text, diagnostics: reader.diagnostics })
}
