//! What a language must supply to the printer.

use dxshade_ir::{ElementId, Inst, Type, Value};

use crate::expression::{Expr, TypeNames};
use crate::operations::Form;
use crate::printer::Printer;
use crate::resources::{Declaration, Variant, View};
use crate::varyings::{Location, Place};

/// The words in which the languages differ.
pub(crate) struct Syntax {
    pub(crate) name: &'static str,
    pub(crate) types: TypeNames,
    pub(crate) float_suffix: &'static str,
    /// Functions that take a word to an `f32`, and to two `f16`.
    pub(crate) float_from_bits: &'static str,
    pub(crate) halves_from_bits: &'static str,
    /// What comes before the type of a table, of groupshared memory, and of a function of ours.
    pub(crate) table: &'static str,
    pub(crate) groupshared: &'static str,
    pub(crate) helper: &'static str,
    /// Whether all stages of a program share one set of names, so that those of images must tell their stage.
    pub(crate) shares_names: bool,
    /// Whether it is C++, where braces make an array, groupshared memory is declared in the function, and arithmetic
    /// widens 16 bits.
    pub(crate) is_cpp: bool,
}

pub(crate) trait Dialect: Sized {
    const SYNTAX: &'static Syntax;

    /// Checks and declares what the stage needs, before any code.
    fn start(printer: &mut Printer<'_, Self>);
    /// Puts the whole text together.
    fn finish(printer: &mut Printer<'_, Self>) -> Vec<u8>;

    /// How an operation is written, if the languages differ in it and it needs nothing but its operands.
    fn form(printer: &mut Printer<'_, Self>, inst: &Inst) -> Option<Form>;
    /// Writes an instruction that the languages have nothing in common for. One with no result gives no text.
    fn instruction(printer: &mut Printer<'_, Self>, value: Value, inst: &Inst) -> Expr;
    /// The same bits as another type.
    fn bitcast(printer: &mut Printer<'_, Self>, expr: Expr, ty: Type) -> Expr;
    /// The statement that ends the shader, if it needs one there.
    fn leave(printer: &mut Printer<'_, Self>, is_last: bool);

    /// Declares a varying, and gives the way to it.
    fn declare_location(printer: &mut Printer<'_, Self>, location: &Location) -> Place;
    /// The built-in variable of a system value, if the language has one.
    fn system_value(printer: &mut Printer<'_, Self>, id: ElementId) -> Option<Place>;
    /// Declares a descriptor, and gives the name by which the API knows it.
    fn declare_descriptor(printer: &mut Printer<'_, Self>, declaration: &Declaration<'_>, variant: Variant) -> Expr;
    /// The index into an array of descriptors, from one that is not constant.
    fn descriptor_index(printer: &mut Printer<'_, Self>, handle: &Inst) -> Expr;
    /// The test that an index into a buffer of elements of so many bytes must pass, if one is to be written.
    fn bounds_test(printer: &mut Printer<'_, Self>, buffer: &View, index: Value, bytes: u32) -> Option<Expr>;
}
