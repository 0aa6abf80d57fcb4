//! Why tokens cannot be decoded.

dxshade_base::errors! {
    Invalid 2001 unknown_opcode(number: u32) "there is no opcode {number}";
    Invalid 2002 bad_program_length(length: u32, room: usize)
        "the program claims {length} words, but needs at least 2 and its chunk holds {room}";
    Invalid 2003 unknown_program_type(number: u32) "there is no shader stage {number}";
    Unsupported 2004 library() "this is a library (lib_*), not a shader";
    Invalid 2005 unknown_model(major: u32, minor: u32) "the tokens claim Shader Model {major}.{minor}, not 4.0 to 5.1";
    Invalid 2006 bad_instruction_length(length: u32, left: usize)
        "the instruction claims {length} words, and the program has {left} left";
    Invalid 2007 instruction_cut_short() "the instruction ends before its operands do";
    Invalid 2008 unknown(what: &str, number: u32) "there is no {what} {number}";
    Limit 2009 too_many_relative_indices(limit: usize) "an instruction has more than {limit} relative indices";
    Invalid 2010 malformed_operand(token: u32) "the operand token {token:#010x} has fields that contradict each other";
    Invalid 2011 expected_register(name: &str, indices: usize)
        "expected a register {name} with constant indices, {indices} of them";
    Invalid 2012 relative_index_in_declaration() "a declaration cannot have a relative index";
    Invalid 2014 partial_row(words: usize) "an immediate constant buffer of {words} words does not fill its last row";
    Limit 2015 instruction_too_long(words: usize) "an instruction has {words} words, and the format allows 127";
    Invalid 2016 no_code() "the container has no Shader Model 4 or 5 code (no SHDR or SHEX chunk)";
}
