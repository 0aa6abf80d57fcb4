//! Variables, and the parts of them that an expression can name.

use super::types::{Scalar, Shape, Type};
use super::{Code, Generator};

#[derive(Clone)]
pub(super) struct Variable {
    pub(super) name: String,
    pub(super) ty: Type,
    address: usize,
    pub(super) is_writable: bool,
    pub(super) is_static: bool,
    pub(super) is_parameter: bool,
}

impl Variable {
    pub(super) fn head(&self) -> String {
        self.ty.head(&self.name)
    }

    pub(super) fn whole(&self) -> Place {
        let lanes: Vec<usize> = (self.address..).take(self.ty.lanes()).collect();
        Place { ty: self.ty.clone(), lanes: Code::new(self.name.clone(), move |_| lanes.clone()) }
    }
}

pub(super) struct Place {
    pub(super) ty: Type,
    /// The address of each.
    pub(super) lanes: Code<Vec<usize>>,
}

impl Place {
    fn part(&self, ty: Type, suffix: &str, lanes: Vec<usize>) -> Self {
        let all = self.lanes.run.clone();
        let pick = move |memory: &mut _| {
            let all = all(memory);
            lanes.iter().map(|&lane| all[lane]).collect()
        };
        Self { ty, lanes: Code::new(format!("{}{suffix}", self.lanes.text), pick) }
    }

    /// Its elements or fields; none if it is a vector or a matrix.
    fn members(&self) -> Vec<Self> {
        let members: Vec<(String, Type)> = match &self.ty {
            Type::Numbers(..) => Vec::new(),
            Type::Array(element, length) => {
                (0..*length).map(|index| (format!("[{index}]"), (**element).clone())).collect()
            }
            Type::Structure(structure) => {
                (0..).zip(&structure.fields).map(|(index, field)| (format!(".m{index}"), field.clone())).collect()
            }
        };
        let mut lanes = 0..;
        members
            .into_iter()
            .map(|(suffix, ty)| self.part(ty.clone(), &suffix, lanes.by_ref().take(ty.lanes()).collect()))
            .collect()
    }

    /// Itself, and all that is in it.
    pub(super) fn tree(self) -> Vec<Self> {
        self.members().into_iter().flat_map(Self::tree).chain([self]).collect()
    }

    pub(super) fn read(&self) -> Code<Vec<u32>> {
        let lanes = self.lanes.run.clone();
        Code::new(self.lanes.text.clone(), move |memory| lanes(memory).into_iter().map(|lane| memory[lane]).collect())
    }

    pub(super) fn write(&self, memory: &mut [u32], values: &[u32]) {
        (self.lanes.run)(memory).into_iter().zip(values).for_each(|(lane, &value)| memory[lane] = value);
    }
}

impl Generator {
    /// A new variable, which is not in scope yet.
    pub(super) fn allocate(&mut self, ty: Type, is_writable: bool) -> Variable {
        let address = self.memory_size;
        self.memory_size += ty.lanes();
        Variable { name: format!("v{address}"), ty, address, is_writable, is_static: false, is_parameter: false }
    }

    pub(super) fn declare(&mut self, ty: Type, is_writable: bool) -> Variable {
        let variable = self.allocate(ty, is_writable);
        self.variables.push(variable.clone());
        variable
    }

    /// Later ones are likelier, so that values flow on.
    pub(super) fn variable(&mut self, fits: impl Fn(&Variable) -> bool) -> Option<Variable> {
        let fitting: Vec<_> = self.variables.iter().filter(|variable| fits(variable)).collect();
        let count = Some(fitting.len()).filter(|&count| count > 0)?;
        Some(fitting[self.random.usize(..count).max(self.random.usize(..count))].clone())
    }

    /// A vector or a matrix in a variable. `depth` is that of the expression of an index.
    pub(super) fn numbers_in(&mut self, variable: &Variable, depth: u32) -> (Place, Scalar, Shape) {
        let mut place = variable.whole();
        // FXC can write through a computed index only in an array that is a variable of its own.
        if let (Type::Array(element, length), 1..) = (&variable.ty, depth) {
            place = self.at_computed_index(&place, element, *length, depth - 1);
        }
        loop {
            if let Type::Numbers(scalar, shape) = place.ty {
                return (place, scalar, shape);
            }
            let mut members = place.members();
            place = members.swap_remove(self.random.usize(..members.len()));
        }
    }

    pub(super) fn at_computed_index(&mut self, array: &Place, element: &Type, length: usize, depth: u32) -> Place {
        let index = self.expression(Scalar::Uint, Shape::SCALAR, depth);
        let all = array.lanes.run.clone();
        let size = element.lanes();
        let text = format!("{}[{} % {length}u]", array.lanes.text, index.text);
        let pick =
            move |memory: &mut _| all(memory)[(index.run)(memory)[0] as usize % length * size..][..size].to_vec();
        Place { ty: element.clone(), lanes: Code::new(text, pick) }
    }

    /// `count` lanes of a vector or a matrix, by a swizzle or a row. To be written, they are distinct, and may be fewer.
    pub(super) fn swizzled(
        &mut self,
        (place, scalar, shape): (Place, Scalar, Shape),
        count: usize,
        is_written: bool,
    ) -> Place {
        let mut lanes: Vec<usize> = (0..count).map(|_| self.random.usize(..shape.lanes())).collect();
        if is_written {
            lanes = self.random.choose_multiple(0..shape.lanes(), count);
            self.random.shuffle(&mut lanes);
        }
        let ty = Type::Numbers(scalar, Shape::vector(lanes.len()));
        if shape.rows > 1 && shape.columns == count && self.random.bool() {
            let row = self.random.usize(..shape.rows);
            return place.part(ty, &format!("[{row}]"), (row * count..).take(count).collect());
        }
        let name = |lane: &usize| match shape.rows {
            1 => ["x", "y", "z", "w"][*lane].to_owned(),
            _ => format!("_m{}{}", lane / shape.columns, lane % shape.columns),
        };
        place.part(ty, &format!(".{}", lanes.iter().map(name).collect::<String>()), lanes)
    }
}
