//! The DXBC container, and the chunks in it that are not code. Readers borrow from the input and trust none of its
//! counts or offsets; writers give the bytes that FXC gives.

mod checksum;
pub mod classes;
mod container;
pub mod ctab;
mod errors;
mod features;
mod fields;
mod format;
pub mod level9;
mod md5;
pub mod rdef;
pub mod root_signature;
pub mod signature;
mod statistics;
mod tag;
mod writer;

pub use checksum::{Checksum, ChecksumForm};
pub use container::{Chunk, Container, sign, write_container, write_container_as};
pub use features::Features;
pub use format::Format;
pub use statistics::Statistics;
pub use tag::Tag;
pub use writer::Writer;
