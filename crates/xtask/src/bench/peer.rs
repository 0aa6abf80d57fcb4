//! Another compiler's shared library, told by the functions that it exports.
#![allow(unsafe_code, reason = "the peer is a C library")]

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use libloading::Library;

use super::dxil_spirv::DxilSpirv;
use super::vkd3d::Vkd3d;
use super::workloads::Input;

/// `enum vkd3d_shader_source_type`.
#[derive(Clone, Copy)]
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
}

pub(super) type Request = (Source, Target);

enum Interface {
    Vkd3d(Vkd3d),
    DxilSpirv(DxilSpirv),
}

pub(super) struct Peer {
    pub(super) path: PathBuf,
    pub(super) name: String,
    interface: Interface,
    /// Keeps the functions loaded.
    _library: Library,
}

impl Peer {
    pub(super) fn load(path: &Path) -> Result<Self> {
        // SAFETY: the user vouches for the library.
        let library = unsafe { Library::new(path) }.with_context(|| format!("cannot load {}", path.display()))?;
        let (name, interface) = Vkd3d::new(&library)
            .map(|peer| (peer.name.clone(), Interface::Vkd3d(peer)))
            .or_else(|_| DxilSpirv::new(&library).map(|peer| ("dxil-spirv".into(), Interface::DxilSpirv(peer))))
            .with_context(|| format!("{} is neither libvkd3d-shader nor libdxil-spirv-c-shared", path.display()))?;
        Ok(Self { path: path.to_owned(), name, interface, _library: library })
    }

    pub(super) fn offers(&self, request: Request) -> bool {
        matches!((&self.interface, request), (Interface::Vkd3d(_), _) | (_, (Source::Dxil, Target::Spirv)))
    }

    /// The size of the output, unless the input is refused.
    pub(super) fn run(&self, request: Request, input: &Input) -> Option<usize> {
        match &self.interface {
            Interface::Vkd3d(peer) => peer.run(request, input),
            Interface::DxilSpirv(peer) => peer.translate(&input.bytes),
        }
    }
}
