//! Lays out the constant tables in the one immediate constant buffer. Narrow ones stand side by side in its rows.

use dxshade_base::{IndexVec, Result};
use dxshade_ir::{Module, Op, Scalar, Storage, Variable, VariableId};

use super::errors;
use crate::Token;

const MOST_ROWS: usize = 4096;

/// The first row and the first lane of a table.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub(super) row: u32,
    pub(super) lane: u8,
}

pub(super) struct Tables {
    pub(super) rows: Vec<[Token; 4]>,
    /// `None` for a variable that is no table, or is never read.
    pub(super) corners: IndexVec<VariableId, Option<Corner>>,
    /// How many rows each lane has filled.
    heights: [usize; 4],
}

impl Tables {
    pub(super) fn lay_out(module: &Module) -> Result<Self> {
        let corners = module.variables.iter().map(|_| None).collect();
        let mut tables = Self { rows: Vec::new(), corners, heights: [0; 4] };
        for id in module.code().iter().filter(|inst| inst.op == Op::Load).map(|load| load.variable()) {
            let table = &module.variables[id];
            if table.storage == Storage::Table && tables.corners[id].is_none() {
                tables.corners[id] = Some(tables.add(table)?);
            }
        }
        Ok(tables)
    }

    /// Puts a table in the lanes where it can start lowest.
    fn add(&mut self, table: &Variable) -> Result<Corner> {
        let words = table.element.scalar.bits().div_ceil(32) as usize;
        let width = (words * usize::from(table.element.lanes)).min(4);
        let first_free_row = |&lane: &usize| self.heights[lane..lane + width].iter().copied().max().unwrap_or(0);
        let lane = (0..=4 - width).step_by(words).min_by_key(first_free_row).unwrap_or(0);
        let start = first_free_row(&lane);
        let end = start + table.length as usize;
        if end > MOST_ROWS {
            return Err(errors::too_many_table_rows(MOST_ROWS));
        }
        self.heights[lane..lane + width].fill(end);
        self.rows.resize(self.rows.len().max(end), Default::default());
        for (row, entry) in self.rows[start..end].iter_mut().zip(table.contents.chunks(width)) {
            for (token, &word) in row[lane..].iter_mut().zip(entry) {
                let bits = if table.element.scalar == Scalar::Bool { word.wrapping_neg() } else { word };
                *token = bits.to_le_bytes();
            }
        }
        Ok(Corner { row: start as u32, lane: lane as u8 })
    }
}
