//! The inputs and outputs of a stage.
//!
//! Direct3D packs elements into registers, and lets a stage declare only some lanes of what the one before writes.
//! OpenGL and Metal want both sides to declare the same type. So each location is one vector of four lanes, with the
//! type of its first element, and an element is some lanes of that.

use dxshade_base::Order;
use dxshade_base::d3d::{ComponentType, Interpolation, Stage, SystemValue};
use dxshade_ir::{Element, ElementId, Inst, Io, Op, Scalar, Type};

use crate::dialect::Dialect;
use crate::errors;
use crate::expression::Sign;
use crate::expression::{Expr, Level, Operand, Subscript, TypeName, WithSign};
use crate::names::Prefix;
use crate::printer::Printer;

/// What tells one location from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    is_output: bool,
    number: u32,
    /// Whether it is the second source of blending.
    is_second: bool,
}

/// An element that is not built in, and where it is.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Located {
    key: Key,
    first_lane: u8,
    id: ElementId,
}

/// A location that is to be declared.
pub(crate) struct Location {
    pub(crate) number: u32,
    pub(crate) is_output: bool,
    /// Its first element, which gives it its type and qualifiers.
    pub(crate) element: Element,
    pub(crate) ty: TypeName,
    /// The semantics, and then the location.
    pub(crate) name: Expr,
    /// Whether the code interpolates it at a place of its choice.
    pub(crate) is_pulled: bool,
}

impl Location {
    pub(crate) fn interpolation(&self) -> Interpolation {
        if self.ty.0.scalar == Scalar::F32 { self.element.interpolation } else { Interpolation::Constant }
    }
}

pub(crate) fn has_perspective(interpolation: Interpolation) -> bool {
    use Interpolation::{NoPerspective, NoPerspectiveCentroid, NoPerspectiveSample};
    !matches!(interpolation, NoPerspective | NoPerspectiveCentroid | NoPerspectiveSample)
}

/// Where an element is: `variable[vertex]member[entry]`, or some of those.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    /// With the type of the whole, or of one entry.
    pub(crate) variable: Expr,
    pub(crate) has_vertices: bool,
    pub(crate) member: &'static str,
    /// In an array of scalars, the entry of the element's first lane.
    pub(crate) entry: Option<u32>,
    /// In a vector, its first lane.
    pub(crate) first_lane: u8,
    /// Whether it can be interpolated at a place of the code's choice.
    pub(crate) is_pulled: bool,
}

impl Place {
    pub(crate) fn new(variable: Expr) -> Self {
        Self { variable, has_vertices: false, member: "", entry: None, first_lane: 0, is_pulled: false }
    }
}

impl<D: Dialect> Printer<'_, D> {
    pub(crate) fn is_output(&self, element: &Element) -> bool {
        element.io == Io::Output || (element.io, self.module.interface.stage) == (Io::Patch, Stage::Hull)
    }

    /// Sorts elements by location, and declares those that the code uses or that a later stage may want.
    pub(crate) fn declare_varyings(&mut self) {
        let interface = &self.module.interface;
        let mut located = std::mem::take(&mut self.state.located);
        located.clear();
        let patch_base = interface.signature(Io::Patch).next().map(|(_, first)| Element { register: 0, ..*first });
        let patch_base = patch_base.map_or(0, |first| interface.location(&first));
        for (id, element) in interface.elements.enumerate() {
            if !element.dropped && element.register != Element::NO_REGISTER && !interface.is_builtin(element) {
                let number = element.register.saturating_add(if element.io == Io::Patch { patch_base } else { 0 });
                let key = Key { is_output: self.is_output(element), number, is_second: element.second_source };
                located.push(Located { key, first_lane: element.mask.lowest(), id });
            }
        }
        located.order();
        for sharing in located.chunk_by(|one, other| one.key == other.key) {
            let feeds_next_stage = sharing[0].key.is_output && interface.stage != Stage::Pixel;
            let is_wanted = |it: &Located| {
                self.uses.elements[it.id]
                    || feeds_next_stage && interface.elements[it.id].system_value == SystemValue::None
            };
            if sharing.iter().any(is_wanted) {
                self.declare_location(sharing);
            }
        }
        self.state.located = located;
    }

    /// Declares one location, for all the elements that share it.
    fn declare_location(&mut self, sharing: &[Located]) {
        let interface = &self.module.interface;
        let Key { is_output, number, .. } = sharing[0].key;
        let element = interface.elements[sharing[0].id];
        let name = self.location_name(sharing);
        // Only attributes and render targets have a format, whose sign must match.
        let has_format = interface.stage == if is_output { Stage::Pixel } else { Stage::Vertex };
        let sign =
            Sign::signed_if(has_format && matches!(element.component, ComponentType::Int | ComponentType::Int16));
        let vector = widened(element.ty().scalar).times(4);
        let is_pulled = vector.scalar == Scalar::F32
            && element.interpolation != Interpolation::Constant
            && !element.per_vertex
            && sharing.iter().any(|it| self.uses.pulled.binary_search(&it.id).is_ok());
        let location = Location { number, is_output, element, ty: TypeName(vector, sign), name, is_pulled };
        let place = D::declare_location(self, &location);
        let variable = place.variable.of(vector).with_sign(sign);
        for &Located { first_lane, id, .. } in sharing {
            self.state.elements[id] = Some(Place { variable, first_lane, is_pulled, ..place });
        }
    }

    /// As in `TEXCOORD1_FOG_v2`.
    fn location_name(&mut self, sharing: &[Located]) -> Expr {
        let interface = &self.module.interface;
        let Key { is_output, number, is_second } = sharing[0].key;
        self.begin();
        for element in sharing.iter().take(4).map(|it| &interface.elements[it.id]) {
            let start = self.scratch.len();
            self.put(Prefix(interface.name(element.semantic)));
            if self.scratch.len() > start && element.index > 0 {
                // The index goes before the prefix's last `_`.
                self.scratch.truncate(self.scratch.len() - 1);
                self.put((element.index, "_"));
            }
        }
        self.put((if is_output { "o" } else { "v" }, number, is_second.then_some("_second")));
        self.end()
    }

    pub(crate) fn place(&mut self, id: ElementId) -> Place {
        if self.state.elements[id].is_none() {
            let is_builtin = self.module.interface.is_builtin(&self.module.interface.elements[id]);
            self.state.elements[id] = is_builtin.then(|| D::system_value(self, id)).flatten();
        }
        self.state.elements[id].unwrap_or_else(|| {
            let interface = &self.module.interface;
            self.refuse(errors::system_value(D::SYNTAX.name, interface.name(interface.elements[id].semantic)));
            Place::new(self.text("_").of(interface.elements[id].ty()))
        })
    }

    /// The whole variable that an `input` reads.
    pub(crate) fn input_variable(&mut self, place: &Place, inst: &Inst) -> Expr {
        let Place { variable, member, entry, .. } = *place;
        if !place.has_vertices && entry.is_none() {
            return variable;
        }
        // Without interpolation, the value is the first vertex's.
        let vertex = inst.operands().next().filter(|vertex| inst.op == Op::Input && vertex.is_some());
        let vertex = place.has_vertices.then_some((vertex.map(Subscript), vertex.is_none().then_some("[0]")));
        self.text((variable, vertex, member, entry.map(|entry| ("[", entry, "]"))))
            .of(variable.ty)
            .with_sign(variable.sign())
    }

    /// An element, from the whole of its variable.
    pub(crate) fn element_from(&mut self, whole: Expr, place: &Place, ty: Type) -> Expr {
        let lanes = self.lanes(whole, place.first_lane, ty.lanes);
        self.convert(lanes, ty.scalar)
    }

    /// Writes an output, of the given vertex where there are several.
    pub(crate) fn write_output(&mut self, inst: &Inst, vertex: &str) {
        let (place, value) = (self.place(inst.element()), inst.operand(0));
        let Place { variable, member, .. } = place;
        let ty = self.module.ty(value);
        let mut whole = variable;
        if place.has_vertices {
            whole = self.text((variable, vertex, member)).of(variable.ty).with_sign(variable.sign());
        }
        if let Some(entry) = place.entry {
            let source = if ty.lanes > 1 { self.reusable(value) } else { self.expr(value) };
            for lane in 0..ty.lanes {
                let part = WithSign(self.lanes(source, lane, 1), variable.sign());
                self.line((whole, "[", entry + u32::from(lane), "] = ", part, ";"));
            }
            return;
        }
        let target = self.lanes(whole, place.first_lane, ty.lanes);
        if ty.scalar == variable.ty.scalar {
            self.line((target, " = ", Operand(value, target.sign(), Level::Choice), ";"));
        } else {
            let source = self.expr(value);
            let source = self.convert(source, variable.ty.scalar);
            self.assign(target, source);
        }
    }

    /// Between an element's type and that of its location. The bits are kept, but 16 travel as 32.
    fn convert(&mut self, expr: Expr, scalar: Scalar) -> Expr {
        let (from, ty) = (expr.ty.scalar, expr.ty.of(scalar));
        match (from.bits(), scalar.bits()) {
            _ if from == scalar => expr,
            (64, _) | (_, 64) => self.lacks("varyings of 64 bits"),
            (16, _) => {
                let wide = expr.ty.of(widened(from));
                let wide = self.computed((wide, "(", expr, ")")).of(wide);
                self.convert(wide, scalar)
            }
            (_, 16) => {
                let wide = self.convert(expr, widened(scalar));
                self.computed((ty, "(", wide, ")")).of(ty)
            }
            _ => D::bitcast(self, expr, ty).of(ty),
        }
    }
}

/// The scalar of 32 bits in which a location holds this one.
fn widened(scalar: Scalar) -> Scalar {
    if scalar.is_float() { Scalar::F32 } else { Scalar::I32 }
}
