//! Effects, `fx_2_0` to `fx_5_0`: shaders packaged with their parameters and the pipeline state that goes with them.
//!
//! ```
//! # let bytes = include_bytes!("../../../../examples/fade.fxo");
//! let effect = dxshade::effect::read(bytes, &Default::default())?;
//! assert_eq!(effect.buffers[0].variables[0].name, "opacity");
//! for (name, shader) in effect.shaders() {
//!     let spirv = dxshade::compile(&shader.code, &Default::default())?;
//!     println!("{name}: {} bytes", spirv.code.len());
//! }
//! # Ok::<(), dxshade::Error>(())
//! ```

mod compile;

use dxshade_container::Format;
pub use dxshade_effect::is_effect;
pub use dxshade_effect::model::{
    Buffer, Effect, Expression, Group, Index, Instance, Member, Number, Parameter, Pass, Shader, State, StateValue,
    Technique, Type, Value, Version,
};
use dxshade_ir::option_structs;

pub(crate) use self::compile::compile;
use crate::listing::disassemble_shader;
use crate::{ListingOptions, Result};

option_structs! {
    /// How [`read`] reads.
    pub struct ReadOptions {
        /// Accepts a container whose checksum is wrong.
        pub ignore_checksum: bool,
    }
}

/// Reads a compiled effect of any version. Its shaders are not looked into.
pub fn read(input: &[u8], options: &ReadOptions) -> Result<Effect> {
    if Format::of(input) == Format::Container {
        crate::container::open(input, options.ignore_checksum)?;
    }
    dxshade_effect::read(input)
}

/// What [`disassemble`](crate::disassemble) gives, with each shader cut down to its position in [`Effect::shaders`].
pub fn outline(effect: &Effect) -> Result<String> {
    dxshade_effect::listing::listing(effect, &|position, shader| {
        Ok(format!("/* shader {position}, {} bytes */", shader.code.len()))
    })
}

pub(crate) fn disassemble(input: &[u8], options: &ListingOptions) -> Result<String> {
    let effect = read(input, &ReadOptions { ignore_checksum: options.ignore_checksum })?;
    dxshade_effect::listing::listing(&effect, &|position, shader| {
        disassemble_shader(&shader.code, options).map_err(|error| error.within(format_args!("shader {position}")))
    })
}
