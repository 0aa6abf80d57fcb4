//! All that one job writes. A build system believes an output that is newer than its sources, so a job writes all of
//! them or none, and never over a file that it has read.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::failure::usage;
use crate::include::Sources;
use crate::output::{self, Content, Staged};
use crate::{depfile, paths};

#[derive(Default)]
pub(crate) struct Products {
    outputs: Vec<Product>,
    inputs: Vec<Dependency>,
}

struct Product {
    path: PathBuf,
    bytes: Vec<u8>,
    content: Content,
}

/// A regular file that a job has read.
pub(crate) struct Dependency {
    /// As the user or the source spelled it.
    pub(crate) path: PathBuf,
    pub(crate) canonical: PathBuf,
}

impl Products {
    pub(crate) fn add(&mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>, content: Content) {
        self.outputs.push(Product { path: path.into(), bytes: bytes.into(), content });
    }

    pub(crate) fn forget_outputs(&mut self) {
        self.outputs.clear();
    }

    pub(crate) fn depend_on(&mut self, path: &Path) {
        if let Some(canonical) = paths::canonical(path) {
            self.inputs.push(Dependency { path: path.to_owned(), canonical });
        }
    }

    pub(crate) fn depend_on_all(&mut self, sources: &Sources) {
        self.inputs.extend(sources.dependencies());
    }

    /// Adds a depfile, which names the first output and all the inputs so far.
    pub(crate) fn add_depfile(&mut self, path: &Path) -> Result<()> {
        let target = self.outputs.iter().find(|output| !paths::is_stdout(&output.path));
        let target = target.ok_or_else(|| usage("--depfile needs an output that is a file"))?;
        let rules = depfile::rules(&target.path, self.inputs.iter().map(|input| input.path.as_path()))?;
        self.add(path, rules, Content::Text);
        Ok(())
    }

    pub(crate) fn write(self) -> Result<()> {
        self.check_paths()?;
        let staged = self.outputs.iter().map(|output| output::stage(&output.path, &output.bytes, output.content));
        let staged: Vec<Staged<'_>> = staged.collect::<Result<_>>()?;
        // A stream can still fail, so no file is replaced until the streams have taken their part.
        let (streams, files): (Vec<_>, Vec<_>) = staged.into_iter().partition(Staged::is_stream);
        streams.into_iter().chain(files).try_for_each(Staged::finish)
    }

    fn check_paths(&self) -> Result<()> {
        // The usual job, with one new file, needs no look at the file system's links.
        if matches!(&self.outputs[..], [only] if !only.path.exists()) {
            return Ok(());
        }
        let mut taken = HashSet::new();
        for Product { path, .. } in &self.outputs {
            let Some(canonical) = paths::canonical_output(path) else { continue };
            if self.inputs.iter().any(|input| input.canonical == canonical) {
                return Err(paths::replaces_input(path));
            }
            if !taken.insert(canonical) {
                return Err(usage(format_args!("two outputs would both be {}", path.display())));
            }
        }
        Ok(())
    }
}
