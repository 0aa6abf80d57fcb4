//! The preprocessor's messages.

use crate::limits::{INCLUDE_DEPTH, INCLUDES, NESTING, TOKENS};

crate::diagnostics::messages! {
    Invalid X 1001 open_comment() "this comment has no end";
    Invalid X 1500 unexpected(wanted: &str, found: &str) "expected {wanted}, found {found}";
    Invalid X 1502 open_conditional(line: u32) "the file ends inside the conditional that opens on line {line}";
    Invalid X 1502 open_call(name: &str) "the file ends inside the arguments of macro `{name}`";
    Invalid X 1503 division_by_zero() "this condition divides by zero";
    Invalid X 1504 unknown_directive(name: &str) "there is no directive `#{name}`";
    Invalid X 1505 no_includes(name: &str) "cannot include `{name}`: no include handler was given";
    Invalid X 1507 missing_include(name: &str, cause: &std::io::Error) "cannot include `{name}`: {cause}";
    Invalid X 1508 stray_elif() "`#elif` has no `#if`";
    Invalid X 1509 stray_else() "`#else` has no `#if`";
    Invalid X 1510 stray_endif() "`#endif` has no `#if`";
    Invalid X 1511 repeated_parameter(name: &str) "the macro has two parameters named `{name}`";
    Invalid X 1513 elif_after_else() "`#elif` follows `#else`";
    Invalid X 1514 else_after_else() "`#else` follows `#else`";
    Invalid X 1515 too_many_arguments(name: &str, wanted: usize) "macro `{name}` takes only {wanted} argument(s)";
    Invalid X 1516 too_few_arguments(name: &str, wanted: usize) "macro `{name}` needs {wanted} argument(s), none empty";
    Invalid X 1519 redefined(name: &str) "macro `{name}` is redefined";
    Invalid X 3568 unknown_pragma(name: &str) "unknown pragma `{name}` is ignored";
    Invalid E 7001 user_error(text: &str) "#error {text}";
    Invalid E 7002 user_message(text: &str) "{text}";
    Invalid E 7009 carriage_returns() "this file's lines end in CR alone, so it is read as one line: convert them to LF or CRLF";
    Invalid E 7011 wide_include(name: &str) "cannot include `{name}`: it is UTF-16, so convert it to UTF-8 first";
    Invalid X 1507 include_name_encoding(name: &str) "cannot include `{name}`: its name is not UTF-8, so convert this file first";
    Limit X 1506 includes_too_deep() "includes nest more than {INCLUDE_DEPTH} deep: does a file include itself?";
    Limit E 7003 too_many_includes() "more than {INCLUDES} files are included";
    Limit E 7004 too_much_text() "the source and its includes come to more than 256 MiB";
    Limit E 7005 too_many_tokens() "the source expands to more than {TOKENS} tokens";
    Limit E 7006 too_much_pasting() "`#` and `##` make more than 64 MiB of text";
    Limit E 7007 too_deep() "macro arguments or brackets nest more than {NESTING} deep";
    Limit E 7008 too_many_parameters() "a macro takes at most 255 parameters";
}
