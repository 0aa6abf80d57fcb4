//! The SPIR-V writer of dxshade.
