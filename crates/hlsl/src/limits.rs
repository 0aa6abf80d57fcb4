//! Limits on HLSL source. Each is far above what real shaders bring; those on depth keep a compile inside 1 MiB of
//! stack.

/// Errors that one compile reports.
pub(crate) const ERRORS: usize = 100;

/// Warnings that one compile reports.
pub(crate) const WARNINGS: usize = 1000;

/// Files that include one another.
pub(crate) const INCLUDE_DEPTH: usize = 200;

/// `#include` directives carried out.
pub(crate) const INCLUDES: usize = 20_000;

/// Tokens that are read from files or made by macros.
pub(crate) const TOKENS: usize = 2_500_000;

/// Bytes of text that `#` and `##` make.
pub(crate) const PASTED_BYTES: usize = 64 << 20;

/// Brackets, operators, statements, declarations or macro arguments inside one another. `a + b + …` does not nest.
pub(crate) const NESTING: usize = 256;

/// The same, through inlined calls.
pub(crate) const INLINED_NESTING: usize = 512;

/// Arrays and structures inside one another.
pub(crate) const TYPE_NESTING: u8 = 64;

/// Scalars and objects in one type.
pub(crate) const COMPONENTS: u64 = 1 << 22;

/// Expressions and their components that are lowered, counting every inlined call and unrolled iteration.
pub(crate) const WORK: usize = 16_000_000;
