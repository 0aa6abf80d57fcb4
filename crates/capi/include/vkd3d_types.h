/* What the vkd3d libraries have in common. Part of dxshade, under the MIT or the Apache-2.0 licence. */

/* The guard is vkd3d's own, so that its other headers can be used beside this one. */
#ifndef __VKD3D_TYPES_H
#define __VKD3D_TYPES_H

#include <stdarg.h>

/* Ends an enumeration, so that it has 32 bits under any compiler. */
#define VKD3D_FORCE_32_BIT_ENUM(name) name##_FORCE_32BIT = 0x7fffffff

#define VKD3D_IMPORT
#if defined(__GNUC__) && !defined(_WIN32)
#define VKD3D_EXPORT __attribute__((visibility("default")))
#else
#define VKD3D_EXPORT
#endif

/* Every failure is negative. */
enum vkd3d_result {
    VKD3D_OK = 0,
    VKD3D_FALSE = 1,
    VKD3D_ERROR = -1,                  /* A bug in the library. */
    VKD3D_ERROR_OUT_OF_MEMORY = -2,
    VKD3D_ERROR_INVALID_ARGUMENT = -3, /* The call is wrong, or a container is damaged. */
    VKD3D_ERROR_INVALID_SHADER = -4,   /* The shader is wrong, or needs what the target lacks. */
    VKD3D_ERROR_NOT_IMPLEMENTED = -5,
    VKD3D_ERROR_KEY_ALREADY_EXISTS = -6,
    VKD3D_ERROR_NOT_FOUND = -7,
    VKD3D_ERROR_MORE_DATA = -8,
    VKD3D_FORCE_32_BIT_ENUM(VKD3D_RESULT),
};

/* Receives one line of the log, as vprintf() would. */
typedef void (*PFN_vkd3d_log)(const char *format, va_list args);

#endif
