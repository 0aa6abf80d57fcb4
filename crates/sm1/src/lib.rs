//! Shader Model 1 to 3 bytecode, for dxshade.
