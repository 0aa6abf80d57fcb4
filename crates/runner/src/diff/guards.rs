//! Edits that keep a shader observable on data that its author never meant it for.
//!
//! A count of 0 can make a loop run four billion times, and a tessellation factor of 0 culls the patch with all that
//! the hull shader wrote. Both shaders get the same guards, by way of their exact listings.

use std::borrow::Cow;

use anyhow::Result;
use dxshade::reflection::Reflection;
use dxshade::{ListingOptions, Stage};

use crate::rig;

/// DXIL cannot be edited. Its loops are left to the driver's limit, and beside it no hull shader has raised factors.
pub(super) fn can_guard(shader: &Reflection, pair: [&Reflection; 2]) -> bool {
    let is_dxil = |shader: &Reflection| shader.model.major >= 6;
    !is_dxil(shader) && (shader.stage != Stage::Hull || !pair.into_iter().any(is_dxil))
}

/// `bytecode`, made to leave every loop once an invocation has run `iterations` in all, and to cull no patch.
pub(super) fn guard<'a>(bytecode: &'a [u8], shader: &Reflection, iterations: u32) -> Result<Cow<'a, [u8]>> {
    let mut options = ListingOptions::default();
    options.exact = true;
    let listing = dxshade::disassemble(bytecode, &options)?;
    let is_loop = |line: &str| line.trim() == "loop";
    if shader.stage != Stage::Hull && !listing.lines().any(is_loop) {
        return Ok(bytecode.into());
    }

    // The count is kept in one more temporary, which dxshade starts at 0.
    let (mut guarded, mut counter) = (String::new(), None);
    for line in listing.lines() {
        if let Some(temps) = line.strip_prefix("dcl_temps ") {
            guarded += &format!("dcl_temps {}\n", *counter.insert(temps.trim().parse::<u32>()?) + 1);
        } else if let Some(r) = counter.filter(|_| is_loop(line)) {
            guarded +=
                &format!("loop\niadd r{r}.x, r{r}.x, l(1)\nuge r{r}.y, r{r}.x, l({iterations})\nbreakc_nz r{r}.y\n");
        } else {
            guarded.extend([line, "\n"]);
        }
    }
    if shader.stage == Stage::Hull {
        guarded += &rig::raise_factors(shader);
    }
    Ok(dxshade::assemble(&guarded)?.into())
}
