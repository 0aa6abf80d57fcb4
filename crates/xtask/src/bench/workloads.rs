//! What is timed: a list of the corpus, and the work to do on each of its inputs.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::hlsl::Job;
use super::vkd3d::{Request, Source, Target};

pub(super) struct Workload {
    pub(super) name: &'static str,
    list: &'static str,
    pub(super) request: Request,
}

pub(super) const WORKLOADS: &[Workload] = &[
    Workload { name: "dxbc to SPIR-V", list: "dxbc", request: (Source::Dxbc, Target::Spirv) },
    Workload { name: "d3dbc to SPIR-V", list: "d3dbc", request: (Source::D3dbc, Target::Spirv) },
    Workload { name: "dxil to SPIR-V", list: "dxil", request: (Source::Dxil, Target::Spirv) },
    Workload { name: "hlsl-sm5 to bytecode", list: "hlsl-sm5", request: (Source::Hlsl, Target::Dxbc) },
    Workload { name: "hlsl-sm3 to bytecode", list: "hlsl-sm3", request: (Source::Hlsl, Target::D3dbc) },
    Workload { name: "dxbc to a listing", list: "dxbc", request: (Source::Dxbc, Target::Listing) },
    Workload { name: "d3dbc to a listing", list: "d3dbc", request: (Source::D3dbc, Target::Listing) },
    Workload { name: "dxbc scan", list: "dxbc", request: (Source::Dxbc, Target::Scan) },
    Workload { name: "d3dbc scan", list: "d3dbc", request: (Source::D3dbc, Target::Scan) },
    Workload { name: "dxbc to GLSL", list: "dxbc", request: (Source::Dxbc, Target::Glsl) },
    Workload { name: "dxbc to MSL", list: "dxbc", request: (Source::Dxbc, Target::Msl) },
];

impl Workload {
    /// Other work of our own to compare with, where the peers can do too little of this.
    pub(super) fn baseline(&self) -> Option<(&'static str, Request)> {
        let (source, target) = self.request;
        matches!(target, Target::Glsl | Target::Msl).then_some(("our SPIR-V", (source, Target::Spirv)))
    }

    pub(super) fn lines(&self, corpus: &Path) -> Result<Vec<String>> {
        let path = corpus.join("bench").join(self.list).with_extension("txt");
        let text = fs::read_to_string(&path).with_context(|| path.display().to_string())?;
        Ok(text.lines().map(str::to_owned).collect())
    }
}

pub(super) struct Input {
    pub(super) name: String,
    pub(super) bytes: Vec<u8>,
    /// For HLSL source.
    pub(super) job: Option<Job>,
}

impl Input {
    /// The input that a line of a list names.
    pub(super) fn read(corpus: &Path, line: &str) -> Result<Self> {
        let (name, columns) = line.split_once('\t').map_or((line, None), |(name, columns)| (name, Some(columns)));
        let path = corpus.join(name);
        let job = columns.map(|columns| Job::new(&path, columns)).transpose().with_context(|| line.to_owned())?;
        Ok(Self { name: name.to_owned(), bytes: fs::read(path).with_context(|| name.to_owned())?, job })
    }
}
