//! `probe`: which values a resource must hold, and how close is close enough.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};

use super::cursor::Cursor;
use super::resource::{Slot, SlotKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    F32,
    I32,
    U32,
    F64,
    I64,
    U64,
}

impl Scalar {
    pub(super) const fn bytes(self) -> usize {
        if matches!(self, Self::F32 | Self::I32 | Self::U32) { 4 } else { 8 }
    }

    /// Reads a value, and gives its bits.
    pub(super) fn parse(self, line: &mut Cursor) -> Result<u64> {
        match self {
            Self::F32 => line.real().map(|value: f32| value.to_bits().into()),
            Self::F64 => line.real().map(f64::to_bits),
            Self::I32 | Self::U32 => line.word().map(u64::from),
            Self::I64 | Self::U64 => line.integer(),
        }
    }

    fn show(self, values: &[u64]) -> String {
        let show = |&bits: &u64| match self {
            Self::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            Self::F64 => format!("{:?}", f64::from_bits(bits)),
            Self::I32 => (bits as i32).to_string(),
            Self::I64 => (bits as i64).to_string(),
            Self::U32 | Self::U64 => format!("{bits:#x}"),
        };
        values.iter().map(show).collect::<Vec<_>>().join(", ")
    }

    fn matches(self, found: u64, expected: u64, ulps: u64) -> bool {
        let infinity = match self {
            Self::F32 => f32::INFINITY.to_bits().into(),
            Self::F64 => f64::INFINITY.to_bits(),
            _ => return found == expected,
        };
        // On this scale both zeros are 0, neighbours differ by 1, and all NaNs of a sign are one far point.
        let sign = 1 << (8 * self.bytes() - 1);
        let ordinal = |bits: u64| {
            let magnitude = if bits & !sign > infinity { i128::MAX / 2 } else { i128::from(bits & !sign) };
            if bits & sign == 0 { magnitude } else { -magnitude }
        };
        ordinal(found).abs_diff(ordinal(expected)) <= ulps.into()
    }
}

/// The rows of a resource that a probe looks at.
#[derive(Clone, Debug)]
pub(crate) struct Region {
    pub slot: Slot,
    /// The stencil of a depth buffer, widened to 32 bits, in place of its depth.
    pub stencil: bool,
    /// The layer of an array, or the slice of a volume.
    pub layer: u32,
    pub rows: Range<u32>,
    /// The bytes of each row that matter. An executor gives whole rows all the same.
    pub bytes: Range<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct Probe {
    pub region: Region,
    columns: Range<u32>,
    scalar: Scalar,
    values: Vec<u64>,
    ulps: u64,
}

/// The bytes from one column of a probe to the next.
fn step(scalar: Scalar, values: &[u64]) -> usize {
    if values.len() == 1 { scalar.bytes() } else { 16 }
}

impl Probe {
    pub(super) fn parse(line: &mut Cursor) -> Result<Self> {
        use Scalar::*;
        let stencil = line.accept("stencil");
        let unnamed = Slot::new(if stencil { SlotKind::Dsv } else { SlotKind::Rtv }, 0);
        let slot = line.optional(Slot::parse).unwrap_or(unnamed);
        let (columns, rows, layer) = match line.list(Cursor::word)?[..] {
            [x] => (x..x + 1, 0..1, 0),
            [x, y] => (x..x + 1, y..y + 1, 0),
            [x, y, layer] => (x..x + 1, y..y + 1, layer),
            [left, top, right, bottom] => (left..right, top..bottom, 0),
            _ => bail!("a place has one to four numbers"),
        };
        let types = [("rgba", F32), ("f32", F32), ("i32", I32), ("u32", U32), ("f64", F64), ("i64", I64), ("u64", U64)];
        let scalar = line.choose(&types)?;
        let values = line.list(|line| scalar.parse(line))?;
        ensure!(!(values.is_empty() || columns.is_empty() || rows.is_empty()), "the probe looks at nothing");
        let ulps = line.optional(Cursor::integer).unwrap_or(0);
        let step = step(scalar, &values);
        let bytes = columns.start as usize * step..(columns.end as usize - 1) * step + scalar.bytes() * values.len();
        Ok(Self { region: Region { slot, stencil, layer, rows, bytes }, columns, scalar, values, ulps })
    }

    /// Compares with the bytes of the region's rows.
    pub(crate) fn check(&self, bytes: &[u8]) -> Result<()> {
        let size = self.scalar.bytes();
        let step = step(self.scalar, &self.values);
        for (y, row) in self.region.rows.clone().zip(bytes.chunks(bytes.len() / self.region.rows.len())) {
            for x in self.columns.clone() {
                let texel = row.get(x as usize * step..).and_then(|rest| rest.get(..size * self.values.len()));
                let texel = texel.with_context(|| format!("({x}, {y}) is outside {}", self.region.slot))?;
                let found =
                    texel.chunks(size).map(|bytes| bytes.iter().rfold(0, |bits, &byte| bits << 8 | byte as u64));
                if !found.clone().zip(&self.values).all(|(found, &value)| self.scalar.matches(found, value, self.ulps))
                {
                    let found = self.scalar.show(&found.collect::<Vec<_>>());
                    let expected = self.scalar.show(&self.values);
                    bail!("({x}, {y}) holds ({found}), not ({expected})");
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passes(probe: &str, words: &[u32]) -> bool {
        let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        Probe::parse(&mut Cursor::new(probe)).unwrap().check(&bytes).is_ok()
    }

    #[test]
    fn floats_match_within_ulps() {
        assert!(passes("(0) f32(1.0) 2", &[0x3f80_0002]));
        assert!(!passes("(0) f32(1.0) 2", &[0x3f80_0003]));
        assert!(!passes("(0) f32(1.0)", &[0xbf80_0000]));
        assert!(passes("(0) f32(0.0)", &[0x8000_0000]));
    }

    #[test]
    fn a_nan_matches_only_a_nan_of_its_sign() {
        assert!(passes("(0) f32(-NAN)", &[0xff80_0001]));
        assert!(!passes("(0) f32(NAN)", &[0xffc0_0000]));
        assert!(!passes("(0) f32(INF) 4096", &[0x7f80_0001]));
    }

    #[test]
    fn x_steps_by_one_scalar_or_by_sixteen_bytes() {
        let words = [0, 1, 2, 3, 4, 5, 6, 7];
        assert!(passes("uav 0 (1) u32(1)", &words));
        assert!(passes("uav 0 (1) u32(4, 5, 6, 7)", &words));
        assert!(passes("uav 0 (1) u64(0x300000002)", &words));
        assert!(!passes("uav 0 (2) u32(0, 0, 0, 0)", &words));
    }

    #[test]
    fn a_rectangle_is_checked_whole() {
        assert!(passes("(0, 0, 2, 2) u32(7)", &[7, 7, 0, 7, 7, 0]));
        assert!(!passes("(0, 0, 2, 2) u32(7)", &[7, 7, 0, 7, 0, 0]));
    }
}
