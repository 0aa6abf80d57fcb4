//! What goes wrong, from the token where it is noticed to the message that the user reads.

use std::fmt;
use std::ops::Range;

use dxshade_base::{Code, Error, ErrorKind, Order, Place};

use crate::limits;
use crate::preprocess::{Pragma, Preprocessed, WarningRule};
use crate::source::{Sources, Span};

/// FXC has no warning from here on.
const FIRST_OWN_NUMBER: u16 = 7000;

/// The bytes that an excerpt keeps on each side of a fault. A generated file may be one line.
const EXCERPT_MARGIN: usize = 400;

/// The index of a token among those that the preprocessor gave. It orders places across files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct At(pub u32);

impl At {
    /// For faults of the compile as a whole.
    pub(crate) const NOWHERE: Self = Self(u32::MAX);
}

/// An error or warning whose place is not yet spelled out.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    pub error: Error,
    pub at: At,
}

pub(crate) type Result<T, E = Fault> = std::result::Result<T, E>;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The text of a `#pragma message`.
    Note,
    /// The source compiles, but may not mean what its author thinks.
    Warning,
    /// The source does not compile.
    Error,
}

/// One message about HLSL source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    severity: Severity,
    error: Error,
    excerpt: Option<(String, Range<usize>)>,
}

impl Diagnostic {
    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// `X` and FXC's number for the same fault, or `E` and one of ours where FXC has none.
    pub fn code(&self) -> Code {
        self.error.code()
    }

    /// The cause, without code or place.
    pub fn message(&self) -> &str {
        self.error.message()
    }

    /// The file, line and column. For text that a macro made, those of the macro's use.
    pub fn place(&self) -> Option<&Place> {
        self.error.place()
    }

    /// The line of source at that place, and the bytes of it that are at fault.
    pub fn excerpt(&self) -> Option<(&str, Range<usize>)> {
        self.excerpt.as_ref().map(|(line, columns)| (line.as_str(), columns.clone()))
    }

    /// The same, as the error of a call that failed.
    #[doc(hidden)]
    pub fn to_error(&self) -> Error {
        self.error.clone()
    }

    fn new(severity: Severity, error: Error, span: Option<Span>, sources: &Sources) -> Self {
        let Some(location) = span.map(|span| sources.locate(span)) else {
            return Self { severity, error, excerpt: None };
        };
        let line = location.line_text;
        let Range { start, end } = location.columns;
        let parts =
            [start.saturating_sub(EXCERPT_MARGIN)..start, start..end, end..line.len().min(end + EXCERPT_MARGIN)];
        let [before, fault, after] = parts.map(|part| String::from_utf8_lossy(&line[part]));
        let place = Place::in_text(location.file.into(), location.line, start as u32 + 1);
        let columns = before.len()..before.len() + fault.len();
        Self { severity, error: error.at(place), excerpt: Some(([before, fault, after].concat(), columns)) }
    }
}

/// As FXC prints it: `path(line,column): error X3004: text`.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let severity = match self.severity {
            Severity::Note => return f.write_str(self.message()),
            Severity::Warning => "warning",
            Severity::Error => "error",
        };
        if let Some(Place::Text { file, line, column, .. }) = self.place() {
            write!(f, "{file}({line},{column}): ")?;
        }
        write!(f, "{severity} {}: {}", self.code(), self.message())
    }
}

struct Entry {
    severity: Severity,
    fault: Fault,
    /// For the preprocessor's own messages, whose tokens never reach its output.
    span: Option<Span>,
}

/// The messages of one compile.
#[derive(Default)]
pub(crate) struct Log {
    entries: Vec<Entry>,
    errors: usize,
}

impl Log {
    #[cold]
    pub(crate) fn add(&mut self, severity: Severity, fault: Fault, span: Option<Span>) {
        let is_error = severity == Severity::Error;
        let has_room = if is_error { self.errors < limits::ERRORS } else { self.entries.len() < limits::WARNINGS };
        // Inlining and unrolling come by the same place many times.
        let is_same =
            |entry: &Entry| entry.fault.at == fault.at && entry.span == span && entry.fault.error == fault.error;
        if has_room && !self.entries.iter().any(is_same) {
            self.errors += usize::from(is_error);
            self.entries.push(Entry { severity, fault, span });
        }
    }

    pub(crate) fn error(&mut self, fault: Fault) {
        // An empty message stands for a fault that follows from one already reported.
        if !fault.error.message().is_empty() {
            self.add(Severity::Error, fault, None);
        }
    }

    pub(crate) fn warn(&mut self, fault: Fault) {
        self.add(Severity::Warning, fault, None);
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.errors > 0
    }

    pub(crate) fn first_error(&self) -> Option<At> {
        self.entries.iter().filter(|entry| entry.severity == Severity::Error).map(|entry| entry.fault.at).min()
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// Forgets the messages of an attempt that was given up.
    pub(crate) fn truncate(&mut self, length: usize) {
        self.errors -= self.entries.drain(length..).filter(|entry| entry.severity == Severity::Error).count();
    }

    /// Adds the messages of a later stage that stand before `end`, keeping all in the order of the source.
    pub(crate) fn merge(&mut self, later: Self, end: Option<At>) {
        let wanted = later.entries.into_iter().filter(|entry| end.is_none_or(|end| entry.fault.at < end));
        wanted.for_each(|entry| self.add(entry.severity, entry.fault, entry.span));
        self.entries.order_by_key(|entry| entry.fault.at);
    }

    /// Makes warnings of the errors so far.
    pub(crate) fn forgive(&mut self) {
        self.errors = 0;
        self.entries.iter_mut().for_each(|entry| entry.severity = entry.severity.min(Severity::Warning));
    }

    /// Applies `#pragma warning`, and spells out the places.
    pub(crate) fn finish(self, source: &Preprocessed, warnings_are_errors: bool) -> Vec<Diagnostic> {
        let mut diagnostics: Vec<Diagnostic> = Vec::new();
        for Entry { mut severity, fault, span } in self.entries {
            if severity == Severity::Warning {
                let code = fault.error.code();
                match warning_rule(&source.pragmas, code.number(), fault.at) {
                    WarningRule::Disable => continue,
                    WarningRule::Once if diagnostics.iter().any(|earlier| earlier.code() == code) => continue,
                    WarningRule::Error => severity = Severity::Error,
                    // A build that passes with FXC must not fail for a warning that only we give.
                    _ if warnings_are_errors && code.number() < FIRST_OWN_NUMBER => severity = Severity::Error,
                    _ => {}
                }
            }
            let span = span.or_else(|| source.tokens.get(fault.at.0 as usize).map(|token| token.span()));
            diagnostics.push(Diagnostic::new(severity, fault.error, span, &source.sources));
        }
        diagnostics
    }
}

/// The rule in force for warning `number` at `at`.
fn warning_rule(pragmas: &[(At, Pragma)], number: u16, at: At) -> WarningRule {
    let mut rule = WarningRule::Default;
    let mut saved = Vec::new();
    for (_, pragma) in pragmas.iter().take_while(|(start, _)| *start <= at) {
        match *pragma {
            Pragma::Warning(new, which) if which == number => rule = new,
            Pragma::PushWarnings => saved.push(rule),
            Pragma::PopWarnings => rule = saved.pop().unwrap_or(rule),
            _ => {}
        }
    }
    rule
}

impl Fault {
    /// An error about the IR, whose instructions have tokens for places.
    pub(crate) fn from_code(error: Error) -> Self {
        let at = match error.place() {
            Some(&Place::Offset(token)) if token > 0 => At(token as u32),
            _ => At::NOWHERE,
        };
        Self { error: Error::new(error.kind(), error.code(), error.message().into()), at }
    }

    pub(crate) fn is_limit(&self) -> bool {
        self.error.kind() == ErrorKind::Limit
    }
}

dxshade_base::errors! {
    Internal 7000 unexplained() "the HLSL front end failed without a message";
}

/// Declares messages as named, cold functions. A row gives the kind, the code, the name and the wording.
macro_rules! messages {
    ($($kind:ident $letter:ident $number:literal $name:ident($($argument:ident: $type:ty),*) $message:literal;)*) => {$(
        #[cold]
        #[inline(never)]
        pub(crate) fn $name(at: $crate::diagnostics::At, $($argument: $type),*) -> $crate::diagnostics::Fault {
            let code = dxshade_base::Code::new(stringify!($letter).as_bytes()[0] as char, $number);
            let error = dxshade_base::Error::new(dxshade_base::ErrorKind::$kind, code, format!($message));
            $crate::diagnostics::Fault { error, at }
        }
    )*};
}
pub(crate) use messages;
