// ps_4_0 and ps_5_1: defaults, shared types, packing and views.
struct Fog { float3 colour; half density; int2 range[2]; };

float4 tint = float4(1, 0.5, 0.25, 1);
float4 same_tint = float4(1, 0.5, 0.25, 1);
bool lit = true;
Fog fog;

cbuffer Camera : register(b3) {
    row_major float3x4 view : packoffset(c1);
    float4x2 skew : packoffset(c4);
    uint frame : packoffset(c0.y);
};
tbuffer Bones { float4 weights[2]; };

Texture2D<float3> albedo : register(t2);
Texture2DMS<uint2, 4> ids;
TextureCube shadows[2];
StructuredBuffer<Fog> layers;
SamplerState smooth;
SamplerComparisonState nearer;

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD3, out float depth : SV_Depth) : SV_Target1 {
    depth = shadows[1].SampleCmp(nearer, mul(view, position), fog.density);
    return tint * weights[frame] + albedo.Sample(smooth, uv).xyzz + ids.Load(uv, 1).x + layers[0].colour.x;
}
