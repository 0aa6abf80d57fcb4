//! Checking GLSL with Khronos's reference compiler.

use std::fs;

use anyhow::Result;
use dxshade::Stage;

use crate::tools;

fn extension(stage: Stage) -> &'static str {
    match stage {
        Stage::Vertex => "vert",
        Stage::Hull => "tesc",
        Stage::Domain => "tese",
        Stage::Geometry => "geom",
        Stage::Pixel => "frag",
        _ => "comp",
    }
}

pub(crate) fn validate(texts: &[(Stage, &[u8])]) -> Result<Vec<Result<()>>> {
    let folder = tempfile::tempdir()?;
    let mut command = tools::command("glslangValidator");
    for (index, (stage, text)) in texts.iter().enumerate() {
        let name = format!("{index}.{}", extension(*stage));
        fs::write(folder.path().join(&name), text)?;
        command.arg(name);
    }
    // It prints each file's name, and then its errors.
    let mut current = None;
    tools::verdicts(command.current_dir(&folder), texts.len(), |line| {
        current = line.split_once('.').and_then(|(index, _)| index.parse().ok()).or(current);
        current.filter(|_| line.starts_with("ERROR"))
    })
}
