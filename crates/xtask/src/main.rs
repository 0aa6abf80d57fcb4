//! Test and benchmark tasks for dxshade.

fn main() {}
