//! The variables of a constant buffer and their types, as RDEF, CTAB, the IR and reflection all describe them.
