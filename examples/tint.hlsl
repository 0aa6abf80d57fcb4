// A textured, tinted pixel. tint.dxbc is what `fxc /T ps_5_0 tint.hlsl` makes of it.
cbuffer Material : register(b0) {
    float4 tint = float4(1, 0.5, 0.25, 1);
    float cutoff;
};
Texture2D albedo : register(t0);
SamplerState smooth : register(s0);

float4 main(float4 position : SV_Position, float2 uv : TEXCOORD) : SV_Target {
    float4 colour = albedo.Sample(smooth, uv) * tint;
    clip(colour.a - cutoff);
    return colour;
}
