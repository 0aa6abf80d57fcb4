//! The messages of this crate.

dxshade_base::errors! {
    Invalid 9000 no_effect() "the container holds no effect: it has no FX10 chunk";
    Invalid 9001 unknown(what: &str, number: u32) "the effect has an unknown {what}, {number:#x}";
    Invalid 9002 misplaced_type(what: &str) "{what} of the effect has a type that it cannot have";
    Limit 9003 types_too_deep(limit: usize) "a type of the effect contains itself, or is nested more than {limit} deep";
    Limit 9004 too_large(limit: usize) "the effect comes to more than {limit} bytes, with all that it shares written out";
    Invalid 9005 missing_chunk(tag: dxshade_container::Tag) "an expression of the effect has no {tag} block";
    Invalid 9006 inline_sampler() "a state of the effect holds a sampler's states, where it can only name a sampler";
    Internal 9007 formatting() "the listing could not be formatted";
    Invalid 9008 bad_expression(cause: &dxshade_base::Error) "the container of an expression is damaged: {cause}";
    Limit 9009 listing_too_long(limit: usize) "the listing of the effect is longer than the limit of {limit} bytes";
    Unsupported 9050 not_in_expression(what: &str) "the value of a state cannot be computed with {what}";
    Limit 9051 expression_too_long() "the value of a state takes more steps or registers than an effect can hold";
}
