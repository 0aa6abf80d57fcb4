//! The dxshade command.

fn main() {}
