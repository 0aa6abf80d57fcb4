//! Why a text cannot be assembled.

dxshade_base::errors! {
    Invalid 2100 expected(wanted: &str, found: &str) "expected {wanted}, found {found}";
    Invalid 2101 unknown(what: &str, word: &str) "there is no {what} `{word}`";
    Invalid 2102 out_of_range(word: &str, what: &str) "`{word}` does not fit {what}";
    Invalid 2103 operand_count(name: &str, wanted: usize, found: usize) "`{name}` takes {wanted} operands, not {found}";
    Invalid 2104 misplaced_suffix(name: &str, suffix: &str) "`{name}` takes no `{suffix}`";
    Invalid 2105 missing_suffix(name: &str, suffix: &str) "`{name}` needs {suffix}";
    Invalid 2106 bad_mask(letters: &str) "`.{letters}` is no write mask: its lanes must be in the order xyzw, each once";
    Invalid 2107 immediate_count(found: usize, wanted: usize) "an immediate has 1 or {wanted} values, not {found}";
    Invalid 2108 immediate_destination() "an immediate cannot be written";
    Invalid 2109 too_many_indices() "a register has at most three indices";
    Invalid 2110 needs_ranges(what: &str) "{what} needs Shader Model 5.1";
    Invalid 2112 chunk_size(stated: usize, words: usize) "the chunk states {stated} bytes, but has {words} words";
    Invalid 2113 chunk_missing(tag: dxshade_container::Tag) "the text neither describes nor holds a {tag} chunk";
    Limit 2114 too_many(what: &str, limit: usize) "there are more {what} than the limit of {limit}";
    Unsupported 2115 inexact(cause: &dxshade_base::Error) "the shader has no exact listing; its text would give {cause}";
}
