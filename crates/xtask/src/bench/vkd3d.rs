//! Calling any version of `libvkd3d-shader` through its C interface, with debug names off and every extension that it
//! knows on.
#![allow(unsafe_code, reason = "the peer is a C library")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{from_mut, from_ref, null, null_mut};

use anyhow::Result;
use libloading::Library;

use super::hlsl::{BACKWARDS_COMPATIBLE, Files, Job, ROW_MAJOR};
use super::peer::{Request, Source, Target};
use super::workloads::Input;

/// `enum vkd3d_shader_structure_type`.
const COMPILE_INFO: u32 = 0;
const SCAN_DESCRIPTOR_INFO: u32 = 2;
const SPIRV_TARGET_INFO: u32 = 4;
const HLSL_SOURCE_INFO: u32 = 6;
const PREPROCESS_INFO: u32 = 7;

/// `enum vkd3d_shader_compile_option_name`.
const STRIP_DEBUG: u32 = 1;
const API_VERSION: u32 = 4;
const FEATURE: u32 = 10;
const INT64_FLOAT64_AND_WAVES: u32 = 7;
/// The option and value for each flag of FXC that has one: the matrix order, and old semantics and doubles.
const HLSL_OPTIONS: [(u32, [u32; 2]); 2] = [(ROW_MAJOR, [7, 1]), (BACKWARDS_COMPATIBLE, [8, 3])];

/// `enum vkd3d_shader_spirv_environment`.
const VULKAN_1_0: u32 = 2;
const VULKAN_1_1: u32 = 3;

/// `enum vkd3d_shader_spirv_extension`, from demote to float controls.
const EXTENSIONS: [u32; 6] = [1, 2, 3, 4, 5, 6];

#[repr(C)]
struct Code {
    bytes: *const u8,
    size: usize,
}

#[repr(C)]
struct CompileInfo {
    structure: u32,
    next: *const c_void,
    source: Code,
    source_type: Source,
    target_type: Target,
    options: *const [u32; 2],
    option_count: u32,
    log_level: u32,
    source_name: *const c_char,
}

#[repr(C)]
#[derive(Default)]
struct SpirvTargetInfo {
    structure: u32,
    next: *const c_void,
    entry_point: *const c_char,
    environment: u32,
    extensions: *const u32,
    extension_count: u32,
    parameters: *const c_void,
    parameter_count: u32,
    dual_source_blending: bool,
    output_swizzles: *const u32,
    output_swizzle_count: u32,
}

#[repr(C)]
#[derive(Default)]
struct ScanDescriptorInfo {
    structure: u32,
    next: *const c_void,
    descriptors: *mut c_void,
    descriptor_count: u32,
}

#[repr(C)]
struct HlslSourceInfo {
    structure: u32,
    next: *const c_void,
    entry_point: *const c_char,
    secondary_code: Code,
    profile: *const c_char,
}

#[repr(C)]
struct PreprocessInfo<'a> {
    structure: u32,
    next: *const c_void,
    macros: *const [*const c_char; 2],
    macro_count: u32,
    open: unsafe extern "C" fn(*const c_char, bool, *const c_char, &Files, *mut Code) -> c_int,
    close: extern "C" fn(*const Code, &Files),
    files: &'a Files,
}

unsafe extern "C" fn open_include(
    name: *const c_char,
    _: bool,
    _: *const c_char,
    files: &Files,
    out: *mut Code,
) -> c_int {
    // SAFETY: the header promises a C string.
    let Some(text) = files.open(&unsafe { CStr::from_ptr(name) }.to_string_lossy()) else { return -1 };
    // SAFETY: and a place for the result.
    unsafe { out.write(Code { bytes: text.as_ptr(), size: text.len() }) };
    0
}

extern "C" fn close_include(_: *const Code, _: &Files) {}

pub(super) struct Vkd3d {
    pub(super) name: String,
    options: Vec<[u32; 2]>,
    environment: u32,
    compile: unsafe extern "C" fn(&CompileInfo, &mut Code, *mut *mut c_char) -> c_int,
    free_code: unsafe extern "C" fn(&mut Code),
    scan: unsafe extern "C" fn(&CompileInfo, *mut *mut c_char) -> c_int,
    free_descriptors: unsafe extern "C" fn(&mut ScanDescriptorInfo),
}

impl Vkd3d {
    /// `library` must outlive it.
    pub(super) fn new(library: &Library) -> Result<Self> {
        // SAFETY: the user vouches for the library, and the types are those of its header.
        unsafe {
            let (mut major, mut minor) = (0, 0);
            let version = library
                .get::<unsafe extern "C" fn(&mut u32, &mut u32) -> *const c_char>(b"vkd3d_shader_get_version")?;
            version(&mut major, &mut minor);
            // Versions are numbered in one row, in which 2.0 follows 1.19.
            let api = (major - 1) * 20 + minor;
            let options = [(0, [STRIP_DEBUG, 1]), (3, [API_VERSION, api]), (11, [FEATURE, INT64_FLOAT64_AND_WAVES])];
            Ok(Self {
                name: format!("vkd3d {major}.{minor}"),
                options: options.into_iter().filter(|&(since, _)| since <= api).map(|(_, option)| option).collect(),
                environment: if api < 12 { VULKAN_1_0 } else { VULKAN_1_1 },
                compile: *library.get(b"vkd3d_shader_compile")?,
                free_code: *library.get(b"vkd3d_shader_free_shader_code")?,
                scan: *library.get(b"vkd3d_shader_scan")?,
                free_descriptors: *library.get(b"vkd3d_shader_free_scan_descriptor_info")?,
            })
        }
    }

    /// The size of the output, unless the input is refused.
    pub(super) fn run(&self, (source_type, target_type): Request, input: &Input) -> Option<usize> {
        let mut info = CompileInfo {
            structure: COMPILE_INFO,
            next: null(),
            source: Code { bytes: input.bytes.as_ptr(), size: input.bytes.len() },
            source_type,
            target_type,
            options: self.options.as_ptr(),
            option_count: self.options.len() as u32,
            log_level: 0,
            source_name: null(),
        };
        match &input.job {
            Some(job) => self.compile_hlsl(&mut info, job),
            None if target_type == Target::Scan => self.scan(&mut info),
            None => self.compile(&mut info),
        }
    }

    fn compile_hlsl(&self, info: &mut CompileInfo, job: &Job) -> Option<usize> {
        let flags = HLSL_OPTIONS.iter().filter(|(flag, _)| job.has(*flag)).map(|(_, option)| option);
        let options: Vec<_> = self.options.iter().chain(flags).copied().collect();
        let macros: Vec<_> = job.defines.iter().map(|[name, body]| [name.as_ptr(), body.as_ptr()]).collect();
        let preprocess = PreprocessInfo {
            structure: PREPROCESS_INFO,
            next: null(),
            macros: macros.as_ptr(),
            macro_count: macros.len() as u32,
            open: open_include,
            close: close_include,
            files: &job.files,
        };
        let source = HlslSourceInfo {
            structure: HLSL_SOURCE_INFO,
            next: from_ref(&preprocess).cast(),
            entry_point: job.entry.as_ptr(),
            secondary_code: Code { bytes: null(), size: 0 },
            profile: job.profile.as_ptr(),
        };
        (info.next, info.options, info.option_count) =
            (from_ref(&source).cast(), options.as_ptr(), options.len() as u32);
        self.compile(info)
    }

    fn compile(&self, info: &mut CompileInfo) -> Option<usize> {
        let target = SpirvTargetInfo {
            structure: SPIRV_TARGET_INFO,
            next: info.next,
            environment: self.environment,
            extensions: EXTENSIONS.as_ptr(),
            extension_count: EXTENSIONS.len() as u32,
            ..SpirvTargetInfo::default()
        };
        info.next = from_ref(&target).cast();
        let mut code = Code { bytes: null(), size: 0 };
        // SAFETY: all that `info` points at outlives the call, and only a result is freed.
        unsafe {
            ((self.compile)(info, &mut code, null_mut()) >= 0).then(|| {
                let size = code.size;
                (self.free_code)(&mut code);
                size
            })
        }
    }

    fn scan(&self, info: &mut CompileInfo) -> Option<usize> {
        let mut descriptors = ScanDescriptorInfo { structure: SCAN_DESCRIPTOR_INFO, ..ScanDescriptorInfo::default() };
        info.next = from_mut(&mut descriptors).cast_const().cast();
        // Old versions want a target even for a scan.
        info.target_type = Target::Spirv;
        // SAFETY: as in `compile`.
        unsafe {
            ((self.scan)(info, null_mut()) >= 0).then(|| {
                (self.free_descriptors)(&mut descriptors);
                0
            })
        }
    }
}
