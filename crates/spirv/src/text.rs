//! SPIR-V as text.

use dxshade_base::Result;
use rspirv::binary::Disassemble;

dxshade_base::errors! {
    Internal 5100 unreadable(cause: &dyn std::fmt::Display) "the SPIR-V that was written does not parse: {cause}";
}

/// The assembly form of what [`write`](crate::write) gave.
pub fn to_text(binary: &[u8]) -> Result<String> {
    let module = rspirv::dr::load_bytes(binary).map_err(|cause| unreadable(&cause))?;
    Ok(module.disassemble() + "\n")
}
