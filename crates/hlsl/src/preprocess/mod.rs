//! FXC's preprocessor. It differs from C's: arguments are expanded before `#` and `##` see them, a paste that makes no
//! single token keeps both, a call's `(` must be on the line of its name, and `#if` works on unsigned 32-bit numbers.

mod condition;
mod directive;
mod expand;
mod messages;
mod pragma;
mod text;

use bumpalo::Bump;

use self::expand::Macro;
pub(crate) use self::pragma::{Pragma, WarningRule};
use crate::diagnostics::{At, Fault, Log, Severity};
use crate::lexer::Lexer;
use crate::names::{NameMap, Names};
use crate::source::Sources;
use crate::token::{Flags, Kind, Sign, Token};
use crate::{Source, limits};

/// A source and its includes, with directives carried out and macros expanded.
pub(crate) struct Preprocessed<'a> {
    /// The last is [`Kind::End`].
    pub tokens: Vec<Token>,
    /// Each with the token that follows it.
    pub pragmas: Vec<(At, Pragma<'a>)>,
    pub names: Names<'a>,
    pub sources: Sources<'a>,
    /// The error that cut it short, with its token: `#error`, a missing include or a limit.
    pub stopped: Option<(Fault, Token)>,
}

struct Preprocessor<'a, 's> {
    source: &'s Source<'s>,
    log: &'s mut Log,
    output: Preprocessed<'a>,
    lexer: Lexer<'a>,
    /// The files that wait for an include to end.
    includers: Vec<Lexer<'a>>,
    includes: usize,
    /// The files that said `#pragma once`.
    included_once: Vec<&'a str>,
    conditionals: Vec<directive::Conditional>,
    macros: NameMap<Option<Macro<'a>>>,
    /// Tokens to read before the file's, the next one last.
    pending: Vec<Token>,
    /// A stack of the token lists that directives and macro calls are building.
    scratch: Vec<Token>,
    /// Where in `scratch` each argument of those calls ends.
    argument_ends: Vec<usize>,
    depth: usize,
    tokens_made: usize,
    bytes_pasted: usize,
}

/// `tokens` is an empty buffer for the result.
pub(crate) fn preprocess<'a>(
    source: &Source<'a>,
    names: Names<'a>,
    mut tokens: Vec<Token>,
    log: &mut Log,
) -> Preprocessed<'a> {
    let arena = names.arena;
    let macros = NameMap::new(&names);
    tokens.reserve((source.text.len() / 4).clamp(256, 1 << 16));
    let output = Preprocessed { tokens, pragmas: Vec::new(), names, sources: Sources::default(), stopped: None };
    let mut preprocessor = Preprocessor {
        source,
        log,
        output,
        lexer: Lexer::new(b"", 0),
        includers: Vec::new(),
        includes: 0,
        included_once: Vec::new(),
        conditionals: Vec::new(),
        macros,
        pending: Vec::with_capacity(64),
        scratch: Vec::with_capacity(64),
        argument_ends: Vec::new(),
        depth: 0,
        tokens_made: 0,
        bytes_pasted: 0,
    };
    preprocessor.define_builtins();
    for (name, value) in source.defines {
        preprocessor.open("<command line>", arena.alloc_str(&[name, " ", value].concat()).as_bytes());
        preprocessor.run_directive(Preprocessor::define);
    }
    preprocessor.open(source.name, source.text);
    loop {
        if preprocessor.pending.is_empty() {
            preprocessor.copy_plain_tokens();
        }
        let token = preprocessor.next_expanded();
        preprocessor.output.tokens.push(token);
        if token.kind == Kind::End {
            return preprocessor.output;
        }
    }
}

/// A fault, and the token that shows it.
type Failure = (Fault, Token);

impl<'a> Preprocessor<'a, '_> {
    fn open(&mut self, name: &'a str, text: &'a [u8]) {
        if self.output.sources.size() + text.len() > dxshade_base::limits::INPUT_BYTES {
            self.open(name, b"");
            let end = self.next_on_line();
            return self.stop((messages::too_much_text(self.at()), end));
        }
        let file = self.output.sources.add(name, text);
        self.lexer = Lexer::new(file.text, file.start);
        if let Some(span) = file.first_of_lone_returns() {
            self.log.add(Severity::Warning, messages::carriage_returns(self.at()), Some(span));
        }
    }

    fn arena(&self) -> &'a Bump {
        self.output.names.arena
    }

    fn text(&self, token: Token) -> &'a str {
        token.text(&self.output.names)
    }

    fn at(&self) -> At {
        At(self.output.tokens.len() as u32)
    }

    fn report(&mut self, severity: Severity, (fault, token): Failure) {
        if self.output.stopped.is_none() {
            self.log.add(severity, fault, Some(token.span()));
        }
    }

    /// Ends the input here.
    #[cold]
    fn stop(&mut self, (fault, token): Failure) {
        self.lexer = Lexer::new(b"", token.position);
        self.includers.clear();
        self.pending.clear();
        self.output.stopped.get_or_insert((fault, token));
    }

    /// Counts tokens against the limit. False once the input has been stopped.
    #[inline]
    fn spend(&mut self, tokens: usize, cause: Token) -> bool {
        self.tokens_made += tokens;
        if self.tokens_made > limits::TOKENS {
            self.stop((messages::too_many_tokens(self.at()), cause));
        }
        self.output.stopped.is_none()
    }

    /// Passes on the file's tokens up to the next that needs any attention, which is left pending.
    fn copy_plain_tokens(&mut self) {
        let Preprocessed { tokens, names, .. } = &mut self.output;
        let first = tokens.len();
        let mut lexer = self.lexer.clone();
        let end = first + limits::TOKENS.saturating_sub(self.tokens_made);
        let special = loop {
            let token = lexer.next_inline(names);
            let is_special = matches!(token.kind, Kind::Sign(Sign::Hash) | Kind::OpenComment | Kind::End);
            if is_special || self.macros[token.name].is_some() || tokens.len() == end {
                break token;
            }
            tokens.push(token);
        };
        self.tokens_made += tokens.len() - first;
        self.lexer = lexer;
        let admitted = self.admit(special);
        self.pending.extend(admitted);
    }

    /// The next token, with directives carried out but macros not expanded.
    fn next_raw(&mut self) -> Token {
        while let Some(token) = self.pending.pop() {
            if token.kind != Kind::EndOfMacro {
                return token;
            }
            self.set_expanding(token.name, false);
        }
        loop {
            let token = self.lexer.next(&mut self.output.names);
            if let Some(token) = self.admit(token) {
                return token;
            }
        }
    }

    /// A token from the file, unless it starts a directive, which is then carried out, or stands for nothing.
    fn admit(&mut self, token: Token) -> Option<Token> {
        match token.kind {
            Kind::Sign(Sign::Hash) if token.flags.contains(Flags::STARTS_LINE) => self.run_directive(Self::directive),
            Kind::OpenComment => self.report(Severity::Error, (messages::open_comment(self.at()), token)),
            Kind::End => match self.includers.pop() {
                Some(includer) => self.lexer = includer,
                None => return Some(self.end(token)),
            },
            _ => return self.spend(1, token).then_some(token),
        }
        None
    }

    #[cold]
    fn end(&mut self, token: Token) -> Token {
        if let Some(open) = std::mem::take(&mut self.conditionals).pop() {
            let line = self.output.sources.locate(open.start.span()).line;
            self.report(Severity::Error, (messages::open_conditional(self.at(), line), token));
        }
        token
    }

    fn next_on_line(&mut self) -> Token {
        let token = self.lexer.next_on_line(&mut self.output.names);
        // Once the input has been stopped, the next token ends the line.
        self.spend(1, token);
        token
    }

    fn unexpected(&self, token: Token, wanted: &str) -> Failure {
        (messages::unexpected(self.at(), wanted, &token.describe(&self.output.names)), token)
    }

    /// The next token of a directive, which must be of this kind.
    fn require(&mut self, kind: impl Into<Kind>, wanted: &str) -> Result<Token, Failure> {
        let token = self.next_on_line();
        if token.kind == kind.into() { Ok(token) } else { Err(self.unexpected(token, wanted)) }
    }

    fn require_word(&mut self) -> Result<Token, Failure> {
        let token = self.next_on_line();
        if token.is_word() { Ok(token) } else { Err(self.unexpected(token, "a name")) }
    }

    fn require_end_of_line(&mut self) -> Result<(), Failure> {
        self.require(Kind::EndOfLine, "the end of the line").map(drop)
    }
}
