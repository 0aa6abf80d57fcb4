//! Limits on input that more than one crate enforces. Each is above what Direct3D itself accepts or users bring.

/// Bytes of one input.
pub const INPUT_BYTES: usize = 256 << 20;

/// Instructions of one module, after inlining and unrolling.
pub const IR_INSTRUCTIONS: usize = 4_000_000;

/// Regions of control flow inside one another, inlined calls included. Direct3D allows 64, and 32 calls.
pub const NESTING: usize = 1000;

/// Structures inside one another in reflection data.
pub const TYPE_NESTING: usize = 64;
