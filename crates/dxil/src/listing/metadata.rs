//! Metadata. Strings and constants stand where they are used; other nodes are numbered as they are first reached.

use std::fmt::{self, Write};

use dxshade_base::IndexVec;

use super::{Name, Printer};
use crate::bitcode::{Module, Node, NodeId, Span};

const FIRST_DEBUG_CODE: usize = 12;

/// The nodes of debug information, by the codes of their records. Only `DILocation` has a lower one.
#[rustfmt::skip]
const DEBUG_NODES: [&str; 21] = [
    "GenericDINode", "DISubrange", "DIEnumerator", "DIBasicType", "DIFile", "DIDerivedType", "DICompositeType",
    "DISubroutineType", "DICompileUnit", "DISubprogram", "DILexicalBlock", "DILexicalBlockFile", "DINamespace",
    "DITemplateTypeParameter", "DITemplateValueParameter", "DIGlobalVariable", "DILocalVariable", "DIExpression",
    "DIObjCProperty", "DIImportedEntity", "DIModule",
];

pub(super) struct Numbering {
    numbers: IndexVec<NodeId, Option<usize>>,
    order: Vec<NodeId>,
}

/// Each is stored as one more than its number, and 0 is `null`.
fn items(module: &Module, items: Span) -> impl DoubleEndedIterator<Item = NodeId> {
    module.words(items).iter().map(|item| NodeId(item.wrapping_sub(1)))
}

impl Numbering {
    pub(super) fn of(module: &Module) -> Self {
        let mut numbering = Self { numbers: module.nodes.iter().map(|_| None).collect(), order: Vec::new() };
        let named = module.named_nodes.iter().flat_map(|&(_, list)| items(module, list));
        let mut pending: Vec<NodeId> =
            named.chain(module.attachments.iter().map(|attachment| attachment.node)).collect();
        pending.reverse();
        while let Some(id) = pending.pop() {
            let parts = match module.nodes.get(id.0 as usize) {
                Some(&Node::Tuple { items, .. }) => items,
                Some(Node::Debug { .. }) => Span::default(),
                _ => continue,
            };
            if numbering.numbers[id].is_none() {
                numbering.numbers[id] = Some(numbering.order.len());
                numbering.order.push(id);
                pending.extend(items(module, parts).rev());
            }
        }
        numbering
    }
}

impl Printer<'_> {
    /// A use of a node.
    pub(super) fn node(&mut self, id: NodeId) -> fmt::Result {
        match self.module.nodes.get(id.0 as usize) {
            None => self.put("null"),
            Some(&Node::Text(text)) => {
                self.put("!")?;
                self.quoted(self.module.text(text))
            }
            Some(&Node::Value(value)) => self.typed_value(value.0),
            Some(_) if let Some(number) = self.nodes.numbers[id] => write!(self.out, "!{number}"),
            Some(&Node::Debug { code }) => self.debug_node(code),
            Some(Node::Tuple { .. }) => self.put("!{...}"),
        }
    }

    fn debug_node(&mut self, code: u8) -> fmt::Result {
        let name = DEBUG_NODES.get(usize::from(code).wrapping_sub(FIRST_DEBUG_CODE)).unwrap_or(&"DILocation");
        write!(self.out, "!{name}(...)")
    }

    fn tuple(&mut self, list: Span) -> fmt::Result {
        self.put("!{")?;
        self.list(items(self.module, list), Self::node)?;
        self.put("}")
    }

    pub(super) fn all_metadata(&mut self) -> fmt::Result {
        let module = self.module;
        for &(name, list) in &module.named_nodes {
            self.name("\n!", Name::Given(name))?;
            self.put(" = ")?;
            self.tuple(list)?;
        }
        self.put("\n")?;
        for (number, id) in std::mem::take(&mut self.nodes.order).into_iter().enumerate() {
            write!(self.out, "\n!{number} = ")?;
            match module.nodes[id] {
                Node::Tuple { items, is_distinct } => {
                    self.put(if is_distinct { "distinct " } else { "" })?;
                    self.tuple(items)?;
                }
                Node::Debug { code } => self.debug_node(code)?,
                Node::Text(_) | Node::Value(_) => {}
            }
        }
        self.put("\n")
    }
}
