// For the programs that are built against Debian's headers, which have no HLSL.

cbuffer Constants : register(b0) { uint scale; };
RWStructuredBuffer<uint> numbers : register(u0);

[numthreads(8, 1, 1)]
void compute(uint id : SV_DispatchThreadID) {
    numbers[id] = id * id * scale;
}

// The half of the target that is above its diagonal.
void vertex(uint id : SV_VertexID, out float4 position : SV_Position, out float green : GREEN) {
    position = float4(id == 1 ? 1 : -1, id == 2 ? -1 : 1, 0, 1);
    green = 1;
}

float4 pixel(float4 position : SV_Position, float green : GREEN) : SV_Target {
    return float4(scale / 255.0, green, 0, 1);
}
