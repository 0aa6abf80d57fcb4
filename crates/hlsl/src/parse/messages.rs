//! The parser's messages.

use crate::limits::NESTING;

crate::diagnostics::messages! {
    Invalid X 1005 open_string() "this string does not end on its line";
    Invalid X 3000 unexpected(wanted: &str, found: &str) "expected {wanted}, found {found}";
    Invalid X 3048 repeated_modifier(modifier: &str) "`{modifier}` is given twice";
    Limit E 7010 too_deep() "expressions, statements or declarations nest more than {NESTING} deep";
}
