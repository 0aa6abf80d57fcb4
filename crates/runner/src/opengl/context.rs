//! An OpenGL context with no window.

use std::ffi::{CStr, c_char, c_void};
use std::marker::PhantomData;
use std::ops::Deref;
use std::ptr::null;

use anyhow::{Result, anyhow, ensure};
use glow::HasContext;
use libloading::Library;

type Pointer = *const c_void;

const PLATFORM_SURFACELESS: u32 = 0x31dd;
const OPENGL_API: u32 = 0x30a2;
/// Major version 4, minor version 5, robust access, and the end of the list.
const ATTRIBUTES: [i32; 7] = [0x3098, 4, 0x30fb, 5, 0x31b2, 1, 0x3038];

pub(super) struct Context {
    gl: glow::Context,
    /// What `glow` does not wrap.
    pub sample_mask: unsafe extern "system" fn(u32, u32),
    pub tex_sub_image_1d: unsafe extern "system" fn(u32, i32, i32, i32, u32, u32, *const u8),
    pub tex_storage_3d_multisample: unsafe extern "system" fn(u32, i32, u32, i32, i32, i32, u8),
    /// The context is current on one thread only.
    _thread: PhantomData<Pointer>,
}

impl Context {
    pub(super) unsafe fn open() -> Result<Self> {
        // The driver's threads outlive the context, so the library stays.
        let egl: &Library = Box::leak(Box::new(Library::new("libEGL.so.1")?));
        let find = *egl.get::<unsafe extern "system" fn(*const c_char) -> Pointer>(b"eglGetProcAddress")?;
        let get_display =
            egl.get::<unsafe extern "system" fn(u32, Pointer, Pointer) -> Pointer>(b"eglGetPlatformDisplay")?;
        let initialize = egl.get::<unsafe extern "system" fn(Pointer, Pointer, Pointer) -> u32>(b"eglInitialize")?;
        let bind_api = egl.get::<unsafe extern "system" fn(u32) -> u32>(b"eglBindAPI")?;
        let create = egl
            .get::<unsafe extern "system" fn(Pointer, Pointer, Pointer, *const i32) -> Pointer>(b"eglCreateContext")?;
        let make_current =
            egl.get::<unsafe extern "system" fn(Pointer, Pointer, Pointer, Pointer) -> u32>(b"eglMakeCurrent")?;

        let display = get_display(PLATFORM_SURFACELESS, null(), null());
        ensure!(initialize(display, null(), null()) != 0 && bind_api(OPENGL_API) != 0, "EGL has no surfaceless OpenGL");
        let context = create(display, null(), null(), ATTRIBUTES.as_ptr());
        ensure!(!context.is_null() && make_current(display, null(), null(), context) != 0, "EGL has no OpenGL 4.5");

        let gl = glow::Context::from_loader_function_cstr(|name| find(name.as_ptr()));
        gl.bind_vertex_array(Some(gl.create_vertex_array().map_err(|why| anyhow!(why))?));
        for state in [glow::TEXTURE_CUBE_MAP_SEAMLESS, glow::PROGRAM_POINT_SIZE, glow::SAMPLE_MASK] {
            gl.enable(state);
        }
        [glow::PACK_ALIGNMENT, glow::UNPACK_ALIGNMENT].into_iter().for_each(|rows| gl.pixel_store_i32(rows, 1));
        function::<unsafe extern "system" fn(u32)>(find, c"glProvokingVertex")?(glow::FIRST_VERTEX_CONVENTION);
        let point_parameter = function::<unsafe extern "system" fn(u32, u32)>(find, c"glPointParameteri")?;
        point_parameter(glow::POINT_SPRITE_COORD_ORIGIN, glow::LOWER_LEFT);
        Ok(Self {
            gl,
            sample_mask: function(find, c"glSampleMaski")?,
            tex_sub_image_1d: function(find, c"glTexSubImage1D")?,
            tex_storage_3d_multisample: function(find, c"glTexStorage3DMultisample")?,
            _thread: PhantomData,
        })
    }
}

/// `F` must be the function's type.
unsafe fn function<F>(find: unsafe extern "system" fn(*const c_char) -> Pointer, name: &CStr) -> Result<F> {
    let address = find(name.as_ptr());
    ensure!(!address.is_null(), "the driver has no {name:?}");
    Ok(std::mem::transmute_copy(&address))
}

impl Deref for Context {
    type Target = glow::Context;

    fn deref(&self) -> &glow::Context {
        &self.gl
    }
}
