//! The one error type, and the macro that keeps messages out of the logic.

use std::fmt;

/// What a call gives, or why it refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an error is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input or an option is wrong.
    Invalid,
    /// The input is right, but the chosen target cannot express it.
    Unsupported,
    /// The input is past a stated limit.
    Limit,
    /// A bug in dxshade.
    Internal,
}

/// A stable identifier of a diagnostic: `E` and a number of ours, or `X` and FXC's number for the same fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Code {
    letter: char,
    number: u16,
}

impl Code {
    #[doc(hidden)]
    pub const fn new(letter: char, number: u16) -> Self {
        Self { letter, number }
    }

    /// `E` or `X`.
    pub const fn letter(self) -> char {
        self.letter
    }

    /// The code without its letter.
    pub const fn number(self) -> u16 {
        self.number
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:04}", self.letter, self.number)
    }
}

/// Where in the input an error was found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A byte offset from the start of a binary input.
    Offset(usize),
    /// A position in text.
    #[non_exhaustive]
    Text {
        /// The file's name; empty for input that has none.
        file: String,
        /// Counts from 1.
        line: u32,
        /// Counts from 1.
        column: u32,
    },
}

impl Place {
    #[doc(hidden)]
    pub fn in_text(file: String, line: u32, column: u32) -> Self {
        Self::Text { file, line, column }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Offset(offset) => write!(f, "byte offset {offset}"),
            Self::Text { file, line, column } if file.is_empty() => write!(f, "line {line}, column {column}"),
            Self::Text { file, line, column } => write!(f, "{file}:{line}:{column}"),
        }
    }
}

/// Why an input was refused: a kind, a stable code, the cause in words and, where there is one, the place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Details>);

// Boxed, so that a `Result` on a hot path fits in registers.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ErrorKind,
    code: Code,
    message: String,
    place: Option<Place>,
}

impl Error {
    #[doc(hidden)]
    #[cold]
    pub fn new(kind: ErrorKind, code: Code, message: String) -> Self {
        Self(Box::new(Details { kind, code, message, place: None }))
    }

    /// Gives the error a place, unless it has one: the innermost caller knows best.
    #[doc(hidden)]
    #[cold]
    pub fn at(mut self, place: Place) -> Self {
        self.0.place.get_or_insert(place);
        self
    }

    #[doc(hidden)]
    #[cold]
    pub fn at_offset(self, offset: usize) -> Self {
        self.at(Place::Offset(offset))
    }

    /// Says what was being read, such as an instruction's name, before the cause.
    #[doc(hidden)]
    #[cold]
    pub fn within(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The identifier to match on. It outlives changes of wording.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// The cause, without code or place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where it was found.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.0.code, self.0.message)?;
        self.0.place.as_ref().map_or(Ok(()), |place| write!(f, " (at {place})"))
    }
}

impl std::error::Error for Error {}

pub trait ResultExt {
    /// Gives an error this byte offset, unless it has a place.
    fn at_offset(self, offset: usize) -> Self;
}

impl<T> ResultExt for Result<T> {
    #[inline]
    fn at_offset(self, offset: usize) -> Self {
        self.map_err(|error| error.at_offset(offset))
    }
}

/// Declares a crate's errors as named, cold functions: one row gives the kind, the code and the wording.
///
/// The thousands of a code name the crate: 0 `base`, 1 `container`, 2 `sm4`, 3 `sm1`, 4 `ir`, 5 `spirv`,
/// 6 `dxshade`, 7 `hlsl`, 8 `machine`.
///
/// ```
/// dxshade_base::errors! {
///     Invalid 2001 unknown_opcode(number: u32) "there is no opcode {number}";
/// }
/// assert_eq!(unknown_opcode(999).at_offset(8).to_string(), "E2001: there is no opcode 999 (at byte offset 8)");
/// ```
#[macro_export]
macro_rules! errors {
    ($($kind:ident $number:literal $name:ident($($argument:ident: $type:ty),*) $message:literal;)*) => {$(
        #[cold]
        #[inline(never)]
        pub(crate) fn $name($($argument: $type),*) -> $crate::Error {
            $crate::Error::new($crate::ErrorKind::$kind, $crate::Code::new('E', $number), format!($message))
        }
    )*};
}
