//! Seeded data that a shader can make sense of.
//!
//! Random bits would make every float a NaN or huge, every index out of range and every loop endless. So each word
//! has a kind, taken from reflection, which says how to fill it and how to compare it.

use dxshade::ComponentType;
use dxshade::reflection::{BaseType, BufferKind, Constant, ConstantBuffer, RegisterSet, Type, TypeClass};
use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Word {
    Float,
    /// A float from 1 to 4: a clip distance that clips nothing, or a tessellation factor that culls nothing.
    Positive,
    Integer,
    Bool,
    /// An integer or a boolean in a float register of Direct3D 9.
    WholeFloat,
    BoolFloat,
    /// The high word of a double.
    Double,
    /// Of a raw buffer: floats in some rounds, and integers in others.
    Untyped,
    /// Padding, a lane that is never written, or the low word of a double.
    Ignored,
}

impl Word {
    pub(crate) fn of(component: ComponentType) -> Self {
        if matches!(component, ComponentType::Float | ComponentType::Float16) { Self::Float } else { Self::Integer }
    }

    /// Whether two words agree. Floats may differ by `tolerance`, relative to the larger of them and 0.1.
    pub(crate) fn agree(self, a: u32, b: u32, tolerance: f64) -> bool {
        // An untyped word of a plausible magnitude is far more likely a float than an integer.
        let looks_like_float = |bits| (1e-20..1e20).contains(&f32::from_bits(bits).abs());
        let [x, y] = match self {
            Self::Ignored => return true,
            Self::Double => [a, b].map(|high| f64::from_bits(u64::from(high) << 32)),
            Self::Float | Self::Positive => [a, b].map(|bits| f32::from_bits(bits).into()),
            Self::Untyped if looks_like_float(a) => [a, b].map(|bits| f32::from_bits(bits).into()),
            _ => return a == b,
        };
        let is_close = (x - y).is_finite() && (x - y).abs() <= tolerance * x.abs().max(y.abs()).max(0.1);
        x == y || is_close || (x.is_nan() && y.is_nan())
    }

    pub(crate) fn show(self, bits: u32) -> String {
        match self {
            Self::Integer | Self::Bool => (bits as i32).to_string(),
            Self::Double => f64::from_bits(u64::from(bits) << 32).to_string(),
            Self::Untyped => format!("{bits:#010x}"),
            _ => f32::from_bits(bits).to_string(),
        }
    }
}

/// The ranges of floats and of integers, by round. Small values reach the branches that colours and coordinates take,
/// and larger or negative ones reach the others.
const RANGES: &[([f32; 2], u32)] = &[([0.0, 1.0], 8), ([-1.0, 1.0], 4), ([0.25, 4.0], 8), ([-8.0, 8.0], 2)];

/// About 30 units in the last place: more than two compilers' rounding differs by.
const NUDGE: f32 = 4e-6;

pub(crate) struct Data {
    pub rng: Rng,
    pub round: usize,
    /// Whether floats are moved a little, to find the outputs that rounding alone can change.
    pub nudged: bool,
    /// Whether integers are only 0 and 1, and floats between them.
    pub small: bool,
}

impl Data {
    pub(crate) fn new(seed: u64, round: usize) -> Self {
        let rng = Rng::with_seed(seed.wrapping_mul(1000).wrapping_add(round as u64));
        Self { rng, round, nudged: false, small: false }
    }

    /// `count` words, of the kinds in `pattern` over and over.
    pub(crate) fn words(&mut self, pattern: &[Word], count: usize) -> Vec<u32> {
        pattern.iter().cycle().take(count).map(|&word| self.word(word)).collect()
    }

    fn word(&mut self, word: Word) -> u32 {
        let (floats, integers) = if self.small { ([0.0, 1.0], 2) } else { RANGES[self.round % RANGES.len()] };
        match word {
            Word::Untyped if self.round % 2 == 1 => self.rng.u32(..integers),
            Word::Float | Word::Untyped => self.float(floats).to_bits(),
            Word::Positive => self.float([1.0, 4.0]).to_bits(),
            Word::Double => (f64::from(self.float(floats)).to_bits() >> 32) as u32,
            Word::Integer => self.rng.u32(..integers),
            Word::Bool => self.rng.u32(..2),
            Word::WholeFloat => (self.rng.u32(..integers) as f32).to_bits(),
            Word::BoolFloat => f32::from(self.rng.bool()).to_bits(),
            Word::Ignored => 0,
        }
    }

    fn float(&mut self, [low, high]: [f32; 2]) -> f32 {
        let value = low + (high - low) * self.rng.f32();
        let nudge = NUDGE * (2.0 * self.rng.f32() - 1.0);
        if self.nudged { value + value * nudge } else { value }
    }
}

/// The kind of each word of a constant buffer, or of one structure.
pub(crate) fn layout(buffer: &ConstantBuffer) -> Vec<Word> {
    let mut words = vec![Word::Ignored; buffer.size.div_ceil(4) as usize];
    let in_rows = buffer.kind != BufferKind::ResourceElement;
    for variable in &buffer.variables {
        mark(&mut words, variable.offset as usize / 4, &variable.ty, in_rows);
    }
    words
}

/// The kind of each of `count` words in Direct3D 9's float registers.
pub(crate) fn float_registers(constants: &[Constant], count: usize) -> Vec<Word> {
    let mut words = vec![Word::Float; count];
    for constant in constants.iter().filter(|constant| constant.register_set == RegisterSet::Float) {
        let kind = match constant.ty.base {
            BaseType::Int => Word::WholeFloat,
            BaseType::Bool => Word::BoolFloat,
            _ => continue,
        };
        let own = words.iter_mut().skip(4 * constant.register as usize).take(4 * constant.count as usize);
        own.for_each(|word| *word = kind);
    }
    words
}

/// Marks a value of type `ty` at `start`, and gives the word after it.
fn mark(words: &mut [Word], start: usize, ty: &Type, in_rows: bool) -> usize {
    let mut end = start;
    for element in 0..ty.elements.max(1) {
        let start = if in_rows && element > 0 { end.next_multiple_of(4) } else { end };
        let members =
            ty.members.iter().map(|member| mark(words, start + member.offset as usize / 4, &member.ty, in_rows));
        end = members.max().unwrap_or_else(|| mark_numbers(words, start, ty, in_rows));
    }
    end
}

fn mark_numbers(words: &mut [Word], start: usize, ty: &Type, in_rows: bool) -> usize {
    let scalar: &[Word] = match ty.base {
        BaseType::Float | BaseType::Min16Float | BaseType::Min10Float => &[Word::Float],
        BaseType::Double => &[Word::Ignored, Word::Double],
        BaseType::Bool => &[Word::Bool],
        _ => &[Word::Integer],
    };
    let rows = usize::from(ty.rows);
    let columns = usize::from(ty.columns);
    let (vectors, lanes) = if ty.class == TypeClass::ColumnMajorMatrix { (columns, rows) } else { (rows, columns) };
    let width = lanes * scalar.len();
    let length = vectors.saturating_sub(1) * if in_rows { width.next_multiple_of(4) } else { width } + width;
    words.iter_mut().skip(start).take(length).zip(scalar.iter().cycle()).for_each(|(word, kind)| *word = *kind);
    start + length
}
