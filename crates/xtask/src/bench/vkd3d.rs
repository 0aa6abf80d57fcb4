//! Calling any `libvkd3d-shader`, ours too, through its C interface, with debug names off and every extension that its
//! version knows on.
#![allow(unsafe_code, reason = "the compilers are C libraries")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::slice;

use anyhow::Result;
use libloading::Library;

use super::hlsl::{BACKWARDS_COMPATIBLE, Files, Job, ROW_MAJOR};
use super::library::Call;
use super::workloads::Input;

/// `enum vkd3d_shader_source_type`.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
#[repr(u32)]
pub(super) enum Source {
    Dxbc = 1,
    Hlsl = 2,
    D3dbc = 3,
    Dxil = 4,
}

/// `enum vkd3d_shader_target_type`. Having none means a scan for descriptors.
#[derive(Clone, Copy, PartialEq)]
#[repr(u32)]
pub(super) enum Target {
    Scan = 0,
    Spirv = 1,
    Listing = 3,
    D3dbc = 4,
    Dxbc = 5,
    Glsl = 6,
    Msl = 8,
}

pub(super) type Request = (Source, Target);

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
static EXTENSIONS: [u32; 6] = [1, 2, 3, 4, 5, 6];

#[repr(C)]
#[derive(Clone, Copy)]
struct Code {
    bytes: *const u8,
    size: usize,
}

#[repr(C)]
#[derive(Clone, Copy)]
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

/// The calls point at their structures until the program ends.
fn leak<T>(structure: T) -> *const c_void {
    Box::into_raw(Box::new(structure)).cast_const().cast()
}

type Scan = unsafe extern "C" fn(&CompileInfo, *mut *mut c_char) -> c_int;
type FreeDescriptors = unsafe extern "C" fn(*mut ScanDescriptorInfo);

pub(super) struct Vkd3d {
    pub(super) name: String,
    options: Vec<[u32; 2]>,
    environment: u32,
    targets: unsafe extern "C" fn(Source, &mut u32) -> *const u32,
    compile: unsafe extern "C" fn(&CompileInfo, &mut Code, *mut *mut c_char) -> c_int,
    free_code: unsafe extern "C" fn(&mut Code),
    /// An adapter for another compiler may have none.
    scan: Option<(Scan, FreeDescriptors)>,
}

impl Vkd3d {
    /// `library` must outlive it.
    pub(super) fn new(library: &Library) -> Result<Self> {
        // SAFETY: the user vouches for the library, and the types are those of its header.
        unsafe {
            let (mut major, mut minor) = (0, 0);
            let version = library
                .get::<unsafe extern "C" fn(&mut u32, &mut u32) -> *const c_char>(b"vkd3d_shader_get_version")?;
            let text = CStr::from_ptr(version(&mut major, &mut minor)).to_string_lossy();
            // Versions are numbered in one row, in which 2.0 follows 1.19.
            let api = (major - 1) * 20 + minor;
            let options = [(0, [STRIP_DEBUG, 1]), (3, [API_VERSION, api]), (11, [FEATURE, INT64_FLOAT64_AND_WAVES])];
            let scan = library.get(b"vkd3d_shader_scan").ok();
            let free_descriptors = library.get(b"vkd3d_shader_free_scan_descriptor_info").ok();
            Ok(Self {
                name: match text {
                    _ if text.contains("dxshade") => "dxshade".into(),
                    _ if text.starts_with("vkd3d") => format!("vkd3d {major}.{minor}"),
                    adapter => adapter.into(),
                },
                options: options.into_iter().filter(|&(since, _)| since <= api).map(|(_, option)| option).collect(),
                environment: if api < 12 { VULKAN_1_0 } else { VULKAN_1_1 },
                targets: *library.get(b"vkd3d_shader_get_supported_target_types")?,
                compile: *library.get(b"vkd3d_shader_compile")?,
                free_code: *library.get(b"vkd3d_shader_free_shader_code")?,
                scan: scan.zip(free_descriptors).map(|(scan, free)| (*scan, *free)),
            })
        }
    }

    pub(super) fn offers(&self, (source, target): Request) -> bool {
        if target == Target::Scan {
            return self.scan.is_some();
        }
        let mut count = 0;
        // SAFETY: the header promises a list of that length.
        unsafe {
            let targets = (self.targets)(source, &mut count);
            count > 0 && slice::from_raw_parts(targets, count as usize).contains(&(target as u32))
        }
    }

    pub(super) fn prepare<'a>(&'a self, (source_type, target_type): Request, input: &'a Input) -> Call<'a> {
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
        if let Some(job) = &input.job {
            self.describe_hlsl(&mut info, job);
        }
        match (target_type, self.scan) {
            (Target::Scan, Some(functions)) => return scan(info, functions),
            (Target::Spirv, _) => self.describe_spirv(&mut info),
            _ => {}
        }
        // SAFETY: all that `info` points at outlives the call, and only a result is read and freed.
        Box::new(move |receive| unsafe {
            let mut code = Code { bytes: null(), size: 0 };
            let accepted = (self.compile)(&info, &mut code, null_mut()) >= 0;
            if accepted {
                receive(slice::from_raw_parts(code.bytes, code.size));
                (self.free_code)(&mut code);
            }
            accepted
        })
    }

    fn describe_hlsl(&self, info: &mut CompileInfo, job: &Job) {
        let flags = HLSL_OPTIONS.iter().filter(|(flag, _)| job.has(*flag)).map(|(_, option)| option);
        let options = Vec::from_iter(self.options.iter().chain(flags).copied()).leak();
        let macros = Vec::from_iter(job.defines.iter().map(|[name, body]| [name.as_ptr(), body.as_ptr()])).leak();
        let preprocess = PreprocessInfo {
            structure: PREPROCESS_INFO,
            next: info.next,
            macros: macros.as_ptr(),
            macro_count: macros.len() as u32,
            open: open_include,
            close: close_include,
            files: &job.files,
        };
        info.next = leak(HlslSourceInfo {
            structure: HLSL_SOURCE_INFO,
            next: leak(preprocess),
            entry_point: job.entry.as_ptr(),
            secondary_code: Code { bytes: null(), size: 0 },
            profile: job.profile.as_ptr(),
        });
        info.options = options.as_ptr();
        info.option_count = options.len() as u32;
        info.source_name = job.path.as_ptr();
    }

    fn describe_spirv(&self, info: &mut CompileInfo) {
        info.next = leak(SpirvTargetInfo {
            structure: SPIRV_TARGET_INFO,
            next: info.next,
            environment: self.environment,
            extensions: EXTENSIONS.as_ptr(),
            extension_count: EXTENSIONS.len() as u32,
            ..SpirvTargetInfo::default()
        });
    }
}

fn scan<'a>(mut info: CompileInfo, (scan, free_descriptors): (Scan, FreeDescriptors)) -> Call<'a> {
    info.next = leak(ScanDescriptorInfo { structure: SCAN_DESCRIPTOR_INFO, ..ScanDescriptorInfo::default() });
    // Old versions want a target even for a scan.
    info.target_type = Target::Spirv;
    // SAFETY: all that `info` points at outlives the call, and only a result is freed.
    Box::new(move |_| unsafe {
        let accepted = scan(&info, null_mut()) >= 0;
        if accepted {
            free_descriptors(info.next.cast_mut().cast());
        }
        accepted
    })
}
