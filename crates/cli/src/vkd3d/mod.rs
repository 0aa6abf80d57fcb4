//! The programs `vkd3d-compiler` and `vkd3d-dxbc`: their flags, defaults and outputs, for scripts that call them.

pub(crate) mod compiler;
pub(crate) mod dxbc;
mod types;
