/* libvkd3d-utils, loaded by name as SDL_shadercross loads it. Debian has no header for these functions, so methods are
 * called by their places in Microsoft's tables. */

#include <dlfcn.h>

#include "check.h"

#ifdef __x86_64__
#define WINAPI __attribute__((ms_abi))
#else
#define WINAPI
#endif

/* Every argument fits a register of its own, so one type of function serves. */
typedef intptr_t(WINAPI *Function)(intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t, intptr_t,
        intptr_t, intptr_t, intptr_t);
#define ARGUMENTS(a, b, c, d, e, f, g, h, i, j, k, ...) ((intptr_t)(a), (intptr_t)(b), (intptr_t)(c), (intptr_t)(d), \
        (intptr_t)(e), (intptr_t)(f), (intptr_t)(g), (intptr_t)(h), (intptr_t)(i), (intptr_t)(j), (intptr_t)(k))
#define CALL(name, ...) (uint32_t)((Function)dlsym(library, #name))ARGUMENTS(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
#define METHOD(place, object, ...) \
    (*(Function **)(object))[place] ARGUMENTS(object, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)

#define RELEASE(object) CHECK((uint32_t)METHOD(2, object) == 0)
#define BYTES(blob) ((const char *)METHOD(3, blob))
#define SIZE(blob) METHOD(4, blob)

#define E_FAIL 0x80004005

static const uint32_t SHADER_REFLECTION[] = {0x5a58797d, 0x478da72c, 0xc6efa28b, 0x8ee8efb0};
static const char HEADER[] = "cbuffer Light : register(b2) { float4 colour; row_major float2x3 turn; };";
static int open_files;

static uint32_t WINAPI open_include(void *self, int type, const char *name, void *parent, const void **data, uint32_t *size)
{
    CHECK(self && type == 1 && !strcmp(name, "light.h") && !parent);
    *data = HEADER;
    *size = sizeof(HEADER) - 1;
    return !++open_files;
}

static uint32_t WINAPI close_include(void *self, const void *data)
{
    CHECK(self && data == HEADER);
    return --open_files;
}

int main(void)
{
    static const char source[] = "#include <light.h>\nfloat4 main(float2 uv : UV) : SV_Target { return colour * N; }";
    void *library = dlopen("libvkd3d-utils.so.1", RTLD_NOW), *methods[] = {open_include, close_include}, *include = methods;
    const char *macros[] = {"N", "uv.x", NULL, NULL};
    void *code, *errors, *other, *reflection, *variable;
    struct { const char *name; uint32_t words[9]; } binding, parameter;
    struct { const char *name; uint32_t offset, size, flags; void *initial; uint32_t slots[4]; } described;

    CHECK(library);
    CHECK(CALL(D3DCompile, source, strlen(source), NULL, NULL, NULL, "main", "ps_5_1", 0, 0, &code, &errors) == E_FAIL);
    CHECK(!code && strstr(BYTES(errors), "error X15"));
    RELEASE(errors);
    CHECK(!CALL(D3DCompile, source, strlen(source), NULL, macros, &include, "main", "ps_5_1", 1, 0, &code, &errors));
    CHECK(!errors && !open_files);

    other = code;
    CHECK(CALL(D3DPreprocess, "#error", strlen("#error"), NULL, NULL, NULL, &other, NULL) && other == code);

    CHECK(!CALL(D3DDisassemble, BYTES(code), SIZE(code), 0, NULL, &other) && strstr(BYTES(other), "CB0[2:2][1]"));
    RELEASE(other);
    CHECK(!CALL(D3DGetInputSignatureBlob, BYTES(code), SIZE(code), &other) && !memcmp(BYTES(other) + 36, "ISGN", 4));
    RELEASE(other);
    CHECK(!CALL(D3DStripShader, BYTES(code), SIZE(code), 1, &other) && SIZE(other) < SIZE(code));
    RELEASE(other);

    CHECK(!CALL(D3DReflect, BYTES(code), SIZE(code), SHADER_REFLECTION, &reflection));
    RELEASE(code);
    CHECK(!(uint32_t)METHOD(11, reflection, "Light", &binding) && binding.words[1] == 2);
    CHECK(!(uint32_t)METHOD(7, reflection, 0, &parameter) && !strcmp(parameter.name, "UV"));
    variable = (void *)METHOD(10, reflection, "turn");
    CHECK(!(uint32_t)METHOD(0, variable, &described) && described.offset == 16 && described.size == 28);
    CHECK(METHOD(2, variable) == METHOD(4, reflection, 0));
    variable = (void *)METHOD(10, reflection, "absent");
    CHECK((uint32_t)METHOD(0, variable, &described) == E_FAIL);
    RELEASE(reflection);
    return 0;
}
