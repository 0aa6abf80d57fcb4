//! A suite on disk: its `.shader_test` files and, in `reference/`, what Microsoft's compilers made of their HLSL.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use dxshade::Model;
use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};

use crate::script::{self, Section, Shader, Source};

pub(crate) struct Suite {
    pub folder: PathBuf,
    /// The folder's own name, by which the list of known failures knows it.
    pub name: String,
}

pub(crate) struct TestFile {
    pub sections: Vec<Section>,
    pub references: References,
}

impl Suite {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let folder = folder.canonicalize().with_context(|| format!("cannot open {}", folder.display()))?;
        Ok(Self { name: folder.file_name().unwrap_or_default().to_string_lossy().into(), folder })
    }

    fn scripts(&self) -> PathBuf {
        Some(self.folder.join("tests")).filter(|inner| inner.is_dir()).unwrap_or_else(|| self.folder.clone())
    }

    /// The files, less their ending, that the filters let through.
    pub(crate) fn names(&self, filters: &[String]) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in fs::read_dir(self.scripts())? {
            names.extend(entry?.file_name().to_string_lossy().strip_suffix(".shader_test").map(String::from));
        }
        names.retain(|name| matches(name, filters));
        ensure!(!names.is_empty(), "{} has no matching .shader_test file", self.folder.display());
        names.sort();
        Ok(names)
    }

    pub(crate) fn reference_path(&self, name: &str) -> PathBuf {
        self.folder.join("reference").join(format!("{name}.json"))
    }

    pub(crate) fn load(&self, name: &str) -> Result<TestFile> {
        let path = self.scripts().join(format!("{name}.shader_test"));
        let sections = fs::read_to_string(&path).map_err(Into::into).and_then(|text| script::parse(&text));
        let mut references = References::load(&self.reference_path(name))?;
        references.0.extend(References::load(&self.reference_path("_defaults"))?.0);
        Ok(TestFile { sections: sections.with_context(|| path.display().to_string())?, references })
    }
}

/// Whether `name` contains one of the filters, or there is none.
pub(crate) fn matches(name: &str, filters: &[String]) -> bool {
    filters.is_empty() || filters.iter().any(|filter| name.contains(filter))
}

/// The model and the compiler options under which HLSL is compiled.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Dialect {
    pub model: Model,
    pub options: Vec<String>,
}

impl Dialect {
    pub(crate) fn has(&self, option: &str) -> bool {
        let is_ignored = option == "backcompat" && self.model >= Model::new(5, 1);
        self.options.iter().any(|given| given == option) && !is_ignored
    }

    pub(crate) fn profile(&self, shader: &Shader) -> String {
        let prefix = if let Source::Effect(_) = shader.source { "fx" } else { shader.stage.name() };
        format!("{prefix}_{}_{}", self.model.major, self.model.minor)
    }
}

/// One run of Microsoft's compiler.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct Compile {
    pub model: String,
    pub options: Vec<String>,
    pub accepted: bool,
    /// In base64.
    pub bytecode: String,
}

impl Compile {
    pub(crate) fn dialect(&self) -> Option<Dialect> {
        Some(Dialect { model: script::parse_model(&self.model).ok()?, options: self.options.clone() })
    }

    pub(crate) fn bytes(&self) -> Result<Vec<u8>> {
        ensure!(self.accepted, "Microsoft's compiler rejects it at {}", self.model);
        Ok(BASE64_STANDARD.decode(&self.bytecode)?)
    }
}

#[derive(Debug, Default, Deserialize, Serialize)]
pub(crate) struct Compiles {
    pub compiles: Vec<Compile>,
}

/// Compiles by the line of a section's header or, so that they cannot outlive an edit, by the section's [`digest`].
#[derive(Debug, Default, Deserialize, Serialize)]
pub(crate) struct References(pub BTreeMap<String, Compiles>);

impl References {
    /// A file with no HLSL needs no references.
    fn load(path: &Path) -> Result<Self> {
        let text = if path.exists() { fs::read(path)? } else { b"{}".into() };
        serde_json::from_slice(&text).with_context(|| path.display().to_string())
    }

    pub(crate) fn of(&self, shader: &Shader) -> &[Compile] {
        let entry = self.0.get(&shader.line.to_string()).or_else(|| self.0.get(&digest(shader)?));
        entry.map_or(&[], |entry| &entry.compiles)
    }

    pub(crate) fn find(&self, shader: &Shader, dialect: &Dialect) -> Option<&Compile> {
        self.of(shader).iter().find(|compile| compile.dialect().as_ref() == Some(dialect))
    }
}

/// Names a section of HLSL by its stage and its text.
pub(crate) fn digest(shader: &Shader) -> Option<String> {
    let Source::Hlsl(source) = &shader.source else { return None };
    Some(format!("{}-{:032x}", shader.stage, u128::from_be_bytes(Md5::digest(source).into())))
}
