//! What a function reaches through its calls and the initialisers of its statics.

use rustc_hash::{FxHashMap, FxHashSet};

use super::messages;
use crate::diagnostics::Result;
use crate::program::{Function, Program, Storage, Usage, Variable};

/// Calls `visit` once with the usage of each function that `roots` reach, or with `None` if it has no body. Returns a
/// function that reaches itself, if any does.
fn walk<'a>(roots: &'a [&'a Function<'a>], mut visit: impl FnMut(Option<Usage<'a>>)) -> Option<&'a Function<'a>> {
    if roots.is_empty() {
        return None;
    }
    // Of each function that has been seen, whether it is on the path.
    let mut is_open = FxHashMap::default();
    let mut path = vec![(None, roots.iter())];
    while let Some((caller, callees)) = path.last_mut() {
        let Some(&callee) = callees.next() else {
            is_open.extend(caller.map(|caller| (caller, false)));
            path.pop();
            continue;
        };
        match is_open.get(&std::ptr::from_ref(callee)) {
            Some(true) => return Some(callee),
            Some(false) => {}
            None => {
                let usage = callee.definition.get().map(|definition| definition.usage);
                visit(usage);
                is_open.insert(std::ptr::from_ref(callee), true);
                path.push((Some(std::ptr::from_ref(callee)), usage.unwrap_or_default().calls.iter()));
            }
        }
    }
    None
}

/// The statics that some code uses, itself or through its calls.
#[derive(Default)]
struct Statics {
    numbers: FxHashSet<u32>,
    /// A call through an interface may use any.
    are_all_used: bool,
}

impl Statics {
    fn add(&mut self, usage: Usage) -> Result<()> {
        self.numbers.extend(usage.statics.iter().map(|variable| variable.number));
        let recursive = walk(usage.calls, |usage| match usage {
            Some(usage) => self.numbers.extend(usage.statics.iter().map(|variable| variable.number)),
            None => self.are_all_used = true,
        });
        recursive.map_or(Ok(()), |function| Err(messages::recursion(function.at, function.text)))
    }

    fn contains(&self, variable: &Variable) -> bool {
        self.are_all_used || self.numbers.contains(&variable.number)
    }
}

/// The globals that need a home before `entry` runs, in the order of the source.
pub(super) fn globals<'a>(program: &Program<'a>, entry: &'a Function<'a>) -> Result<Vec<&'a Variable<'a>>> {
    let mut used = Statics::default();
    used.add(entry.definition.get().map(|definition| definition.usage).unwrap_or_default())?;
    let mut wanted = Vec::new();
    // An initialiser mostly uses what stands before it.
    for &variable in program.globals.iter().rev() {
        let usage = variable.usage.get();
        let is_wanted = match variable.storage {
            Storage::Static | Storage::GroupShared => used.contains(variable) || !usage.written.is_empty(),
            _ => variable.is_written.get(),
        };
        if is_wanted {
            used.add(usage)?;
            wanted.push(variable);
        }
    }
    wanted.reverse();
    Ok(wanted)
}

/// Those of `statics` that these calls may write. A call through an interface may write any.
pub(super) fn written_by_calls<'a>(
    calls: &'a [&'a Function<'a>],
    statics: &[&'a Variable<'a>],
) -> Vec<&'a Variable<'a>> {
    let mut written = Vec::new();
    walk(calls, |usage| {
        let variables = usage.map_or(statics, |usage| usage.written).iter();
        written.extend(variables.filter(|variable| !variable.storage.is_local()));
    });
    written
}
