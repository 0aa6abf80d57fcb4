//! `fx_2_0`, in the order of its file and with the numbers of its objects, which the model does not keep.

use std::collections::HashMap;

use dxshade_base::variables::{BaseType, TypeClass};
use dxshade_base::{Reader, Result};

use super::{Lines, expression, extent, joined, number};
use crate::fields::{known, record};
use crate::fx2::{CODE, File, NAME, NONE, text};
use crate::listing::{Text, shape};
use crate::model::{Holds, Member, Type, Version};
use crate::states::{IN_SAMPLER, Info, Takes};

/// vkd3d does not know the state that binds a sampler.
const SAMPLER_STATE: u32 = 178;

pub(super) fn write(out: &mut Lines<'_>, bytes: &[u8]) -> Result<()> {
    let (file, [parameters, techniques]) = File::open(bytes)?;
    let mut listing = Listing { file, objects: HashMap::new() };
    (0..parameters).try_for_each(|_| listing.parameter(out))?;
    out.put(if parameters > 0 { "\n" } else { "" });
    (0..techniques).try_for_each(|_| listing.technique(out))?;
    let [objects, payloads] = record(&mut listing.file.records)?;
    out.enclosed(["object data {", "}\n\nstate data {\n"], |out| (0..objects).try_for_each(|_| listing.object(out)))?;
    (0..payloads).try_for_each(|_| listing.payload(out))?;
    out.put("}\n");
    Ok(())
}

struct Listing<'a> {
    file: File<'a>,
    /// The type of each object, by its number.
    objects: HashMap<u32, BaseType>,
}

impl<'a> Listing<'a> {
    fn declaration(&mut self, offset: u32) -> Result<Member> {
        self.file.declaration(&mut self.file.data.at(offset)?, 0)
    }

    fn parameter(&mut self, out: &mut Lines<'_>) -> Result<()> {
        let [ty, value, _flags, annotations] = record(&mut self.file.records)?;
        self.variable(out, [ty, value], annotations)
    }

    fn variable(&mut self, out: &mut Lines<'_>, [ty, value]: [u32; 2], annotations: u32) -> Result<()> {
        let Member { name, ty, .. } = self.declaration(ty)?;
        out.start(format_args!("{} {}{}", type_name(&ty), Text(&name), extent(ty.elements)));
        self.annotations(out, annotations)?;
        out.put(" = ");
        self.value(out, &ty, value)?;
        out.put(";\n");
        Ok(())
    }

    fn annotations(&mut self, out: &mut Lines<'_>, count: u32) -> Result<()> {
        out.annotations(0..count, |out, _| {
            record(&mut self.file.records).and_then(|places| self.variable(out, places, 0))
        })
    }

    fn value(&mut self, out: &mut Lines<'_>, ty: &Type, offset: u32) -> Result<()> {
        let mut value = self.file.data.at(offset)?;
        let is_array = ty.elements > 0;
        out.put(if is_array { "{ " } else { "" });
        if ty.is_numeric() {
            let base = if ty.class == TypeClass::Struct { BaseType::Float } else { ty.base };
            let words = self.file.budget.words(&mut value, ty.components())?;
            let list = joined(words.iter().map(|&bits| number(base, bits)));
            out.put(if words.len() > 1 { format!("{{{list}}}") } else { list });
        } else if Holds::of(ty.base) == Holds::States {
            out.put('\n');
            out.nested(|out| (0..ty.count()).try_for_each(|_| self.sampler(out, &mut value)))?;
        } else {
            for object in self.file.budget.words(&mut value, ty.count())? {
                self.objects.insert(object, ty.base);
                out.put(format_args!("<object id {object}>{}", if ty.elements > 1 { ", " } else { "" }));
            }
        }
        out.put(if is_array { " }" } else { "" });
        Ok(())
    }

    fn sampler(&mut self, out: &mut Lines<'_>, value: &mut Reader<'a>) -> Result<()> {
        let states = value.u32()?;
        out.enclosed(["{", "},\n"], |out| (0..states).try_for_each(|_| self.state(out, record(value)?)))
    }

    fn technique(&mut self, out: &mut Lines<'_>) -> Result<()> {
        self.part(out, "technique", Self::pass)
    }

    fn pass(&mut self, out: &mut Lines<'_>) -> Result<()> {
        self.part(out, "pass", |listing, out| {
            let state = record(&mut listing.file.records)?;
            listing.state(out, state)
        })
    }

    /// A name, annotations and a count of what is inside.
    fn part(
        &mut self,
        out: &mut Lines<'_>,
        keyword: &str,
        each: fn(&mut Self, &mut Lines<'_>) -> Result<()>,
    ) -> Result<()> {
        let [name, annotations, count] = record(&mut self.file.records)?;
        out.start(format_args!("{keyword} {}", Text(&self.file.string(name)?)));
        self.annotations(out, annotations)?;
        out.body(|out| (0..count).try_for_each(|_| each(self, out)))
    }

    fn state(&mut self, out: &mut Lines<'_>, [state, index, ty, value]: [u32; 4]) -> Result<()> {
        let info = known(Info::from_number(Version::Fx2_0, state), "state", state, &self.file.records)?;
        match info.indices.filter(|_| index != IN_SAMPLER) {
            _ if state == SAMPLER_STATE => out.start(format_args!("<unrecognized state {state}> = ")),
            Some(_) => out.start(format_args!("{}[{index}] = ", info.name)),
            None => out.start(format_args!("{} = ", info.name)),
        }
        let ty = self.declaration(ty)?.ty;
        let first = self.file.data.at(value)?.u32().unwrap_or(0);
        let is_named = info.takes != Takes::Bool && info.name != "ZEnable";
        match (info.takes, info.enumerant(first).filter(|_| is_named)) {
            (Takes::Object(base), _) if Holds::of(base) == Holds::Shader => {
                out.put(format_args!("<object id {first}>"))
            }
            _ if info.takes_object() || !ty.is_numeric() => out.put("<ignored>"),
            (_, Some(name)) => out.put(format_args!("{name} /* {first} */")),
            _ => self.value(out, &ty, value)?,
        }
        out.put(";\n");
        Ok(())
    }

    fn block(&mut self) -> Result<Reader<'a>> {
        let mut records = self.file.records;
        let block = self.file.padded_block(&mut records)?;
        self.file.records = records;
        Ok(block)
    }

    fn object(&mut self, out: &mut Lines<'_>) -> Result<()> {
        let object = self.file.records.u32()?;
        let contents = self.block()?.rest();
        let base = self.objects.get(&object).copied().unwrap_or_default();
        let end = if contents.is_empty() { ',' } else { ':' };
        out.start(format_args!("{} object {object} size {} bytes{end}\n", base_name(base), contents.len()));
        match Holds::of(base) {
            _ if contents.is_empty() => {}
            Holds::String => out.start(format_args!("    \"{}\"\n", Text(&text(contents)))),
            Holds::Shader => shader(out, contents)?,
            _ => {}
        }
        Ok(())
    }

    fn payload(&mut self, out: &mut Lines<'_>) -> Result<()> {
        let [technique, owner, element, state, kind] = record(&mut self.file.records)?;
        let mut block = self.block()?;
        match technique {
            NONE => out.put(format_args!("parameter {owner}[{element}], state {state} =\n")),
            _ => out.put(format_args!("technique {technique}, pass {owner}, state {state} =\n")),
        }
        out.nested(|out| {
            match kind {
                NAME => {
                    out.start(format_args!("parameter \"{}\"\n", Text(&text(block.rest()))));
                    return Ok(());
                }
                CODE => out.start(format_args!("blob size {}\n", block.rest().len())),
                _ => {
                    out.start(format_args!("array \"{}\"\n", Text(&text(self.file.budget.block(&mut block)?.rest()))));
                    out.start(format_args!("selector blob size {}\n", block.rest().len()));
                }
            }
            match block.rest() {
                [] => Ok(()),
                // The version token of a vertex or pixel shader.
                code @ [_, _, 0xfe | 0xff, 0xff, ..] => shader(out, code),
                code => {
                    // The reader has neither checked nor paid for a payload that belongs to no state.
                    crate::expression::read(block, &mut self.file.budget)?;
                    expression::write(out, code)
                }
            }
        })
    }
}

fn shader(out: &mut Lines<'_>, code: &[u8]) -> Result<()> {
    out.shader(code)?;
    out.put('\n');
    Ok(())
}

fn base_name(base: BaseType) -> String {
    base.name().replace("Texture", "texture").replace("Cube", "CUBE")
}

fn type_name(ty: &Type) -> String {
    if ty.class == TypeClass::Struct { "struct".into() } else { base_name(ty.base) + &shape(ty) }
}
