//! The switches of `fxc.exe`, defined once for parsing, help and the manual.

use std::path::{Path, PathBuf};

use dxshade::hlsl::FlowControl;
use dxshade::root_signature::Version;
use dxshade::{Options, Target};

use crate::hlsl;

/// Each field's long name is the switch.
#[derive(clap::Parser)]
#[command(name = "fxc", args_override_self = true, disable_help_flag = true, no_binary_name = true)]
#[command(rename_all = "verbatim")]
pub(crate) struct Switches {
    pub(super) input: Option<PathBuf>,
    /// The response files that held some of the switches.
    #[arg(skip)]
    pub(super) responses: Vec<PathBuf>,

    /// Print this
    #[arg(long)]
    pub(super) help: bool,
    /// Compile for this profile, such as ps_5_0, fx_4_0 or rootsig_1_1
    #[arg(long = "T", value_name = "profile")]
    pub(super) profile: Option<String>,
    /// The function to compile, or the macro of a root signature
    #[arg(long = "E", value_name = "name", default_value = "main")]
    pub(super) entry: String,
    /// Define a macro; its body is 1 unless one is given
    #[arg(long = "D", value_name = "name[=body]")]
    pub(super) defines: Vec<String>,
    /// Look for includes in this folder too
    #[arg(long = "I", value_name = "folder")]
    pub(super) folders: Vec<PathBuf>,
    /// Only preprocess, to this file
    #[arg(long = "P", value_name = "file")]
    pub(super) preprocessed: Option<PathBuf>,
    /// The input is bytecode, not source
    #[arg(long)]
    pub(super) dumpbin: bool,

    /// Write the bytecode
    #[arg(long = "Fo", value_name = "file")]
    pub(super) object: Option<PathBuf>,
    /// Write the bytecode as a C header
    #[arg(long = "Fh", value_name = "file")]
    pub(super) header: Option<PathBuf>,
    /// The name of the array in that header
    #[arg(long = "Vn", value_name = "name")]
    pub(super) variable: Option<String>,
    /// Write the listing
    #[arg(long = "Fc", value_name = "file")]
    pub(super) listing: Option<PathBuf>,
    /// Write the listing, and the bytecode in hexadecimal
    #[arg(long = "Fx", value_name = "file")]
    pub(super) hex_listing: Option<PathBuf>,
    /// Write warnings and errors here, not to standard error
    #[arg(long = "Fe", value_name = "file")]
    pub(super) log: Option<PathBuf>,
    /// Warn that no PDB is written
    #[arg(long = "Fd", value_name = "file")]
    pub(super) debug_database: Option<PathBuf>,
    /// Write which files the output depends on, for Make or Ninja; FXC has no such switch
    #[arg(long, value_name = "file")]
    pub(super) depfile: Option<PathBuf>,
    /// Do not print the program's name first
    #[arg(long)]
    pub(super) nologo: bool,

    /// Fail on any warning
    #[arg(long = "WX")]
    pub(super) warnings_are_errors: bool,
    /// Store matrices by rows
    #[arg(long = "Zpr")]
    pub(super) row_major: bool,
    /// Store matrices by columns, which is the default
    #[arg(long = "Zpc", conflicts_with = "row_major")]
    pub(super) column_major: bool,
    /// Accept Direct3D 9's texture functions and semantics
    #[arg(long = "Gec")]
    pub(super) backwards_compatible: bool,
    /// Refuse Direct3D 9's syntax
    #[arg(long = "Ges", conflicts_with = "backwards_compatible")]
    pub(super) strict: bool,
    /// Take no liberty with floating-point arithmetic
    #[arg(long = "Gis")]
    pub(super) ieee_strict: bool,
    /// Flatten branches
    #[arg(long = "Gfa")]
    pub(super) avoid_flow_control: bool,
    /// Keep branches and loops
    #[arg(long = "Gfp", conflicts_with = "avoid_flow_control")]
    pub(super) prefer_flow_control: bool,
    /// Unroll only the loops that must be
    #[arg(long = "Od")]
    pub(super) skip_optimization: bool,
    /// Compile a child effect, for a pool
    #[arg(long = "Gch")]
    pub(super) child_effect: bool,
    /// Let an effect's state blocks depend on its parameters
    #[arg(long = "Gdp")]
    pub(super) slow_effect: bool,
    /// Accept arrays of resources that have no bound
    #[arg(long)]
    pub(super) enable_unbounded_descriptor_tables: bool,

    /// Number the instructions of a listing
    #[arg(long = "Ni")]
    pub(super) numbers: bool,
    /// Show their offsets
    #[arg(long = "No")]
    pub(super) offsets: bool,
    /// Print their immediates in hexadecimal
    #[arg(long = "Lx")]
    pub(super) hexadecimal: bool,

    /// Remove reflection data
    #[arg(long = "Qstrip_reflect")]
    pub(super) strip_reflection: bool,
    /// Remove debug information
    #[arg(long = "Qstrip_debug")]
    pub(super) strip_debug: bool,
    /// Remove private data
    #[arg(long = "Qstrip_priv")]
    pub(super) strip_private: bool,
    /// Remove the root signature
    #[arg(long = "Qstrip_rootsignature")]
    pub(super) strip_root_signature: bool,
    /// Add this file as private data
    #[arg(long, value_name = "file")]
    pub(super) setprivate: Option<PathBuf>,
    /// Write the private data
    #[arg(long, value_name = "file")]
    pub(super) getprivate: Option<PathBuf>,
    /// Attach this root signature, if it binds all that the shader declares
    #[arg(long, value_name = "file")]
    pub(super) setrootsignature: Option<PathBuf>,
    /// Only check that it does
    #[arg(long, value_name = "file")]
    pub(super) verifyrootsignature: Option<PathBuf>,
    /// Make the shader's root signature the output
    #[arg(long)]
    pub(super) extractrootsignature: bool,
    /// Compile a shader's root signature as rootsig_1_0 or rootsig_1_1
    #[arg(long, value_name = "profile", value_parser = ["rootsig_1_0", "rootsig_1_1"])]
    pub(super) force_rootsig_ver: Option<String>,
}

/// These change only speed, debug information or what is printed.
pub(super) const IGNORED: [&str; 14] =
    ["O0", "O1", "O2", "O3", "Op", "Vd", "Vi", "Zi", "Zss", "Zsb", "Gpp", "Cc", "res_may_alias", "all_resources_bound"];

/// To ignore these would give the wrong output. Each says whether it takes a value.
pub(super) const REFUSED: [(&str, bool); 7] = [
    ("Fl", true),
    ("LD", false),
    ("compress", false),
    ("decompress", false),
    ("shtemplate", true),
    ("mergeUAVs", false),
    ("matchUAVs", false),
];

impl Switches {
    /// The input and the outputs, if there are both.
    pub(crate) fn paths(&self) -> Option<(&Path, Vec<PathBuf>)> {
        if self.prints_listing() {
            return None;
        }
        let others = [&self.preprocessed, &self.log, &self.depfile].into_iter().flatten();
        Some((self.input.as_deref()?, self.code_outputs().chain(others).cloned().collect()))
    }

    /// The outputs that are made from bytecode.
    pub(super) fn code_outputs(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.object, &self.header, &self.listing, &self.hex_listing, &self.getprivate].into_iter().flatten()
    }

    /// The files that the switches name for reading, beside the input.
    pub(super) fn other_inputs(&self) -> impl Iterator<Item = &PathBuf> {
        let parts = [&self.setprivate, &self.setrootsignature, &self.verifyrootsignature];
        self.responses.iter().chain(parts.into_iter().flatten())
    }

    /// As FXC does when it is asked for nothing else.
    pub(super) fn prints_listing(&self) -> bool {
        self.code_outputs().next().is_none() && self.preprocessed.is_none() && self.verifyrootsignature.is_none()
    }

    pub(super) fn options(&self) -> Options {
        let mut options = Options::default();
        options.target = Target::Bytecode;
        let hlsl = &mut options.hlsl;
        hlsl.profile = self.profile.as_deref().unwrap_or_default().to_ascii_lowercase();
        hlsl.entry.clone_from(&self.entry);
        hlsl.defines = self.defines.iter().map(|define| hlsl::define(define)).collect();
        hlsl.warnings_are_errors = self.warnings_are_errors;
        hlsl.row_major = self.row_major;
        hlsl.backwards_compatible = self.backwards_compatible;
        hlsl.skip_optimization = self.skip_optimization;
        hlsl.strict = self.strict;
        hlsl.ieee_strict = self.ieee_strict;
        hlsl.flow_control = match (self.avoid_flow_control, self.prefer_flow_control) {
            (true, _) => FlowControl::Avoid,
            (_, true) => FlowControl::Prefer,
            _ => FlowControl::Automatic,
        };
        hlsl.unbounded_tables = self.enable_unbounded_descriptor_tables;
        if self.force_rootsig_ver.as_deref() == Some("rootsig_1_0") {
            hlsl.root_signature_version = Version::V1_0;
        }
        hlsl.child_effect = self.child_effect;
        hlsl.slow_effect = self.slow_effect;
        options
    }
}
