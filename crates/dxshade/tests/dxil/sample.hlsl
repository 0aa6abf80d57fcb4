// sample.dxil is DXC's output for cs_6_6, and debug.dxil that for cs_6_0 with -Od -Zi -Qembed_debug, less all chunks
// but the one with debug information, which stands as the code. mesh.dxil is that for ms_6_5 with -D MESH.
struct Light
{
    float3 position;
    row_major float3x4 transform;
    uint kinds[2];
};

cbuffer Scene : register(b1)
{
    float4 tint;
    Light lights[2];
    float4x4 unused;
};

StructuredBuffer<Light> more : register(t2, space1);
RWBuffer<float2> results;
groupshared float partial[4][2];
static const float weights[3] = {1, 2.5, 0.1};

#ifdef MESH
[numthreads(1, 1, 1)] [outputtopology("line")]
void main()
{
    SetMeshOutputCounts(0, 0);
}
#else
[numthreads(4, 1, 1)]
#if __SHADER_TARGET_MINOR == 6
[WaveSize(32)]
#endif
void main(uint thread : SV_GroupIndex)
{
    partial[thread][1] = weights[thread];
    GroupMemoryBarrierWithGroupSync();
    [loop] for (uint index = 0; index < thread; ++index)
    {
        switch (index)
        {
            case 1: results[0] = lights[index].kinds[1]; break;
            case 3: results[1] = WaveActiveSum(more[index].position.x); break;
        }
    }
    precise float product = tint.x * partial[1][thread];
    results[thread] = product;
}
#endif
