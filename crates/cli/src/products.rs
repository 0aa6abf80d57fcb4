//! All that one job writes. A build system believes an output that is newer than its sources, so a job writes all of
//! them or none, and never over a file that it has read.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::depfile;
use crate::failure::usage;
use crate::include::Sources;
use crate::input::is_standard;
use crate::output::{self, Content};

#[derive(Default)]
pub(crate) struct Products {
    outputs: Vec<(PathBuf, Vec<u8>, Content)>,
    /// Each as it was named, and its one name.
    inputs: Vec<(PathBuf, PathBuf)>,
}

impl Products {
    pub(crate) fn add(&mut self, path: impl Into<PathBuf>, bytes: impl Into<Vec<u8>>, content: Content) {
        self.outputs.push((path.into(), bytes.into(), content));
    }

    pub(crate) fn forget_outputs(&mut self) {
        self.outputs.clear();
    }

    pub(crate) fn depend_on(&mut self, path: &Path) {
        self.inputs.extend(output::identity(path).map(|identity| (path.to_owned(), identity)));
    }

    pub(crate) fn depend_on_all(&mut self, sources: &Sources) {
        self.inputs.extend(sources.opened());
    }

    /// With a depfile, which names the first output and all the inputs.
    pub(crate) fn write(mut self, depfile: Option<&Path>) -> Result<()> {
        if let Some(path) = depfile {
            let target = self.outputs.iter().map(|(path, ..)| path).find(|path| !is_standard(path));
            let target = target.ok_or_else(|| usage("--depfile needs an output that is a file"))?;
            let rules = depfile::rules(target, self.inputs.iter().map(|(path, _)| path.as_path()))?;
            self.add(path, rules, Content::Text);
        }
        self.check_places()?;
        let staged = self.outputs.iter().map(|(path, bytes, content)| output::stage(path, bytes, *content));
        staged.collect::<Result<Vec<_>>>()?.into_iter().try_for_each(output::Staged::finish)
    }

    fn check_places(&self) -> Result<()> {
        if matches!(&self.outputs[..], [(only, ..)] if !only.exists()) {
            return Ok(());
        }
        let mut taken = Vec::new();
        for (path, ..) in &self.outputs {
            let Some(place) = output::place(path) else { continue };
            if self.inputs.iter().any(|(_, input)| *input == place) {
                return Err(output::replaces_input(path));
            }
            if taken.contains(&place) {
                return Err(usage(format_args!("two outputs would both be {}", path.display())));
            }
            taken.push(place);
        }
        Ok(())
    }
}
