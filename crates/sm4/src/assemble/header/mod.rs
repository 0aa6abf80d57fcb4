//! The comments before the profile. A line that is the title of a section of FXC's starts that section, whose rows
//! must then be right; any other comment is only a comment.

mod bindings;
mod buffers;
mod level9;
mod linkage;
mod signature;

use dxshade_base::Result;
use dxshade_base::d3d::{Model, Stage};
use dxshade_base::variables::ConstantBuffer;
use dxshade_container::Features;
use dxshade_container::classes::Linkage;
use dxshade_container::level9::Level9;
use dxshade_container::rdef::{Binding, FXC_CREATOR};
use dxshade_container::signature::{Element, Kind as SignatureKind};

pub(super) use self::linkage::complete as complete_linkage;
use super::errors;
use super::scanner::Scanner;
use crate::{Chunks, LegacyCode, syntax};

/// Above what any chunk's reader takes, and small enough for every count to fit its field.
const MAX_ROWS: usize = u16::MAX as usize;

#[derive(Default)]
pub(super) struct Header<'a> {
    /// Who wrote the reflection data; none if there is none.
    pub creator: Option<&'a str>,
    pub debug: bool,
    pub features: Features,
    pub buffers: Vec<ConstantBuffer>,
    pub bindings: Vec<Binding<'a>>,
    pub linkage: Linkage<'a>,
    /// In the order of the text.
    pub level9: Chunks,
    /// By kind, with the lanes that are used in place of the mask that is stored.
    signatures: [Option<Vec<Element<'a>>>; 3],
    /// The tables for the next level 9 code.
    mappings: Level9<'static>,
}

impl<'a> Header<'a> {
    /// Reads to the end of the profile.
    pub(super) fn read(text: &mut Scanner<'a>, legacy: &dyn LegacyCode) -> Result<(Self, (Stage, Model))> {
        let mut header = Self::default();
        let (stage, model) = loop {
            if let Some(title) = text.comment() {
                header.section(title, text, legacy)?;
            } else if let Some(profile) = text.profile() {
                break profile;
            } else {
                let is_blank = text.peek().is_none() || text.next_is("#line");
                if !is_blank || text.line().is_none() {
                    return Err(text.expected("a profile from `ps_4_0` to `cs_5_1`"));
                }
            }
        };
        if !(header.buffers.is_empty() && header.bindings.is_empty()) {
            header.creator.get_or_insert(FXC_CREATOR);
        }
        bindings::add_strides(&mut header.bindings, &header.buffers);
        Ok((header, (stage, model)))
    }

    pub(super) fn inputs(&self) -> &[Element<'a>] {
        self.signatures[SignatureKind::Input as usize].as_deref().unwrap_or_default()
    }

    /// The signature as its chunk stores it, if the text has its table.
    pub(super) fn take_signature(&mut self, kind: SignatureKind, stage: Stage) -> Option<Vec<Element<'a>>> {
        let mut elements = self.signatures[kind as usize].take()?;
        if syntax::is_written(kind, stage) {
            elements.iter_mut().for_each(|element| element.read_write_mask = !element.read_write_mask);
        }
        Some(elements)
    }

    fn section(&mut self, mut title: Scanner<'a>, text: &mut Scanner<'a>, legacy: &dyn LegacyCode) -> Result<()> {
        if title.accept(syntax::GENERATED_BY) {
            let creator = Some(title.rest().trim()).filter(|&creator| creator != syntax::DISASSEMBLER);
            self.creator = self.creator.or(creator);
        } else if title.accept(syntax::DEBUG_NOTE) {
            self.debug = true;
        } else if title.accept(syntax::FEATURES_NOTE) {
            self.features |= features(text);
        } else if title.accept(syntax::BUFFERS) {
            self.buffers = buffers::read(text)?;
        } else if title.accept(syntax::BINDINGS) {
            self.bindings = text.table(bindings::row)?;
        } else if let Some(kind) = title.signature_title() {
            self.signatures[kind as usize] = Some(text.table(signature::row)?);
        } else if title.accept(syntax::CLASSES) {
            self.linkage.classes = text.table(linkage::class)?;
        } else if title.accept(syntax::INSTANCES) {
            self.linkage.instances = text.table(linkage::instance)?;
        } else if title.accept(syntax::SLOTS) {
            self.linkage.slots = linkage::slots(text)?;
        } else if let Some(&(tag, _)) = syntax::LEVEL_9_CHUNKS.iter().find(|row| title.accept(row.1)) {
            if self.level9.iter().any(|chunk| chunk.0 == tag) {
                return Err(title.locate(errors::too_many("sections of this kind", 1)));
            }
            let code = level9::code(text, legacy)?;
            self.level9.push((tag, Level9 { code: &code, ..std::mem::take(&mut self.mappings) }.write()));
        } else {
            level9::mappings(title, text, &mut self.mappings)?;
        }
        Ok(())
    }
}

/// Reads one description a line, up to a blank one.
fn features(text: &mut Scanner<'_>) -> Features {
    let mut features = Features::empty();
    while let Some(line) = text.comment().map(|line| line.rest().trim()).filter(|line| !line.is_empty()) {
        features.extend(Features::all().iter().find(|feature| feature.descriptions().any(|words| words == line)));
    }
    features
}

/// The name and any size in `name[size]`.
fn split_array<T: std::str::FromStr>(declarator: &str) -> (&str, Option<T>) {
    let split = || {
        let (name, size) = declarator.strip_suffix(']')?.rsplit_once('[')?;
        Some((name, Some(size.parse().ok()?)))
    };
    split().unwrap_or((declarator, None))
}

impl<'a> Scanner<'a> {
    /// Passes the next line if it is a comment, and returns a scanner of what follows its slashes.
    fn comment(&mut self) -> Option<Self> {
        self.peek();
        if !self.next_is("//") {
            return None;
        }
        let mut line = self.line()?;
        line.advance(2);
        Some(line)
    }

    fn signature_title(self) -> Option<SignatureKind> {
        let is_title = |name| {
            let mut title = self;
            title.accept(name) && title.accept("signature:")
        };
        syntax::SIGNATURES.iter().find(|row| is_title(row.1)).map(|row| row.0)
    }

    /// Reads the rows under the next line of dashes, up to a blank one.
    fn table<T>(&mut self, mut row: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        // A blank line and the heads come first.
        if !(0..3).any(|_| self.comment().is_some_and(|mut line| line.accept("-"))) {
            return Err(self.locate(errors::expected("a table with dashes under its heads", "none")));
        }
        let mut rows = Vec::new();
        while let Some(mut line) = self.comment().filter(|line| !line.ends_table()) {
            let value = row(&mut line).and_then(|value| line.end_of_line().map(|()| value));
            rows.push(value.map_err(|error| line.locate(error))?);
            if rows.len() > MAX_ROWS {
                return Err(line.locate(errors::too_many("rows in a table", MAX_ROWS)));
            }
        }
        Ok(rows)
    }

    /// An empty signature has a remark in place of its rows and of the blank line after them.
    fn ends_table(mut self) -> bool {
        self.peek().is_none() || self.accept("no ") && syntax::SIGNATURES.iter().any(|row| self.rest().trim() == row.1)
    }
}
