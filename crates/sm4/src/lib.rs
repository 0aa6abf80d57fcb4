//! Shader Model 4 to 5.1 bytecode, for dxshade.
