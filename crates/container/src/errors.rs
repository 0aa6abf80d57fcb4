//! The messages of this crate.

use std::fmt::Display;

use crate::Tag;
use crate::root_signature::Version;

dxshade_base::errors! {
    Invalid 1001 foreign(found: &str, wanted: &str) "this is {found}, not {wanted}";
    Invalid 1002 container_version(major: u16, minor: u16) "the container has version {major}.{minor}, and only 1.0 exists";
    Invalid 1003 container_cut(stated: usize, actual: usize) "the container is cut short: it states {stated} bytes, but has {actual}";
    Invalid 1004 container_too_small(stated: usize) "the container states {stated} bytes, fewer than its header takes";
    Invalid 1005 chunk_outside(index: usize, offset: usize) "chunk {index} starts at byte {offset}, outside the container's body";
    Invalid 1006 chunk_cut(tag: Tag, stated: usize, left: usize) "the {tag} chunk is cut short: it states {stated} bytes, but {left} are left";
    Invalid 1007 chunks_overlap() "the container's chunks overlap";
    Invalid 1008 wrong_checksum() "the container's checksum is wrong: the file is corrupt, or was edited and not signed again";
    Invalid 1009 bad_tag(text: &str) "{text:?} is no chunk tag: a tag has four ASCII characters, such as RDEF";
    Limit 1010 input_too_large(size: usize, limit: usize) "the container has {size} bytes, and the limit is {limit}";

    Invalid 1020 unknown(what: &str, number: u32) "there is no {what} {number}";
    Invalid 1021 name_not_text() "a name is not UTF-8";
    Limit 1022 too_many(what: &str, count: u32, limit: u32) "{count} {what} are more than the limit of {limit}";
    Limit 1023 name_too_long(limit: usize) "a name is longer than the limit of {limit} bytes";
    Limit 1024 types_too_deep(limit: usize) "a type contains itself, or nests deeper than the limit of {limit}";
    Limit 1025 variables_too_large(limit: usize) "written out, the variables would pass the limit of {limit} bytes";

    Invalid 1201 unexpected(wanted: &str, found: &str) "expected {wanted}, but found {found}";
    Invalid 1202 repeated(key: &str) "{key} is given twice";
    Invalid 1203 unknown_setting(keyword: &str, found: &str) "{keyword} does not take {found}";
    Invalid 1204 missing_setting(keyword: &str, wanted: &str) "{keyword} needs {wanted}";
    Invalid 1205 needs_version(what: &str, version: Version) "{what} needs root signature version {version}";
    Invalid 1206 root_signature_rule(rule: &str) "{rule}";
    Invalid 1207 register_bound_twice(register: &str, other: &dyn Display) "register {register} is also bound by {other}";
    Invalid 1208 no_root_signature() "the container has no root signature (RTS0 chunk)";
}
