//! From flags and a JSON file to [`Options`].
//!
//! A flag is only a short way to set one entry of the JSON, and `--set` reaches any entry. So the library's types are
//! the one list of options, and its errors name the entry for flags and files alike.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use dxshade::{Capture, Options, Target};
use serde_json::{Value, json};

use crate::failure::usage;
use crate::input;
use crate::paths::has_extension;

const TARGETS: [&str; 6] = ["spirv", "spirv-text", "glsl", "msl", "bytecode", "ir"];
const ENVIRONMENTS: [&str; 5] = ["vulkan1.0", "vulkan1.1", "vulkan1.2", "vulkan1.3", "opengl4.5"];
const GLSL_VERSIONS: [&str; 14] =
    ["330", "400", "410", "420", "430", "440", "450", "460", "300es", "310es", "320es", "300", "310", "320"];

/// Bounds the depth of the JSON that `--set` builds. No option lies deeper.
const MAX_KEY_PARTS: usize = 16;

/// The register letters of `--shift`, and the kinds of binding that they stand for.
const SHIFT_KINDS: [(&str, &str); 5] =
    [("b", "constant_buffer"), ("s", "sampler"), ("t", "srv"), ("u", "uav"), ("c", "uav_counter")];

#[derive(clap::Args)]
pub(crate) struct OptionFlags {
    /// What to produce [default: what OUT's extension says; else glsl with --glsl-version, bytecode with -T, or spirv]
    #[arg(long, value_parser = TARGETS)]
    target: Option<String>,
    /// The API that will consume the SPIR-V [default: vulkan1.1]
    #[arg(long, value_parser = ENVIRONMENTS)]
    target_env: Option<String>,
    /// The version of GLSL: 330 to 460, or 300es, 310es or 320es [default: 450]
    #[arg(long, value_name = "VERSION", value_parser = GLSL_VERSIONS, hide_possible_values = true)]
    glsl_version: Option<String>,
    /// Accept a container whose checksum is wrong
    #[arg(long)]
    ignore_checksum: bool,
    /// Name the output's variables
    #[arg(long)]
    debug_names: bool,
    /// Bind b, s, t or u registers, or counters (c), at N plus their number, with their space as the set
    #[arg(long, value_name = "LETTER=N[,SPACE]", value_parser = shift)]
    shift: Vec<Value>,
    /// Read options from a JSON file; flags override it
    #[arg(long, value_name = "FILE")]
    options: Option<PathBuf>,
    /// Set any entry of the options file, such as device.discard=kill
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, Value)>,
    /// Also save each input, its options and its output here, under the input's hash
    #[arg(long, value_name = "DIR", env = "DXSHADE_CAPTURE")]
    capture: Option<std::ffi::OsString>,
}

/// An entry of the JSON, and its value if a flag gives it one.
pub(crate) type Entry = (&'static str, Option<Value>);

/// The entry of a flag that has no value.
pub(crate) fn switch(key: &'static str, is_on: bool) -> Entry {
    (key, is_on.then_some(json!(true)))
}

impl OptionFlags {
    /// `others` are those of the command's other flags. Unless the target is given, `output` may tell it.
    pub(crate) fn to_options(&self, others: &[Entry], output: Option<&Path>) -> Result<Options> {
        let tree = self.tree(others).map_err(usage)?;
        let mut options: Options = serde_path_to_error::deserialize(&tree).map_err(usage)?;
        if tree.get("target").is_none() {
            options.target = output.and_then(target_of).unwrap_or(self.implied_target(&options));
        }
        if let Some(folder) = self.capture.as_deref().filter(|folder| !folder.is_empty()) {
            let capture = Capture::to_folder(folder).with_context(|| format!("cannot capture to {}", folder.display()));
            options.capture = Some(capture?);
        }
        Ok(options)
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        self.options.as_deref()
    }

    fn implied_target(&self, options: &Options) -> Target {
        if self.glsl_version.is_some() {
            Target::Glsl
        } else if options.hlsl.profile.is_empty() {
            Target::Spirv
        } else {
            Target::Bytecode
        }
    }

    /// The JSON of the options: the file, changed by the flags and then by `--set`.
    fn tree(&self, others: &[Entry]) -> Result<Value> {
        let mut tree = self.options.as_deref().map_or(Ok(json!({})), read_file)?;
        let own = [
            ("target", self.target.as_ref().map(|target| json!(target.replace('-', "_")))),
            ("spirv.environment", self.target_env.as_ref().map(|name| json!(name))),
            ("glsl.version", self.glsl_version.as_ref().and_then(|name| name.trim_end_matches("es").parse().ok())),
            switch("ignore_checksum", self.ignore_checksum),
            switch("debug_names", self.debug_names),
            ("bindings.shifts", (!self.shift.is_empty()).then(|| json!(self.shift))),
        ];
        let flags = own.iter().chain(others).filter_map(|(key, value)| Some((*key, value.as_ref()?)));
        for (key, value) in flags.chain(self.set.iter().map(|(key, value)| (key.as_str(), value))) {
            let entry = key.split('.').try_fold(&mut tree, child).with_context(|| key.to_owned())?;
            *entry = value.clone();
        }
        Ok(tree)
    }
}

/// The target whose files have the extension of this one.
fn target_of(output: &Path) -> Option<Target> {
    [Target::Spirv, Target::SpirvText, Target::Glsl, Target::Msl, Target::Bytecode, Target::Ir]
        .into_iter()
        .find(|target| has_extension(output, &[target.extension()]))
}

fn read_file(path: &Path) -> Result<Value> {
    input::with(path, |bytes| {
        let text = input::text(bytes);
        let tree = Value::Object(serde_json::from_str(&text).context("it is not a JSON object")?);
        // From the text a wrong entry has its line. But where a parameter or a name has the wrong shape, only the tree
        // says what was expected.
        let from_text = serde_path_to_error::deserialize::<_, Options>(&mut serde_json::Deserializer::from_str(&text));
        if let Err(error) = from_text
            && error.inner().is_data()
        {
            return Err(error.into());
        }
        serde_path_to_error::deserialize::<_, Options>(&tree)?;
        Ok(tree)
    })
}

/// An entry of an object, or an item of a list if `part` is a number. It is added if it is missing.
fn child<'a>(parent: &'a mut Value, part: &str) -> Result<&'a mut Value> {
    let index = part.parse::<usize>().ok();
    if parent.is_null() {
        *parent = if index.is_some() { json!([]) } else { json!({}) };
    }
    match (parent, index) {
        (Value::Object(entries), _) => Ok(entries.entry(part).or_insert(Value::Null)),
        (Value::Array(items), Some(index)) => {
            if index == items.len() {
                items.push(Value::Null);
            }
            let next = items.len();
            items.get_mut(index).ok_or_else(|| anyhow!("item {next} must be set before item {index}"))
        }
        (other, _) => bail!("{other} has no entry `{part}`"),
    }
}

/// A value that is not JSON is a string, so that names need no quotes.
fn assignment(text: &str) -> Result<(String, Value)> {
    let is_key = |key: &str| key.split('.').count() <= MAX_KEY_PARTS;
    let (key, value) = text.split_once('=').filter(|(key, _)| is_key(key)).context("expected KEY=VALUE")?;
    let value = match serde_json::from_str(value) {
        Err(_) if !value.starts_with(['{', '[', '"']) => json!(value),
        parsed => parsed?,
    };
    Ok((key.to_owned(), value))
}

fn shift(text: &str) -> Result<Value> {
    let (letter, numbers) = text.split_once('=').context("expected a form such as t=16")?;
    let (_, kind) = SHIFT_KINDS.iter().find(|row| row.0 == letter).context("the letter must be b, s, t, u or c")?;
    let (shift, space): (u32, Option<u32>) = match numbers.split_once(',') {
        Some((shift, space)) => (shift.parse()?, Some(space.parse()?)),
        None => (numbers.parse()?, None),
    };
    Ok(json!({ "kind": kind, "shift": shift, "space": space }))
}
