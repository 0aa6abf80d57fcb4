// hs_5_0: FXC writes no control point phase for this, and so declares none of its inputs and outputs.
struct Point { float3 position : POSITION; float2 uv : TEXCOORD; };
struct Patch { float edges[2] : SV_TessFactor; float2 extra : EXTRA; };

Patch constants() { return (Patch)4; }

[domain("isoline")] [partitioning("integer")] [outputtopology("line")] [outputcontrolpoints(2)]
[patchconstantfunc("constants")]
Point main(InputPatch<Point, 2> points, uint index : SV_OutputControlPointID) { return points[index]; }
