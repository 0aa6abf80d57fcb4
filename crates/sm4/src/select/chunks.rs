//! Puts code in a container, with the chunks that describe it.

use dxshade_base::Result;
use dxshade_base::variables::ConstantBuffer;
use dxshade_container::signature::{Element, Kind};
use dxshade_container::{Tag, rdef, write_container};
use dxshade_ir::{Io, Module};

use super::Settings;
use super::bindings::Bindings;
use super::usage::Usage;
use crate::syntax::is_written;
use crate::{Package, Program, Summary, summarize};

/// `D3DCOMPILE_NO_PRESHADER`, which FXC always records.
const NO_PRESHADER: u32 = 1 << 8;
const CREATOR: &str = "dxshade";

pub(super) fn container(
    module: &Module,
    code: Vec<u8>,
    usage: &Usage,
    bindings: &Bindings<'_>,
    settings: Settings<'_>,
) -> Result<Vec<u8>> {
    let stage = module.interface.stage;
    let model = module.interface.model;
    let names = bindings.names();
    let described = bindings.describe(&names);
    let header = rdef::Header {
        stage: Some(stage),
        model,
        flags: settings.flags | NO_PRESHADER,
        creator: CREATOR,
        interface_slots: settings.interfaces.map_or(0, |interfaces| interfaces.linkage.slot_count()),
    };
    let mut buffers = bindings.buffers(&names);
    if let Some(interfaces) = settings.interfaces {
        let is_implicit = |buffer: &ConstantBuffer| matches!(buffer.name.as_str(), "$Globals" | "$Params");
        buffers.insert(buffers.partition_point(is_implicit), interfaces.pointers.clone());
    }
    let reflection = match settings.reflection {
        Some(chunk) => chunk.to_vec(),
        None => rdef::write(&header, &described, &buffers),
    };
    let signatures = Kind::ALL.map(|kind| elements(module, kind, usage));
    let Summary { statistics, features, .. } = summarize(&Program::new(&code, 0)?, &described, &signatures[0])?;
    let package = Package {
        signatures,
        features,
        statistics: Some(statistics),
        reflection: Some(reflection),
        linkage: settings.interfaces.map(|interfaces| interfaces.linkage.write()),
        ..Package::default()
    };
    let mut chunks = package.into_chunks(code)?;
    chunks.extend(settings.root_signature.map(|chunk| (Tag::RTS0, chunk.to_vec())));
    Ok(write_container(&chunks))
}

fn elements<'a>(module: &'a Module, kind: Kind, usage: &Usage) -> Vec<Element<'a>> {
    let interface = &module.interface;
    let io = match kind {
        Kind::Input => Io::Input,
        Kind::Output => Io::Output,
        Kind::PatchConstant => Io::Patch,
    };
    let elements = interface.signature(io).filter(|(_, element)| !element.dropped).map(|(id, element)| Element {
        semantic: interface.name(element.semantic),
        semantic_index: element.index,
        system_value: element.system_value,
        component_type: element.component,
        register: element.register,
        mask: element.mask,
        read_write_mask: if is_written(kind, interface.stage) { !element.used } else { usage.elements[id] },
        stream: element.stream.into(),
        min_precision: element.precision,
    });
    elements.collect()
}
