//! Translating shaders that no test runs to GLSL or MSL, and checking the text.

use std::collections::HashMap;

use anyhow::{Error, Result, anyhow};
use dxshade::{ErrorKind, Options, Output};
use rayon::prelude::*;

use crate::compiler::guarded;
use crate::report::Outcome;
use crate::target::{self, Target};

/// How many texts one process checks.
const BATCH: usize = 100;

/// Each shader is checked for the default and, in turn, for one of these.
const OTHER_GLSL: &[u32] = &[330, 400, 410, 420, 430, 440, 460, 300, 310, 320];

/// Extensions that only those other versions need, and that glslang 12 does not have.
const UNKNOWN_TO_GLSLANG: &[&str] = &["GL_EXT_clip_cull_distance", "GL_EXT_texture_shadow_lod : require"];

/// The code of the refusal that argument buffers cure.
const TOO_MANY_SLOTS: u16 = 5511;

fn refusal(error: &Error) -> Option<&dxshade::Error> {
    error.downcast_ref().filter(|error: &&dxshade::Error| error.kind() == ErrorKind::Unsupported)
}

/// The texts of a shader, each with what tells it from the others. Only the first may not be refused, unless the shader
/// is of Direct3D 9, which even WebGL must run.
fn translate(target: Target, bytecode: &[u8], turn: usize) -> Result<Vec<(String, Output)>> {
    let is_direct3d9 = !bytecode.starts_with(b"DXBC");
    let compile = |options: &Options| guarded(|| dxshade::compile(bytecode, options));
    let mut options = target.options();
    let first = match compile(&options) {
        Err(error) if refusal(&error).is_some_and(|it| it.code().number() == TOO_MANY_SLOTS) => {
            options.msl.argument_buffers = true;
            compile(&options)
        }
        first => first,
    };
    let mut texts =
        vec![(String::new(), first.map_err(|error| if is_direct3d9 { anyhow!("{error}") } else { error })?)];
    if target == Target::Glsl && is_direct3d9 {
        options.glsl.version = 300;
        texts.push(("for 300: ".into(), compile(&options).map_err(|error| anyhow!("for 300: {error}"))?));
    }
    options.glsl.version = OTHER_GLSL[turn % OTHER_GLSL.len()];
    options.msl.argument_buffers = true;
    options.msl.check_bounds = true;
    match compile(&options) {
        Ok(output) if UNKNOWN_TO_GLSLANG.iter().any(|it| String::from_utf8_lossy(&output.code).contains(it)) => {}
        Ok(output) if target == Target::Glsl => texts.push((format!("for {}: ", options.glsl.version), output)),
        Ok(output) => {
            texts.extend(turn.is_multiple_of(4).then(|| ("with argument buffers and checks: ".into(), output)))
        }
        Err(error) if refusal(&error).is_some() => {}
        Err(error) => return Err(error),
    }
    Ok(texts)
}

/// A shader that is refused for what the language lacks is skipped, and counted under that reason.
pub(super) fn check(target: Target, shaders: &[&[u8]]) -> Result<Vec<Outcome>> {
    let translated: Vec<_> =
        shaders.par_iter().map(|bytecode| translate(target, bytecode, bytecode.len() / 4)).collect();
    let mut texts: Vec<_> = translated.iter().flatten().flatten().map(|(_, it)| (it.stage, &it.code[..])).collect();
    // The first lines give the version, and a process is quickest with few of those.
    texts.sort_unstable_by_key(|&(_, text)| text);
    texts.dedup();
    let verdicts = texts.par_chunks(BATCH).map(|batch| target::validate_texts(target.options().target, batch));
    let verdicts: HashMap<_, _> =
        texts.iter().zip(verdicts.collect::<Result<Vec<_>>>()?.into_iter().flatten()).collect();
    let outcome = |texts: &Result<Vec<(String, Output)>>| match texts {
        Ok(texts) => {
            let fault = |(which, output): &(String, Output)| {
                verdicts[&(output.stage, &output.code[..])].as_ref().err().map(|error| format!("{which}{error}"))
            };
            texts.iter().find_map(fault).map_or(Outcome::Passed, Outcome::Failed)
        }
        Err(error) => match refusal(error) {
            Some(refusal) => Outcome::Skipped(refusal.message().into()),
            None => Outcome::Failed(format!("{error:#}")),
        },
    };
    Ok(translated.iter().map(outcome).collect())
}
