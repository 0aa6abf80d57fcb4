//! The compiler functions of libvkd3d-utils, which are those of `d3dcompiler.dll`.
//!
//! They follow FXC where vkd3d departs from it: in flags, in the form of messages and in the dialect of listings.
//! Each takes its input as `data` and `size`, whose validity is the caller's promise.

/// Declares functions or their types in Windows's calling convention, which these have on every system.
macro_rules! winapi {
    (@$abi:literal $(type $name:ident = fn $arguments:tt -> $result:ty;)+) => {
        $(type $name = unsafe extern $abi fn $arguments -> $result;)+
    };
    (@$abi:literal $(
        $(#[$attribute:meta])*
        $visibility:vis fn $name:ident $(<$generic:ident: $bound:path>)? ($($argument:tt)*) -> $result:ty $body:block
    )+) => {$(
        $(#[$attribute])*
        #[allow(non_snake_case, clippy::too_many_arguments, reason = "the interface is Microsoft's")]
        $visibility extern $abi fn $name $(<$generic: $bound>)? ($($argument)*) -> $result $body
    )+};
    ($($items:tt)*) => {
        cfg_select! {
            target_arch = "x86_64" => { winapi!(@"win64" $($items)*); }
            target_arch = "x86" => { winapi!(@"stdcall" $($items)*); }
            _ => { winapi!(@"C" $($items)*); }
        }
    };
}

/// A table of methods, in the order of their interface.
macro_rules! methods {
    ($($method:expr),* $(,)?) => { &[$($crate::d3d::com::Method($method as *const ())),*] };
}

mod blob;
mod com;
mod compile;
mod parts;
mod reflection;
mod variables;

#[unsafe(no_mangle)]
extern "C" fn vkd3d_utils_set_log_callback(callback: crate::environment::LogCallback) {
    crate::environment::vkd3d_shader_set_log_callback(callback);
}
