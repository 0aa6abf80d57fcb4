//! The types of generated programs, and their literals.

use std::fmt::{self, Write};
use std::rc::Rc;

use super::Generator;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

impl Scalar {
    pub(super) fn literal(self, bits: u32) -> String {
        match self {
            Self::Bool => (bits != 0).to_string(),
            // Arithmetic on bare literals is wider than 32 bits.
            Self::Int => format!("int({})", bits as i32),
            Self::Uint => format!("{bits}u"),
            Self::Float => format!("({}.0f)", bits as i32),
        }
    }
}

/// A vector has one row. Lanes are numbered row by row.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Shape {
    pub(super) rows: usize,
    pub(super) columns: usize,
}

impl Shape {
    pub(super) const SCALAR: Self = Self::vector(1);

    pub(super) const fn vector(columns: usize) -> Self {
        Self { rows: 1, columns }
    }

    pub(super) fn lanes(self) -> usize {
        self.rows * self.columns
    }
}

#[derive(PartialEq)]
pub(super) struct Structure {
    name: String,
    pub(super) fields: Vec<Type>,
}

#[derive(Clone, PartialEq)]
pub(super) enum Type {
    Numbers(Scalar, Shape),
    Array(Box<Type>, usize),
    Structure(Rc<Structure>),
}

impl Type {
    /// The vectors and matrices that it is made of, in order.
    pub(super) fn parts(&self) -> Vec<(Scalar, Shape)> {
        match self {
            Self::Numbers(scalar, shape) => vec![(*scalar, *shape)],
            Self::Array(element, length) => element.parts().repeat(*length),
            Self::Structure(structure) => structure.fields.iter().flat_map(Self::parts).collect(),
        }
    }

    pub(super) fn lanes(&self) -> usize {
        self.parts().iter().map(|(_, shape)| shape.lanes()).sum()
    }

    /// The declaration of `name`.
    pub(super) fn head(&self, name: &str) -> String {
        match self {
            Self::Array(element, length) => element.head(&format!("{name}[{length}]")),
            _ => format!("{self} {name}"),
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Numbers(scalar, shape) => {
                f.write_str(["bool", "int", "uint", "float"][*scalar as usize])?;
                match (shape.rows, shape.columns) {
                    (1, 1) => Ok(()),
                    (1, columns) => write!(f, "{columns}"),
                    (rows, columns) => write!(f, "{rows}x{columns}"),
                }
            }
            Self::Array(..) => f.write_str(&self.head("")),
            Self::Structure(structure) => f.write_str(&structure.name),
        }
    }
}

/// No variable is larger.
const MAX_LANES: usize = 18;

impl Generator {
    pub(super) fn scalar(&mut self) -> Scalar {
        self.one_of(&[Scalar::Bool, Scalar::Int, Scalar::Int, Scalar::Uint, Scalar::Uint, Scalar::Float, Scalar::Float])
    }

    pub(super) fn shape(&mut self) -> Shape {
        match self.random.u32(..8) {
            0 => Shape { rows: self.random.usize(2..4), columns: self.random.usize(2..4) },
            1..4 => Shape::SCALAR,
            _ => Shape::vector(self.random.usize(2..=4)),
        }
    }

    pub(super) fn numbers(&mut self) -> Type {
        Type::Numbers(self.scalar(), self.shape())
    }

    pub(super) fn any_type(&mut self) -> Type {
        let ty = match self.random.u32(..6) {
            0 => Type::Array(Box::new(self.any_type()), self.random.usize(2..=4)),
            1 if !self.structures.is_empty() => Type::Structure(self.one_of(&self.structures.clone())),
            _ => self.numbers(),
        };
        if ty.lanes() <= MAX_LANES { ty } else { self.numbers() }
    }

    /// Declares a structure, whose fields are `m0` and so on.
    pub(super) fn structure(&mut self) -> String {
        let fields: Vec<Type> = (0..self.random.u32(1..4)).map(|_| self.any_type()).collect();
        let name = format!("S{}", self.structures.len());
        let mut text = format!("struct {name} {{");
        for (index, field) in fields.iter().enumerate() {
            write!(text, " {};", field.head(&format!("m{index}"))).ok();
        }
        self.structures.push(Rc::new(Structure { name, fields }));
        text + " };\n"
    }

    /// Mostly small, so that comparisons go both ways. None is huge: FXC folds products of matrices in floats.
    pub(super) fn number(&mut self, scalar: Scalar) -> u32 {
        match scalar {
            Scalar::Bool => self.random.u32(..2),
            Scalar::Int | Scalar::Uint if self.one_in(5) => self.random.u32(..300),
            Scalar::Uint => self.random.u32(..12),
            _ => self.random.i32(-6..8) as u32,
        }
    }
}
