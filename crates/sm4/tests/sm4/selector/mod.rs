//! The selector and the machine passes under it, on code that the lifter reads from listings.

mod golden;
mod interpreter;
mod random;

use dxshade_base::Result;
use dxshade_container::Container;
use dxshade_ir::{Builder, passes};
use dxshade_sm4::Lifter;
use dxshade_sm4::select::{Selector, Settings};

/// Bytecode, written again. With `optimize`, it is treated as HLSL is.
fn rewrite(bytecode: &[u8], optimize: bool) -> Result<Vec<u8>> {
    let mut builder = Builder::default();
    builder.reset(None);
    Lifter::default().lift(&mut builder, &Container::parse(bytecode)?)?;
    if optimize {
        passes::optimize(&mut builder, passes::Optimization::default())?;
    } else {
        builder.compact();
        passes::reduce_exits(&mut builder)?;
    }
    builder.verify("the passes")?;
    builder.module.note_usage();
    Selector::default().compile(&builder, Settings::default())
}
