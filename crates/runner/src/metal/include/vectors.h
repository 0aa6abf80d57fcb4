// Scalars and vectors.

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
#ifdef __FLT16_MAX__
typedef _Float16 half;
#else
typedef __fp16 half;
#endif

#define VECTORS(T) \
    typedef T T##2 __attribute__((ext_vector_type(2))); \
    typedef T T##3 __attribute__((ext_vector_type(3))); \
    typedef T T##4 __attribute__((ext_vector_type(4)));
VECTORS(short) VECTORS(ushort) VECTORS(int) VECTORS(uint) VECTORS(long) VECTORS(ulong) VECTORS(half) VECTORS(float)

// Clang has no vectors of booleans, and its comparisons give masks. These take a mask, and have swizzles as properties.
template <int N> struct bools;
typedef bools<2> bool2;
typedef bools<3> bool3;
typedef bools<4> bool4;

#define SWIZZLE(type, name, ...) \
    auto get_##name() const { return pick<type, __VA_ARGS__>(); } \
    __declspec(property(get = get_##name)) type name;
#define FOURTH(n, ...) \
    SWIZZLE(bool4, n##x, __VA_ARGS__, 0) SWIZZLE(bool4, n##y, __VA_ARGS__, 1) \
    SWIZZLE(bool4, n##z, __VA_ARGS__, 2) SWIZZLE(bool4, n##w, __VA_ARGS__, 3)
#define THREE(n, ...) SWIZZLE(bool3, n, __VA_ARGS__) FOURTH(n, __VA_ARGS__)
#define TWO(n, ...) SWIZZLE(bool2, n, __VA_ARGS__) \
    THREE(n##x, __VA_ARGS__, 0) THREE(n##y, __VA_ARGS__, 1) THREE(n##z, __VA_ARGS__, 2) THREE(n##w, __VA_ARGS__, 3)
#define ONE(n, i) SWIZZLE(bool, n, i) TWO(n##x, i, 0) TWO(n##y, i, 1) TWO(n##z, i, 2) TWO(n##w, i, 3)

template <int N> struct bools {
    template <class T> using mask = T __attribute__((ext_vector_type(N)));
    bool lanes[N];

    bools() = default;
    bools(mask<short> m) { for (int i = 0; i < N; i++) lanes[i] = m[i]; }
    bools(mask<int> m) { for (int i = 0; i < N; i++) lanes[i] = m[i]; }
    bools(mask<long> m) { for (int i = 0; i < N; i++) lanes[i] = m[i]; }
    bool operator[](int i) const { return lanes[i]; }
    bool& operator[](int i) { return lanes[i]; }

    template <class R, int... I> R pick() const {
        static_assert(((I < N) && ...), "the vector has no such lane");
        R result;
        bool* next = (bool*)&result;
        ((*next++ = lanes[I]), ...);
        return result;
    }
    ONE(x, 0) ONE(y, 1) ONE(z, 2) ONE(w, 3)

#define LOGIC(op) \
    friend bools operator op(bools a, bools b) { for (int i = 0; i < N; i++) a[i] = a[i] op b[i]; return a; }
    LOGIC(&&) LOGIC(||) LOGIC(==) LOGIC(!=)
    friend bools operator!(bools a) { for (int i = 0; i < N; i++) a[i] = !a[i]; return a; }
};

struct packed_float3 { float lanes[3]; float operator[](int i) const { return lanes[i]; } };

namespace metal {

template <class T> struct shape { typedef T scalar; enum { lanes = 1 }; };
#define SHAPE(T, N) template <> struct shape<T##N> { typedef T scalar; enum { lanes = N }; };
#define SHAPES(T) SHAPE(T, 2) SHAPE(T, 3) SHAPE(T, 4)
SHAPES(bool) SHAPES(short) SHAPES(ushort) SHAPES(int) SHAPES(uint) SHAPES(long) SHAPES(ulong) SHAPES(half) SHAPES(float)
template <> struct shape<packed_float3> : shape<float3> {};

template <class T, class A> void append(T* lanes, int& count, A argument) {
    if constexpr (shape<A>::lanes == 1) lanes[count++] = T(argument);
    else for (int i = 0; i < shape<A>::lanes; i++) lanes[count++] = T(argument[i]);
}

// One scalar fills a vector, one vector is converted, and several arguments must add up and convert no vector.
template <class V, class... A> V construct(A... arguments) {
    typedef typename shape<V>::scalar T;
    constexpr int given = (0 + ... + shape<A>::lanes);
    static_assert(given == 1 || given == shape<V>::lanes, "a constructor has the wrong number of lanes");
    static_assert(sizeof...(A) == 1 || __is_same(T, bool)
                  || ((shape<A>::lanes == 1 || __is_same(typename shape<A>::scalar, T)) && ...),
                  "a part of a vector has another type");
    T lanes[4];
    int count = 0;
    (append(lanes, count, arguments), ...);
    V result = {};
    for (int i = 0; i < shape<V>::lanes; i++) result[i] = lanes[given == 1 ? 0 : i];
    return result;
}

template <class T, class A> T as_type(A value) {
    static_assert(sizeof(T) == sizeof(A), "`as_type` takes a type of the same size");
    T result;
    __builtin_memcpy(&result, &value, sizeof(T));
    return result;
}

template <class T, int N> struct array {
    T elements[N];
    const T& operator[](ulong i) const { return elements[i]; }
};

}

#define bool2(...) metal::construct<bool2>(__VA_ARGS__)
#define bool3(...) metal::construct<bool3>(__VA_ARGS__)
#define bool4(...) metal::construct<bool4>(__VA_ARGS__)
#define short2(...) metal::construct<short2>(__VA_ARGS__)
#define short3(...) metal::construct<short3>(__VA_ARGS__)
#define short4(...) metal::construct<short4>(__VA_ARGS__)
#define ushort2(...) metal::construct<ushort2>(__VA_ARGS__)
#define ushort3(...) metal::construct<ushort3>(__VA_ARGS__)
#define ushort4(...) metal::construct<ushort4>(__VA_ARGS__)
#define int2(...) metal::construct<int2>(__VA_ARGS__)
#define int3(...) metal::construct<int3>(__VA_ARGS__)
#define int4(...) metal::construct<int4>(__VA_ARGS__)
#define uint2(...) metal::construct<uint2>(__VA_ARGS__)
#define uint3(...) metal::construct<uint3>(__VA_ARGS__)
#define uint4(...) metal::construct<uint4>(__VA_ARGS__)
#define long2(...) metal::construct<long2>(__VA_ARGS__)
#define long3(...) metal::construct<long3>(__VA_ARGS__)
#define long4(...) metal::construct<long4>(__VA_ARGS__)
#define ulong2(...) metal::construct<ulong2>(__VA_ARGS__)
#define ulong3(...) metal::construct<ulong3>(__VA_ARGS__)
#define ulong4(...) metal::construct<ulong4>(__VA_ARGS__)
#define half2(...) metal::construct<half2>(__VA_ARGS__)
#define half3(...) metal::construct<half3>(__VA_ARGS__)
#define half4(...) metal::construct<half4>(__VA_ARGS__)
#define float2(...) metal::construct<float2>(__VA_ARGS__)
#define float3(...) metal::construct<float3>(__VA_ARGS__)
#define float4(...) metal::construct<float4>(__VA_ARGS__)
