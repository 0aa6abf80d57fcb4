//! Metadata, in which DXIL keeps all that a shader declares: a graph of strings, constants and tuples.

use dxshade_base::Result;

use super::stream::{Block, Stream};
use super::{Module, NodeId, Reader, Span, ValueId};
use crate::errors;

#[derive(Clone, Copy)]
pub(crate) enum Node {
    Text(Span),
    Value(ValueId),
    /// One more than the index of each item, or 0 for a missing one, in `words`.
    Tuple {
        items: Span,
        is_distinct: bool,
    },
    /// Debug information: the code of its record.
    Debug {
        code: u8,
    },
}

/// A node that belongs to an instruction. They are in the order of the instructions.
#[derive(Clone, Copy)]
pub(crate) struct Attachment {
    pub(crate) instruction: u32,
    pub(crate) kind: u32,
    pub(crate) node: NodeId,
}

mod code {
    pub(super) const TEXT: u32 = 1;
    pub(super) const VALUE: u32 = 2;
    pub(super) const TUPLE: u32 = 3;
    pub(super) const NAME: u32 = 4;
    pub(super) const DISTINCT_TUPLE: u32 = 5;
    pub(super) const KIND: u32 = 6;
    pub(super) const NAMED_LIST: u32 = 10;
}

/// A node, or the lack of one. What a node does not have is missing too, so a path needs checking only at its end.
#[derive(Clone, Copy)]
pub(crate) struct Metadata<'a> {
    module: &'a Module,
    node: Option<Node>,
}

impl<'a> Metadata<'a> {
    #[inline]
    fn list(self) -> &'a [u32] {
        if let Some(Node::Tuple { items, .. }) = self.node { self.module.words(items) } else { &[] }
    }

    pub(crate) fn items(self) -> impl ExactSizeIterator<Item = Self> + Clone {
        (0..self.list().len()).map(move |index| self.item(index))
    }

    #[inline]
    pub(crate) fn item(self, index: usize) -> Self {
        self.listed(self.list().get(index).copied().unwrap_or(0))
    }

    /// The node that a word of a tuple stands for.
    #[inline]
    fn listed(self, word: u32) -> Self {
        self.module.node(NodeId(word.wrapping_sub(1)))
    }

    /// In a list of tags and values, the value of a tag.
    pub(crate) fn tagged(self, tag: u64) -> Self {
        let found = self.list().as_chunks().0.iter().find(|&&[key, _]| self.listed(key).number() == Some(tag));
        self.listed(found.map_or(0, |&[_, value]| value))
    }

    pub(crate) fn value(self) -> Option<ValueId> {
        if let Some(Node::Value(value)) = self.node { Some(value) } else { None }
    }

    pub(crate) fn number(self) -> Option<u64> {
        self.module.number(self.value()?)
    }

    /// A number that must be there. `what` names it for the message.
    pub(crate) fn required(self, what: &str) -> Result<u32> {
        self.number().map(|number| number as u32).ok_or_else(|| errors::bad_metadata(what))
    }

    /// A number that must be one of an enumeration's.
    pub(crate) fn known<T>(self, what: &str, from_number: impl Fn(u32) -> Option<T>) -> Result<T> {
        from_number(self.required(what)?).ok_or_else(|| errors::bad_metadata(what))
    }

    /// A string, up to its first byte that is not UTF-8.
    pub(crate) fn text(self) -> &'a str {
        let bytes = if let Some(Node::Text(text)) = self.node { self.module.text(text) } else { &[] };
        bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid())
    }
}

impl Module {
    pub(crate) fn node(&self, id: NodeId) -> Metadata<'_> {
        Metadata { module: self, node: self.nodes.get(id.0 as usize).copied() }
    }

    /// A named list of nodes, as a tuple.
    pub(crate) fn named(&self, name: &str) -> Metadata<'_> {
        let found = self.named_nodes.iter().find(|&&(known, _)| self.text(known) == name.as_bytes());
        Metadata { module: self, node: found.map(|&(_, items)| Node::Tuple { items, is_distinct: false }) }
    }

    pub(crate) fn attachment_kind(&self, name: &str) -> Option<u32> {
        self.attachment_kinds.iter().find(|&&(_, known)| self.text(known) == name.as_bytes()).map(|&(kind, _)| kind)
    }

    pub(crate) fn attachments_of(&self, instruction: u32) -> impl Iterator<Item = &Attachment> {
        let first = self.attachments.partition_point(|attachment| attachment.instruction < instruction);
        self.attachments[first..].iter().take_while(move |attachment| attachment.instruction == instruction)
    }
}

impl Reader<'_> {
    pub(super) fn metadata(&mut self, stream: &mut Stream<'_>, block: Block) -> Result<()> {
        let mut name = Span::default();
        while let Some(code) = stream.next_of_many(block)? {
            let (module, mut record) = (&mut *self.module, stream.record());
            let node = match code {
                code::TEXT => Node::Text(module.add_text(record.0)),
                code::VALUE => Node::Value(self.scope.value([record.next()?, record.next()?][1])),
                code::TUPLE | code::DISTINCT_TUPLE => {
                    let items = Span::of(&mut module.words, record.0.iter().map(|&item| item as u32));
                    Node::Tuple { items, is_distinct: code == code::DISTINCT_TUPLE }
                }
                code::NAME => {
                    name = module.add_text(record.0);
                    continue;
                }
                code::NAMED_LIST => {
                    let items = Span::of(&mut module.words, record.0.iter().map(|&item| (item as u32).wrapping_add(1)));
                    module.named_nodes.push((name, items));
                    continue;
                }
                code::KIND => {
                    self.kinds = Some(block);
                    stream.skip(block);
                    break;
                }
                _ => Node::Debug { code: code as u8 },
            };
            self.module.nodes.add(node);
        }
        Ok(())
    }

    /// Those of the function whose instructions start at `first`.
    pub(super) fn attachments(&mut self, stream: &mut Stream<'_>, block: Block, first: usize) -> Result<()> {
        while stream.next_record(block)?.is_some() {
            // Without an instruction, the pairs belong to the function.
            let Some((&number, pairs)) = stream.record().0.split_first().filter(|(_, pairs)| pairs.len() % 2 == 0)
            else {
                continue;
            };
            if number >= (self.module.instructions.len() - first) as u64 {
                return Err(errors::undefined("instruction", number));
            }
            let instruction = first as u32 + number as u32;
            let attachment =
                |&[kind, node]: &[u64; 2]| Attachment { instruction, kind: kind as u32, node: NodeId(node as u32) };
            self.module.attachments.extend(pairs.as_chunks().0.iter().map(attachment));
        }
        Ok(())
    }

    /// Reads the kinds of attachment if there is any, and marks what is precise.
    pub(super) fn finish_metadata(&mut self, stream: &mut Stream<'_>) -> Result<()> {
        let module = &mut *self.module;
        let Some(block) = self.kinds.filter(|_| !module.attachments.is_empty()) else { return Ok(()) };
        let block = stream.enter(block);
        while stream.next_record(block)?.is_some() {
            let mut record = stream.record();
            let kind = (record.next()? as u32, module.add_text(record.0));
            module.attachment_kinds.push(kind);
        }
        let precise = module.attachment_kind("dx.precise");
        for attachment in module.attachments.iter().filter(|attachment| Some(attachment.kind) == precise) {
            module.instructions[attachment.instruction as usize].is_precise = true;
        }
        Ok(())
    }
}
