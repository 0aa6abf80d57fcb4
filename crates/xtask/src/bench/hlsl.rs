//! A row of an HLSL list: how to compile one source. Both sides get its includes from memory, so that no disk is timed.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::CString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

/// `D3DCOMPILE_*`.
pub(super) const ROW_MAJOR: u32 = 0x8;
pub(super) const BACKWARDS_COMPATIBLE: u32 = 0x1000;

pub(super) struct Job {
    pub(super) path: CString,
    pub(super) profile: CString,
    pub(super) entry: CString,
    flags: u32,
    pub(super) defines: Vec<[CString; 2]>,
    pub(super) files: Files,
}

impl Job {
    /// `columns` follow the path in its row.
    pub(super) fn new(source: &Path, columns: &str) -> Result<Self> {
        let [profile, entry, flags, defines, ..] = columns.split('\t').collect::<Vec<_>>()[..] else {
            bail!("the row needs a profile, an entry, flags and defines");
        };
        let defines = defines.split(' ').filter(|&define| define != "-").map(|define| {
            let (name, body) = define.split_once('=').unwrap_or((define, "1"));
            Ok([CString::new(name)?, CString::new(body)?])
        });
        let found = Found { folders: source.parent().map(Path::to_owned).into_iter().collect(), texts: HashMap::new() };
        Ok(Self {
            path: CString::new(source.as_os_str().as_encoded_bytes())?,
            profile: CString::new(profile)?,
            entry: CString::new(entry)?,
            flags: u32::from_str_radix(flags.trim_start_matches("0x"), 16)?,
            defines: defines.collect::<Result<_>>()?,
            files: Files(RefCell::new(found)),
        })
    }

    pub(super) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

/// The includes of one source, each read when it is first asked for.
pub(super) struct Files(RefCell<Found>);

struct Found {
    /// Of the source, and of each include so far.
    folders: Vec<PathBuf>,
    /// Never freed, since a library holds bare pointers to them.
    texts: HashMap<String, &'static str>,
}

impl Files {
    pub(super) fn open(&self, name: &str) -> Option<&'static str> {
        let Found { folders, texts } = &mut *self.0.borrow_mut();
        if !texts.contains_key(name) {
            let path = folders.iter().map(|folder| folder.join(name.replace('\\', "/"))).find(|path| path.is_file())?;
            texts.insert(name.to_owned(), String::from_utf8_lossy(&fs::read(&path).ok()?).into_owned().leak());
            folders.extend(path.parent().map(Path::to_owned));
        }
        texts.get(name).copied()
    }
}
