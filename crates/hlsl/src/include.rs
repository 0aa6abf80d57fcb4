//! How `#include` gets its files. The compiler reads none by itself.

use std::io;

/// Finds the files that a source includes.
pub trait Include {
    /// The file that a directive names. The error's text goes into the diagnostic.
    fn open(&self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile>;
}

impl<F: Fn(&IncludeRequest<'_>) -> io::Result<IncludedFile>> Include for F {
    fn open(&self, request: &IncludeRequest<'_>) -> io::Result<IncludedFile> {
        self(request)
    }
}

/// One `#include`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct IncludeRequest<'a> {
    /// As it is written, without its quotes or angle brackets.
    pub name: &'a str,
    /// It is in angle brackets.
    pub system: bool,
    /// The names of the file that holds the directive, of the one that included that, and so on.
    pub includers: &'a [&'a str],
}

/// A file that has been found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct IncludedFile {
    /// What messages call it. `#pragma once` tells files apart by this.
    pub name: String,
    /// Its contents, in any encoding that extends ASCII.
    pub text: Vec<u8>,
}

impl IncludedFile {
    /// A file with this name and contents.
    pub fn new(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}
