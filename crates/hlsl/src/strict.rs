//! `/Ges`, which refuses the syntax of Direct3D 9 at any profile. FXC tells it by the tokens alone.

use crate::diagnostics::{At, Log};
use crate::preprocess::Preprocessed;
use crate::token::{Keyword, Kind, Sign};

crate::diagnostics::messages! {
    Invalid X 3086 deprecated(syntax: &str) "`{syntax}` is Direct3D 9's syntax, which strict mode refuses";
}

const TYPES: [&str; 12] = [
    "sampler1D",
    "sampler2D",
    "sampler3D",
    "samplerCUBE",
    "texture",
    "texture1D",
    "texture2D",
    "texture3D",
    "textureCUBE",
    "pixelshader",
    "vertexshader",
    "stateblock",
];

pub(crate) fn check(Preprocessed { tokens, names, .. }: &Preprocessed, log: &mut Log) {
    for (index, pair) in (0..).zip(tokens.windows(2)) {
        let syntax = match (pair[0].kind, pair[1].kind) {
            (Kind::Sign(Sign::Equal), Kind::Sign(Sign::Less)) => "= <…>",
            (Kind::Keyword(Keyword::Compile | Keyword::SamplerState), _) => pair[0].text(names),
            (Kind::Object(_), _) if TYPES.contains(&pair[0].text(names)) => pair[0].text(names),
            _ => continue,
        };
        log.error(deprecated(At(index), syntax));
    }
}
