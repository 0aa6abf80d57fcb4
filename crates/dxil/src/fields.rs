//! DXIL's metadata records are plain lists. These are the positions in each, and the tags in lists of tags and values.

pub(crate) mod entry_point {
    pub(crate) const FUNCTION: usize = 0;
    pub(crate) const SIGNATURES: usize = 2;
    pub(crate) const RESOURCES: usize = 3;
    pub(crate) const PROPERTIES: usize = 4;
}

/// The tags of an entry point's properties.
pub(crate) mod property {
    pub(crate) const FLAGS: u64 = 0;
    pub(crate) const GEOMETRY: u64 = 1;
    pub(crate) const DOMAIN: u64 = 2;
    pub(crate) const HULL: u64 = 3;
    pub(crate) const THREADS: u64 = 4;
    pub(crate) const WAVE_SIZE: u64 = 11;
    pub(crate) const WAVE_SIZES: u64 = 23;
}

pub(crate) mod geometry {
    pub(crate) const INPUT_PRIMITIVE: usize = 0;
    pub(crate) const MAX_VERTICES: usize = 1;
    pub(crate) const TOPOLOGY: usize = 3;
    pub(crate) const INSTANCES: usize = 4;
}

pub(crate) mod domain {
    pub(crate) const DOMAIN: usize = 0;
    pub(crate) const INPUT_POINTS: usize = 1;
}

pub(crate) mod hull {
    pub(crate) const PATCH_FUNCTION: usize = 0;
    pub(crate) const INPUT_POINTS: usize = 1;
    pub(crate) const OUTPUT_POINTS: usize = 2;
    pub(crate) const DOMAIN: usize = 3;
    pub(crate) const PARTITIONING: usize = 4;
    pub(crate) const PRIMITIVE: usize = 5;
    pub(crate) const MAX_FACTOR: usize = 6;
}

pub(crate) mod wave_sizes {
    pub(crate) const LEAST: usize = 0;
    pub(crate) const PREFERRED: usize = 2;
}

pub(crate) mod signature {
    pub(crate) const INPUT: usize = 0;
    pub(crate) const OUTPUT: usize = 1;
    pub(crate) const PATCH_CONSTANT: usize = 2;
}

/// Of a signature.
pub(crate) mod element {
    pub(crate) const SEMANTIC: usize = 1;
    pub(crate) const COMPONENT: usize = 2;
    pub(crate) const SEMANTIC_KIND: usize = 3;
    pub(crate) const SEMANTIC_INDICES: usize = 4;
    pub(crate) const INTERPOLATION: usize = 5;
    pub(crate) const ROWS: usize = 6;
    pub(crate) const LANES: usize = 7;
    pub(crate) const REGISTER: usize = 8;
    pub(crate) const FIRST_LANE: usize = 9;
    pub(crate) const TAGS: usize = 10;
    pub(crate) const STREAM_TAG: u64 = 0;
}

/// Of resources. What follows its count depends on its class.
pub(crate) mod range {
    pub(crate) const SYMBOL: usize = 1;
    pub(crate) const NAME: usize = 2;
    pub(crate) const SPACE: usize = 3;
    pub(crate) const REGISTER: usize = 4;
    pub(crate) const COUNT: usize = 5;
    pub(crate) const CBV_SIZE: usize = 6;
    pub(crate) const SAMPLER_KIND: usize = 6;
    pub(crate) const VIEW_KIND: usize = 6;
    pub(crate) const SRV_SAMPLES: usize = 7;
    pub(crate) const SRV_TAGS: usize = 8;
    pub(crate) const UAV_IS_COHERENT: usize = 7;
    pub(crate) const UAV_HAS_COUNTER: usize = 8;
    pub(crate) const UAV_IS_ORDERED: usize = 9;
    pub(crate) const UAV_TAGS: usize = 10;
    pub(crate) const COMPONENT_TAG: u64 = 0;
    pub(crate) const STRIDE_TAG: u64 = 1;
}
