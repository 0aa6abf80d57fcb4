//! Macro expansion. An expansion goes in front of the remaining input, followed by a marker; until that is read, the
//! macro's own name is left alone.

use super::{Preprocessor, messages};
use crate::diagnostics::Severity;
use crate::lexer::Lexer;
use crate::limits;
use crate::names::Name;
use crate::token::{Flags, Kind, Sign, Token};

#[derive(Clone, Copy)]
pub(super) struct Macro<'a> {
    pub body: Body<'a>,
    /// 0 for a macro that is not called: FXC has none with an empty list.
    pub parameters: u8,
    pub expanding: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Body<'a> {
    Tokens(&'a [Token]),
    Line,
    File,
}

impl Macro<'_> {
    pub(super) fn is_same(&self, other: &Self) -> bool {
        let (Body::Tokens(left), Body::Tokens(right)) = (self.body, other.body) else { return false };
        let meaning = |token: &Token| (token.kind, token.name);
        self.parameters == other.parameters && left.iter().map(meaning).eq(right.iter().map(meaning))
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn define_builtins(&mut self) {
        for (name, body) in [("__LINE__", Body::Line), ("__FILE__", Body::File)] {
            let name = self.output.names.intern(name);
            *self.macros.slot(name) = Some(Macro { body, parameters: 0, expanding: false });
        }
    }

    pub(super) fn set_expanding(&mut self, name: Name, expanding: bool) {
        if let Some(definition) = self.macros.slot(name) {
            definition.expanding = expanding;
        }
    }

    pub(super) fn next_expanded(&mut self) -> Token {
        loop {
            let mut token = self.next_raw();
            let Some(definition) = self.macros[token.name].filter(|_| token.is_word()) else { return token };
            if definition.expanding || token.flags.contains(Flags::NEVER_EXPAND) {
                token.flags |= Flags::NEVER_EXPAND;
                return token;
            }
            if !self.expand(token, definition) {
                return token;
            }
        }
    }

    /// Puts the macro's expansion in front of the input. False if this is no proper use of it.
    #[inline(never)]
    fn expand(&mut self, name: Token, definition: Macro<'a>) -> bool {
        let start = self.scratch.len();
        let first_end = self.argument_ends.len();
        let body = match definition.body {
            Body::Tokens(body) if definition.parameters == 0 => {
                self.scratch.extend(body.iter().map(|&token| placed_at(token, name)));
                Some(start)
            }
            Body::Tokens(body) => self.call(name, body, definition.parameters.into()),
            Body::Line | Body::File => {
                let location = self.output.sources.locate(name.span());
                match definition.body {
                    Body::Line => self.push_text(&location.line.to_string(), name),
                    _ => self.push_text(&quote(location.file, '"'), name),
                }
                Some(start)
            }
        };
        if let Some(body) = body
            && self.spend(1 + self.scratch.len() - body, name)
        {
            if let Some(first) = self.scratch.get_mut(body) {
                first.flags.set(Flags::AFTER_SPACE, name.flags.contains(Flags::AFTER_SPACE));
            }
            self.set_expanding(name.name, true);
            self.pending.push(Token { kind: Kind::EndOfMacro, ..name });
            self.pending.extend(self.scratch[body..].iter().rev());
        }
        self.scratch.truncate(start);
        self.argument_ends.truncate(first_end);
        body.is_some()
    }

    /// Reads a call's arguments and builds its expansion on top of `scratch`. Returns where that starts.
    fn call(&mut self, name: Token, body: &[Token], parameters: usize) -> Option<usize> {
        let next = self.pending.iter().rfind(|token| token.kind != Kind::EndOfMacro).map(|token| token.kind);
        if !next.map_or_else(|| self.lexer.peek_on_line() == b'(', |kind| kind == Sign::OpenParen.into()) {
            return None;
        }
        if self.depth == limits::NESTING {
            self.stop((messages::too_deep(self.at()), name));
            return None;
        }
        let first = self.argument_ends.len();
        self.read_arguments(name, parameters)?;
        self.depth += 1;
        for index in first..first + parameters {
            self.expand_argument(name, self.argument_ends[index]..self.argument_ends[index + 1]);
        }
        self.depth -= 1;
        self.substitute(name, body, first + parameters)
    }

    /// Puts the arguments on `scratch` as they are written, and their bounds on `argument_ends`.
    fn read_arguments(&mut self, name: Token, wanted: usize) -> Option<()> {
        let first = self.argument_ends.len();
        let mut depth = 0usize;
        self.next_raw();
        self.argument_ends.push(self.scratch.len());
        loop {
            let token = self.next_raw();
            match token.kind {
                Kind::End | Kind::EndOfLine => {
                    self.pending.push(token);
                    self.report(Severity::Error, (messages::open_call(self.at(), self.text(name)), name));
                    return None;
                }
                Kind::Sign(Sign::Comma) if depth == 0 => {
                    self.argument_ends.push(self.scratch.len());
                    continue;
                }
                Kind::Sign(Sign::CloseParen) if depth == 0 => break,
                Kind::Sign(Sign::OpenParen | Sign::OpenBracket | Sign::OpenBrace) => depth += 1,
                Kind::Sign(Sign::CloseParen | Sign::CloseBracket | Sign::CloseBrace) => depth = depth.saturating_sub(1),
                _ => {}
            }
            self.scratch.push(token);
        }
        self.argument_ends.push(self.scratch.len());
        let ends = &self.argument_ends[first..];
        let fault = match ends.len() - 1 {
            given if given > wanted => messages::too_many_arguments,
            given if given < wanted || ends.windows(2).any(|pair| pair[0] == pair[1]) => messages::too_few_arguments,
            _ => return Some(()),
        };
        self.report(Severity::Error, (fault(self.at(), self.text(name), wanted), name));
        None
    }

    /// Puts the expansion of a range of `scratch` on top of it, and its end on `argument_ends`.
    fn expand_argument(&mut self, name: Token, argument: std::ops::Range<usize>) {
        if self.spend(argument.len(), name) {
            self.pending.push(Token { kind: Kind::EndOfLine, name: Name::EMPTY, ..name });
            self.pending.extend(self.scratch[argument].iter().rev());
        }
        loop {
            match self.next_expanded() {
                Token { kind: Kind::EndOfLine | Kind::End, .. } => break,
                token => self.scratch.push(token),
            }
        }
        self.argument_ends.push(self.scratch.len());
    }

    /// Copies `body` with the arguments that start at `argument_ends[first]` in place of its parameters.
    fn substitute(&mut self, name: Token, body: &[Token], first: usize) -> Option<usize> {
        let start = self.scratch.len();
        let mut body = body.iter().copied();
        while let Some(token) = body.next() {
            let mark = match token.kind {
                Kind::Sign(Sign::Hash) => Some('"'),
                Kind::Sign(Sign::Charize) => Some('\''),
                _ => None,
            };
            let operand = if mark.is_some() { body.next().unwrap_or(token) } else { token };
            let here = self.scratch.len();
            if let Kind::Parameter(index) = operand.kind {
                let ends = &self.argument_ends[first + usize::from(index)..];
                let argument = ends[0]..ends[1];
                if !self.spend(argument.len(), name) {
                    return None;
                }
                self.scratch.extend_from_within(argument);
                if let Some(head) = self.scratch.get_mut(here) {
                    head.flags.set(Flags::AFTER_SPACE, token.flags.contains(Flags::AFTER_SPACE));
                }
            } else {
                self.scratch.push(placed_at(operand, name));
            }
            if let Some(mark) = mark {
                let text = self.take_text(here, name);
                self.push_text(&quote(text.trim_start(), mark), name);
            }
        }
        Some(self.paste(name, start))
    }

    /// Carries out each `##` from `start` on, those that came in arguments too. Returns where the result starts.
    fn paste(&mut self, name: Token, start: usize) -> usize {
        let end = self.scratch.len();
        let is_paste = |token: &Token| token.kind == Sign::Paste.into();
        if !self.scratch[start..].iter().any(is_paste) {
            return start;
        }
        for index in start..end {
            let token = self.scratch[index];
            if is_paste(&token) {
                continue;
            }
            if self.scratch.len() > end && is_paste(&self.scratch[index - 1]) {
                self.scratch.push(Token { flags: Flags::empty(), ..token });
                let text = self.take_text(self.scratch.len() - 2, name);
                self.push_text(&text, name);
            } else {
                self.scratch.push(token);
            }
        }
        end
    }

    /// Takes the tokens from `start` on off `scratch`, as text.
    fn take_text(&mut self, start: usize, cause: Token) -> String {
        let mut text = String::new();
        for token in self.scratch.drain(start..) {
            text.extend(token.flags.contains(Flags::AFTER_SPACE).then_some(' '));
            let spelling = token.text(&self.output.names);
            self.bytes_pasted += spelling.len();
            text += if self.bytes_pasted <= limits::PASTED_BYTES { spelling } else { "" };
        }
        if self.bytes_pasted > limits::PASTED_BYTES {
            self.stop((messages::too_much_pasting(self.at()), cause));
        }
        text
    }

    fn push_text(&mut self, text: &str, place: Token) {
        let mut lexer = Lexer::new(self.arena().alloc_str(text).as_bytes(), 0);
        let tokens = std::iter::repeat_with(|| lexer.next(&mut self.output.names));
        self.scratch.extend(tokens.take_while(|token| token.kind != Kind::End).map(|token| placed_at(token, place)));
    }
}

fn placed_at(token: Token, place: Token) -> Token {
    Token { position: place.position, length: place.length, ..token }
}

pub(super) fn quote(text: &str, mark: char) -> String {
    format!("{mark}{}{mark}", text.replace('\\', "\\\\").replace(mark, &format!("\\{mark}")))
}
