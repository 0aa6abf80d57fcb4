//! The intermediate representation of dxshade.

pub mod options;
