//! STAT: the counts that FXC keeps of its own output, and a copy of the stage's state. It is a row of words that grew
//! with each model, so one list gives the fields, the reader and the writer.

use dxshade_base::d3d::Model;

use crate::Writer;

macro_rules! statistics {
    ($($field:ident $description:literal,)*) => {
        /// The words of a STAT chunk, as the compiler that wrote it counted. Those that it lacks are zero.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize))]
        #[non_exhaustive]
        pub struct Statistics {
            $(#[doc = $description] pub $field: u32,)*
        }

        impl Statistics {
            #[doc(hidden)]
            pub fn parse(chunk: &[u8]) -> Self {
                let mut words = chunk.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
                Self { $($field: words.next().unwrap_or(0),)* }
            }

            /// The name and value of each field, in order.
            pub fn fields(&self) -> impl Iterator<Item = (&'static str, u32)> + use<> {
                [$((stringify!($field), self.$field)),*].into_iter()
            }
        }
    };
}

statistics! {
    instructions "Instructions, without declarations.",
    temp_registers "`r` registers.",
    defines "Immediate constant buffer entries.",
    declarations "Declarations of inputs and outputs.",
    float_instructions "Floating-point arithmetic.",
    int_instructions "Signed integer arithmetic.",
    uint_instructions "Unsigned integer arithmetic and logic.",
    static_flow_control "Control flow that does not depend on a value.",
    dynamic_flow_control "Control flow that depends on a value.",
    macro_instructions "Macro instructions.",
    temp_array_registers "Registers of all `x` arrays.",
    array_instructions "Instructions that use an `x` array.",
    cut_instructions "`cut` and its variants.",
    emit_instructions "`emit` and its variants.",
    texture_samples "Plain samples.",
    texture_loads "Loads from views.",
    texture_comparisons "Samples with a comparison.",
    texture_biased_samples "Samples with a bias.",
    texture_gradient_samples "Samples with gradients.",
    mov_instructions "`mov`.",
    movc_instructions "`movc`.",
    conversion_instructions "Conversions between types.",
    bitwise_instructions "Bitwise instructions; FXC leaves this zero.",
    input_primitive "What a geometry or hull shader takes (`D3D_PRIMITIVE`).",
    output_topology "What a geometry shader emits (`D3D_PRIMITIVE_TOPOLOGY`).",
    max_output_vertices "The most vertices that a geometry shader emits.",
    gather_instructions "`gather4`.",
    lod_instructions "`lod`.",
    sample_frequency "1 if a pixel shader runs once for each sample.",
    geometry_instances "Instances of a geometry shader.",
    control_points "Control points that a hull shader writes, or a domain shader reads.",
    tessellator_primitive "`D3D_TESSELLATOR_OUTPUT_PRIMITIVE`.",
    tessellator_partitioning "`D3D_TESSELLATOR_PARTITIONING`.",
    tessellator_domain "`D3D_TESSELLATOR_DOMAIN`.",
    barrier_instructions "`sync`.",
    atomic_instructions "Atomic operations.",
    store_instructions "Stores to views.",
}

impl Statistics {
    /// The contents of the chunk for a shader of this model.
    #[doc(hidden)]
    pub fn write(&self, model: Model) -> Vec<u8> {
        const SM4_FIELDS: usize = 29;
        let mut out = Writer::default();
        for (_, value) in self.fields().take(if model.major < 5 { SM4_FIELDS } else { usize::MAX }) {
            out.words(&[value]);
        }
        out.finish()
    }
}
