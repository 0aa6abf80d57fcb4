//! What a runtime tells us about its pipeline and its device. The `dxshade` crate exports these types as they are,
//! so they are public API: add to them, but never change them.

mod bindings;
mod device;
mod direct3d9;
mod linking;
mod parameters;

pub use bindings::*;
pub use device::*;
pub use direct3d9::*;
pub use linking::*;
pub use parameters::*;

/// Declares structs of options. Each can grow, has the defaults written after its fields, and reads from JSON in
/// which any field may be missing and none may be unknown.
#[macro_export]
macro_rules! option_structs {
    ($(
        $(#[$attribute:meta])*
        pub struct $name:ident {
            $($(#[$field_attribute:meta])* pub $field:ident: $type:ty $(= $default:expr)?,)*
        }
    )*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "serde", serde(default, deny_unknown_fields))]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_attribute])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $crate::option_structs!(@default $($default)?),)* }
            }
        }
    )*};
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
}

/// Declares enumerations of options, which can grow, and are written in snake case in JSON.
#[macro_export]
macro_rules! option_enums {
    ($($(#[$attribute:meta])* pub enum $name:ident $variants:tt)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $(#[$attribute])*
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
        #[non_exhaustive]
        pub enum $name $variants
    )*};
}
