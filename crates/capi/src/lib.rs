//! dxshade for programs that were written against libvkd3d-shader or `D3DCompile`.
//!
//! All of it rests on the public Rust API. [`ffi`] wraps C's pointers in types whose validity the ABI promises, so that
//! most functions here are safe code. [`abi`] has the structures, which `include/vkd3d_shader.h` documents.

mod abi;
mod compile;
mod container;
mod d3d;
mod environment;
mod ffi;
mod include;
mod messages;
mod request;
mod root_signature;
mod scan;
mod signature;
mod translate;
