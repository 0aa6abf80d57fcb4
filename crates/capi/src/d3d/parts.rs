//! `D3DGetBlobPart` and `D3DStripShader`: a container with some of its chunks.

use dxshade::container::{self, Chunk, Container, Part, Tag};

use super::blob::{Blob, BlobOut};
use super::com::*;
use crate::ffi;

const INPUTS: &[Tag] = &[Tag::ISGN, Tag::ISG1];
const OUTPUTS: &[Tag] = &[Tag::OSGN, Tag::OSG5, Tag::OSG1];
const PATCH_CONSTANTS: &[Tag] = &[Tag::PCSG, Tag::PSG1];

enum Form {
    /// A container with one chunk from each of these lists.
    Container(&'static [&'static [Tag]]),
    /// The contents of one of these chunks.
    Contents(&'static [Tag]),
}

/// By `D3D_BLOB_PART`.
const PARTS: [Form; 13] = [
    Form::Container(&[INPUTS]),
    Form::Container(&[OUTPUTS]),
    Form::Container(&[INPUTS, OUTPUTS]),
    Form::Container(&[PATCH_CONSTANTS]),
    Form::Container(&[INPUTS, OUTPUTS, PATCH_CONSTANTS]),
    Form::Contents(&[Tag::SDBG]),
    Form::Contents(&[Tag::AON9]),
    Form::Contents(&[Tag::XNAP]),
    Form::Contents(&[Tag::XNAS]),
    Form::Contents(&[Tag::SPDB, Tag::ILDB]),
    Form::Contents(&[Tag::PRIV]),
    Form::Container(&[&[Tag::RTS0]]),
    Form::Contents(&[Tag::ILDN]),
];

/// The parts that have a function of their own.
const INPUT_SIGNATURE_BLOB: u32 = 0;
const OUTPUT_SIGNATURE_BLOB: u32 = 1;
const INPUT_AND_OUTPUT_SIGNATURE_BLOB: u32 = 2;
const DEBUG_INFO: u32 = 5;

/// Parts that only Microsoft's own test builds write.
const TEST_PARTS: std::ops::RangeInclusive<u32> = 0x8000..=0x8003;

/// By `D3DCOMPILER_STRIP_FLAGS`.
const STRIPPED: [(u32, Part); 4] =
    [(0x1, Part::Reflection), (0x2, Part::Debug), (0x8, Part::Private), (0x10, Part::RootSignature)];

winapi! {
    #[unsafe(no_mangle)]
    fn D3DGetBlobPart(data: *const u8, size: usize, part: u32, flags: u32, out: BlobOut) -> HResult {
        hresult(|| {
            let out = out.filter(|_| flags == 0).ok_or(D3DERR_INVALIDCALL)?;
            let container = parse(data, size)?;
            let unknown = if TEST_PARTS.contains(&part) { E_FAIL } else { D3DERR_INVALIDCALL };
            let form = PARTS.get(part as usize).ok_or(unknown)?;
            out.write(Blob::binary(extract(container.chunks(), form).ok_or(E_FAIL)?));
            Ok(())
        })
    }

    #[unsafe(no_mangle)]
    fn D3DGetInputSignatureBlob(data: *const u8, size: usize, out: BlobOut) -> HResult {
        D3DGetBlobPart(data, size, INPUT_SIGNATURE_BLOB, 0, out)
    }

    #[unsafe(no_mangle)]
    fn D3DGetOutputSignatureBlob(data: *const u8, size: usize, out: BlobOut) -> HResult {
        D3DGetBlobPart(data, size, OUTPUT_SIGNATURE_BLOB, 0, out)
    }

    #[unsafe(no_mangle)]
    fn D3DGetInputAndOutputSignatureBlob(data: *const u8, size: usize, out: BlobOut) -> HResult {
        D3DGetBlobPart(data, size, INPUT_AND_OUTPUT_SIGNATURE_BLOB, 0, out)
    }

    #[unsafe(no_mangle)]
    fn D3DGetDebugInfo(data: *const u8, size: usize, out: BlobOut) -> HResult {
        D3DGetBlobPart(data, size, DEBUG_INFO, 0, out)
    }

    #[unsafe(no_mangle)]
    fn D3DStripShader(data: *const u8, size: usize, flags: u32, out: BlobOut) -> HResult {
        hresult(|| {
            let out = out.ok_or(E_FAIL)?;
            let mut container = parse(data, size)?;
            for (flag, part) in STRIPPED {
                if flags & flag != 0 {
                    container.strip(part);
                }
            }
            out.write(Blob::binary(container.to_bytes()));
            Ok(())
        })
    }
}

fn parse<'a>(data: *const u8, size: usize) -> Result<Container<'a>> {
    Container::parse(unsafe { ffi::items(data, size) }).map_err(|_| D3DERR_INVALIDCALL)
}

fn extract(chunks: &[Chunk<'_>], form: &Form) -> Option<Vec<u8>> {
    match *form {
        Form::Contents(tags) => chunks.iter().find(|chunk| tags.contains(&chunk.tag)).map(|chunk| chunk.data.to_vec()),
        Form::Container(lists) => {
            let wanted = chunks.iter().filter(|chunk| lists.iter().any(|tags| tags.contains(&chunk.tag)));
            let wanted: Vec<_> = wanted.map(|chunk| (chunk.tag, chunk.data)).collect();
            (wanted.len() == lists.len()).then(|| container::build(&wanted))
        }
    }
}
