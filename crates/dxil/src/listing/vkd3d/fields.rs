//! The positions in DXIL's metadata records that this listing reads for itself.

pub(super) mod entry_point {
    pub(crate) const SIGNATURES: usize = 2;
    pub(crate) const RESOURCES: usize = 3;
    pub(crate) const PROPERTIES: usize = 4;

    /// The tag of a property.
    pub(crate) const FLAGS: u64 = 0;
}

pub(super) mod signature {
    pub(crate) const INPUT: usize = 0;
    pub(crate) const OUTPUT: usize = 1;
    pub(crate) const PATCH_CONSTANT: usize = 2;
}

pub(super) mod element {
    pub(crate) const SEMANTIC_KIND: usize = 3;
    pub(crate) const ROWS: usize = 6;
    pub(crate) const FIRST_LANE: usize = 9;
}

pub(super) mod uav {
    pub(crate) const HAS_COUNTER: usize = 8;
}
