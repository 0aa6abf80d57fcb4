//! The intermediate representation of dxshade.
