// The functions that cuda.h and hip.h each take into their own namespace.
// The translator prints this file from its schedules, and the test `library` fails if it is out of
// date. Change translator/schedule, and then copy what that test has written.
#pragma once

// clang-format off
// NOLINTBEGIN
__device__ __forceinline__ Point moved(Point at, Index dx) {
    return Point{at.x + dx, at.y, at.z, at.w};
}

__device__ __forceinline__ Index min_index(Index a, Index b) { return b < a ? b : a; }
__device__ __forceinline__ Index max_index(Index a, Index b) { return b > a ? b : a; }

__device__ __forceinline__ Index clamp_index(Index x, Index low, Index high) {
    return min_index(max_index(x, low), high);
}

__device__ __forceinline__ Index clamped_1d(Layout layout, Index x) {
    return layout.offset + clamp_index(x, 0, layout.extent.x - 1);
}

// The element's offset, or -1 if there is no such element.
__device__ __forceinline__ Index checked_1d(Layout layout, Index x) {
    return (unsigned long long)x < (unsigned long long)layout.extent.x ? layout.offset + x : -1;
}

__device__ __forceinline__ Point moved(Point at, Index dx, Index dy) {
    return Point{at.x + dx, at.y + dy, at.z, at.w};
}

__device__ __forceinline__ Index clamped_2d(Layout layout, Index x, Index y) {
    return layout.offset + clamp_index(y, 0, layout.extent.y - 1) * layout.stride.y
        + clamp_index(x, 0, layout.extent.x - 1);
}

// The element's offset, or -1 if there is no such element.
__device__ __forceinline__ Index checked_2d(Layout layout, Index x, Index y) {
    return (unsigned long long)y < (unsigned long long)layout.extent.y
        && (unsigned long long)x < (unsigned long long)layout.extent.x
        ? layout.offset + y * layout.stride.y + x : -1;
}

__device__ __forceinline__ Index row_2d(Layout layout, Index y) {
    return layout.offset + clamp_index(y, 0, layout.extent.y - 1) * layout.stride.y;
}

__device__ __forceinline__ Point moved(Point at, Index dx, Index dy, Index dz) {
    return Point{at.x + dx, at.y + dy, at.z + dz, at.w};
}

__device__ __forceinline__ Index clamped_3d(Layout layout, Index x, Index y, Index z) {
    return layout.offset + clamp_index(z, 0, layout.extent.z - 1) * layout.stride.z
        + clamp_index(y, 0, layout.extent.y - 1) * layout.stride.y
        + clamp_index(x, 0, layout.extent.x - 1);
}

// The element's offset, or -1 if there is no such element.
__device__ __forceinline__ Index checked_3d(Layout layout, Index x, Index y, Index z) {
    return (unsigned long long)z < (unsigned long long)layout.extent.z
        && (unsigned long long)y < (unsigned long long)layout.extent.y
        && (unsigned long long)x < (unsigned long long)layout.extent.x
        ? layout.offset + z * layout.stride.z + y * layout.stride.y + x : -1;
}

__device__ __forceinline__ Index row_3d(Layout layout, Index y, Index z) {
    return layout.offset + clamp_index(z, 0, layout.extent.z - 1) * layout.stride.z
        + clamp_index(y, 0, layout.extent.y - 1) * layout.stride.y;
}

__device__ __forceinline__ Point moved(Point at, Index dx, Index dy, Index dz, Index dw) {
    return Point{at.x + dx, at.y + dy, at.z + dz, at.w + dw};
}

__device__ __forceinline__ Index clamped_4d(Layout layout, Index x, Index y, Index z, Index w) {
    return layout.offset + clamp_index(w, 0, layout.extent.w - 1) * layout.stride.w
        + clamp_index(z, 0, layout.extent.z - 1) * layout.stride.z
        + clamp_index(y, 0, layout.extent.y - 1) * layout.stride.y
        + clamp_index(x, 0, layout.extent.x - 1);
}

// The element's offset, or -1 if there is no such element.
__device__ __forceinline__ Index checked_4d(Layout layout, Index x, Index y, Index z, Index w) {
    return (unsigned long long)w < (unsigned long long)layout.extent.w
        && (unsigned long long)z < (unsigned long long)layout.extent.z
        && (unsigned long long)y < (unsigned long long)layout.extent.y
        && (unsigned long long)x < (unsigned long long)layout.extent.x
        ? layout.offset + w * layout.stride.w + z * layout.stride.z + y * layout.stride.y + x : -1;
}

__device__ __forceinline__ Index row_4d(Layout layout, Index y, Index z, Index w) {
    return layout.offset + clamp_index(w, 0, layout.extent.w - 1) * layout.stride.w
        + clamp_index(z, 0, layout.extent.z - 1) * layout.stride.z
        + clamp_index(y, 0, layout.extent.y - 1) * layout.stride.y;
}

__device__ __forceinline__ Point clamped(Point at, Point extent) {
    return Point{clamp_index(at.x, 0, extent.x - 1), clamp_index(at.y, 0, extent.y - 1),
                 clamp_index(at.z, 0, extent.z - 1), clamp_index(at.w, 0, extent.w - 1)};
}

__device__ __forceinline__ Index offset_at(Layout layout, Point at) {
    return layout.offset + at.w * layout.stride.w + at.z * layout.stride.z + at.y * layout.stride.y
        + at.x;
}

__device__ __forceinline__ Index clamped_offset(Layout layout, Point at) {
    return offset_at(layout, clamped(at, layout.extent));
}

__device__ __forceinline__ Index wrap(Index at, Index extent) {
    return at >= 0 && at < extent ? at : (at % extent + extent) % extent;
}

__device__ __forceinline__ Point wrapped(Point at, Point extent) {
    return Point{wrap(at.x, extent.x), wrap(at.y, extent.y), wrap(at.z, extent.z),
                 wrap(at.w, extent.w)};
}

__device__ __forceinline__ Index wrapped_offset(Layout layout, Point at) {
    return offset_at(layout, wrapped(at, layout.extent));
}

__device__ __forceinline__ bool is_inside(Point at, Point extent) {
    return at.x >= 0 && at.x < extent.x && (at.y >= 0 && at.y < extent.y)
        && (at.z >= 0 && at.z < extent.z) && (at.w >= 0 && at.w < extent.w);
}

__device__ __forceinline__ Index resize(Index at, Index own, Index swept) {
    return own == swept ? at : own == 1 ? 0 : at * own / swept;
}

__device__ __forceinline__ Point resized(Point at, Point own, Point swept) {
    return Point{resize(at.x, own.x, swept.x), resize(at.y, own.y, swept.y),
                 resize(at.z, own.z, swept.z), resize(at.w, own.w, swept.w)};
}

__device__ __forceinline__ Point clamped_row(Point at, Point extent) {
    return Point{at.x, clamp_index(at.y, 0, extent.y - 1), clamp_index(at.z, 0, extent.z - 1),
                 clamp_index(at.w, 0, extent.w - 1)};
}

__device__ __forceinline__ Index clamped_row_offset(Layout layout, Point at) {
    return offset_at(layout, clamped_row(at, layout.extent));
}

__device__ __forceinline__ Index wrap_always(Index at, Index extent) {
    const Index rest = at % extent;
    return rest + (extent & (rest >> 63));
}

__device__ __forceinline__ Point wrapped_row(Point at, Point extent) {
    return Point{at.x, wrap_always(at.y, extent.y), wrap_always(at.z, extent.z),
                 wrap_always(at.w, extent.w)};
}

__device__ __forceinline__ Index wrapped_row_offset(Layout layout, Point at) {
    return offset_at(layout, wrapped_row(at, layout.extent));
}

__device__ __forceinline__ bool is_inside_row(Point at, Point extent) {
    return at.y >= 0 && at.y < extent.y && (at.z >= 0 && at.z < extent.z)
        && (at.w >= 0 && at.w < extent.w);
}

__device__ __forceinline__ Point resized_row(Point at, Point own, Point swept) {
    return Point{at.x, resize(at.y, own.y, swept.y), resize(at.z, own.z, swept.z),
                 resize(at.w, own.w, swept.w)};
}

__device__ __forceinline__ Point clamped_plane(Point at, Point extent) {
    return Point{at.x, at.y, clamp_index(at.z, 0, extent.z - 1),
                 clamp_index(at.w, 0, extent.w - 1)};
}

__device__ __forceinline__ Index clamped_plane_offset(Layout layout, Point at) {
    return offset_at(layout, clamped_plane(at, layout.extent));
}

__device__ __forceinline__ Point wrapped_plane(Point at, Point extent) {
    return Point{at.x, at.y, wrap_always(at.z, extent.z), wrap_always(at.w, extent.w)};
}

__device__ __forceinline__ Index wrapped_plane_offset(Layout layout, Point at) {
    return offset_at(layout, wrapped_plane(at, layout.extent));
}

__device__ __forceinline__ bool is_inside_plane(Point at, Point extent) {
    return at.z >= 0 && at.z < extent.z && (at.w >= 0 && at.w < extent.w);
}

__device__ __forceinline__ Point resized_plane(Point at, Point own, Point swept) {
    return Point{at.x, at.y, resize(at.z, own.z, swept.z), resize(at.w, own.w, swept.w)};
}

__device__ __forceinline__ Index ordinal(Point at, Point extent) {
    return ((at.w * extent.z + at.z) * extent.y + at.y) * extent.x + at.x;
}

__device__ __forceinline__ Point position(Index i, Point extent) {
    const Index row = i / extent.x;
    if (row < extent.y) return Point{i % extent.x, row, 0, 0};
    const Index plane = row / extent.y;
    return Point{i % extent.x, row % extent.y, plane % extent.z, plane / extent.z};
}

__device__ __forceinline__ Index nth_offset(Layout layout, Index i) {
    const Point extent = layout.extent;
    const Point stride = layout.stride;
    if (stride.y == extent.x && stride.z == stride.y * extent.y
        && stride.w == stride.z * extent.z) {
        return layout.offset + i;
    }
    return offset_at(layout, position(i, extent));
}

// Rounds halves up. Adding 0.5 first would be wrong for large indices.
__device__ __forceinline__ Index nearest(float index) {
    const float positive = index > 0.0f ? index : 0.0f;
    const float bounded = positive < 1e+18f ? positive : 1e+18f;
    const Index whole = (Index)bounded;
    return whole + (Index)(bounded - (float)whole >= 0.5f);
}

// The element's offset, or -1 if there is no such element.
__device__ __forceinline__ Index checked_1d(Layout layout, int x) {
    const Index at_x = (Index)x;
    return (unsigned long long)at_x < (unsigned long long)layout.extent.x ? layout.offset + at_x
        : -1;
}

__device__ __forceinline__ Point position_in_box(Index i, Box box) {
    const Point within = position(i, box.size);
    return Point{box.origin.x + within.x, box.origin.y + within.y, box.origin.z + within.z,
                 box.origin.w + within.w};
}

__device__ __forceinline__ Point position_in_block(Index segment, Index i, Box box) {
    const Point size = box.size;
    const Point blocks = {box.extent.x / size.x, box.extent.y / size.y, box.extent.z / size.z,
                          box.extent.w / size.w};
    const Point block = position(segment, blocks);
    const Point within = position(i, size);
    return Point{
        box.origin.x + block.x * size.x + within.x, box.origin.y + block.y * size.y + within.y,
        box.origin.z + block.z * size.z + within.z, box.origin.w + block.w * size.w + within.w};
}

__device__ __forceinline__ Index row_offset(Point at, Point extent) {
    return ((at.w * extent.z + at.z) * extent.y + at.y) * extent.x;
}

__device__ __forceinline__ Index row_start(Layout layout, Point at, Point swept) {
    const Index y = resize(at.y, layout.extent.y, swept.y);
    const Index z = resize(at.z, layout.extent.z, swept.z);
    const Index w = resize(at.w, layout.extent.w, swept.w);
    return layout.offset + y * layout.stride.y + z * layout.stride.z + w * layout.stride.w;
}

__device__ __forceinline__ Index offset_of(Layout layout, Point at, Point swept) {
    return row_start(layout, at, swept) + resize(at.x, layout.extent.x, swept.x);
}

// Whether a stream is resized only by repeating a single row or plane.
__device__ __forceinline__ bool lines_up(Point own, Point swept) {
    return own.x == swept.x && (own.y == swept.y || own.y == 1) && (own.z == swept.z || own.z == 1)
        && (own.w == swept.w || own.w == 1);
}

__device__ __forceinline__ Point with_x(Point at, Index x) { return Point{x, at.y, at.z, at.w}; }

__device__ __forceinline__ Point below(Point at, Index rows) {
    return Point{at.x, at.y + rows, at.z, at.w};
}

__device__ __forceinline__ int digit_of_int(int key, int shift) {
    return (int)((((unsigned)key + 0x80000000u) >> ((unsigned)shift & 31u)) & 255u);
}

__device__ __forceinline__ int digit_of_uint(unsigned key, int shift) {
    return (int)((key >> ((unsigned)shift & 31u)) & 255u);
}

// -0 is ordered as 0, and NaN after infinity.
__device__ __forceinline__ int digit_of_float(float key, int shift) {
    const unsigned bits = __float_as_uint(key);
    const unsigned magnitude = bits & 0x7fffffffu;
    const unsigned minus = 0u - (bits >> 31u);
    const unsigned number = 0x80000000u + (magnitude ^ minus) - minus;
    const unsigned ordered = magnitude > 0x7f800000u ? 0xffffffffu : number;
    return (int)((ordered >> ((unsigned)shift & 31u)) & 255u);
}

// -0 is ordered as 0, and NaN after infinity.
__device__ __forceinline__ int digit_of_double(double key, int shift) {
    const unsigned long long bits = __double_as_longlong(key);
    const unsigned long long magnitude = bits & 0x7fffffffffffffffuLL;
    const unsigned long long minus = 0uLL - (bits >> 63uLL);
    const unsigned long long number = 0x8000000000000000uLL + (magnitude ^ minus) - minus;
    const unsigned long long ordered = magnitude > 0x7ff0000000000000uLL ? 0xffffffffffffffffuLL
        : number;
    return (int)((ordered >> ((unsigned long long)shift & 63uLL)) & 255uLL);
}

// The sum of the counts of the threads before this one in its group.
__device__ __forceinline__ int sum_before_by_warps(int count, int* scratch, int group) {
    (void)group;
    const int self = threadIdx.x;
    int through = count;
    for (int gap = 1; gap < 32; gap *= 2) {
        const int earlier = shuffle_up(through, gap);
        if (self % 32 >= gap) through = earlier + through;
    }
    if (self % 32 == 31) scratch[self / 32] = through;
    __syncthreads();
    for (int distance = self % 32 + 1; distance <= self; distance += 32) {
        through = scratch[(self - distance) / 32] + through;
    }
    return through - count;
}

// Sorts the words by their digits. Each then goes to its place in the tile plus its digit's base.
__device__ __forceinline__ void sort_tile_by_warps(int* words, unsigned short* counters,
                                                   Index* bases, const Index* offsets, int filled,
                                                   Index parts, int* scratch) {
    const int self = threadIdx.x;
    const Index part = blockIdx.x;
    for (int low = 16; low < 24; low += 4) {
        __syncthreads();
        for (int row = 0; row < 17; ++row) counters[row * 256 + self] = 0;
        int held[15];
        int ranks[15];
        for (int item = 0; item < 15; ++item) {
            held[item] = words[self * 15 + item];
            ranks[item] = (int)counters[((held[item] >> low) & 15) * 256 + self];
            counters[((held[item] >> low) & 15) * 256 + self] = (unsigned short)(ranks[item] + 1);
        }
        __syncthreads();
        int count = 0;
        for (int row = 0; row < 17; ++row) count += (int)counters[self * 17 + row];
        int next = sum_before_by_warps(count, scratch, 256);
        for (int row = 0; row < 17; ++row) {
            const unsigned short counted = counters[self * 17 + row];
            counters[self * 17 + row] = (unsigned short)next;
            next += (int)counted;
        }
        __syncthreads();
        for (int item = 0; item < 15; ++item) {
            words[(int)counters[((held[item] >> low) & 15) * 256 + self] + ranks[item]] =
                held[item];
        }
    }
    __syncthreads();
    for (int item = 0; item < 15; ++item) {
        const int place = item * 256 + self;
        if (place < filled) {
            const int digit = words[place] >> 16;
            if (place == 0 || words[place - 1] >> 16 < digit) {
                bases[digit] = offsets[digit * parts + part] - place;
            }
        }
    }
    __syncthreads();
}

__device__ __forceinline__ Point position_in_row(Index x, Index row, Box box) {
    const Point origin = box.origin;
    const Point size = box.size;
    if (row < size.y) return Point{origin.x + x, origin.y + row, origin.z, origin.w};
    const Index plane = row / size.y;
    return Point{origin.x + x, origin.y + row % size.y, origin.z + plane % size.z,
                 origin.w + plane / size.z};
}

__device__ __forceinline__ int min_int(int a, int b) { return b < a ? b : a; }

// This thread takes every `step`th position from `first` until x is `stop`.
__device__ __forceinline__ RowRun run_of_thread(Box box, MapGrid grid, int items) {
    const Point size = box.size;
    const int across = (int)grid.across;
    const unsigned group = blockIdx.x;
    const Index group_x = (Index)(group % (unsigned)grid.columns);
    const Index group_y = (Index)(group / (unsigned)grid.columns);
    const int self = threadIdx.x;
    const Index row = group_y * grid.down + self / across;
    const int column = self % across;
    const int step = min_int(across, 32);
    const Index left = group_x * (across * items) + (column / 32 * (32 * items) + column % 32);
    const Point first = position_in_row(left, row, box);
    const Index width = row < size.y * size.z * size.w
        ? min_index((Index)(items * step), size.x - left) : 0;
    return RowRun{first, first.x + width, step};
}

// The part that this thread's team reduces. It may be empty.
__device__ __forceinline__ TeamShare share_of_team(ReductionCut cut) {
    const Index thread = blockIdx.x * (Index)blockDim.x + threadIdx.x;
    const Index part = thread / cut.team;
    const Index segment = part / cut.cuts;
    const Index begin = part % cut.cuts * cut.span;
    const Index count = part < cut.parts ? min_index(cut.span, cut.width - begin) : 0;
    return TeamShare{part, segment, begin, segment * cut.length + begin, (int)count,
                     (int)cut.span / (int)cut.team, (int)cut.team, (int)(thread % cut.team)};
}

// The part that this thread's team reduces. It may be empty.
__device__ __forceinline__ TeamShare share_of_row(ReductionCut cut) {
    const Index thread = blockIdx.x * (Index)blockDim.x + threadIdx.x;
    const Index part = thread / cut.team;
    const Index segment = part / cut.cuts;
    const Index in_row = (cut.width + cut.span - 1) / cut.span;
    const Index left = part % in_row * cut.span;
    const Index begin = part % cut.cuts / in_row * cut.width + left;
    const Index count = part < cut.parts ? min_index(cut.span, cut.width - left) : 0;
    return TeamShare{part, segment, begin, segment * cut.length + begin, (int)count,
                     (int)cut.span / (int)cut.team, (int)cut.team, (int)(thread % cut.team)};
}

__device__ __forceinline__ int max_int(int a, int b) { return b > a ? b : a; }

// Where rows of `length` start among this thread's items of a tile.
__device__ __forceinline__ ScanThread scan_thread(Index start, int filled, Index length, int group,
                                                  int items) {
    const int self = threadIdx.x;
    const int own = self * items;
    const int owned = max_int(min_int(filled - own, items), 0);
    const Index x = owned > 0 ? (start + own) % length : 0;
    const int column = (int)min_index(x, (Index)(group * items));
    const int first_row = x == 0 ? 0 : (int)min_index(length - x, (Index)items);
    const int row_step = (int)min_index(length, (Index)items);
    const int reach = first_row < owned ? (owned - 1 - first_row) % row_step : column + owned - 1;
    return ScanThread{self, group, items, own, owned, column, reach, first_row, row_step};
}

// Tiles go to blocks in the order that those start, so none waits for a later one.
__device__ __forceinline__ Index take_ticket(unsigned long long* board) {
    __shared__ Index ticket[1];
    const int self = threadIdx.x;
    if (self == 0) ticket[0] = (Index)atomicAdd(&board[0], 1uLL);
    __syncthreads();
    return ticket[0];
}

// Never traps.
__device__ __forceinline__ int quotient_int(int a, int b) {
    const bool is_odd = b == 0 || b == -1;
    const int divisor = is_odd ? 1 : b;
    return is_odd ? (int)((unsigned)a * (unsigned)b) : a / divisor;
}

// Never traps.
__device__ __forceinline__ int modulo_int(int a, int b) {
    if (a >= 0 && a >> 1 < b) return a < b ? a : a - b;
    const bool is_odd = b == 0 || b == -1;
    const int divisor = is_odd ? 1 : b;
    return a % divisor;
}

// Never traps.
__device__ __forceinline__ unsigned quotient_uint(unsigned a, unsigned b) {
    const bool is_odd = b == 0u;
    const unsigned divisor = is_odd ? 1u : b;
    return is_odd ? 0u : a / divisor;
}

// Never traps.
__device__ __forceinline__ unsigned modulo_uint(unsigned a, unsigned b) {
    if (a >> 1u < b) return a < b ? a : a - b;
    const bool is_odd = b == 0u;
    const unsigned divisor = is_odd ? 1u : b;
    return a % divisor;
}

// Saturates, and gives 0 for NaN.
__device__ __forceinline__ int to_int(float x) {
    const int whole = (int)(x > -2147483600.0f && x < 2147483600.0f ? x : 0.0f);
    return whole | ((int)(x >= 2147483600.0f) * 2147483647)
        | ((int)(x <= -2147483600.0f) * (-2147483647 - 1));
}

// Saturates, and gives 0 for NaN.
__device__ __forceinline__ int to_int_double(double x) {
    const int whole = (int)(x > -2147483648.0 && x < 2147483647.0 ? x : 0.0);
    return whole | ((int)(x >= 2147483647.0) * 2147483647)
        | ((int)(x <= -2147483648.0) * (-2147483647 - 1));
}

__device__ __forceinline__ int clamp_int(int x, int low, int high) {
    return min_int(max_int(x, low), high);
}

__device__ __forceinline__ unsigned min_uint(unsigned a, unsigned b) { return b < a ? b : a; }
__device__ __forceinline__ unsigned max_uint(unsigned a, unsigned b) { return b > a ? b : a; }

__device__ __forceinline__ unsigned clamp_uint(unsigned x, unsigned low, unsigned high) {
    return min_uint(max_uint(x, low), high);
}

__device__ __forceinline__ float min_float(float a, float b) {
    const float tie = __uint_as_float(__float_as_uint(a) | __float_as_uint(b));
    const float better = a != a ? b : b < a ? b : a;
    return a == b ? tie : better;
}

__device__ __forceinline__ float max_float(float a, float b) {
    const float tie = __uint_as_float(__float_as_uint(a) & __float_as_uint(b));
    const float better = a != a ? b : b > a ? b : a;
    return a == b ? tie : better;
}

__device__ __forceinline__ float clamp_float(float x, float low, float high) {
    return min_float(max_float(x, low), high);
}

__device__ __forceinline__ double min_double(double a, double b) {
    const double tie = __longlong_as_double(__double_as_longlong(a) | __double_as_longlong(b));
    const double better = a != a ? b : b < a ? b : a;
    return a == b ? tie : better;
}

__device__ __forceinline__ double max_double(double a, double b) {
    const double tie = __longlong_as_double(__double_as_longlong(a) & __double_as_longlong(b));
    const double better = a != a ? b : b > a ? b : a;
    return a == b ? tie : better;
}

__device__ __forceinline__ double clamp_double(double x, double low, double high) {
    return min_double(max_double(x, low), high);
}

// Joins the results of a team's active members, in order, at its first.
template <auto Combine, typename T>
__device__ __forceinline__ T join_warps(T result, T* scratch, TeamShare share, int active) {
    for (int gap = 1; gap < min_int(share.team, 32); gap *= 2) {
        const T next = shuffle_down(result, gap);
        if ((share.member & (2 * gap - 1)) == 0 && share.member + gap < active) {
            result = Combine(next, result);
        }
    }
    if (share.team > 32) {
        const int self = threadIdx.x;
        if (self % 32 == 0) scratch[self / 32] = result;
        __syncthreads();
        if (share.member == 0) {
            for (int other = 32; other < min_int(active, share.team); other += 32) {
                result = Combine(scratch[(self + other) / 32], result);
            }
        }
    }
    return result;
}

// Each thread totals consecutive items, and the group scans those totals.
template <auto Combine, typename T>
__device__ __forceinline__ T fold_tile_by_warps(T* tile, T* scratch, ScanThread thread) {
    __syncthreads();
    T through = {};
    int next_row = thread.first_row;
    for (int item = 0; item < thread.owned; ++item) {
        const bool starts_row = item == next_row;
        if (starts_row) next_row += thread.row_step;
        const T operand = tile[thread.own + item];
        through = starts_row || item == 0 ? operand : Combine(operand, through);
    }
    for (int gap = 1; gap < 32; gap *= 2) {
        const T earlier = shuffle_up(through, gap);
        if (thread.self % 32 >= gap && thread.reach >= gap * thread.items) {
            through = Combine(through, earlier);
        }
    }
    if (thread.self % 32 == 31) scratch[thread.self / 32] = through;
    __syncthreads();
    for (int distance = thread.self % 32 + 1;
         distance <= thread.self && thread.reach >= distance * thread.items; distance += 32) {
        through = Combine(through, scratch[(thread.self - distance) / 32]);
    }
    return through;
}

// The board holds a tree with 32 children to a node. Tiles post their totals, and the last of every
// 32 nodes posts theirs a level up. A tile's last warp joins the earlier siblings of each of its
// ancestors, so the grouping never depends on timing.
template <auto Combine, typename T>
__device__ __forceinline__ void look_back(unsigned long long* board, T* carry, T through,
                                          ScanThread thread, Index node, Index oldest, Index last) {
    const int back = thread.group - thread.self;
    if (back > 32) return;
    const bool is_last = back == 1;
    Index level = 1;
    Index nodes = last + 1;
    bool posts = true;
    bool has_before = false;
    T before = {};
    while (posts || oldest < node) {
        if (posts && is_last) {
            publish(board, level + node,
                    has_before && thread.reach >= thread.group * thread.items
                    ? Combine(through, before) : through);
        }
        posts = posts && node % 32 == 31;
        const int siblings = (int)min_index(node - oldest, node % 32);
        T sibling = {};
        if (back <= siblings) sibling = awaited(board, level + node - back, sibling);
        for (int gap = 1; gap < 32; gap *= 2) {
            const T earlier = shuffle_up(sibling, gap);
            if (back + gap <= siblings) sibling = Combine(sibling, earlier);
        }
        if (is_last && siblings > 0) {
            before = has_before ? Combine(before, sibling) : sibling;
            has_before = true;
        }
        level += nodes;
        nodes = nodes / 32 + 1;
        node /= 32;
        oldest /= 32;
    }
    if (is_last) carry[0] = before;
}

// Replaces the tile's operands by their prefixes.
template <auto Combine, typename T>
__device__ __forceinline__ void inclusive_prefixes(T* tile, T* of_threads, T* carry,
                                                   ScanThread thread) {
    __syncthreads();
    T running = {};
    if (thread.column > 0) {
        const T before = thread.self == 0 ? carry[0] : of_threads[thread.self - 1];
        running = thread.self > 0 && thread.column > thread.own ? Combine(before, carry[0])
            : before;
    }
    int next_row = thread.first_row;
    for (int item = 0; item < thread.owned; ++item) {
        const bool starts_row = item == next_row;
        if (starts_row) next_row += thread.row_step;
        const T operand = tile[thread.own + item];
        running = starts_row ? operand : Combine(operand, running);
        tile[thread.own + item] = running;
    }
    __syncthreads();
}

// Replaces the tile's operands by their prefixes.
template <auto Combine, typename T>
__device__ __forceinline__ void exclusive_prefixes(T* tile, T* of_threads, T* carry,
                                                   ScanThread thread, T first) {
    __syncthreads();
    T running = {};
    if (thread.column > 0) {
        const T before = thread.self == 0 ? carry[0] : of_threads[thread.self - 1];
        running = thread.self > 0 && thread.column > thread.own ? Combine(before, carry[0])
            : before;
        running = Combine(running, first);
    }
    int next_row = thread.first_row;
    for (int item = 0; item < thread.owned; ++item) {
        const bool starts_row = item == next_row;
        if (starts_row) next_row += thread.row_step;
        const T operand = tile[thread.own + item];
        running = starts_row ? first : running;
        tile[thread.own + item] = running;
        running = Combine(operand, running);
    }
    __syncthreads();
}
// NOLINTEND
// clang-format on
