//! Reading and writing places, whatever they are rooted in.

use dxshade_base::Mask;
use dxshade_ir::{self as ir, Flags, Lane, Op, Reg, Value};

use super::place::{Access, Place, Root};
use super::{Lowerer, messages};
use crate::diagnostics::Result;
use crate::layout::{ROW, lane_in_row};
use crate::types::{Numeric, Scalar, Type};

/// Words that lie side by side, and are moved by one instruction.
#[derive(Clone, Copy)]
struct Run {
    /// In bytes from the root.
    offset: u32,
    words: u8,
}

/// Where the components of a numeric place lie.
struct Addresses {
    /// In bytes from the root.
    base: u32,
    /// In bytes from `base`.
    offsets: [u8; 16],
    count: usize,
    scalar: Scalar,
}

/// The most words from the first of a numeric place to its last: a `double4x4`.
const WIDEST: usize = 32;

impl Addresses {
    #[inline]
    fn new(place: &Place, ty: Numeric) -> Self {
        Self { base: place.offset, offsets: place.offsets(ty), count: ty.count().into(), scalar: ty.scalar }
    }

    /// From the root.
    #[inline]
    fn iter(&self) -> impl Iterator<Item = u32> {
        self.offsets[..self.count].iter().map(|&offset| self.base + u32::from(offset))
    }

    fn component_at(&self, offset: u32) -> Option<usize> {
        self.iter().position(|own| own == offset)
    }

    /// The runs that cover them, lowest first. With `in_rows`, none crosses the end of a row.
    fn runs(&self, in_rows: bool) -> impl Iterator<Item = Run> {
        // A bit for each word that is still to be covered.
        let words_of_one = if self.scalar == Scalar::Double { 0b11u64 } else { 1 };
        let mut rest = self.offsets[..self.count].iter().fold(0, |words, offset| words | words_of_one << (offset / 4));
        std::iter::from_fn(move || {
            let first = (rest != 0).then(|| rest.trailing_zeros())?;
            let offset = self.base + 4 * first;
            let room = if in_rows { 4 - lane_in_row(offset) } else { 4 };
            let words = room.min((rest >> first).trailing_ones() as u8);
            rest &= u64::MAX << first << words;
            Some(Run { offset, words })
        })
    }
}

impl<'a> Lowerer<'a, '_> {
    /// Calls `visit` for each number, vector, matrix and object in a place.
    pub(super) fn for_each_leaf(
        &mut self,
        place: &Place<'a>,
        visit: &mut dyn FnMut(&mut Self, &Place<'a>) -> Result<()>,
    ) -> Result<()> {
        match place.ty {
            ty if ty.components() == 0 => Ok(()),
            Type::Array(array) => (0..array.length).try_for_each(|index| {
                let index = self.b.u32(index);
                let element = self.element(place, array, index)?;
                self.for_each_leaf(&element, visit)
            }),
            Type::Struct(structure) if place.ty.interface().is_none() => {
                structure.fields.iter().try_for_each(|field| self.for_each_leaf(&place.field(field), visit))
            }
            _ => visit(self, place),
        }
    }

    /// Pushes what a place holds.
    pub(super) fn read(&mut self, place: &Place<'a>) -> Result<()> {
        if let Some(held) = place.held {
            let ty = place.ty.as_numeric().of(held);
            self.read(&Place { ty: ty.into(), held: None, ..*place })?;
            self.convert(ty.into(), place.ty);
            return Ok(());
        }
        let addressed;
        let place = match place.root {
            Root::Registers { .. } | Root::Ports { .. } if place.index.is_some() => {
                addressed = self.addressable(place, Access::Read)?;
                &addressed
            }
            _ => place,
        };
        match place.ty {
            Type::Numeric(ty) => self.read_numeric(place, ty),
            _ => self.for_each_leaf(place, &mut |this, leaf| match (leaf.ty, leaf.root) {
                (Type::Numeric(ty), _) => this.read_numeric(leaf, ty),
                (_, Root::Registers { .. }) => this.read_numeric(leaf, Numeric::scalar(Scalar::Uint)),
                _ => this.push_bound_object(leaf),
            }),
        }
    }

    /// Writes the value that starts at `start` on the stack, and leaves it there.
    pub(super) fn write(&mut self, place: &Place<'a>, mut start: usize) -> Result<()> {
        if let Some(held) = place.held {
            let ty = place.ty.as_numeric().of(held);
            let copy = self.stack.len();
            self.stack.extend_from_within(start..start + usize::from(ty.count()));
            self.convert(place.ty, ty.into());
            self.write(&Place { ty: ty.into(), held: None, ..*place }, copy)?;
            self.stack.truncate(copy);
            return Ok(());
        }
        let place = &match place.root {
            Root::Texel { .. } | Root::Words { .. } if self.settings.profile.is_direct3d9() => {
                self.log.warn(messages::write_ignored(self.at(), self.settings.profile));
                return Ok(());
            }
            Root::Registers { .. } if place.index.is_some() => self.addressable(place, Access::Write)?,
            Root::Texel { handle, address, lanes, .. } => {
                return self.write_texel(place, handle, address, lanes, start);
            }
            _ => *place,
        };
        if let Type::Numeric(ty) = place.ty {
            return self.write_numeric(place, ty, start);
        }
        self.for_each_leaf(place, &mut |this, leaf| {
            match leaf.ty {
                Type::Numeric(ty) => this.write_numeric(leaf, ty, start)?,
                _ => this.write_object(leaf, start)?,
            }
            start += leaf.ty.components() as usize;
            Ok(())
        })
    }

    fn read_numeric(&mut self, place: &Place<'a>, ty: Numeric) -> Result<()> {
        let addresses = Addresses::new(place, ty);
        if let Root::Registers { first, owner, .. } = place.root {
            for offset in addresses.iter() {
                let lane = match self.b.lanes_of(Reg(first.0 + offset / ROW))[usize::from(lane_in_row(offset))] {
                    Lane::UNDEFINED => self.undefined(owner.map_or("", |it| it.name), ty.scalar),
                    written => written,
                };
                self.stack.push(lane);
            }
            return Ok(());
        }
        let mut by_word = [Lane::UNDEFINED; WIDEST];
        let words_of_one = (ty.scalar.bytes() / 4) as usize;
        for run in addresses.runs(!matches!(place.root, Root::Words { .. })) {
            let words = self.load(place, run)?;
            let value = self.words_to_value(&words[..run.words.into()], ty.scalar);
            let first = (run.offset - addresses.base) as usize / 4;
            for lane in 0..self.b.ty(value).lanes {
                by_word[first + usize::from(lane) * words_of_one] = value.lane(lane);
            }
        }
        self.stack.extend(addresses.offsets[..addresses.count].iter().map(|&offset| by_word[usize::from(offset / 4)]));
        Ok(())
    }

    fn words_to_value(&mut self, words: &[Lane], scalar: Scalar) -> Value {
        if scalar != Scalar::Double {
            return self.b.gather(words, scalar.lowered());
        }
        let pairs = self.b.gather(words, ir::Scalar::I32);
        self.b.bitcast(pairs, ir::Scalar::F64.times(words.len() as u8 / 2))
    }

    /// The components of a run, from the value at `start` on the stack, as `word`s.
    fn run_to_words(&mut self, addresses: &Addresses, run: Run, start: usize, word: ir::Scalar) -> Value {
        let size = addresses.scalar.bytes();
        let lanes = [0, 1, 2, 3].map(|n| {
            addresses
                .component_at(run.offset + n * size)
                .map_or(Lane::UNDEFINED, |component| self.stack[start + component])
        });
        let value = self.b.gather(&lanes[..usize::from(run.words) * 4 / size as usize], addresses.scalar.lowered());
        if addresses.scalar == Scalar::Double {
            self.b.bitcast(value, word.times(run.words))
        } else {
            self.b.reinterpret(value, word)
        }
    }

    fn load(&mut self, place: &Place<'a>, run: Run) -> Result<[Lane; 4]> {
        let row = match place.root {
            Root::Words { handle, stride } => {
                let address = self.word_address(place, stride, run.offset);
                return Ok(self.b.load_words(handle, address, run.words).lanes());
            }
            Root::Texel { handle, address, layer, .. } => self.load_texel(handle, address, layer, Value::NONE)?,
            Root::Ports { first, vertex, .. } => {
                self.read_port(first + run.offset / ROW, vertex.unwrap_or(Value::NONE))?
            }
            Root::Uniform { variable, slot, .. } => {
                self.load_uniform_row(variable, slot, place.index, run.offset / ROW)?
            }
            Root::Instance { slot, .. } => self.load_instance_row(slot, place.index, run.offset / ROW)?,
            Root::Array(id) => {
                let row = self.add_constant(place.index, run.offset / ROW);
                self.b.load(id, row)
            }
            Root::Fetched(texel) => texel,
            Root::Registers { .. } => Value::NONE,
        };
        Ok([0, 1, 2, 3].map(|word| row.lane(lane_in_row(run.offset) + word)))
    }

    /// The address of the word `offset` bytes into a place's root.
    pub(super) fn word_address(&mut self, place: &Place<'a>, stride: u32, offset: u32) -> Value {
        if stride == 0 {
            return self.add_constant(place.bytes, offset);
        }
        let parts = [self.add_constant(place.index, offset / stride), self.add_constant(place.bytes, offset % stride)];
        self.b.concat(&parts)
    }

    fn write_numeric(&mut self, place: &Place<'a>, ty: Numeric, start: usize) -> Result<()> {
        let addresses = Addresses::new(place, ty);
        if place.is_precise {
            self.make_precise(start, addresses.count);
        }
        match place.root {
            Root::Registers { first, .. } => {
                for (component, offset) in addresses.iter().enumerate() {
                    let lane = self.stack[start + component];
                    self.b.write_lanes(Reg(first.0 + offset / ROW), Mask::lane(lane_in_row(offset)), [lane; 4]);
                }
            }
            Root::Array(id) => {
                for run in addresses.runs(true) {
                    let words = self.run_to_words(&addresses, run, start, self.b.variables[id].element.scalar);
                    let row = self.add_constant(place.index, run.offset / ROW);
                    self.b.store(id, row, Mask::new(Mask::first(run.words).bits() << lane_in_row(run.offset)), words);
                }
            }
            Root::Words { handle, .. } if self.is_same_element_for_all(handle, place) => {
                return Err(messages::groupshared_of_others(self.at()));
            }
            Root::Words { handle, stride } => {
                for run in addresses.runs(false) {
                    let words = self.run_to_words(&addresses, run, start, ir::Scalar::I32);
                    let address = self.word_address(place, stride, run.offset);
                    self.b.store_words(handle, address, words);
                }
            }
            _ => return Err(messages::read_only(self.at())),
        }
        Ok(())
    }

    /// Before Shader Model 5 each thread has an element of groupshared memory, so not all may write the same.
    fn is_same_element_for_all(&self, handle: Value, place: &Place) -> bool {
        let is_shared = self.b.resource(handle).is_none() && self.b.interface.state.thread_group != [1; 3];
        is_shared && !place.index.is_some() && !self.settings.profile.at_least(5, 0)
    }

    /// A texel is written whole.
    fn write_texel(
        &mut self,
        place: &Place<'a>,
        handle: Value,
        address: Value,
        lanes: u8,
        mut start: usize,
    ) -> Result<()> {
        let scalar = self.b.resource(handle).map_or(ir::Scalar::F32, |resource| resource.texel());
        let mut texel = [Lane::UNDEFINED; 4];
        self.for_each_leaf(place, &mut |this, leaf| {
            let addresses = Addresses::new(leaf, leaf.ty.as_numeric());
            for run in addresses.runs(true) {
                let words = this.run_to_words(&addresses, run, start, scalar).lanes();
                let first = usize::from(lane_in_row(run.offset));
                let count = usize::from(run.words);
                texel[first..first + count].copy_from_slice(&words[..count]);
            }
            start += addresses.count;
            Ok(())
        })?;
        if texel[..lanes.into()].contains(&Lane::UNDEFINED) {
            return Err(messages::partial_texel(self.at()));
        }
        // FXC fills the channels that are not declared from the first.
        let texel = self.b.gather(&texel.map(|lane| if lane == Lane::UNDEFINED { texel[0] } else { lane }), scalar);
        self.b.store_texel(handle, address, texel);
        Ok(())
    }

    /// Marks what computed these lanes. A later pass spreads the mark to all that they depend on.
    fn make_precise(&mut self, start: usize, count: usize) {
        for position in start..start + count {
            let value = self.b.origin(self.stack[position]).value();
            let inst = self.b[value];
            if !inst.is_constant() && inst.op != Op::Nop {
                self.b.overwrite(value, inst.with_flags(inst.flags | Flags::PRECISE));
            }
        }
    }
}
