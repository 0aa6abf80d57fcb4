//! The DXBC container and its chunks, for dxshade.
