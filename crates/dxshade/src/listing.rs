//! Bytecode as the text that FXC prints, and back. Each format does its own; this picks the format.

use dxshade_container::{Checksum, Container, Format};
use dxshade_ir::option_structs;

use crate::Result;

option_structs! {
    /// How [`disassemble`] prints. The default is what `D3DDisassemble` prints.
    pub struct ListingOptions {
        /// Departs from FXC wherever that would lose a bit, so that [`assemble`] gives back the same code.
        pub exact: bool,
        /// Adds a terminal's escape codes for colour.
        pub colour: bool,
        /// Numbers the instructions of Shader Model 4 and later, as `/Ni` does.
        pub instruction_numbers: bool,
        /// Shows where each such instruction starts in its chunk, as `/No` does.
        pub offsets: bool,
        /// Prints their immediates in hexadecimal, as `/Lx` does.
        pub hexadecimal: bool,
        /// Accepts a container whose checksum is wrong.
        pub ignore_checksum: bool,
    }
}

/// The listing of a shader of Shader Model 1 to 5.1.
///
/// ```
/// # let shader = include_bytes!("../../../examples/tint.dxbc");
/// let listing = dxshade::disassemble(shader, &Default::default())?;
/// assert!(listing.contains("dcl_sampler s0, mode_default"));
/// # Ok::<(), dxshade::Error>(())
/// ```
pub fn disassemble(input: &[u8], options: &ListingOptions) -> Result<String> {
    let &ListingOptions { exact, instruction_numbers: numbers, offsets, hexadecimal, .. } = options;
    let text = match Format::of(input) {
        Format::Container => {
            let container = Container::parse(input)?;
            let checksum = container.checksum();
            if checksum == Checksum::Wrong && !options.ignore_checksum {
                container.verify_checksum()?;
            }
            let options = dxshade_sm4::ListingOptions { exact, numbers, offsets, hexadecimal };
            dxshade_sm4::disassemble(&container, checksum, options, &Level9)?
        }
        Format::Sm1 | Format::TextureShader => {
            let mut text = String::with_capacity(4096);
            dxshade_sm1::write_listing(&mut text, input, 0, dxshade_sm1::ListingOptions { exact })?;
            text
        }
        other => return Err(other.instead_of("Direct3D bytecode")),
    };
    Ok(if options.colour { dxshade_base::colour::paint(&text) } else { text })
}

/// The bytecode for a listing, ours or FXC's, or for assembly written for `D3DXAssembleShader`. From Shader Model 4 on
/// it is a signed container, with the signatures that the listing's comments describe.
///
/// ```
/// let shader = dxshade::assemble("vs.1.1 \n dcl_position v0 \n mov oPos, v0")?;
/// assert_eq!(shader[..4], 0xfffe_0101u32.to_le_bytes());
/// # Ok::<(), dxshade::Error>(())
/// ```
pub fn assemble(text: &str) -> Result<Vec<u8>> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    dxshade_sm1::assemble(text.as_bytes())
}

/// The Shader Model 2 code inside a shader for feature level 9.
struct Level9;

impl dxshade_sm4::LegacyCode for Level9 {
    fn write_listing(
        &self,
        out: &mut String,
        code: &[u8],
        origin: usize,
        options: dxshade_sm4::ListingOptions,
    ) -> Result<()> {
        dxshade_sm1::write_listing(out, code, origin, dxshade_sm1::ListingOptions { exact: options.exact })
    }

    fn assemble(&self, text: &str) -> Result<Vec<u8>> {
        dxshade_sm1::assemble(text.as_bytes())
    }
}
