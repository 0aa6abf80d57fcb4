//! As much of COM as these interfaces need: result codes, tables of methods and counted objects.

use std::ffi::c_void;
use std::ops::Deref;
use std::ptr;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::ffi::Out;
use crate::messages::guard;

/// Negative for a failure.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub(super) struct HResult(pub(super) i32);

pub(super) const S_OK: HResult = HResult(0);
pub(super) const S_FALSE: HResult = HResult(1);
pub(super) const E_NOTIMPL: HResult = HResult(0x8000_4001_u32 as i32);
pub(super) const E_NOINTERFACE: HResult = HResult(0x8000_4002_u32 as i32);
pub(super) const E_POINTER: HResult = HResult(0x8000_4003_u32 as i32);
pub(super) const E_FAIL: HResult = HResult(0x8000_4005_u32 as i32);
pub(super) const E_OUTOFMEMORY: HResult = HResult(0x8007_000e_u32 as i32);
pub(super) const E_INVALIDARG: HResult = HResult(0x8007_0057_u32 as i32);
pub(super) const D3DERR_INVALIDCALL: HResult = HResult(0x8876_086c_u32 as i32);

pub(super) type Result<T = ()> = std::result::Result<T, HResult>;

/// The body of a function that gives an `HRESULT`.
pub(super) fn hresult(job: impl FnOnce() -> Result) -> HResult {
    guard(job).map_or(E_FAIL, |result| result.err().unwrap_or(S_OK))
}

#[derive(PartialEq, Eq)]
#[repr(C)]
pub(super) struct Guid(pub(super) u32, pub(super) u16, pub(super) u16, pub(super) [u8; 8]);

const IUNKNOWN: Guid = Guid(0, 0, 0, 0xc000_0000_0000_0046_u64.to_be_bytes());

#[repr(transparent)]
pub(super) struct Method(pub(super) *const ());

/// What C sees of a `T`: a pointer to its table of methods comes first.
#[repr(C)]
pub(super) struct Object<T> {
    methods: *const Method,
    value: T,
}

// SAFETY: these are the parts of a reflection, in which nothing changes, nor anything that they point to.
unsafe impl<T> Sync for Object<Option<T>> {}

impl<T> Object<T> {
    pub(super) const fn new(methods: &'static [Method], value: T) -> Self {
        Self { methods: methods.as_ptr(), value }
    }
}

impl<T> Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

/// An interface that derives from `IUnknown`.
pub(super) trait Interface: Sized + 'static {
    const IDS: &[Guid];
    /// The first three are [`QueryInterface`], [`AddRef`] and [`Release`].
    const METHODS: &[Method];
}

/// An object that is freed when its last reference is released.
#[repr(C)]
pub(super) struct RefCounted<T> {
    object: Object<T>,
    references: AtomicU32,
}

impl<T: Interface> RefCounted<T> {
    /// The caller holds its one reference.
    pub(super) fn hand_over(value: T) -> *mut Self {
        Box::into_raw(Box::new(Self { object: Object::new(T::METHODS, value), references: 1.into() }))
    }
}

impl<T> Deref for RefCounted<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.object
    }
}

winapi! {
    pub(super) fn QueryInterface<T: Interface>(
        this: &RefCounted<T>, id: Option<&Guid>, out: Out<*const c_void>,
    ) -> HResult {
        let Some(out) = out else { return E_POINTER };
        if !id.is_some_and(|id| *id == IUNKNOWN || T::IDS.contains(id)) {
            out.write(ptr::null());
            return E_NOINTERFACE;
        }
        AddRef(this);
        out.write(ptr::from_ref(this).cast());
        S_OK
    }

    pub(super) fn AddRef<T: Interface>(this: &RefCounted<T>) -> u32 {
        this.references.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(super) fn Release<T: Interface>(this: *mut RefCounted<T>) -> u32 {
        // SAFETY: the caller holds a reference.
        let left = unsafe { &*this }.references.fetch_sub(1, Ordering::AcqRel) - 1;
        if left == 0 {
            // SAFETY: it came from `hand_over`, and that reference was the last.
            drop(unsafe { Box::from_raw(this) });
        }
        left
    }
}
