// ps_5_0: inheritance, arrays of class instances, and objects inside classes.
interface Light { float4 shine(float2 uv); };
interface Named { float id(); };

class Plain : Light {
    float4 colour;
    float4 shine(float2 uv) { return colour; }
};
class Dimmed : Plain, Named {
    float factor;
    float4 shine(float2 uv) { return colour * factor; }
    float id() { return 2; }
};
class Projected : Light {
    Texture2D slide;
    SamplerState filter;
    float2 shift;
    float4 shine(float2 uv) { return slide.Sample(filter, uv + shift); }
};
class Dark : Light {
    float4 shine(float2 uv) { return 0; }
};

Plain sun;
Dimmed lamps[3];
Projected beamer;
Dark night;
Light lights[2];
Named named;

float4 main(float2 uv : TEXCOORD, uniform Light extra) : SV_Target {
    return lights[0].shine(uv) + lights[1].shine(uv) * named.id() + extra.shine(uv);
}
