// What generated kernels share.
// The translator prints this file from its schedules, and the test `library` fails if it is out of
// date. Change translator/schedule, and then copy what that test has written.

// clang-format off
// NOLINTBEGIN
// freshet/lanes/all.h includes it for each instruction set.

namespace freshet::cpu::FRESHET_COPY {

using freshet::Box, freshet::Index, freshet::Layout, freshet::Point;

struct ReductionCut { Index results, length, width, span, cuts, parts, team, group, groups; };

FRESHET_INLINE Point moved(Point at, Index dx) { return Point{at.x + dx, at.y, at.z, at.w}; }
FRESHET_INLINE Index min_index(Index a, Index b) { return b < a ? b : a; }
FRESHET_INLINE Index max_index(Index a, Index b) { return b > a ? b : a; }

FRESHET_INLINE Index clamp_index(Index x, Index low, Index high) {
    return min_index(max_index(x, low), high);
}

FRESHET_INLINE Index clamped_1d(Layout layout, Index x) {
    if (lies_within(x, layout.extent.x)) return layout.offset + x;
    return layout.offset + clamp_index(x, 0, layout.extent.x - 1);
}

// The element's offset, or -1 if there is no such element.
FRESHET_INLINE Index checked_1d(Layout layout, Index x) {
    return (std::uint64_t)x < (std::uint64_t)layout.extent.x ? layout.offset + x : -1;
}

FRESHET_INLINE Point moved(Point at, Index dx, Index dy) {
    return Point{at.x + dx, at.y + dy, at.z, at.w};
}

FRESHET_INLINE Index clamped_2d(Layout layout, Index x, Index y) {
    return layout.offset + clamp_index(y, 0, layout.extent.y - 1) * layout.stride.y
        + clamp_index(x, 0, layout.extent.x - 1);
}

// The element's offset, or -1 if there is no such element.
FRESHET_INLINE Index checked_2d(Layout layout, Index x, Index y) {
    return (std::uint64_t)y < (std::uint64_t)layout.extent.y
        && (std::uint64_t)x < (std::uint64_t)layout.extent.x
        ? layout.offset + y * layout.stride.y + x : -1;
}

FRESHET_INLINE Index row_2d(Layout layout, Index y) {
    return layout.offset + clamp_index(y, 0, layout.extent.y - 1) * layout.stride.y;
}

FRESHET_INLINE Point moved(Point at, Index dx, Index dy, Index dz) {
    return Point{at.x + dx, at.y + dy, at.z + dz, at.w};
}

FRESHET_INLINE Index clamped_3d(Layout layout, Index x, Index y, Index z) {
    return layout.offset + clamp_index(z, 0, layout.extent.z - 1) * layout.stride.z
        + clamp_index(y, 0, layout.extent.y - 1) * layout.stride.y
        + clamp_index(x, 0, layout.extent.x - 1);
}

// The element's offset, or -1 if there is no such element.
FRESHET_INLINE Index checked_3d(Layout layout, Index x, Index y, Index z) {
    return (std::uint64_t)z < (std::uint64_t)layout.extent.z
        && (std::uint64_t)y < (std::uint64_t)layout.extent.y
        && (std::uint64_t)x < (std::uint64_t)layout.extent.x
        ? layout.offset + z * layout.stride.z + y * layout.stride.y + x : -1;
}

FRESHET_INLINE Index row_3d(Layout layout, Index y, Index z) {
    return layout.offset + clamp_index(z, 0, layout.extent.z - 1) * layout.stride.z
        + clamp_index(y, 0, layout.extent.y - 1) * layout.stride.y;
}

FRESHET_INLINE Point moved(Point at, Index dx, Index dy, Index dz, Index dw) {
    return Point{at.x + dx, at.y + dy, at.z + dz, at.w + dw};
}

FRESHET_INLINE Index clamped_4d(Layout layout, Index x, Index y, Index z, Index w) {
    return layout.offset + clamp_index(w, 0, layout.extent.w - 1) * layout.stride.w
        + clamp_index(z, 0, layout.extent.z - 1) * layout.stride.z
        + clamp_index(y, 0, layout.extent.y - 1) * layout.stride.y
        + clamp_index(x, 0, layout.extent.x - 1);
}

// The element's offset, or -1 if there is no such element.
FRESHET_INLINE Index checked_4d(Layout layout, Index x, Index y, Index z, Index w) {
    return (std::uint64_t)w < (std::uint64_t)layout.extent.w
        && (std::uint64_t)z < (std::uint64_t)layout.extent.z
        && (std::uint64_t)y < (std::uint64_t)layout.extent.y
        && (std::uint64_t)x < (std::uint64_t)layout.extent.x
        ? layout.offset + w * layout.stride.w + z * layout.stride.z + y * layout.stride.y + x : -1;
}

FRESHET_INLINE Index row_4d(Layout layout, Index y, Index z, Index w) {
    return layout.offset + clamp_index(w, 0, layout.extent.w - 1) * layout.stride.w
        + clamp_index(z, 0, layout.extent.z - 1) * layout.stride.z
        + clamp_index(y, 0, layout.extent.y - 1) * layout.stride.y;
}

FRESHET_INLINE Point clamped(Point at, Point extent) {
    return Point{clamp_index(at.x, 0, extent.x - 1), clamp_index(at.y, 0, extent.y - 1),
                 clamp_index(at.z, 0, extent.z - 1), clamp_index(at.w, 0, extent.w - 1)};
}

FRESHET_INLINE Index offset_at(Layout layout, Point at) {
    return layout.offset + at.w * layout.stride.w + at.z * layout.stride.z + at.y * layout.stride.y
        + at.x;
}

FRESHET_INLINE Index clamped_offset(Layout layout, Point at) {
    return offset_at(layout, clamped(at, layout.extent));
}

FRESHET_INLINE Index wrap(Index at, Index extent) {
    return at >= 0 && at < extent ? at : (at % extent + extent) % extent;
}

FRESHET_INLINE Point wrapped(Point at, Point extent) {
    return Point{wrap(at.x, extent.x), wrap(at.y, extent.y), wrap(at.z, extent.z),
                 wrap(at.w, extent.w)};
}

FRESHET_INLINE Index wrapped_offset(Layout layout, Point at) {
    return offset_at(layout, wrapped(at, layout.extent));
}

FRESHET_INLINE bool is_inside(Point at, Point extent) {
    return at.x >= 0 && at.x < extent.x && (at.y >= 0 && at.y < extent.y)
        && (at.z >= 0 && at.z < extent.z) && (at.w >= 0 && at.w < extent.w);
}

FRESHET_INLINE Index resize(Index at, Index own, Index swept) {
    return own == swept ? at : own == 1 ? 0 : at * own / swept;
}

FRESHET_INLINE Point resized(Point at, Point own, Point swept) {
    return Point{resize(at.x, own.x, swept.x), resize(at.y, own.y, swept.y),
                 resize(at.z, own.z, swept.z), resize(at.w, own.w, swept.w)};
}

FRESHET_INLINE Point clamped_row(Point at, Point extent) {
    return Point{at.x, clamp_index(at.y, 0, extent.y - 1), clamp_index(at.z, 0, extent.z - 1),
                 clamp_index(at.w, 0, extent.w - 1)};
}

FRESHET_INLINE Index clamped_row_offset(Layout layout, Point at) {
    return offset_at(layout, clamped_row(at, layout.extent));
}

FRESHET_INLINE Index wrap_always(Index at, Index extent) {
    const Index rest = at % extent;
    return rest + (extent & (rest >> 63));
}

FRESHET_INLINE Point wrapped_row(Point at, Point extent) {
    return Point{at.x, wrap_always(at.y, extent.y), wrap_always(at.z, extent.z),
                 wrap_always(at.w, extent.w)};
}

FRESHET_INLINE Index wrapped_row_offset(Layout layout, Point at) {
    return offset_at(layout, wrapped_row(at, layout.extent));
}

FRESHET_INLINE bool is_inside_row(Point at, Point extent) {
    return at.y >= 0 && at.y < extent.y && (at.z >= 0 && at.z < extent.z)
        && (at.w >= 0 && at.w < extent.w);
}

FRESHET_INLINE Point resized_row(Point at, Point own, Point swept) {
    return Point{at.x, resize(at.y, own.y, swept.y), resize(at.z, own.z, swept.z),
                 resize(at.w, own.w, swept.w)};
}

FRESHET_INLINE Point clamped_plane(Point at, Point extent) {
    return Point{at.x, at.y, clamp_index(at.z, 0, extent.z - 1),
                 clamp_index(at.w, 0, extent.w - 1)};
}

FRESHET_INLINE Index clamped_plane_offset(Layout layout, Point at) {
    return offset_at(layout, clamped_plane(at, layout.extent));
}

FRESHET_INLINE Point wrapped_plane(Point at, Point extent) {
    return Point{at.x, at.y, wrap_always(at.z, extent.z), wrap_always(at.w, extent.w)};
}

FRESHET_INLINE Index wrapped_plane_offset(Layout layout, Point at) {
    return offset_at(layout, wrapped_plane(at, layout.extent));
}

FRESHET_INLINE bool is_inside_plane(Point at, Point extent) {
    return at.z >= 0 && at.z < extent.z && (at.w >= 0 && at.w < extent.w);
}

FRESHET_INLINE Point resized_plane(Point at, Point own, Point swept) {
    return Point{at.x, at.y, resize(at.z, own.z, swept.z), resize(at.w, own.w, swept.w)};
}

FRESHET_INLINE Index ordinal(Point at, Point extent) {
    return ((at.w * extent.z + at.z) * extent.y + at.y) * extent.x + at.x;
}

FRESHET_INLINE Point position(Index i, Point extent) {
    const Index row = i / extent.x;
    if (row < extent.y) return Point{i % extent.x, row, 0, 0};
    const Index plane = row / extent.y;
    return Point{i % extent.x, row % extent.y, plane % extent.z, plane / extent.z};
}

FRESHET_INLINE Index nth_offset(Layout layout, Index i) {
    const Point extent = layout.extent;
    const Point stride = layout.stride;
    if (stride.y == extent.x && stride.z == stride.y * extent.y
        && stride.w == stride.z * extent.z) {
        return layout.offset + i;
    }
    return offset_at(layout, position(i, extent));
}

// Rounds halves up. Adding 0.5 first would be wrong for large indices.
FRESHET_INLINE Index nearest(float index) {
    const float positive = index > 0.0f ? index : 0.0f;
    const float bounded = positive < 1e+18f ? positive : 1e+18f;
    const Index whole = (Index)bounded;
    return whole + (Index)(bounded - (float)whole >= 0.5f);
}

// The element's offset, or -1 if there is no such element.
FRESHET_INLINE Index checked_1d(Layout layout, int x) {
    const Index at_x = (Index)x;
    return (std::uint64_t)at_x < (std::uint64_t)layout.extent.x ? layout.offset + at_x : -1;
}

FRESHET_INLINE Point position_in_box(Index i, Box box) {
    const Point within = position(i, box.size);
    return Point{box.origin.x + within.x, box.origin.y + within.y, box.origin.z + within.z,
                 box.origin.w + within.w};
}

FRESHET_INLINE Point position_in_block(Index segment, Index i, Box box) {
    const Point size = box.size;
    const Point blocks = {box.extent.x / size.x, box.extent.y / size.y, box.extent.z / size.z,
                          box.extent.w / size.w};
    const Point block = position(segment, blocks);
    const Point within = position(i, size);
    return Point{
        box.origin.x + block.x * size.x + within.x, box.origin.y + block.y * size.y + within.y,
        box.origin.z + block.z * size.z + within.z, box.origin.w + block.w * size.w + within.w};
}

FRESHET_INLINE Index row_offset(Point at, Point extent) {
    return ((at.w * extent.z + at.z) * extent.y + at.y) * extent.x;
}

FRESHET_INLINE Index row_start(Layout layout, Point at, Point swept) {
    const Index y = resize(at.y, layout.extent.y, swept.y);
    const Index z = resize(at.z, layout.extent.z, swept.z);
    const Index w = resize(at.w, layout.extent.w, swept.w);
    return layout.offset + y * layout.stride.y + z * layout.stride.z + w * layout.stride.w;
}

FRESHET_INLINE Index offset_of(Layout layout, Point at, Point swept) {
    return row_start(layout, at, swept) + resize(at.x, layout.extent.x, swept.x);
}

// Whether a stream is resized only by repeating a single row or plane.
FRESHET_INLINE bool lines_up(Point own, Point swept) {
    return own.x == swept.x && (own.y == swept.y || own.y == 1) && (own.z == swept.z || own.z == 1)
        && (own.w == swept.w || own.w == 1);
}

FRESHET_INLINE Point with_x(Point at, Index x) { return Point{x, at.y, at.z, at.w}; }
FRESHET_INLINE Point below(Point at, Index rows) { return Point{at.x, at.y + rows, at.z, at.w}; }

FRESHET_INLINE int digit_of_int(int key, int shift) {
    return (int)((((unsigned)key + 0x80000000u) >> ((unsigned)shift & 31u)) & 255u);
}

FRESHET_INLINE int digit_of_uint(unsigned key, int shift) {
    return (int)((key >> ((unsigned)shift & 31u)) & 255u);
}

// -0 is ordered as 0, and NaN after infinity.
FRESHET_INLINE int digit_of_float(float key, int shift) {
    const unsigned bits = freshet::cpu::bits_of<unsigned>(key);
    const unsigned magnitude = bits & 0x7fffffffu;
    const unsigned minus = 0u - (bits >> 31u);
    const unsigned number = 0x80000000u + (magnitude ^ minus) - minus;
    const unsigned ordered = magnitude > 0x7f800000u ? 0xffffffffu : number;
    return (int)((ordered >> ((unsigned)shift & 31u)) & 255u);
}

// -0 is ordered as 0, and NaN after infinity.
FRESHET_INLINE int digit_of_double(double key, int shift) {
    const std::uint64_t bits = freshet::cpu::bits_of<std::uint64_t>(key);
    const std::uint64_t magnitude = bits & 0x7fffffffffffffffuLL;
    const std::uint64_t minus = 0uLL - (bits >> 63uLL);
    const std::uint64_t number = 0x8000000000000000uLL + (magnitude ^ minus) - minus;
    const std::uint64_t ordered = magnitude > 0x7ff0000000000000uLL ? 0xffffffffffffffffuLL
        : number;
    return (int)((ordered >> ((std::uint64_t)shift & 63uLL)) & 255uLL);
}

FRESHET_INLINE Index part_begin(Index task, ReductionCut cut) {
    if (cut.cuts == 1) return task * cut.length;
    return task / cut.cuts * cut.length + task % cut.cuts * cut.span;
}

FRESHET_INLINE Index part_end(Index task, ReductionCut cut) {
    if (cut.cuts == 1) return (task + 1) * cut.length;
    return min_index(part_begin(task, cut) + cut.span, (task / cut.cuts + 1) * cut.length);
}

// Never traps.
FRESHET_INLINE int quotient_int(int a, int b) {
    const bool is_odd = b == 0 || b == -1;
    const int divisor = is_odd ? 1 : b;
    return is_odd ? (int)((unsigned)a * (unsigned)b) : a / divisor;
}

// Never traps.
FRESHET_INLINE int modulo_int(int a, int b) {
    if (a >= 0 && a >> 1 < b) return a < b ? a : a - b;
    const bool is_odd = b == 0 || b == -1;
    const int divisor = is_odd ? 1 : b;
    return a % divisor;
}

// Never traps.
FRESHET_INLINE unsigned quotient_uint(unsigned a, unsigned b) {
    const bool is_odd = b == 0u;
    const unsigned divisor = is_odd ? 1u : b;
    return is_odd ? 0u : a / divisor;
}

// Never traps.
FRESHET_INLINE unsigned modulo_uint(unsigned a, unsigned b) {
    if (a >> 1u < b) return a < b ? a : a - b;
    const bool is_odd = b == 0u;
    const unsigned divisor = is_odd ? 1u : b;
    return a % divisor;
}

// Saturates, and gives 0 for NaN.
FRESHET_INLINE int to_int(float x) {
    const int whole = (int)(x > -2147483600.0f && x < 2147483600.0f ? x : 0.0f);
    return whole | ((int)(x >= 2147483600.0f) * 2147483647)
        | ((int)(x <= -2147483600.0f) * (-2147483647 - 1));
}

// Saturates, and gives 0 for NaN.
FRESHET_INLINE int to_int_double(double x) {
    const int whole = (int)(x > -2147483648.0 && x < 2147483647.0 ? x : 0.0);
    return whole | ((int)(x >= 2147483647.0) * 2147483647)
        | ((int)(x <= -2147483648.0) * (-2147483647 - 1));
}

FRESHET_INLINE int min_int(int a, int b) { return b < a ? b : a; }
FRESHET_INLINE int max_int(int a, int b) { return b > a ? b : a; }
FRESHET_INLINE int clamp_int(int x, int low, int high) { return min_int(max_int(x, low), high); }
FRESHET_INLINE unsigned min_uint(unsigned a, unsigned b) { return b < a ? b : a; }
FRESHET_INLINE unsigned max_uint(unsigned a, unsigned b) { return b > a ? b : a; }

FRESHET_INLINE unsigned clamp_uint(unsigned x, unsigned low, unsigned high) {
    return min_uint(max_uint(x, low), high);
}

FRESHET_INLINE float min_float(float a, float b) {
    const float tie = freshet::cpu::bits_of<float>(freshet::cpu::bits_of<unsigned>(a)
                                                   | freshet::cpu::bits_of<unsigned>(b));
    const float better = a != a ? b : b < a ? b : a;
    return a == b ? tie : better;
}

FRESHET_INLINE float max_float(float a, float b) {
    const float tie = freshet::cpu::bits_of<float>(freshet::cpu::bits_of<unsigned>(a)
                                                   & freshet::cpu::bits_of<unsigned>(b));
    const float better = a != a ? b : b > a ? b : a;
    return a == b ? tie : better;
}

FRESHET_INLINE float clamp_float(float x, float low, float high) {
    return min_float(max_float(x, low), high);
}

FRESHET_INLINE double min_double(double a, double b) {
    const double tie = freshet::cpu::bits_of<double>(freshet::cpu::bits_of<std::uint64_t>(a)
                                                     | freshet::cpu::bits_of<std::uint64_t>(b));
    const double better = a != a ? b : b < a ? b : a;
    return a == b ? tie : better;
}

FRESHET_INLINE double max_double(double a, double b) {
    const double tie = freshet::cpu::bits_of<double>(freshet::cpu::bits_of<std::uint64_t>(a)
                                                     & freshet::cpu::bits_of<std::uint64_t>(b));
    const double better = a != a ? b : b > a ? b : a;
    return a == b ? tie : better;
}

FRESHET_INLINE double clamp_double(double x, double low, double high) {
    return min_double(max_double(x, low), high);
}

// Joins each part's values pairwise where they lie, and the last few in turn.
template <auto Combine, typename T>
FRESHET_INLINE void join_parts(T* values, T* partials, Index task, ReductionCut cut) {
    const Index first = task * cut.group;
    const Index last = min_index(first + cut.group, cut.parts);
    for (Index part = first; part < last; ++part) {
        const Index begin = part_begin(part, cut);
        const Index end = part_end(part, cut);
        Index gap = 1;
        for (; begin + 16 * gap < end; gap *= 2) {
            for (Index i = begin; i + gap < end; i += 2 * gap) {
                values[i] = Combine(values[i + gap], values[i]);
            }
        }
        T joined = values[begin];
        for (Index i = begin + gap; i < end; i += gap) joined = Combine(values[i], joined);
        partials[part] = joined;
    }
}

// Joins values that commute.
template <auto Combine, typename T>
FRESHET_INLINE T join_lanes(T values[64]) {
    FRESHET_UNROLL
    for (int width = 16; width > 0; width /= 4) {
        for (int lane = 0; lane < width; ++lane) {
            const T even = Combine(values[lane + 2 * width], values[lane]);
            const T odd = Combine(values[lane + width + 2 * width], values[lane + width]);
            values[lane] = Combine(odd, even);
        }
    }
    return values[0];
}

} // namespace freshet::cpu::FRESHET_COPY
// NOLINTEND
// clang-format on
