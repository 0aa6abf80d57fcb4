// The boundary with the runner. `metal/host.rs` declares the same two structures.

namespace metal {

enum class Access : uint { read, write, address, size, sample, gather, level_of_detail };

struct Request {
    Access access;
    uint texel[3], layer, level;
    float place[3], gradients[2][3], level_bias, least_level, reference;
    int offset[3];
    uint has_gradients, compares, channel;
    uint words[4];
    const void* sampler;
    uint* address;
};

struct Host {
    void (*texture)(const void* texture, Request* request);
    // Waits for the other threads of the group or quad, and gives the value of each in a quad and this one's place.
    uint (*meet)(float value, float* quad);
    // Whether the thread must stop, instead of going on as a helper.
    bool (*discard)();
};

static const Host* host;
static void* stop[5];

inline void discard_fragment() { if (host->discard()) __builtin_longjmp(stop, 1); }

template <class A> struct argument { typedef A* pointer; };
template <class A> struct argument<A&> { typedef A* pointer; };

// Calls the entry point with what `arguments` point to.
template <class R, class... A> void call(R (*entry)(A...), void** arguments, void* result) {
    struct Call {
        Call(R (*entry)(A...), void* result, typename argument<A>::pointer... pointers) {
            if constexpr (__is_void(R)) entry(*pointers...);
            else *(R*)result = entry(*pointers...);
        }
    };
    // Braces take their arguments in order.
    if (!__builtin_setjmp(stop)) Call{entry, result, (typename argument<A>::pointer)*arguments++...};
}

}
