//! The builder and the passes that change control flow, against an interpreter and as text.

mod edges;
mod golden;
mod interpreter;
mod programs;

use dxshade_base::Mask;
use dxshade_base::d3d::{ComponentType, Model, Stage};
use dxshade_ir::{Builder, Element, ElementId, Function, Io, Portable, Value};

/// A builder inside the main function of a vertex shader.
fn begin(portable: bool) -> Builder {
    let mut b = Builder::default();
    b.reset(portable.then(Portable::default));
    b.set_profile(Stage::Vertex, Model { major: 5, minor: 0 });
    b.begin_function(Function::Main);
    b
}

/// The next element of a signature.
fn element(b: &mut Builder, io: Io, component: ComponentType, lanes: u8) -> ElementId {
    let register = b.interface.signature(io).count() as u32;
    let element = Element { io, register, mask: Mask::first(lanes), component, ..Element::default() };
    b.interface_mut().add_element(element).unwrap()
}

fn input(b: &mut Builder, component: ComponentType, lanes: u8) -> Value {
    let id = element(b, Io::Input, component, lanes);
    b.input(id, Value::NONE)
}

/// Writes the bits of a value to a new output.
fn output(b: &mut Builder, value: Value) {
    let component = if b.ty(value).scalar.is_float() { ComponentType::Float } else { ComponentType::Uint };
    let id = element(b, Io::Output, component, b.ty(value).lanes);
    let value = b.reinterpret(value, b.interface.elements[id].ty().scalar);
    b.output(id, value);
}

fn finish(b: &mut Builder) {
    b.end();
    b.compact();
    b.verify("the test").unwrap_or_else(|error| panic!("{error}\n{}", b.module));
}
