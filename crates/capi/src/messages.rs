//! How a call ends: with a result code and messages, and never with a panic.

use std::ffi::c_int;
use std::fmt::{Display, Write};
use std::panic::{self, AssertUnwindSafe};

use dxshade::hlsl::{Diagnostic, Severity};
use dxshade::{ErrorKind, Place};

use crate::environment::{self, Level};
use crate::ffi::{self, Code, Out};

/// A `vkd3d_result` that is no success.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Error = -1,
    InvalidArgument = -3,
    InvalidShader = -4,
    NotImplemented = -5,
}

pub(crate) struct Failure {
    pub(crate) status: Status,
    cause: Cause,
}

enum Cause {
    Compiler(dxshade::Error),
    Call(String),
    /// The messages already hold it.
    Reported,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Failure>;

/// The code of a fault in the call itself.
const CALL_ERROR: u16 = 6900;

impl Failure {
    #[cold]
    pub(crate) fn new(status: Status, why: impl Display) -> Self {
        Self { status, cause: Cause::Call(why.to_string()) }
    }

    pub(crate) fn argument(why: impl Display) -> Self {
        Self::new(Status::InvalidArgument, why)
    }

    /// vkd3d blames the caller for a bad container or root signature, and not the shader.
    pub(crate) fn of_container(error: dxshade::Error) -> Self {
        Self { status: Status::InvalidArgument, cause: Cause::Compiler(error) }
    }
}

impl From<dxshade::Error> for Failure {
    fn from(error: dxshade::Error) -> Self {
        let status = match error.kind() {
            _ if is_not_implemented(&error) => Status::NotImplemented,
            ErrorKind::Internal => Status::Error,
            _ => Status::InvalidShader,
        };
        Self { status, cause: Cause::Compiler(error) }
    }
}

/// Of all that a target cannot express, FXC and vkd3d call these not implemented, and the rest wrong.
const NOT_IMPLEMENTED: [u16; 5] = [
    3309, // An instruction that a Direct3D 9 profile lacks.
    3500, // Recursion.
    4532, // An instruction that a later profile lacks.
    4584, // A store to another thread's groupshared memory.
    6201, // A kind of profile.
];

pub(crate) fn is_not_implemented(error: &dxshade::Error) -> bool {
    error.kind() == ErrorKind::Unsupported && NOT_IMPLEMENTED.contains(&error.code().number())
}

/// An argument that may not be null.
pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| Failure::argument(format_args!("`{name}` is null")))
}

/// FXC's number for the warning that a vector was truncated.
pub(crate) const TRUNCATION: u16 = 3206;

/// What a call has to say, as `name:line:column: E1234: text`.
pub(crate) struct Messages {
    pub(crate) text: String,
    pub(crate) source_name: Option<String>,
    /// A `vkd3d_shader_log_level`.
    pub(crate) level: u32,
    pub(crate) warn_of_truncation: bool,
}

impl Messages {
    const ERRORS: u32 = 1;
    const WARNINGS: u32 = 2;
    const NOTES: u32 = 3;

    /// Takes what the compiler said of HLSL, which includes the error that it gave.
    pub(crate) fn report<T>(&mut self, result: dxshade::Result<T>, diagnostics: &[Diagnostic]) -> Result<T> {
        for diagnostic in diagnostics {
            let (level, letter) = match diagnostic.severity() {
                Severity::Error => (Self::ERRORS, 'E'),
                Severity::Warning if diagnostic.code().number() == TRUNCATION && !self.warn_of_truncation => continue,
                Severity::Warning => (Self::WARNINGS, 'W'),
                _ => (Self::NOTES, 'I'),
            };
            self.line(level, diagnostic.place(), (letter, diagnostic.code().number()), diagnostic.message());
        }
        let is_reported = diagnostics.iter().any(|diagnostic| diagnostic.severity() == Severity::Error);
        match result {
            Err(error) if is_reported => Err(Failure { cause: Cause::Reported, ..error.into() }),
            other => Ok(other?),
        }
    }

    /// Writes a failure's cause, once.
    pub(crate) fn explain(&mut self, failure: &mut Failure) {
        match std::mem::replace(&mut failure.cause, Cause::Reported) {
            Cause::Compiler(error) => {
                self.line(Self::ERRORS, error.place(), ('E', error.code().number()), error.message())
            }
            Cause::Call(why) => self.line(Self::ERRORS, None, ('E', CALL_ERROR), &why),
            Cause::Reported => {}
        }
    }

    fn line(&mut self, level: u32, place: Option<&Place>, (letter, number): (char, u16), text: &str) {
        let source = self.source_name.as_deref().unwrap_or("<anonymous>");
        let line = match place {
            Some(Place::Text { file, line, column, .. }) => {
                format!("{}:{line}:{column}: {letter}{number:04}: {text}", if file.is_empty() { source } else { file })
            }
            Some(place) => format!("{source}: {letter}{number:04}: {text} (at {place})"),
            None => format!("{source}: {letter}{number:04}: {text}"),
        };
        environment::log(Level::Warn, &line);
        if level <= self.level {
            let _ = writeln!(self.text, "{line}");
        }
    }
}

/// Runs `job`, and gives `None` if it panics.
pub(crate) fn guard<T>(job: impl FnOnce() -> T) -> Option<T> {
    panic::catch_unwind(AssertUnwindSafe(job)).map_err(|_| environment::log(Level::Err, BUG)).ok()
}

const BUG: &str = "dxshade has hit a bug of its own; please report it with this input";

/// The body of an exported function that gives a `vkd3d_result`.
pub(crate) fn call(out: Out<'_, *const u8>, job: impl FnOnce(&mut Messages) -> Result) -> c_int {
    let mut messages =
        Messages { text: String::new(), source_name: None, level: Messages::NOTES, warn_of_truncation: true };
    let result = guard(|| job(&mut messages)).unwrap_or_else(|| Err(Failure::new(Status::Error, BUG)));
    let status = match result {
        Ok(()) => 0,
        Err(mut failure) => {
            messages.explain(&mut failure);
            failure.status as c_int
        }
    };
    if let Some(out) = out {
        let text = if messages.text.is_empty() { Code::EMPTY } else { Code::text(messages.text.into()) };
        out.write(text.start);
    }
    status
}

#[unsafe(no_mangle)]
unsafe extern "C" fn vkd3d_shader_free_messages(messages: *const u8) {
    unsafe { ffi::free(messages) }
}
