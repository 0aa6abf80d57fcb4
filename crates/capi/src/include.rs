//! Macros and includes, from either interface.

use std::ffi::{CString, c_void};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::{fs, io, ptr};

use dxshade::hlsl::{Include, IncludeRequest, IncludedFile, Includes};

use crate::abi::{CloseInclude, Macro, OpenInclude};
use crate::ffi::{Code, Text};

/// A macro whose name is no identifier, such as one with parameters, is ignored.
pub(crate) fn defines<'a>(macros: impl IntoIterator<Item = &'a Macro>) -> Vec<(String, String)> {
    let define = |Macro { name, value }: &Macro| Some((name.owned()?, value.owned().unwrap_or_default()));
    let is_identifier = |name: &str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    macros.into_iter().filter_map(define).filter(|(name, _)| !name.is_empty() && is_identifier(name)).collect()
}

/// Looks beside each including file, the nearest first, and then in the current folder.
pub(crate) fn from_files() -> Includes {
    Includes::new(|request: &IncludeRequest<'_>| {
        let name = request.name.replace('\\', "/");
        let beside = request.includers.iter().filter_map(|includer| Some(Path::new(includer).parent()?.join(&name)));
        // A device or a pipe may have no end.
        let path = beside.chain([name.clone().into()]).find(|path| path.is_file()).ok_or(io::ErrorKind::NotFound)?;
        Ok(IncludedFile::new(path.to_string_lossy(), fs::read(&path)?))
    })
}

/// A caller's own way to find files.
pub(crate) trait Handler: 'static {
    /// `parent` is what this gave for the including file, or null for the source itself.
    fn open(&self, name: Text, is_system: bool, parent: *const u8) -> Option<Code>;
    fn close(&self, file: Code);
}

pub(crate) struct Callbacks {
    pub(crate) open: OpenInclude,
    pub(crate) close: CloseInclude,
    pub(crate) context: *mut c_void,
}

impl Handler for Callbacks {
    fn open(&self, name: Text, is_system: bool, parent: *const u8) -> Option<Code> {
        let mut file = Code::EMPTY;
        // SAFETY: the caller's function, with the caller's context.
        (unsafe { (self.open)(name, !is_system, parent, self.context, &mut file) } >= 0).then_some(file)
    }

    fn close(&self, file: Code) {
        // SAFETY: likewise, with what `open` gave.
        unsafe { (self.close)(&file, self.context) }
    }
}

/// Files stay open until the result is dropped, since the handler is given them again as parents.
pub(crate) fn through(handler: impl Handler) -> Includes {
    Includes::new(Opened { handler, files: Mutex::default() })
}

struct Opened<H: Handler> {
    handler: H,
    files: Mutex<Vec<(String, Code)>>,
}

// SAFETY: it never leaves the thread of the call.
unsafe impl<H: Handler> Send for Opened<H> {}
// SAFETY: likewise.
unsafe impl<H: Handler> Sync for Opened<H> {}

impl<H: Handler> Include for Opened<H> {
    fn open(&self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile> {
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        let parent = match request.includers {
            // The last includer is the source itself, which the handler did not open.
            [includer, _, ..] => files.iter().rfind(|(name, _)| name == includer).map(|(_, file)| file.start),
            _ => None,
        };
        let name = CString::new(request.name)?;
        // SAFETY: the name outlives the call.
        let name = unsafe { Text::new(name.as_ptr()) };
        let file = self.handler.open(name, request.system, parent.unwrap_or(ptr::null()));
        let file = file.ok_or_else(|| io::Error::other("the include handler failed"))?;
        files.push((request.name.to_owned(), file));
        Ok(IncludedFile::new(request.name, file.bytes()))
    }
}

impl<H: Handler> Drop for Opened<H> {
    fn drop(&mut self) {
        let files = self.files.get_mut().unwrap_or_else(PoisonError::into_inner);
        files.iter().rev().for_each(|&(_, file)| self.handler.close(file));
    }
}
