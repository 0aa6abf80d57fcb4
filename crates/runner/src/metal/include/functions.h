// Functions of numbers. Each is an overload for each type, so that a call with mixed types is an error, as in Metal.

namespace metal {

#define EACH(R, N, call) { R result = {}; for (int i = 0; i < N; i++) result[i] = call; return result; }
#define SIZES(define, ...) define(2, __VA_ARGS__) define(3, __VA_ARGS__) define(4, __VA_ARGS__)
#define FLOATS(define, ...) define(half, __VA_ARGS__) define(float, __VA_ARGS__)
#define WORDS(define, ...) define(int, __VA_ARGS__) define(uint, __VA_ARGS__)
#define NARROW(define, ...) define(short, __VA_ARGS__) define(ushort, __VA_ARGS__) WORDS(define, __VA_ARGS__)
#define INTEGERS(define, ...) NARROW(define, __VA_ARGS__) define(long, __VA_ARGS__) define(ulong, __VA_ARGS__)

#define UNARY_VECTOR(N, T, name) inline T##N name(T##N a) EACH(T##N, N, name(T(a[i])))
#define UNARY(T, name, ...) inline T name(T a) { return __VA_ARGS__; } SIZES(UNARY_VECTOR, T, name)
#define BINARY_VECTOR(N, T, name) inline T##N name(T##N a, T##N b) EACH(T##N, N, name(T(a[i]), T(b[i])))
#define BINARY(T, name, ...) inline T name(T a, T b) { return __VA_ARGS__; } SIZES(BINARY_VECTOR, T, name)
#define TERNARY_VECTOR(N, T, name) \
    inline T##N name(T##N a, T##N b, T##N c) EACH(T##N, N, name(T(a[i]), T(b[i]), T(c[i])))
#define TERNARY(T, name, ...) inline T name(T a, T b, T c) { return __VA_ARGS__; } SIZES(TERNARY_VECTOR, T, name)

#define FROM_C(name) FLOATS(UNARY, name, __builtin_##name##f(a))
FROM_C(sqrt) FROM_C(exp2) FROM_C(log2) FROM_C(floor) FROM_C(ceil) FROM_C(trunc) FROM_C(rint)
FROM_C(sin) FROM_C(cos) FROM_C(tan) FROM_C(asin) FROM_C(acos) FROM_C(atan) FROM_C(sinh) FROM_C(cosh) FROM_C(tanh)
FLOATS(BINARY, fmin, __builtin_fminf(a, b))
FLOATS(BINARY, fmax, __builtin_fmaxf(a, b))
FLOATS(BINARY, fmod, __builtin_fmodf(a, b))
FLOATS(TERNARY, fma, __builtin_fmaf(a, b, c))
FLOATS(TERNARY, clamp, fmin(fmax(a, b), c))
FLOATS(UNARY, abs, __builtin_fabsf(a))
FLOATS(UNARY, rsqrt, 1 / __builtin_sqrtf(a))
FLOATS(UNARY, fract, a - floor(a))
FLOATS(UNARY, saturate, clamp(float(a), 0.0f, 1.0f))

#define DOT_VECTOR(N, T) \
    inline T dot(T##N a, T##N b) { T sum = a[0] * b[0]; for (int i = 1; i < N; i++) sum += a[i] * b[i]; return sum; }
SIZES(DOT_VECTOR, half) SIZES(DOT_VECTOR, float)

template <class T> constexpr int width = 8 * sizeof(T);
template <class T> ulong bits(T a) { return ulong(a) & ~0ul >> (64 - width<T>); }
INTEGERS(BINARY, min, a < b ? a : b)
INTEGERS(BINARY, max, a < b ? b : a)
INTEGERS(BINARY, mulhi, __int128(a) * b >> width<decltype(a)>)
INTEGERS(UNARY, popcount, __builtin_popcountl(bits(a)))
INTEGERS(UNARY, ctz, a ? __builtin_ctzl(a) : width<decltype(a)>)
INTEGERS(UNARY, clz, a ? __builtin_clzl(bits(a)) - 64 + width<decltype(a)> : width<decltype(a)>)
INTEGERS(UNARY, reverse_bits, __builtin_bitreverse64(a) >> (64 - width<decltype(a)>))

#define FIELDS(T, _) \
    inline T extract_bits(T a, uint offset, uint count) { \
        return count ? T(ulong(a) << (width<T> - offset - count)) >> (width<T> - count) : 0; \
    } \
    inline T insert_bits(T base, T inserted, uint offset, uint count) { \
        ulong field = count ? ~0ul >> (64 - count) << offset : 0; \
        return (base & ~field) | (ulong(inserted) << offset & field); \
    }
INTEGERS(FIELDS, _)

#define SELECT_VECTOR(N, T) inline T##N select(T##N a, T##N b, bool##N c) EACH(T##N, N, c[i] ? b[i] : a[i])
#define SELECT(T, _) inline T select(T a, T b, bool c) { return c ? b : a; } SIZES(SELECT_VECTOR, T)
SELECT(bool, _) FLOATS(SELECT, _) INTEGERS(SELECT, _)

#define ANY(N, _) inline bool any(bool##N a) { for (int i = 0; i < N; i++) if (a[i]) return true; return false; }
SIZES(ANY, _)

}
