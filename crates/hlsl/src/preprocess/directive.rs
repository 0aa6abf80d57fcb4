//! The directives: definitions, conditionals, includes and line numbers.

use super::expand::{Body, Macro};
use super::{Failure, Preprocessor, messages};
use crate::diagnostics::Severity;
use crate::literal::integer_value;
use crate::names::Name;
use crate::source::is_utf16;
use crate::token::{Flags, Kind, Sign, Token};
use crate::{IncludeRequest, limits};

/// An `#if` whose `#endif` is still to come.
pub(super) struct Conditional {
    pub start: Token,
    /// One of its branches has been chosen.
    taken: bool,
    has_else: bool,
}

impl<'a> Preprocessor<'a, '_> {
    /// Runs a directive. After an error, the rest of its line is dropped.
    #[inline(never)]
    pub(super) fn run_directive(&mut self, directive: impl FnOnce(&mut Self) -> Result<(), Failure>) {
        if let Err(failure) = directive(self) {
            self.report(Severity::Error, failure);
            self.lexer.rest_of_line();
        }
    }

    pub(super) fn directive(&mut self) -> Result<(), Failure> {
        let command = self.require_word()?;
        match self.text(command) {
            "define" => self.define()?,
            "undef" => {
                let name = self.require_word()?.name;
                *self.macros.slot(name) = None;
                self.require_end_of_line()?;
            }
            "if" | "ifdef" | "ifndef" => {
                self.conditionals.push(Conditional { start: command, taken: false, has_else: false });
                self.choose_branch(command);
            }
            "elif" | "else" => self.choose_branch(command),
            "endif" => self.end_conditional(command)?,
            "include" => self.include()?,
            "line" => self.line(command)?,
            "pragma" => self.pragma()?,
            "error" => {
                let text = String::from_utf8_lossy(self.lexer.rest_of_line().trim_ascii());
                self.stop((messages::user_error(self.at(), &text), command));
            }
            other => return Err((messages::unknown_directive(self.at(), other), command)),
        }
        Ok(())
    }

    pub(super) fn define(&mut self) -> Result<(), Failure> {
        let name = self.require_word()?;
        let mut parameters = Vec::new();
        let mut token = self.next_on_line();
        if token.kind == Sign::OpenParen.into() && !token.flags.contains(Flags::AFTER_SPACE) {
            parameters = self.macro_parameters()?;
            token = self.next_on_line();
        }

        let start = self.scratch.len();
        while token.kind != Kind::EndOfLine {
            if let Some(index) = parameters.iter().position(|&name| name == token.name) {
                token.kind = Kind::Parameter(index as u8);
            }
            self.scratch.push(token);
            token = self.next_on_line();
        }
        let tokens = &*self.arena().alloc_slice_copy(&self.scratch[start..]);
        self.scratch.truncate(start);

        let new = Macro { body: Body::Tokens(tokens), parameters: parameters.len() as u8, expanding: false };
        if self.macros.slot(name.name).replace(new).is_some_and(|old| !old.is_same(&new)) {
            self.report(Severity::Warning, (messages::redefined(self.at(), self.text(name)), name));
        }
        Ok(())
    }

    /// What follows the `(` of a definition.
    fn macro_parameters(&mut self) -> Result<Vec<Name>, Failure> {
        let mut parameters = Vec::new();
        loop {
            let parameter = self.require_word()?;
            if parameters.contains(&parameter.name) {
                let fault = messages::repeated_parameter(self.at(), self.text(parameter));
                self.report(Severity::Error, (fault, parameter));
            } else if parameters.len() == usize::from(u8::MAX) {
                return Err((messages::too_many_parameters(self.at()), parameter));
            }
            parameters.push(parameter.name);
            let token = self.next_on_line();
            match token.kind {
                Kind::Sign(Sign::Comma) => {}
                Kind::Sign(Sign::CloseParen) => return Ok(parameters),
                _ => return Err(self.unexpected(token, "`,` or `)`")),
            }
        }
    }

    /// Goes on from the branch that `command` opens to the first that holds, or to the `#endif`.
    fn choose_branch(&mut self, mut command: Token) {
        loop {
            let mut holds = true;
            self.run_directive(|this| match this.text(command) {
                "endif" => this.end_conditional(command),
                _ => this.open_branch(command).map(|result| holds = result),
            });
            if holds {
                return;
            }
            let Some(next) = self.skip_branch() else { return };
            command = next;
        }
    }

    /// Whether the text after `command` is kept.
    fn open_branch(&mut self, command: Token) -> Result<bool, Failure> {
        let word = self.text(command);
        let at = self.at();
        let is_else = word == "else";
        let Some(open) = self.conditionals.last_mut() else {
            return Err((if is_else { messages::stray_else(at) } else { messages::stray_elif(at) }, command));
        };
        if open.has_else {
            return Err((if is_else { messages::else_after_else(at) } else { messages::elif_after_else(at) }, command));
        }
        open.has_else = is_else;
        if open.taken {
            if is_else {
                self.run_directive(Self::require_end_of_line);
            }
            return Ok(false);
        }
        let holds = match word {
            "if" | "elif" => self.condition()?,
            "else" => true,
            _ => {
                let name = self.require_word()?.name;
                self.macros[name].is_some() == (word == "ifdef")
            }
        };
        self.run_directive(Self::require_end_of_line);
        if let Some(open) = self.conditionals.last_mut() {
            open.taken = holds;
        }
        Ok(holds)
    }

    /// Skips to the `#elif`, `#else` or `#endif` that ends a branch.
    fn skip_branch(&mut self) -> Option<Token> {
        let mut depth = 0usize;
        while self.lexer.skip_to_directive() {
            let command = self.next_on_line();
            match self.text(command) {
                "if" | "ifdef" | "ifndef" => depth += 1,
                "elif" if depth == 0 => return Some(command),
                "else" | "endif" if depth == 0 => {
                    // FXC is still skipping on this line, so it does not mind what else stands there.
                    self.lexer.rest_of_line();
                    return Some(command);
                }
                "endif" => depth -= 1,
                _ => {}
            }
        }
        None
    }

    fn end_conditional(&mut self, command: Token) -> Result<(), Failure> {
        self.conditionals.pop().ok_or_else(|| (messages::stray_endif(self.at()), command))?;
        self.require_end_of_line()
    }

    fn include(&mut self) -> Result<(), Failure> {
        // The name is not a string literal: its backslashes separate folders.
        let token = self.lexer.clone().next_on_line(&mut self.output.names);
        let (system, name) = match self.lexer.rest_of_line().trim_ascii() {
            [b'"', name @ .., b'"'] => (false, name),
            [b'<', name @ .., b'>'] => (true, name),
            _ => return Err(self.unexpected(token, "\"file\" or <file>")),
        };
        let is_utf8 = str::from_utf8(name).is_ok();
        let name = &*String::from_utf8_lossy(name);
        let at = self.at();
        let files = self.includers.iter().chain([&self.lexer]);
        let includers: Vec<&str> = files.rev().map(|file| self.output.sources.file_at(file.position()).name).collect();
        self.includes += 1;
        let found = match self.source.include {
            _ if includers.len() > limits::INCLUDE_DEPTH => Err(messages::includes_too_deep(at)),
            _ if self.includes > limits::INCLUDES => Err(messages::too_many_includes(at)),
            None => Err(messages::no_includes(at, name)),
            Some(handler) => (handler.open(&IncludeRequest { name, system, includers: &includers })).map_err(|cause| {
                if is_utf8 {
                    messages::missing_include(at, name, &cause)
                } else {
                    messages::include_name_encoding(at, name)
                }
            }),
        };
        match found {
            Ok(file) if self.included_once.contains(&file.name.as_str()) => {}
            Ok(file) if is_utf16(&file.text) => self.stop((messages::wide_include(at, name), token)),
            Ok(file) => {
                self.includers.push(self.lexer.clone());
                self.open(self.arena().alloc_str(&file.name), self.arena().alloc_slice_copy(&file.text));
            }
            Err(fault) => self.stop((fault, token)),
        }
        Ok(())
    }

    fn line(&mut self, command: Token) -> Result<(), Failure> {
        let number = self.require(Kind::Integer, "a line number")?;
        let name = match self.lexer.peek_on_line() {
            b'"' => Some(self.require(Kind::String, "a file name")?),
            _ => None,
        };
        let name = name.map(|name| &*self.arena().alloc_str(&self.text(name).trim_matches('"').replace("\\\\", "\\")));
        self.output.sources.renumber(command.position, integer_value(self.text(number)).0 as u32, name);
        self.require_end_of_line()
    }
}
