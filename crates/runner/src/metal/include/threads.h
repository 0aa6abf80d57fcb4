// What threads do together. SIMD-group functions and interpolants are only declared: they are checked, but cannot run.

namespace metal {

enum class mem_flags { mem_none = 0, mem_device = 1, mem_threadgroup = 2, mem_texture = 4 };
inline mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }
inline void threadgroup_barrier(mem_flags) { float quad[4]; host->meet(0, quad); }
inline void simdgroup_barrier(mem_flags) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

inline float derivative(float value, uint axis) {
    float quad[4];
    uint own = host->meet(value, quad);
    return quad[own | axis] - quad[own & ~axis];
}
FLOATS(UNARY, dfdx, derivative(a, 1))
FLOATS(UNARY, dfdy, derivative(a, 2))

enum memory_order { memory_order_relaxed };

#define ATOMIC(T, name, builtin) \
    inline T atomic_##name##_explicit(atomic_##T* at, T value, memory_order) { \
        return builtin(&at->word, value, __ATOMIC_SEQ_CST); \
    }
#define ATOMICS(T, _) \
    struct atomic_##T { T word; }; \
    ATOMIC(T, fetch_add, __atomic_fetch_add) ATOMIC(T, fetch_and, __atomic_fetch_and) \
    ATOMIC(T, fetch_or, __atomic_fetch_or) ATOMIC(T, fetch_xor, __atomic_fetch_xor) \
    ATOMIC(T, fetch_min, __atomic_fetch_min) ATOMIC(T, fetch_max, __atomic_fetch_max) \
    ATOMIC(T, exchange, __atomic_exchange_n) \
    inline bool atomic_compare_exchange_weak_explicit(atomic_##T* at, T* expected, T value, \
                                                      memory_order, memory_order) { \
        return __atomic_compare_exchange_n(&at->word, expected, value, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST); \
    }
WORDS(ATOMICS, _)

struct simd_vote {
    typedef ulong vote_t;
    explicit operator vote_t() const;
};
simd_vote simd_ballot(bool);
bool simd_all(bool), simd_any(bool), simd_is_first(), simd_is_helper_thread();

#define SIMD_OF(T) \
    T simd_sum(T), simd_product(T), simd_min(T), simd_max(T), simd_prefix_exclusive_sum(T), \
        simd_prefix_exclusive_product(T), \
        simd_broadcast_first(T), simd_shuffle(T, ushort), quad_broadcast(T, ushort), quad_shuffle_xor(T, ushort);
#define SIMD_BITS_OF(T) T simd_and(T), simd_or(T), simd_xor(T);
#define WITH_VECTORS(T, declare) declare(T) declare(T##2) declare(T##3) declare(T##4)
FLOATS(WITH_VECTORS, SIMD_OF) NARROW(WITH_VECTORS, SIMD_OF) NARROW(WITH_VECTORS, SIMD_BITS_OF)

namespace interpolation { struct perspective; struct no_perspective; }
template <class T, class Mode> struct interpolant {
    T interpolate_at_center() const, interpolate_at_centroid() const, interpolate_at_sample(uint) const,
        interpolate_at_offset(float2) const;
};

}
