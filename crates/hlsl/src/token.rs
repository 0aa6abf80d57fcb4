//! Tokens, and the tables that spell them.

use crate::names::{Name, Names};
use crate::objects::ObjectKind;
use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub flags: Flags,
    /// Of the source that it stands for, cut off at 255.
    pub length: u8,
    /// The spelling of a word or literal.
    pub name: Name,
    /// For a token from a macro's body, that of the macro's use.
    pub position: u32,
}

const _: () = assert!(size_of::<Token>() == 12);

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Flags: u8 {
        const AFTER_SPACE = 1;
        const STARTS_LINE = 2;
        /// It names a macro, but was found inside that macro's own expansion.
        const NEVER_EXPAND = 4;
    }
}

impl Token {
    pub(crate) fn span(self) -> Span {
        Span { start: self.position, length: self.length.into() }
    }

    pub(crate) fn is_word(self) -> bool {
        matches!(self.kind, Kind::Identifier | Kind::Keyword(_) | Kind::Object(_))
    }

    pub(crate) fn text<'a>(self, names: &Names<'a>) -> &'a str {
        match self.kind {
            Kind::Sign(sign) => sign.text(),
            _ => names.text(self.name),
        }
    }

    /// The token as a message names it.
    pub(crate) fn describe(self, names: &Names) -> String {
        match self.kind {
            Kind::End => "the end of the file".into(),
            Kind::EndOfLine => "the end of the line".into(),
            _ => format!("`{}`", self.text(names).escape_debug()),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// As in FXC, `a::b` is one identifier.
    Identifier,
    Keyword(Keyword),
    Object(ObjectKind),
    Integer,
    Float,
    String,
    Character,
    Sign(Sign),
    /// A character that belongs to no token.
    Stray,
    /// A string whose line ends before it does.
    OpenString,
    /// A comment whose file ends before it does.
    OpenComment,
    End,
    /// Ends a directive, or a macro's argument while that is expanded.
    EndOfLine,
    /// Follows the expansion of the macro that it names.
    EndOfMacro,
    /// In a macro's body: the parameter with this index.
    Parameter(u8),
}

impl Kind {
    pub(crate) fn of_word(word: &str) -> Self {
        const IN_ANY_CASE: [Keyword; 3] = [Keyword::Technique, Keyword::Pass, Keyword::Asm];
        let in_any_case = || IN_ANY_CASE.into_iter().find(|keyword| keyword.text().eq_ignore_ascii_case(word));
        (Keyword::from_text(word).or_else(in_any_case).map(Self::Keyword))
            .or_else(|| ObjectKind::from_text(word).map(Self::Object))
            .unwrap_or(Self::Identifier)
    }
}

impl From<Sign> for Kind {
    fn from(sign: Sign) -> Self {
        Self::Sign(sign)
    }
}

impl From<Keyword> for Kind {
    fn from(keyword: Keyword) -> Self {
        Self::Keyword(keyword)
    }
}

/// Declares an enumeration from rows of `Variant = "spelling" | "another"`.
macro_rules! spelled {
    ($(#[$attribute:meta])* enum $name:ident { $($(#[$note:meta])* $variant:ident = $text:literal $(| $alias:literal)*,)* }) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum $name { $($(#[$note])* $variant,)* }

        #[allow(dead_code, reason = "few enumerations need both directions")]
        impl $name {
            pub(crate) fn from_text(text: &str) -> Option<Self> {
                match text {
                    $($text $(| $alias)* => Some(Self::$variant),)*
                    _ => None,
                }
            }

            pub(crate) const fn text(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }
    };
}
pub(crate) use spelled;

spelled! {
    /// Operators and punctuation.
    enum Sign {
        OpenParen = "(", CloseParen = ")", OpenBracket = "[", CloseBracket = "]", OpenBrace = "{", CloseBrace = "}",
        Comma = ",", Semicolon = ";", Colon = ":", Question = "?", Dot = ".", Hash = "#", Paste = "##", Charize = "#@",
        Plus = "+", Minus = "-", Star = "*", Slash = "/", Percent = "%", Tilde = "~", Bang = "!",
        And = "&", Or = "|", Caret = "^", ShiftLeft = "<<", ShiftRight = ">>", AndAnd = "&&", OrOr = "||",
        Less = "<", Greater = ">", LessEqual = "<=", GreaterEqual = ">=", EqualEqual = "==", NotEqual = "!=",
        Increment = "++", Decrement = "--", Equal = "=",
        PlusEqual = "+=", MinusEqual = "-=", StarEqual = "*=", SlashEqual = "/=", PercentEqual = "%=",
        AndEqual = "&=", OrEqual = "|=", CaretEqual = "^=", ShiftLeftEqual = "<<=", ShiftRightEqual = ">>=",
    }
}

spelled! {
    /// `sample`, `center`, `precise` and `globallycoherent` are modifiers too, but may also name things.
    enum Keyword {
        If = "if", Else = "else", For = "for", While = "while", Do = "do", Switch = "switch", Case = "case",
        Default = "default", Break = "break", Continue = "continue", Return = "return", Discard = "discard",
        True = "true", False = "false", Null = "NULL", Void = "void",
        Struct = "struct", Class = "class", Interface = "interface", Namespace = "namespace", Typedef = "typedef",
        Cbuffer = "cbuffer", Tbuffer = "tbuffer", Register = "register", Packoffset = "packoffset",
        Vector = "vector", Matrix = "matrix", Unsigned = "unsigned",

        Const = "const", Static = "static", Uniform = "uniform", Extern = "extern", Volatile = "volatile",
        Shared = "shared", Groupshared = "groupshared", Inline = "inline", Export = "export",
        In = "in", Out = "out", Inout = "inout", RowMajor = "row_major", ColumnMajor = "column_major",
        Snorm = "snorm", Unorm = "unorm",
        Linear = "linear", NoInterpolation = "nointerpolation", NoPerspective = "noperspective", Centroid = "centroid",
        Point = "point", Line = "line", Triangle = "triangle", LineAdj = "lineadj", TriangleAdj = "triangleadj",

        Technique = "technique", Technique10 = "technique10",
        Technique11 = "technique11", Pass = "pass", Fxgroup = "fxgroup", Compile = "compile",
        Asm = "asm", SamplerState = "sampler_state", Stateblock = "stateblock_state",

        Reserved = "auto" | "catch" | "const_cast" | "delete" | "dynamic_cast" | "enum" | "explicit"
            | "friend" | "goto" | "mutable" | "new" | "operator" | "private" | "protected" | "public"
            | "reinterpret_cast" | "signed" | "sizeof" | "static_cast" | "template" | "throw" | "try"
            | "typename" | "union" | "using" | "virtual",
    }
}
