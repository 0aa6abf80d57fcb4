// Draws a texture over the target, as strongly as `opacity` says.

float opacity <string UIName = "Opacity"; float UIMax = 1;> = 0.5;
Texture2D image;

SamplerState smooth
{
    Filter = MIN_MAG_MIP_LINEAR;
    AddressU = CLAMP;
    AddressV = CLAMP;
};

BlendState constantAlpha
{
    BlendEnable[0] = TRUE;
    SrcBlend = BLEND_FACTOR;
    DestBlend = INV_BLEND_FACTOR;
};

void cover(uint corner : SV_VertexID, out float2 uv : TEXCOORD, out float4 position : SV_Position)
{
    uv = float2(corner & 2, corner << 1 & 2);
    position = float4(uv * float2(2, -2) + float2(-1, 1), 0, 1);
}

float4 copy(float2 uv : TEXCOORD, uniform float gain) : SV_Target
{
    return image.Sample(smooth, uv) * gain;
}

technique10 Fade
{
    pass Only
    {
        SetVertexShader(CompileShader(vs_4_0, cover()));
        SetGeometryShader(NULL);
        SetPixelShader(CompileShader(ps_4_0, copy(2)));
        SetBlendState(constantAlpha, (opacity * opacity).xxxx, 0xffffffff);
    }
}
