//! A fast Direct3D shader compiler.
