//! What the `VKD3D_SHADER_` environment variables ask for: a log, validation, and copies of each shader.

use std::ffi::{CString, c_char, c_void};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{LazyLock, PoisonError, RwLock};
use std::{env, fs, process};

use md5::{Digest, Md5};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Level {
    Err = 1,
    Warn = 3,
    Trace = 4,
}

/// The values of `VKD3D_SHADER_DEBUG`, which a [`Level`] indexes.
const LEVELS: [&str; 5] = ["none", "err", "fixme", "warn", "trace"];
/// `fixme`.
const DEFAULT_LEVEL: usize = 2;

pub(crate) struct Environment {
    level: usize,
    pub(crate) force_validation: bool,
    dump_path: Option<PathBuf>,
}

pub(crate) static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| {
    let [debug, config] = ["VKD3D_SHADER_DEBUG", "VKD3D_SHADER_CONFIG"].map(|name| env::var(name).unwrap_or_default());
    Environment {
        level: LEVELS.iter().position(|&level| level == debug).unwrap_or(DEFAULT_LEVEL),
        force_validation: config.split([',', ';']).any(|word| word == "force_validation"),
        dump_path: env::var_os("VKD3D_SHADER_DUMP_PATH").map(PathBuf::from),
    }
});

/// Takes a format and a `va_list`, which every ABI passes as one pointer.
pub(crate) type LogCallback = Option<unsafe extern "C" fn(*const c_char, *mut c_void)>;

static CALLBACK: RwLock<LogCallback> = RwLock::new(None);

#[unsafe(no_mangle)]
pub(crate) extern "C" fn vkd3d_shader_set_log_callback(callback: LogCallback) {
    *CALLBACK.write().unwrap_or_else(PoisonError::into_inner) = callback;
}

pub(crate) fn is_logged(level: Level) -> bool {
    level as usize <= ENVIRONMENT.level
}

pub(crate) fn log(level: Level, text: &str) {
    if !is_logged(level) {
        return;
    }
    let line = format!("vkd3d:{}:{}:dxshade {text}\n", process::id(), LEVELS[level as usize]);
    let callback = *CALLBACK.read().unwrap_or_else(PoisonError::into_inner);
    match callback {
        // Rust cannot make a `va_list`. The format has no conversions, so one that is only large enough will do.
        Some(callback) => {
            let format = CString::new(line.replace('%', "%%").replace('\0', " ")).unwrap_or_default();
            // SAFETY: the format ends in a zero, and reads no argument.
            unsafe { callback(format.as_ptr(), [0u64; 4].as_mut_ptr().cast()) }
        }
        None => drop(io::stderr().write_all(line.as_bytes())),
    }
}

/// The start of the names of one shader's files.
pub(crate) struct Dump(PathBuf);

impl Dump {
    /// `None` unless the environment asks for copies.
    pub(crate) fn of(source: &[u8], profile: impl FnOnce() -> Option<String>) -> Option<Self> {
        let folder = ENVIRONMENT.dump_path.as_ref()?;
        let hash = u128::from_be_bytes(Md5::digest(source).into());
        let profile = profile().map(|name| format!("-{}", name.replace(std::path::is_separator, "_")));
        Some(Self(folder.join(format!("vkd3d-shader-{hash:032x}{}", profile.unwrap_or_default()))))
    }

    pub(crate) fn write(&self, ending: &str, contents: &[u8]) {
        let mut path = self.0.clone().into_os_string();
        path.push(ending);
        if let Err(error) = fs::write(&path, contents) {
            log(Level::Err, &format!("cannot write {}: {error}", path.display()));
        }
    }
}
