//! A compiler's shared library, ours or a peer's, told by the functions that it exports.
#![allow(unsafe_code, reason = "the compilers are C libraries")]

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::dxil_spirv::DxilSpirv;
use super::measure::{self, Run, Task};
use super::vkd3d::{Request, Source, Target, Vkd3d};
use super::workloads::Input;

/// Does the work on one input, and tells whether that was accepted. It shows the output to its argument, then frees it.
pub(super) type Call<'a> = Box<dyn FnMut(&mut dyn FnMut(&[u8])) -> bool + 'a>;

enum Interface {
    Vkd3d(Vkd3d),
    DxilSpirv(DxilSpirv),
}

pub(super) struct Library {
    pub(super) path: PathBuf,
    pub(super) name: String,
    interface: Interface,
    /// Of an adapter whose compiler runs in another process: how long its last call took there.
    own_clock: Option<extern "C" fn() -> u64>,
    /// Keeps the functions loaded.
    _handle: libloading::Library,
}

impl Library {
    pub(super) fn load(path: &Path) -> Result<Self> {
        // SAFETY: the user vouches for the library.
        let handle =
            unsafe { libloading::Library::new(path) }.with_context(|| format!("cannot load {}", path.display()))?;
        let (name, interface) = Vkd3d::new(&handle)
            .map(|found| (found.name.clone(), Interface::Vkd3d(found)))
            .or_else(|_| DxilSpirv::new(&handle).map(|found| ("dxil-spirv".into(), Interface::DxilSpirv(found))))
            .with_context(|| format!("{} is neither libvkd3d-shader nor libdxil-spirv-c-shared", path.display()))?;
        // SAFETY: as above.
        let own_clock = unsafe { handle.get(b"dxshade_bench_nanoseconds") }.ok().map(|function| *function);
        Ok(Self { path: path.to_owned(), name, interface, own_clock, _handle: handle })
    }

    pub(super) fn offers(&self, request: Request) -> bool {
        match &self.interface {
            Interface::Vkd3d(library) => library.offers(request),
            Interface::DxilSpirv(_) => request == (Source::Dxil, Target::Spirv),
        }
    }

    /// If so, its crash would be ours.
    pub(super) fn works_in_this_process(&self) -> bool {
        self.own_clock.is_none()
    }

    /// The call, with its arguments made ready, so that only the library is timed.
    fn prepare<'a>(&'a self, request: Request, input: &'a Input) -> Call<'a> {
        match &self.interface {
            Interface::Vkd3d(library) => library.prepare(request, input),
            Interface::DxilSpirv(library) => Box::new(|receive| library.translate(&input.bytes, receive)),
        }
    }

    /// None if the input is refused.
    pub(super) fn output(&self, request: Request, input: &Input) -> Option<Vec<u8>> {
        let mut output = Vec::new();
        self.prepare(request, input)(&mut |bytes| output = bytes.to_vec()).then_some(output)
    }

    pub(super) fn task<'a>(&'a self, request: Request, input: &'a Input) -> Task<'a> {
        let mut call = self.prepare(request, input);
        Box::new(move || {
            let mut size = 0;
            let (accepted, time) = measure::timed(|| call(&mut |bytes| size = bytes.len()));
            let time = self.own_clock.map_or(time, |clock| Duration::from_nanos(clock()));
            accepted.then_some(Run { time, size })
        })
    }
}
