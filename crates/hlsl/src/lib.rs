//! The HLSL front end of dxshade.
