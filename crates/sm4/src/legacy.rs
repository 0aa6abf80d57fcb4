//! A feature level 9 shader holds Shader Model 2 code too. Formats do not know each other, so whoever asks for a
//! listing or an assembly lends the means to handle it.

use dxshade_base::Result;

use crate::ListingOptions;

pub trait LegacyCode {
    /// Appends the listing of `code`, which starts `origin` bytes into its file, without a comment header.
    fn write_listing(&self, out: &mut String, code: &[u8], origin: usize, options: ListingOptions) -> Result<()>;

    /// The code for such a listing. Its lines have the numbers that they have in the whole text.
    fn assemble(&self, text: &str) -> Result<Vec<u8>>;
}
