//! Writing RDEF in FXC's order: each table is reserved, then filled while what its records point at is appended.

use std::collections::HashMap;
use std::sync::Arc;

use dxshade_base::variables::{ConstantBuffer, Inheritance, Slots, Type, TypeClass, Variable};

use super::{Binding, DIMENSIONS, Header, NO_SLOT, Sizes, TARGETS, bit, flag};
use crate::Writer;
use crate::fields::join_halves;

/// What opens the longer header of Shader Model 5.
const MARK_5_0: [u8; 4] = *b"RD11";
const MARK_5_1: [u8; 4] = *b"\x13\x13D%";

/// The contents of an RDEF chunk.
///
/// Equal strings, defaults and lists of members are stored once. A type is stored once for each `Arc`, as FXC stores
/// one for each of its own types, though some look alike here: it tells `half` from `float`, and the type of a
/// variable in a constant buffer (which is `const`) from that of a member.
pub fn write(header: &Header<'_>, bindings: &[Binding<'_>], buffers: &[ConstantBuffer]) -> Vec<u8> {
    let sizes = Sizes::of(header.model);
    let mut writer = RdefWriter { out: Writer::default(), sizes, types: HashMap::new() };
    writer.out.reserve(sizes.header as usize);
    let binding_table = writer.table(bindings, sizes.binding, RdefWriter::binding);
    let buffer_table = if buffers.is_empty() { 0 } else { writer.table(buffers, sizes.buffer, RdefWriter::buffer) };

    let mut out = writer.out;
    let target = TARGETS.iter().find(|target| target.0 == header.stage).map_or(0, |target| target.1);
    let words = [
        buffers.len() as u32,
        buffer_table,
        bindings.len() as u32,
        binding_table,
        join_halves(u16::from_le_bytes([header.model.minor, header.model.major]), target),
        header.flags,
        out.string(header.creator),
        u32::from_le_bytes(if sizes.has_spaces() { MARK_5_1 } else { MARK_5_0 }),
        sizes.header,
        sizes.buffer,
        sizes.binding,
        sizes.variable,
        sizes.ty,
        sizes.member,
        header.interface_slots,
    ];
    out.patch(0, &words[..sizes.header as usize / 4]);
    out.align();
    out.finish()
}

struct RdefWriter {
    out: Writer,
    sizes: Sizes,
    types: HashMap<*const Type, u32>,
}

impl RdefWriter {
    /// `record` gives the words of the longest form, of which this model takes the first `size` bytes.
    fn table<T, const N: usize>(&mut self, items: &[T], size: u32, record: fn(&mut Self, &T) -> [u32; N]) -> u32 {
        let start = self.out.reserve(items.len() * size as usize);
        for (index, item) in (0..).zip(items) {
            let words = record(self, item);
            self.out.patch(start + index * size, &words[..size as usize / 4]);
        }
        start
    }

    fn binding(&mut self, binding: &Binding<'_>) -> [u32; 10] {
        // A structured buffer has no dimension of its own here.
        const BUFFER: usize = 1;
        [
            self.out.string(binding.name),
            binding.kind as u32,
            binding.return_type.map_or(0, |return_type| return_type as u32),
            DIMENSIONS.iter().position(|&dimension| dimension == binding.dimension).unwrap_or(BUFFER) as u32,
            binding.samples_or_stride,
            binding.register,
            binding.count,
            binding.flags(),
            binding.space,
            binding.id,
        ]
    }

    fn buffer(&mut self, buffer: &ConstantBuffer) -> [u32; 6] {
        [
            self.out.string(&buffer.name),
            buffer.variables.len() as u32,
            self.table(&buffer.variables, self.sizes.variable, Self::variable),
            buffer.size,
            flag(buffer.user_packed, bit::USER_PACKED),
            buffer.kind as u32,
        ]
    }

    fn variable(&mut self, variable: &Variable) -> [u32; 10] {
        let [textures, samplers] =
            [variable.textures, variable.samplers].map(|slots| slots.unwrap_or(Slots { first: NO_SLOT, count: 0 }));
        [
            self.out.string(&variable.name),
            variable.offset,
            variable.size,
            flag(variable.user_packed, bit::USER_PACKED)
                | flag(variable.used, bit::USED)
                | flag(variable.interface_pointer, bit::INTERFACE_POINTER)
                | flag(variable.interface_parameter, bit::INTERFACE_PARAMETER),
            self.shared_type(&variable.ty),
            variable.default.as_ref().map_or(0, |words| self.out.shared_words(words)),
            textures.first,
            textures.count,
            samplers.first,
            samplers.count,
        ]
    }

    fn shared_type(&mut self, ty: &Arc<Type>) -> u32 {
        if let Some(&offset) = self.types.get(&Arc::as_ptr(ty)) {
            return offset;
        }
        let extended = self.sizes.is_extended();
        let name = ty.name.as_ref().filter(|_| extended).map_or(0, |name| self.out.string(name));
        let [subtype, base_class, interface_count, interfaces] =
            ty.inheritance.as_ref().filter(|_| extended).map_or([0; 4], |inheritance| self.inheritance(inheritance));
        let members: Vec<u32> = (ty.members.iter())
            .flat_map(|member| [self.out.string(&member.name), self.shared_type(&member.ty), member.offset])
            .collect();
        let has_member_list = matches!(ty.class, TypeClass::Struct | TypeClass::InterfaceClass);
        let words = [
            join_halves(ty.class as u16, ty.base as u16),
            join_halves(ty.rows, ty.columns),
            join_halves(ty.elements as u16, ty.members.len() as u16),
            if has_member_list { self.out.shared_words(&members) } else { 0 },
            subtype,
            base_class,
            interface_count,
            interfaces,
            name,
        ];
        self.out.align();
        let offset = self.out.words(&words[..self.sizes.ty as usize / 4]);
        self.types.insert(Arc::as_ptr(ty), offset);
        offset
    }

    fn inheritance(&mut self, inheritance: &Inheritance) -> [u32; 4] {
        let interfaces: Vec<u32> = inheritance.interfaces.iter().map(|ty| self.shared_type(ty)).collect();
        let list = if interfaces.is_empty() { 0 } else { self.out.shared_words(&interfaces) };
        let [subtype, base_class] =
            [&inheritance.subtype, &inheritance.base_class].map(|ty| ty.as_ref().map_or(0, |ty| self.shared_type(ty)));
        [subtype, base_class, interfaces.len() as u32, list]
    }
}
