// Textures and samplers. One template has every method, and asserts where Metal's type of that shape lacks one.

namespace metal {

enum class access { sample, read, write, read_write };
enum class component { x, y, z, w };

struct sampler { const void* handle; };
struct bias { float value; explicit bias(float value) : value(value) {} };
struct level { float value; explicit level(float value) : value(value) {} };
struct min_lod_clamp { float value; explicit min_lod_clamp(float value) : value(value) {} };
template <class V, bool is_cube> struct gradient { V x, y; gradient(V x, V y) : x(x), y(y) {} };
typedef gradient<float2, false> gradient2d;
typedef gradient<float3, false> gradient3d;
typedef gradient<float3, true> gradientcube;

template <class T>
struct sparse_color { T texel; T value() const { return texel; } bool resident() const { return true; } };
template <class T, int N> struct vector_of { typedef T type __attribute__((ext_vector_type(N))); };
template <class T> struct vector_of<T, 1> { typedef T type; };

enum Kind { plain = 0, arrayed = 1, multisampled = 2, cube = 4, depth = 8 };

template <class T, access A, int axes, int kind> struct texture {
    typedef typename vector_of<T, 4>::type Texels;
    typedef typename vector_of<T, kind & depth ? 1 : 4>::type Texel;
    typedef typename vector_of<float, axes>::type Place;
    typedef typename vector_of<uint, axes>::type Address;
    typedef typename vector_of<int, axes>::type Offset;
    const void* handle;

    template <class R> R send(Request& request) const {
        host->texture(handle, &request);
        R result;
        __builtin_memcpy(&result, request.words, sizeof result);
        return result;
    }

    // The arguments after a place, by their types: options come in this order, each at most once.
    template <int seen> static void take(Request&) {}
#define OPTION(rank, type, condition, action) \
    template <int seen, class... R> static void take(Request& r, type it, R... rest) { \
        static_assert(seen < rank && (condition), "this texture does not take this argument here"); \
        action; \
        take<rank>(r, rest...); \
    }
    OPTION(1, bias, true, r.level_bias = it.value)
    OPTION(1, level, true, (r.level_bias = it.value, r.has_gradients = 0))
    typedef gradient<Place, (kind & cube) != 0> Gradient;
    OPTION(1, Gradient, true, (set(r.gradients[0], it.x), set(r.gradients[1], it.y), r.has_gradients = 2))
    OPTION(2, min_lod_clamp, true, r.least_level = it.value)
    OPTION(3, Offset, !(kind & cube), set(r.offset, it))
    OPTION(4, component, !(kind & depth) && (seen == 3 || kind & cube), r.channel = uint(it))

    template <class L, class V> static void set(L* lanes, V vector) {
        __builtin_memcpy(lanes, &vector, axes * sizeof(L));
    }

    template <bool compares, class... R> static void take_reference(Request& r, float reference, R... rest) {
        static_assert(kind & depth, "only depth textures compare");
        r.reference = reference, r.compares = 1;
        take<0>(r, rest...);
    }
    template <bool compares, class... R> static void after_layer(Request& r, R... rest) {
        if constexpr (compares) take_reference<compares>(r, rest...); else take<0>(r, rest...);
    }
    template <bool compares, class L, class... R> static void take_layer(Request& r, L layer, R... rest) {
        static_assert(__is_same(L, uint), "a layer is a `uint`");
        r.layer = layer;
        after_layer<compares>(r, rest...);
    }

    template <class Result, bool compares, class... R>
    Result filter(Access how, sampler s, Place place, R... rest) const {
        static_assert(A == access::sample && axes > 1 && !(kind & multisampled), "this texture cannot be sampled");
        Request r = {how};
        r.sampler = s.handle, r.has_gradients = how != Access::gather;
        set(r.place, place);
        if constexpr (kind & arrayed && sizeof...(R) > 0) take_layer<compares>(r, rest...);
        else after_layer<compares>(r, rest...);
        if (r.has_gradients == 1) set(r.gradients[0], dfdx(place)), set(r.gradients[1], dfdy(place));
        return send<Result>(r);
    }

#define FILTER(Result, name, how, compares) \
    template <class... R> Result name(sampler s, Place place, R... rest) const { \
        static_assert(!(kind & arrayed) || sizeof...(R) > 0, "the layer is missing"); \
        return filter<Result, compares>(Access::how, s, place, rest...); \
    } \
    template <class... R> sparse_color<Result> sparse_##name(R... all) const { return {name(all...)}; }
    FILTER(Texel, sample, sample, false) FILTER(float, sample_compare, sample, true)
    FILTER(Texels, gather, gather, false) FILTER(float4, gather_compare, gather, true)
    float calculate_clamped_lod(sampler s, Place place) const {
        return filter<float2, false>(Access::level_of_detail, s, place).x;
    }
    float calculate_unclamped_lod(sampler s, Place place) const {
        return filter<float2, false>(Access::level_of_detail, s, place).y;
    }

    // The layer, if there is one, and then the level or the sample.
    template <class... R> static Request locate(Access how, Address address, R... rest) {
        constexpr int layers = kind & arrayed, given = sizeof...(R);
        static_assert((__is_same(R, uint) && ...) && given >= layers + !!(kind & multisampled)
            && given <= layers + (axes > 1));
        Request r = {how};
        uint others[3] = {rest...};
        set(r.texel, address);
        r.layer = layers ? others[0] : 0, r.level = others[layers];
        return r;
    }
    template <class... R> Texel read(Address address, R... rest) const {
        static_assert(A != access::write, "this texture cannot be read");
        Request r = locate(Access::read, address, rest...);
        return send<Texel>(r);
    }
    template <class... R> sparse_color<Texel> sparse_read(R... all) const { return {read(all...)}; }
    template <class... R> void write(Texels texel, Address address, R... rest) const {
        static_assert(A == access::write || A == access::read_write, "this texture cannot be written");
        Request r = locate(Access::write, address, rest...);
        __builtin_memcpy(r.words, &texel, sizeof texel);
        send<uint>(r);
    }
    void fence() { static_assert(A == access::read_write, "this texture has no fence"); }

    // Out of range, an atomic works on `spare`.
    template <class... R> T* word(T& spare, R... place) const {
        static_assert(A == access::read_write && !__is_same(T, float), "this texture has no atomics");
        Request r = locate(Access::address, place...);
        send<uint>(r);
        return r.address ? (T*)r.address : &spare;
    }
#define TEXEL_ATOMIC(name, builtin) \
    Texels atomic_##name(Address at, Texels v) const { T s = 0; return builtin(word(s, at), v.x, __ATOMIC_SEQ_CST); } \
    Texels atomic_##name(Address at, uint layer, Texels v) const { \
        T s = 0; \
        return builtin(word(s, at, layer), v.x, __ATOMIC_SEQ_CST); \
    }
    TEXEL_ATOMIC(fetch_add, __atomic_fetch_add) TEXEL_ATOMIC(fetch_and, __atomic_fetch_and)
    TEXEL_ATOMIC(fetch_or, __atomic_fetch_or) TEXEL_ATOMIC(fetch_xor, __atomic_fetch_xor)
    TEXEL_ATOMIC(fetch_min, __atomic_fetch_min) TEXEL_ATOMIC(fetch_max, __atomic_fetch_max)
    TEXEL_ATOMIC(exchange, __atomic_exchange_n)
    static bool swap(T* at, Texels* expected, Texels v) {
        return __atomic_compare_exchange_n(at, (T*)expected, v.x, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
    }
    bool atomic_compare_exchange_weak(Address at, Texels* expected, Texels v) const {
        T s = 0;
        return swap(word(s, at), expected, v);
    }
    bool atomic_compare_exchange_weak(Address at, uint layer, Texels* expected, Texels v) const {
        T s = 0;
        return swap(word(s, at, layer), expected, v);
    }

    // Width, height, depth, layers, levels or samples.
    uint size(uint which, uint level) const {
        Request r = {Access::size};
        r.channel = which, r.level = level;
        return send<uint>(r);
    }
    uint get_width(uint level = 0) const { return size(0, level); }
    uint get_height(uint level = 0) const { static_assert(axes > 1); return size(1, level); }
    uint get_depth(uint level = 0) const { static_assert(axes == 3 && !(kind & cube)); return size(2, level); }
    uint get_array_size() const { static_assert(kind & arrayed); return size(3, 0); }
    uint get_num_mip_levels() const { static_assert(axes > 1 && !(kind & multisampled)); return size(4, 0); }
    uint get_num_samples() const { static_assert((kind & multisampled) != 0); return size(5, 0); }
};

#define TEXTURE(name, usual, axes, kind) \
    template <class T, access A = access::usual> using name = texture<T, A, axes, kind>;
#define TEXTURES(name, usual, axes, kind) \
    TEXTURE(texture##name, usual, axes, kind) TEXTURE(texture##name##_array, usual, axes, kind | arrayed) \
    TEXTURE(depth##name, usual, axes, kind | depth) TEXTURE(depth##name##_array, usual, axes, kind | depth | arrayed)
TEXTURES(2d, sample, 2, plain) TEXTURES(2d_ms, read, 2, multisampled) TEXTURES(cube, sample, 3, cube)
TEXTURE(texture3d, sample, 3, plain) TEXTURE(texture_buffer, read, 1, plain)

}
