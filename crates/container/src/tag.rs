//! The tags of chunks, and what each known one holds.

use std::fmt;
use std::str::FromStr;

use dxshade_base::{Error, Result};

use crate::errors;

/// The four characters that name a chunk.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Tag(pub [u8; 4]);

macro_rules! tags {
    ($($name:ident $text:literal $description:literal,)*) => {
        impl Tag {
            $(#[doc = concat!("`", $text, "`: ", $description, ".")]
            pub const $name: Self = Self(*$text.as_bytes().first_chunk().unwrap());)*

            /// What a chunk with this tag holds, if the tag is known.
            pub fn description(self) -> Option<&'static str> {
                match self {
                    $(Self::$name => Some($description),)*
                    _ => None,
                }
            }

            /// What messages call the chunk.
            pub(crate) fn subject(self) -> &'static str {
                match self {
                    $(Self::$name => concat!("the ", $text, " chunk"),)*
                    _ => "the chunk",
                }
            }
        }
    };
}

tags! {
    SHDR "SHDR" "Shader Model 4.0 code",
    SHEX "SHEX" "Shader Model 4.1-5.1 code",
    DXIL "DXIL" "DXIL code",
    AON9 "Aon9" "feature level 9 code",
    XNAS "XNAS" "Xbox 360 code",
    XNAP "XNAP" "Xbox 360 prepass code",
    ISGN "ISGN" "input signature",
    ISG1 "ISG1" "input signature, with precisions",
    OSGN "OSGN" "output signature",
    OSG5 "OSG5" "output signature, with streams",
    OSG1 "OSG1" "output signature, with streams and precisions",
    PCSG "PCSG" "patch constant signature",
    PSG1 "PSG1" "patch constant signature, with precisions",
    RDEF "RDEF" "resources and constant buffers",
    STAT "STAT" "statistics",
    SFI0 "SFI0" "required features",
    IFCE "IFCE" "classes and interface slots",
    RTS0 "RTS0" "root signature",
    PRIV "PRIV" "private data",
    SDBG "SDBG" "debug information",
    SPDB "SPDB" "debug information, as a PDB",
    ILDB "ILDB" "DXIL code with debug information",
    ILDN "ILDN" "name of the debug file",
    SRCI "SRCI" "source code",
    PDBI "PDBI" "description of the debug file",
    HASH "HASH" "shader hash",
    PSV0 "PSV0" "pipeline state validation",
    RDAT "RDAT" "library runtime data",
    VERS "VERS" "compiler version",
    LIBF "LIBF" "library function",
    LIBH "LIBH" "library header",
    FX10 "FX10" "effect",
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.escape_ascii().to_string())
    }
}

impl fmt::Debug for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Tag {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.as_bytes().try_into() {
            Ok(letters) if text.is_ascii() => Ok(Self(letters)),
            _ => Err(errors::bad_tag(text)),
        }
    }
}
