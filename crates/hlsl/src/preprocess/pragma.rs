//! `#pragma`: carried out here, or noted for the stage that it concerns.

use super::{Failure, Preprocessor, messages};
use crate::diagnostics::Severity;
use crate::literal::{float_value, integer_value, unescape};
use crate::token::{Keyword, Kind, Sign, spelled};
use crate::types::Majority;

#[derive(Clone, Copy)]
pub(crate) enum Pragma<'a> {
    PackMatrix(Majority),
    Warning(WarningRule, u16),
    PushWarnings,
    PopWarnings,
    /// `def(profile, register, x, y, z, w)`: a Shader Model 1-3 constant that the application will set so.
    Def {
        profile: &'a str,
        register: &'a str,
        value: [f32; 4],
    },
}

spelled! {
    enum WarningRule {
        Default = "default",
        Disable = "disable",
        Once = "once",
        Error = "error",
    }
}

impl<'a> Preprocessor<'a, '_> {
    pub(super) fn pragma(&mut self) -> Result<(), Failure> {
        let name = self.next_on_line();
        let understood = match self.text(name) {
            "once" => {
                self.included_once.push(self.output.sources.file_at(name.position).name);
                Ok(())
            }
            "pack_matrix" => self.pack_matrix(),
            "warning" => self.warning(),
            "def" => self.def(),
            "message" => {
                let text = self.message();
                self.report(Severity::Note, (messages::user_message(self.at(), &text), name));
                Ok(())
            }
            "" | "ruledisable" => Ok(()),
            other => Err((messages::unknown_pragma(self.at(), other), name)),
        };
        if understood.is_err() {
            self.report(Severity::Warning, (messages::unknown_pragma(self.at(), self.text(name)), name));
        }
        self.lexer.rest_of_line();
        Ok(())
    }

    fn note(&mut self, pragma: Pragma<'a>) {
        self.output.pragmas.push((self.at(), pragma));
    }

    /// The strings on the rest of the line.
    fn message(&mut self) -> String {
        let mut text = String::new();
        loop {
            let token = self.next_on_line();
            match token.kind {
                Kind::String => unescape(self.text(token), &mut text),
                Kind::EndOfLine => return text,
                _ => {}
            }
        }
    }

    fn pack_matrix(&mut self) -> Result<(), Failure> {
        self.require(Sign::OpenParen, "`(`")?;
        let token = self.next_on_line();
        self.note(Pragma::PackMatrix(match token.kind {
            Kind::Keyword(Keyword::RowMajor) => Majority::Row,
            Kind::Keyword(Keyword::ColumnMajor) => Majority::Column,
            Kind::Sign(Sign::CloseParen) => Majority::Unstated,
            _ => return Err(self.unexpected(token, "a majority")),
        }));
        Ok(())
    }

    /// `warning(disable: 1 2; once: 3)`, `warning(push)` or `warning(pop)`.
    fn warning(&mut self) -> Result<(), Failure> {
        self.require(Sign::OpenParen, "`(`")?;
        let mut rule = WarningRule::Default;
        loop {
            let token = self.next_on_line();
            match self.text(token) {
                ")" => return Ok(()),
                ":" | ";" | "," => {}
                "push" => self.note(Pragma::PushWarnings),
                "pop" => self.note(Pragma::PopWarnings),
                number if token.kind == Kind::Integer => {
                    self.note(Pragma::Warning(rule, integer_value(number).0 as u16))
                }
                word => {
                    rule = WarningRule::from_text(word).ok_or_else(|| self.unexpected(token, "a warning's number"))?
                }
            }
        }
    }

    fn def(&mut self) -> Result<(), Failure> {
        self.require(Sign::OpenParen, "`(`")?;
        let profile = self.require_word()?;
        self.require(Sign::Comma, "`,`")?;
        let register = self.require_word()?;
        let mut value = [0.0; 4];
        for lane in &mut value {
            self.require(Sign::Comma, "`,`")?;
            let first = self.next_on_line();
            let (sign, number) =
                if first.kind == Sign::Minus.into() { (-1.0, self.next_on_line()) } else { (1.0, first) };
            *lane = sign * float_value(self.text(number)).0 as f32;
        }
        self.note(Pragma::Def { profile: self.text(profile), register: self.text(register), value });
        Ok(())
    }
}
