//! C's arrays, strings and buffers.
//!
//! A value of these types comes either from a caller, who promises that it is valid for the call, or from a constructor
//! here. So reading one is safe. What we hand out is memory from `malloc`, since callers of vkd3d release some of it
//! with `free`.

use std::alloc::System;
use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_void};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Deref;
use std::{ptr, slice};

/// This is `malloc` for every type that we hand out, so a `Vec` crosses to C without a copy.
#[global_allocator]
static ALLOCATOR: System = System;

unsafe extern "C" {
    #[link_name = "free"]
    fn c_free(memory: *mut c_void);
}

/// Where the caller wants a result, if it wants one.
pub(crate) type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

pub(crate) fn put<T>(out: Out<'_, T>, value: T) {
    if let Some(out) = out {
        out.write(value);
    }
}

/// Gives the items to the caller. The pointer is null if there is none.
pub(crate) fn hand_over<T>(items: Vec<T>) -> *const T {
    if items.is_empty() { ptr::null() } else { ManuallyDrop::new(items).as_mut_ptr() }
}

/// # Safety
/// `memory` is null, or came from [`hand_over`] and is not used again.
pub(crate) unsafe fn free<T>(memory: *const T) {
    unsafe { c_free(memory.cast_mut().cast()) }
}

/// # Safety
/// `first` is null, or starts `count` items that outlive `'a`.
pub(crate) unsafe fn items<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if first.is_null() { &[] } else { unsafe { slice::from_raw_parts(first, count) } }
}

/// A pointer and then a count. It has C's layout only where a pointer or nothing follows it.
#[repr(C)]
pub(crate) struct List<T> {
    first: *const T,
    count: u32,
}

impl<T> List<T> {
    /// # Safety
    /// It came from `From<Vec<T>>`.
    pub(crate) unsafe fn free(&mut self) {
        unsafe { free(std::mem::take(self).first) }
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { first: ptr::null(), count: 0 }
    }
}

impl<T> From<Vec<T>> for List<T> {
    fn from(items: Vec<T>) -> Self {
        Self { count: items.len() as u32, first: hand_over(items) }
    }
}

impl<T> Deref for List<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: see the head of this module.
        unsafe { items(self.first, self.count as usize) }
    }
}

/// A string that ends in a zero, or null.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Text(*const c_char);

impl Text {
    pub(crate) const NULL: Self = Self(ptr::null());

    /// # Safety
    /// The string outlives every use of the result.
    pub(crate) const unsafe fn new(start: *const c_char) -> Self {
        Self(start)
    }

    pub(crate) fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: see the head of this module.
        (!self.0.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub(crate) fn get(&self) -> Option<Cow<'_, str>> {
        self.bytes().map(String::from_utf8_lossy)
    }

    pub(crate) fn owned(&self) -> Option<String> {
        self.get().map(Cow::into_owned)
    }
}

/// `vkd3d_shader_code`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct Code {
    pub(crate) start: *const u8,
    size: usize,
}

impl Code {
    pub(crate) const EMPTY: Self = Self { start: ptr::null(), size: 0 };

    /// # Safety
    /// The bytes outlive every use of the result.
    pub(crate) unsafe fn new(start: *const u8, size: usize) -> Self {
        Self { start, size }
    }

    pub(crate) fn binary(bytes: Vec<u8>) -> Self {
        Self { size: bytes.len(), start: hand_over(bytes) }
    }

    /// A zero follows the text, and does not count toward its size.
    pub(crate) fn text(mut bytes: Vec<u8>) -> Self {
        let size = bytes.len();
        bytes.push(0);
        Self { size, start: hand_over(bytes) }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: see the head of this module.
        unsafe { items(self.start, self.size) }
    }

    /// Direct3D 9's interfaces pass no size, so callers give one that cannot be true and rely on the end token.
    pub(crate) fn tokens(&self) -> &[u8] {
        if self.size <= dxshade::MAX_INPUT_BYTES || self.start.is_null() {
            return self.bytes();
        }
        const END: u32 = 0xffff;
        const COMMENT: u32 = 0xfffe;
        const DEF: u32 = 0x51;
        const DEFI: u32 = 0x30;
        const DEFB: u32 = 0x2f;
        /// With the top bit, which every operand has set and no instruction.
        const OPCODE_BITS: u32 = 0x8000_ffff;

        // The version comes first.
        let mut count = 1;
        let mut token = 0;
        while token != END && 4 * count < dxshade::MAX_INPUT_BYTES {
            // SAFETY: the caller promises tokens up to the end token, and this one is not past it.
            token = unsafe { self.start.cast::<u32>().add(count).read_unaligned() };
            // Only these hold raw words, which may look like the end.
            count += match token & OPCODE_BITS {
                COMMENT => 1 + (token >> 16) as usize,
                DEF | DEFI => 6,
                DEFB => 3,
                _ => 1,
            };
        }
        // SAFETY: these are the tokens that were just read.
        unsafe { items(self.start, 4 * count) }
    }
}
