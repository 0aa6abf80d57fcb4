//! Bytecode as the text that FXC prints, and back. Each format does its own; this picks the format.

use dxshade_container::{Checksum, Container, Format};
use dxshade_ir::{option_enums, option_structs};

use crate::Result;
use crate::container::{open_shader, require_shader};
use crate::hlsl::{Hlsl, Reader};

dxshade_base::errors! {
    Invalid 6500 no_profile()
        "this is no listing: its first line that is not a comment must be a profile, such as vs_2_0 or ps_5_0";
    Invalid 6501 colour_codes() "the listing holds a terminal's colour codes: make it again without colour";
}

option_structs! {
    /// How [`disassemble`] prints. The default is what `D3DDisassemble` prints.
    pub struct ListingOptions {
        /// Whose listing to imitate.
        pub dialect: Dialect,
        /// Indents nested code in vkd3d's dialect. FXC's always does.
        pub indent: bool = true,
        /// Lists the signatures before the code in vkd3d's dialect. FXC's always does.
        pub signatures: bool,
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

option_enums! {
    /// A style of listing.
    #[derive(Default)]
    pub enum Dialect {
        /// That of `D3DDisassemble`, which [`assemble`] reads.
        #[default]
        Fxc,
        /// That of vkd3d-shader 2.0. It has no exact form, numbers, offsets or hexadecimal immediates.
        Vkd3d,
    }
}

/// The listing of a shader of Shader Model 1 to 5.1, or LLVM's text form of DXIL, or of an effect.
///
/// ```
/// # let shader = include_bytes!("../../../examples/tint.dxbc");
/// let listing = dxshade::disassemble(shader, &Default::default())?;
/// assert!(listing.contains("dcl_sampler s0, mode_default"));
/// # Ok::<(), dxshade::Error>(())
/// ```
// Inlined so that a program which names one dialect does not link the other.
#[inline(always)]
pub fn disassemble(input: &[u8], options: &ListingOptions) -> Result<String> {
    let text = match options.dialect {
        Dialect::Vkd3d => crate::vkd3d_listing::disassemble(input, options),
        Dialect::Fxc if crate::effect::is_effect(input) => crate::effect::disassemble(input, options),
        Dialect::Fxc => disassemble_shader(input, options),
    }?;
    Ok(if options.colour { dxshade_base::colour::paint(&text) } else { text })
}

pub(crate) fn disassemble_shader(input: &[u8], options: &ListingOptions) -> Result<String> {
    let &ListingOptions { exact, instruction_numbers: numbers, offsets, hexadecimal, .. } = options;
    Ok(match Format::of(input) {
        Format::Container => {
            let container = Container::parse(input)?;
            require_shader(input)?;
            let checksum = container.checksum();
            if checksum == Checksum::Wrong && !options.ignore_checksum {
                container.verify_checksum()?;
            }
            if dxshade_dxil::is_dxil(&container) {
                return dxshade_dxil::disassemble(&container);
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
    })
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
    assemble_with(text, &AssemblyOptions::default())
}

option_structs! {
    /// How [`assemble_with`] assembles.
    pub struct AssemblyOptions {
        /// Also checks the result as [`validate`] does, but gives a fault of Shader Model 4 and later by its line.
        pub validate: bool,
        /// Before Shader Model 4 the text is preprocessed, with this `name`, these `defines` and these `includes`.
        pub preprocessor: Hlsl,
    }
}

/// Does what [`assemble`] does, with macros and includes from outside the text, or with a check of the result.
///
/// ```
/// let mut options = dxshade::AssemblyOptions::default();
/// options.preprocessor.defines.push(("MATRIX".into(), "c4".into()));
/// let shader = dxshade::assemble_with("vs_1_1 \n m4x4 oPos, v0, MATRIX", &options)?;
/// assert_eq!(shader, dxshade::assemble("vs_1_1 \n m4x4 oPos, v0, c4")?);
/// # Ok::<(), dxshade::Error>(())
/// ```
pub fn assemble_with(text: &str, options: &AssemblyOptions) -> Result<Vec<u8>> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    // A level 9 listing starts with its Shader Model 2 code, so the later format is asked first.
    let result = if !dxshade_sm4::is_assembly(text) {
        assemble_direct3d9(text, options)
    } else if options.validate {
        dxshade_sm4::assemble_validated(text, &Level9)
    } else {
        dxshade_sm4::assemble(text, &Level9)
    };
    result.map_err(|error| match Format::of(text.as_bytes()) {
        format @ (Format::Container | Format::Empty) => format.instead_of("a listing"),
        _ if text.contains("\x1b[") && !text.contains('\0') => colour_codes(),
        _ => error,
    })
}

fn assemble_direct3d9(text: &str, options: &AssemblyOptions) -> Result<Vec<u8>> {
    let assemble = |preprocessed: &str| {
        let text = preprocessed.as_bytes();
        if dxshade_sm1::is_assembly(text) { dxshade_sm1::assemble(text) } else { Err(no_profile()) }
    };
    let mut reader = Reader::default();
    let code = reader
        .run(text.as_bytes(), &options.preprocessor, |front_end, source| front_end.assemble(source, &assemble))?;
    if options.validate {
        validate(&code)?;
    }
    Ok(code)
}

/// Checks bytecode, and gives the first fault with its byte offset.
///
/// From Shader Model 4 on it checks the checksum and what Direct3D's runtime demands: declarations, masks, kinds of
/// operand, the profile's limits and the signatures. Before that, it checks only that tokens and registers are valid.
/// Of DXIL it checks what translation does and the PSV0 chunk, which is less than Microsoft's validator.
pub fn validate(input: &[u8]) -> Result<()> {
    match Format::of(input) {
        Format::Container => {
            let container = open_shader(input, false)?;
            if dxshade_dxil::is_dxil(&container) {
                dxshade_dxil::validate(&container)
            } else {
                dxshade_sm4::validate(&container)
            }
        }
        Format::Sm1 => {
            dxshade_sm1::Lifter::default().scan(&mut Default::default(), input, &Default::default()).map(drop)
        }
        other => Err(other.instead_of("Direct3D bytecode")),
    }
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
