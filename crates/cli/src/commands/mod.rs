//! One file for each subcommand: its flags, and its `run`.

pub(crate) mod assemble;
pub(crate) mod batch;
pub(crate) mod compile;
pub(crate) mod container;
pub(crate) mod disassemble;
pub(crate) mod extras;
pub(crate) mod preprocess;
pub(crate) mod reflect;
pub(crate) mod root_signature;
pub(crate) mod validate;
