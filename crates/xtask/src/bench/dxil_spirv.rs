//! Calling `libdxil-spirv-c-shared` through its C interface, with its default bindings and its fast allocator.
#![allow(unsafe_code, reason = "the peer is a C library")]

use std::ffi::{c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::slice;

use anyhow::Result;
use libloading::Library;

type Object = *mut c_void;
type Log = extern "C" fn(Object, c_int, *const c_char);

#[repr(C)]
struct Compiled {
    data: *const u8,
    size: usize,
}

extern "C" fn say_nothing(_: Object, _: c_int, _: *const c_char) {}

pub(super) struct DxilSpirv {
    parse: unsafe extern "C" fn(*const u8, usize, &mut Object) -> c_int,
    free_blob: unsafe extern "C" fn(Object),
    create_converter: unsafe extern "C" fn(Object, &mut Object) -> c_int,
    free_converter: unsafe extern "C" fn(Object),
    run: unsafe extern "C" fn(Object) -> c_int,
    compiled: unsafe extern "C" fn(Object, &mut Compiled) -> c_int,
    reset_allocator: unsafe extern "C" fn(),
}

impl DxilSpirv {
    /// `library` must outlive it, and only this thread may use it.
    pub(super) fn new(library: &Library) -> Result<Self> {
        // SAFETY: the user vouches for the library, and the types are those of its header.
        unsafe {
            library.get::<unsafe extern "C" fn(Log, Object)>(b"dxil_spv_set_thread_log_callback")?(
                say_nothing,
                null_mut(),
            );
            library.get::<unsafe extern "C" fn()>(b"dxil_spv_begin_thread_allocator_context")?();
            Ok(Self {
                parse: *library.get(b"dxil_spv_parse_dxil_blob")?,
                free_blob: *library.get(b"dxil_spv_parsed_blob_free")?,
                create_converter: *library.get(b"dxil_spv_create_converter")?,
                free_converter: *library.get(b"dxil_spv_converter_free")?,
                run: *library.get(b"dxil_spv_converter_run")?,
                compiled: *library.get(b"dxil_spv_converter_get_compiled_spirv")?,
                reset_allocator: *library.get(b"dxil_spv_reset_thread_allocator_context")?,
            })
        }
    }

    /// Whether the shader is accepted.
    pub(super) fn translate(&self, shader: &[u8], receive: &mut dyn FnMut(&[u8])) -> bool {
        let mut blob = null_mut();
        let mut converter = null_mut();
        let mut output = Compiled { data: null(), size: 0 };
        // SAFETY: each object is used only once it is made, and all are freed before their allocator is reset.
        unsafe {
            if (self.parse)(shader.as_ptr(), shader.len(), &mut blob) == 0 {
                if (self.create_converter)(blob, &mut converter) == 0 {
                    if (self.run)(converter) == 0 && (self.compiled)(converter, &mut output) == 0 {
                        receive(slice::from_raw_parts(output.data, output.size));
                    }
                    (self.free_converter)(converter);
                }
                (self.free_blob)(blob);
            }
            (self.reset_allocator)();
        }
        output.size > 0
    }
}
