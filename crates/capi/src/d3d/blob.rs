//! `ID3DBlob`.

use std::cell::Cell;

use super::com::*;
use crate::ffi::Out;

/// Its owner may write to its bytes.
pub(super) struct Blob(Box<[Cell<u8>]>);

/// Where the caller wants a blob.
pub(super) type BlobOut<'a> = Out<'a, *mut RefCounted<Blob>>;

impl Blob {
    pub(super) fn binary(bytes: Vec<u8>) -> *mut RefCounted<Self> {
        RefCounted::hand_over(Self(bytes.into_iter().map(Cell::new).collect()))
    }

    /// As with FXC, the zero at the end counts toward its size.
    pub(super) fn text(text: String) -> *mut RefCounted<Self> {
        Self::binary((text + "\0").into())
    }
}

impl Interface for Blob {
    const IDS: &[Guid] = &[Guid(0x8ba5_fb08, 0x5195, 0x40e2, 0xac58_0d98_9c3a_0102_u64.to_be_bytes())];
    const METHODS: &[Method] =
        methods![QueryInterface::<Self>, AddRef::<Self>, Release::<Self>, GetBufferPointer, GetBufferSize];
}

winapi! {
    fn GetBufferPointer(this: &RefCounted<Blob>) -> *mut u8 {
        this.0.as_ptr().cast_mut().cast()
    }

    fn GetBufferSize(this: &RefCounted<Blob>) -> usize {
        this.0.len()
    }

    #[unsafe(no_mangle)]
    fn D3DCreateBlob(size: usize, out: BlobOut) -> HResult {
        hresult(|| {
            let out = out.ok_or(D3DERR_INVALIDCALL)?;
            let mut bytes = Vec::new();
            bytes.try_reserve_exact(size).map_err(|_| E_OUTOFMEMORY)?;
            bytes.resize(size, 0);
            out.write(Blob::binary(bytes));
            Ok(())
        })
    }
}
