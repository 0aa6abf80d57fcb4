//! Effects in vkd3d's dialect. That of `fx_4_0` and later reads like source, and that of `fx_2_0` follows the file.

mod expression;
mod fx2;
mod fx4;

use std::fmt::{Display, Write};

use dxshade_base::Result;
use dxshade_base::variables::BaseType;
use dxshade_base::vkd3d::Scientific;

use crate::budget::check_listing;
use crate::model::{Effect, Version};

/// Gives the listing of a shader.
pub type ShaderText<'a> = &'a dyn Fn(&[u8]) -> Result<String>;

/// `effect` is what `bytes` were read as.
pub fn listing(effect: &Effect, bytes: &[u8], shader_text: ShaderText<'_>) -> Result<String> {
    let mut out = Lines { text: String::new(), depth: 0, shader_text };
    match effect.version {
        Version::Fx2_0 => fx2::write(&mut out, bytes)?,
        _ => fx4::write(&mut out, effect)?,
    }
    Ok(out.text)
}

struct Lines<'a> {
    text: String,
    depth: usize,
    shader_text: ShaderText<'a>,
}

impl Lines<'_> {
    fn put(&mut self, text: impl Display) {
        let _ = write!(self.text, "{text}");
    }

    /// Starts a line at the current depth.
    fn start(&mut self, text: impl Display) {
        dxshade_base::vkd3d::indent(&mut self.text, self.depth);
        self.put(text);
    }

    fn nested(&mut self, inside: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.depth += 1;
        inside(self)?;
        self.depth -= 1;
        Ok(())
    }

    /// Lines between `open` and `close`, without the end of the last.
    fn enclosed(&mut self, [open, close]: [&str; 2], inside: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.start(format_args!("{open}\n"));
        self.nested(inside)?;
        self.start(close);
        Ok(())
    }

    fn annotations<T>(
        &mut self,
        all: impl ExactSizeIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        if all.len() == 0 {
            return Ok(());
        }
        self.put('\n');
        self.enclosed(["<", ">"], |out| all.into_iter().try_for_each(|annotation| each(out, annotation)))
    }

    /// The body of a group, a technique or a pass.
    fn body(&mut self, inside: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.put('\n');
        self.enclosed(["{", "}\n\n"], inside)
    }

    fn shader(&mut self, code: &[u8]) -> Result<()> {
        check_listing(&self.text)?;
        let listing = (self.shader_text)(code)?;
        self.enclosed(["asm {", "}"], |out| {
            listing.split_inclusive('\n').for_each(|line| out.start(line));
            Ok(())
        })
    }
}

fn number(base: BaseType, bits: u32) -> String {
    match base {
        BaseType::Float => Scientific::Single(f32::from_bits(bits)).to_string(),
        BaseType::Bool => (bits != 0).to_string(),
        BaseType::Int => bits.cast_signed().to_string(),
        // The parts of a structure have no one type.
        BaseType::Void if bits != 0 => format!("{bits:#x}"),
        _ => bits.to_string(),
    }
}

fn joined(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}

/// `[3]`, or nothing for what is no array.
fn extent(elements: u32) -> String {
    if elements == 0 { String::new() } else { format!("[{elements}]") }
}
