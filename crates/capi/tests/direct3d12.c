/* Debian's Direct3D 12 runtime, with our library beneath it, runs a compute shader and draws a triangle. */

#define COBJMACROS
#define INITGUID
#define NONAMELESSUNION
#include <vkd3d_utils.h>
#include <vkd3d_shader.h>

#include "check.h"

#define OK(call) CHECK((call) == S_OK)

enum { SIDE = 64, ROW_BYTES = 4 * SIDE, BYTES = ROW_BYTES * SIDE, SCALE = 3 };

static ID3D12Device *device;
static ID3D12CommandQueue *queue;
static ID3D12GraphicsCommandList *list;
static ID3D12RootSignature *root_signature;

static D3D12_SHADER_BYTECODE shader(const char *path)
{
    size_t size;
    void *code = read_file(path, &size);
    return (D3D12_SHADER_BYTECODE){code, size};
}

static ID3D12Resource *resource(D3D12_HEAP_TYPE type, D3D12_RESOURCE_FLAGS flags, D3D12_RESOURCE_STATES state)
{
    D3D12_HEAP_PROPERTIES heap = {.Type = type};
    D3D12_RESOURCE_DESC buffer = {D3D12_RESOURCE_DIMENSION_BUFFER, 0, BYTES, 1, 1, 1, DXGI_FORMAT_UNKNOWN, {1, 0},
            D3D12_TEXTURE_LAYOUT_ROW_MAJOR, flags};
    D3D12_RESOURCE_DESC target = {D3D12_RESOURCE_DIMENSION_TEXTURE2D, 0, SIDE, SIDE, 1, 1, DXGI_FORMAT_R8G8B8A8_UNORM,
            {1, 0}, D3D12_TEXTURE_LAYOUT_UNKNOWN, flags};
    ID3D12Resource *made;

    OK(ID3D12Device_CreateCommittedResource(device, &heap, 0, flags & D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET
            ? &target : &buffer, state, NULL, &IID_ID3D12Resource, (void **)&made));
    return made;
}

static void make_readable(ID3D12Resource *source, D3D12_RESOURCE_STATES state)
{
    D3D12_RESOURCE_BARRIER barrier = {.Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
            .u.Transition = {source, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, state, D3D12_RESOURCE_STATE_COPY_SOURCE}};
    ID3D12GraphicsCommandList_ResourceBarrier(list, 1, &barrier);
}

static void start(void)
{
    D3D12_COMMAND_QUEUE_DESC queue_desc = {.Type = D3D12_COMMAND_LIST_TYPE_DIRECT};
    D3D12_ROOT_PARAMETER parameters[] = {
        {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS, .u.Constants = {0, 0, 1}},
        {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_UAV},
    };
    D3D12_ROOT_SIGNATURE_DESC desc = {.NumParameters = COUNT(parameters), .pParameters = parameters};
    ID3D12CommandAllocator *allocator;
    ID3DBlob *blob;

    OK(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device));
    OK(ID3D12Device_CreateCommandQueue(device, &queue_desc, &IID_ID3D12CommandQueue, (void **)&queue));
    OK(ID3D12Device_CreateCommandAllocator(device, queue_desc.Type, &IID_ID3D12CommandAllocator, (void **)&allocator));
    OK(ID3D12Device_CreateCommandList(device, 0, queue_desc.Type, allocator, NULL, &IID_ID3D12GraphicsCommandList,
            (void **)&list));
    OK(D3D12SerializeRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, NULL));
    OK(ID3D12Device_CreateRootSignature(device, 0, ID3D10Blob_GetBufferPointer(blob), ID3D10Blob_GetBufferSize(blob),
            &IID_ID3D12RootSignature, (void **)&root_signature));
    ID3D10Blob_Release(blob);
}

static void dispatch(ID3D12Resource *readback)
{
    D3D12_COMPUTE_PIPELINE_STATE_DESC desc = {.pRootSignature = root_signature, .CS = shader("compute.dxbc")};
    ID3D12Resource *numbers = resource(D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS,
            D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    ID3D12PipelineState *pipeline;

    OK(ID3D12Device_CreateComputePipelineState(device, &desc, &IID_ID3D12PipelineState, (void **)&pipeline));
    ID3D12GraphicsCommandList_SetPipelineState(list, pipeline);
    ID3D12GraphicsCommandList_SetComputeRootSignature(list, root_signature);
    ID3D12GraphicsCommandList_SetComputeRoot32BitConstant(list, 0, SCALE, 0);
    ID3D12GraphicsCommandList_SetComputeRootUnorderedAccessView(list, 1, ID3D12Resource_GetGPUVirtualAddress(numbers));
    ID3D12GraphicsCommandList_Dispatch(list, 2, 1, 1);
    make_readable(numbers, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
    ID3D12GraphicsCommandList_CopyBufferRegion(list, readback, 0, numbers, 0, BYTES);
}

static void draw(ID3D12Resource *readback)
{
    D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {
        .pRootSignature = root_signature,
        .VS = shader("vertex.dxbc"),
        .PS = shader("pixel.dxbc"),
        .BlendState.RenderTarget[0].RenderTargetWriteMask = D3D12_COLOR_WRITE_ENABLE_ALL,
        .SampleMask = ~0u,
        .RasterizerState = {.FillMode = D3D12_FILL_MODE_SOLID, .CullMode = D3D12_CULL_MODE_NONE},
        .PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE,
        .NumRenderTargets = 1,
        .RTVFormats = {DXGI_FORMAT_R8G8B8A8_UNORM},
        .SampleDesc = {1, 0},
    };
    D3D12_DESCRIPTOR_HEAP_DESC heap_desc = {.Type = D3D12_DESCRIPTOR_HEAP_TYPE_RTV, .NumDescriptors = 1};
    ID3D12Resource *target = resource(D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET,
            D3D12_RESOURCE_STATE_RENDER_TARGET);
    D3D12_TEXTURE_COPY_LOCATION from = {.pResource = target, .Type = D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX};
    D3D12_TEXTURE_COPY_LOCATION to = {.pResource = readback, .Type = D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
            .u.PlacedFootprint.Footprint = {DXGI_FORMAT_R8G8B8A8_UNORM, SIDE, SIDE, 1, ROW_BYTES}};
    const D3D12_VIEWPORT viewport = {0, 0, SIDE, SIDE, 0, 1};
    const D3D12_RECT scissor = {0, 0, SIDE, SIDE};
    const float blue[] = {0, 0, 1, 1};
    D3D12_CPU_DESCRIPTOR_HANDLE view;
    ID3D12PipelineState *pipeline;
    ID3D12DescriptorHeap *heap;

    OK(ID3D12Device_CreateGraphicsPipelineState(device, &desc, &IID_ID3D12PipelineState, (void **)&pipeline));
    OK(ID3D12Device_CreateDescriptorHeap(device, &heap_desc, &IID_ID3D12DescriptorHeap, (void **)&heap));
    heap->lpVtbl->GetCPUDescriptorHandleForHeapStart(heap, &view);
    ID3D12Device_CreateRenderTargetView(device, target, NULL, view);
    ID3D12GraphicsCommandList_ClearRenderTargetView(list, view, blue, 0, NULL);
    ID3D12GraphicsCommandList_OMSetRenderTargets(list, 1, &view, FALSE, NULL);
    ID3D12GraphicsCommandList_SetPipelineState(list, pipeline);
    ID3D12GraphicsCommandList_SetGraphicsRootSignature(list, root_signature);
    ID3D12GraphicsCommandList_SetGraphicsRoot32BitConstant(list, 0, SCALE, 0);
    ID3D12GraphicsCommandList_IASetPrimitiveTopology(list, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    ID3D12GraphicsCommandList_RSSetViewports(list, 1, &viewport);
    ID3D12GraphicsCommandList_RSSetScissorRects(list, 1, &scissor);
    ID3D12GraphicsCommandList_DrawInstanced(list, 3, 1, 0, 0);
    make_readable(target, D3D12_RESOURCE_STATE_RENDER_TARGET);
    ID3D12GraphicsCommandList_CopyTextureRegion(list, &to, 0, 0, 0, &from, NULL);
}

static void finish(void)
{
    HANDLE event = vkd3d_create_event();
    ID3D12Fence *fence;

    OK(ID3D12GraphicsCommandList_Close(list));
    ID3D12CommandQueue_ExecuteCommandLists(queue, 1, (ID3D12CommandList **)&list);
    OK(ID3D12Device_CreateFence(device, 0, 0, &IID_ID3D12Fence, (void **)&fence));
    OK(ID3D12CommandQueue_Signal(queue, fence, 1));
    OK(ID3D12Fence_SetEventOnCompletion(fence, 1, event));
    CHECK(vkd3d_wait_event(event, VKD3D_INFINITE) == VKD3D_WAIT_OBJECT_0);
}

int main(void)
{
    ID3D12Resource *computed, *drawn;
    uint32_t *numbers, *pixels;

    CHECK(strstr(vkd3d_shader_get_version(NULL, NULL), "dxshade"));
    start();
    dispatch(computed = resource(D3D12_HEAP_TYPE_READBACK, 0, D3D12_RESOURCE_STATE_COPY_DEST));
    draw(drawn = resource(D3D12_HEAP_TYPE_READBACK, 0, D3D12_RESOURCE_STATE_COPY_DEST));
    finish();

    OK(ID3D12Resource_Map(computed, 0, NULL, (void **)&numbers));
    for (uint32_t i = 0; i < 16; ++i)
        CHECK(numbers[i] == i * i * SCALE);
    OK(ID3D12Resource_Map(drawn, 0, NULL, (void **)&pixels));
    for (int y = 0; y < SIDE; ++y)
        for (int x = 0; x < SIDE; ++x)
            CHECK(x + y == SIDE - 1 || pixels[y * SIDE + x] == (x + y < SIDE ? 0xff00ff00 | SCALE : 0xffff0000));
    return 0;
}
