//! What each semantic means at each edge of each stage.

use dxshade_base::d3d::{Stage, SystemValue, TessDomain};
use dxshade_ir::{Builtin, Io};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    /// An element that is packed into registers with the others.
    Packed(SystemValue),
    /// An element that has no register of the numbered kind, or whose index is its register.
    Unpacked(SystemValue),
    Builtin(Builtin),
    /// An object among an entry point's inputs.
    Object,
}

bitflags::bitflags! {
    /// The places where a semantic may stand.
    #[derive(Clone, Copy)]
    pub(super) struct Edges: u16 {
        const VERTEX_IN = 1;
        /// What a vertex, hull or domain shader writes for each vertex, and what the next stages read of that.
        const BETWEEN = 1 << 1;
        const HULL_IN = 1 << 2;
        const PATCH = 1 << 3;
        const DOMAIN_IN = 1 << 4;
        const GEOMETRY_IN = 1 << 5;
        const GEOMETRY_OUT = 1 << 6;
        const PIXEL_IN = 1 << 7;
        const PIXEL_OUT = 1 << 8;
        const COMPUTE_IN = 1 << 9;
    }
}

impl Edges {
    /// `is_per_vertex` tells an array of vertices from a stage's other inputs.
    pub(super) fn of(stage: Stage, io: Io, is_per_vertex: bool) -> Self {
        match (stage, io) {
            _ if is_per_vertex => Self::BETWEEN,
            (Stage::Vertex, Io::Input) => Self::VERTEX_IN,
            (Stage::Hull, Io::Input) => Self::HULL_IN,
            (Stage::Hull, Io::Patch) => Self::PATCH,
            (Stage::Domain, Io::Patch) => Self::PATCH | Self::DOMAIN_IN,
            (Stage::Geometry, Io::Input) => Self::GEOMETRY_IN,
            (Stage::Geometry, _) => Self::GEOMETRY_OUT,
            (Stage::Pixel, Io::Input) => Self::PIXEL_IN,
            (Stage::Pixel, _) => Self::PIXEL_OUT,
            (Stage::Compute, Io::Input) => Self::COMPUTE_IN,
            (Stage::Compute, _) => Self::empty(),
            _ => Self::BETWEEN,
        }
    }
}

const VARYING: Edges = Edges::BETWEEN.union(Edges::GEOMETRY_OUT).union(Edges::PIXEL_IN);
const RASTERIZED: Edges = Edges::GEOMETRY_OUT.union(Edges::PIXEL_IN);
const ARBITRARY: Edges = VARYING.union(Edges::VERTEX_IN).union(Edges::PATCH);
pub(super) const PLAIN: Meaning = Meaning::Packed(SystemValue::None);

/// Each name less its `SV_`, where it has the meaning, and the most lanes that it takes. The first row that fits
/// counts.
const SYSTEM_VALUES: &[(&str, Edges, Meaning, u8)] = {
    use Meaning::{Packed, Unpacked};
    &[
        ("Position", VARYING, Packed(SystemValue::Position), 4),
        ("ClipDistance", VARYING, Packed(SystemValue::ClipDistance), 4),
        ("CullDistance", VARYING, Packed(SystemValue::CullDistance), 4),
        ("RenderTargetArrayIndex", VARYING, Packed(SystemValue::RenderTargetArrayIndex), 1),
        ("ViewportArrayIndex", VARYING, Packed(SystemValue::ViewportArrayIndex), 1),
        ("Position", ARBITRARY, PLAIN, 4),
        ("ClipDistance", ARBITRARY, PLAIN, 4),
        ("CullDistance", ARBITRARY, PLAIN, 4),
        ("RenderTargetArrayIndex", ARBITRARY, PLAIN, 4),
        ("ViewportArrayIndex", ARBITRARY, PLAIN, 4),
        // FXC lets a hull shader declare it, though it stands for nothing there.
        ("Position", Edges::HULL_IN, Meaning::Object, 4),
        ("VertexID", Edges::VERTEX_IN, Packed(SystemValue::VertexId), 1),
        ("InstanceID", Edges::VERTEX_IN, Packed(SystemValue::InstanceId), 1),
        ("InstanceID", VARYING, PLAIN, 4),
        ("PrimitiveID", RASTERIZED, Packed(SystemValue::PrimitiveId), 1),
        ("PrimitiveID", Edges::GEOMETRY_IN, Unpacked(SystemValue::PrimitiveId), 1),
        ("PrimitiveID", Edges::HULL_IN.union(Edges::DOMAIN_IN), Meaning::Builtin(Builtin::PrimitiveId), 1),
        ("IsFrontFace", RASTERIZED, Packed(SystemValue::IsFrontFace), 1),
        ("SampleIndex", Edges::PIXEL_IN, Packed(SystemValue::SampleIndex), 1),
        ("Coverage", Edges::PIXEL_IN, Meaning::Builtin(Builtin::Coverage), 1),
        ("InnerCoverage", Edges::PIXEL_IN, Meaning::Builtin(Builtin::InnerCoverage), 1),
        ("Target", Edges::PIXEL_OUT, Unpacked(SystemValue::Target), 4),
        ("Depth", Edges::PIXEL_OUT, Unpacked(SystemValue::Depth), 1),
        ("DepthGreaterEqual", Edges::PIXEL_OUT, Unpacked(SystemValue::DepthGreaterEqual), 1),
        ("DepthLessEqual", Edges::PIXEL_OUT, Unpacked(SystemValue::DepthLessEqual), 1),
        ("Coverage", Edges::PIXEL_OUT, Unpacked(SystemValue::Coverage), 1),
        ("StencilRef", Edges::PIXEL_OUT, Unpacked(SystemValue::StencilRef), 1),
        ("GSInstanceID", Edges::GEOMETRY_IN, Meaning::Builtin(Builtin::GeometryInstanceId), 1),
        ("OutputControlPointID", Edges::HULL_IN, Meaning::Builtin(Builtin::ControlPointId), 1),
        ("DomainLocation", Edges::DOMAIN_IN, Meaning::Builtin(Builtin::DomainLocation), 3),
        ("TessFactor", Edges::PATCH, Packed(SystemValue::QuadEdgeTessFactor), 1),
        ("InsideTessFactor", Edges::PATCH, Packed(SystemValue::QuadInsideTessFactor), 1),
        ("DispatchThreadID", Edges::COMPUTE_IN, Meaning::Builtin(Builtin::DispatchThreadId), 3),
        ("GroupID", Edges::COMPUTE_IN, Meaning::Builtin(Builtin::GroupId), 3),
        ("GroupThreadID", Edges::COMPUTE_IN, Meaning::Builtin(Builtin::GroupThreadId), 3),
        ("GroupIndex", Edges::COMPUTE_IN, Meaning::Builtin(Builtin::GroupIndex), 1),
    ]
};

pub(super) fn is_system(semantic: &str) -> bool {
    semantic.get(..3).is_some_and(|prefix| prefix.eq_ignore_ascii_case("SV_"))
}

/// The meaning of a semantic and the most lanes that it takes; `None` if it may not stand there.
pub(super) fn meaning(semantic: &str, edges: Edges) -> Option<(Meaning, u8)> {
    if !is_system(semantic) {
        return edges.intersects(ARBITRARY).then_some((PLAIN, 4));
    }
    let name = &semantic[3..];
    let mut rows = SYSTEM_VALUES.iter();
    let &(.., meaning, lanes) =
        rows.find(|(known, at, ..)| at.intersects(edges) && known.eq_ignore_ascii_case(name))?;
    Some((meaning, lanes))
}

/// What a Direct3D 9 semantic stands for in compatibility mode.
pub(super) fn modern_name(semantic: &str, stage: Stage, io: Io) -> Option<&'static str> {
    const RENAMED: [(&str, Stage, Io, &str); 6] = [
        ("POSITION", Stage::Vertex, Io::Output, "SV_Position"),
        ("POSITION", Stage::Pixel, Io::Input, "SV_Position"),
        ("VPOS", Stage::Pixel, Io::Input, "SV_Position"),
        ("VFACE", Stage::Pixel, Io::Input, "SV_IsFrontFace"),
        ("COLOR", Stage::Pixel, Io::Output, "SV_Target"),
        ("DEPTH", Stage::Pixel, Io::Output, "SV_Depth"),
    ];
    RENAMED.into_iter().find_map(|(old, in_stage, in_io, new)| {
        ((in_stage, in_io) == (stage, io) && old.eq_ignore_ascii_case(semantic)).then_some(new)
    })
}

/// How many edge and inside factors a domain has.
pub(super) fn factor_counts(domain: TessDomain) -> [u32; 2] {
    match domain {
        TessDomain::Isoline => [2, 0],
        TessDomain::Triangle => [3, 1],
        TessDomain::Quad => [4, 2],
    }
}

/// A quad's system value for a tessellation factor, as that of another domain.
pub(super) fn factor_in(domain: TessDomain, value: SystemValue, index: u32) -> SystemValue {
    match (domain, value) {
        (TessDomain::Triangle, SystemValue::QuadEdgeTessFactor) => SystemValue::TriEdgeTessFactor,
        (TessDomain::Triangle, SystemValue::QuadInsideTessFactor) => SystemValue::TriInsideTessFactor,
        (TessDomain::Isoline, SystemValue::QuadEdgeTessFactor) if index == 0 => SystemValue::LineDensityTessFactor,
        (TessDomain::Isoline, SystemValue::QuadEdgeTessFactor) => SystemValue::LineDetailTessFactor,
        _ => value,
    }
}
