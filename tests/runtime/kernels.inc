// The tests' kernels, in what C++, CUDA and OpenCL C have in common. Each back end's file defines
// the words in capitals. Each task or thread, numbered ID, takes one of `parts`.

FUNCTIONS(
    /// The position of element `i` of a row-major box of this size.
    FUNCTION Point position_in(Point size, Index i) {
        Point at = {i % size.x, i / size.x % size.y, i / size.x / size.y % size.z,
                    i / size.x / size.y / size.z};
        return at;
    }

    /// Where a stream, resized to `whole`, keeps the element at a position.
    FUNCTION Index locate(Layout layout, Point whole, Point at) {
        return layout.offset + at.x * layout.extent.x / whole.x +
               at.y * layout.extent.y / whole.y * layout.stride.y +
               at.z * layout.extent.z / whole.z * layout.stride.z +
               at.w * layout.extent.w / whole.w * layout.stride.w;
    }

    /// Where a stream keeps element `i` of the block that makes one result of a reduction.
    FUNCTION Index locate_in_block(Layout layout, Box box, Index segment, Index i) {
        Point blocks = {box.extent.x / box.size.x, box.extent.y / box.size.y,
                        box.extent.z / box.size.z, box.extent.w / box.size.w};
        Point block = position_in(blocks, segment);
        Point in = position_in(box.size, i);
        Point at = {block.x * box.size.x + in.x, block.y * box.size.y + in.y,
                    block.z * box.size.z + in.z, block.w * box.size.w + in.w};
        return locate(layout, box.extent, at);
    }

    /// Composes two maps m * x + c, each held as m * 65536 + c. Their order matters.
    FUNCTION int compose(int f, int g, int modulus) {
        return (f >> 16) * (g >> 16) % modulus * 65536 +
               ((g >> 16) * (f & 65535) + (g & 65535)) % modulus;
    }
)

KERNELS(
    KERNEL(weigh_dense, GLOBAL const int* a, GLOBAL const int* b, int3 weights, GLOBAL int* out) {
        if (ID < parts) out[ID] = weights.x * a[ID] + weights.y * b[ID] + weights.z;
    }

    KERNEL(weigh_general, GLOBAL const int* a, GLOBAL const int* b, int3 weights, GLOBAL int* out,
           GLOBAL const Layout* layouts, Box box) {
        if (ID >= parts) return;
        Point at = position_in(box.size, ID);
        at.x += box.origin.x;
        at.y += box.origin.y;
        out[locate(layouts[2], box.extent, at)] =
            weights.x * a[locate(layouts[0], box.extent, at)] +
            weights.y * b[locate(layouts[1], box.extent, at)] + weights.z;
    }

    KERNEL(add_reversed, GLOBAL const int* table, Layout layout, GLOBAL int* out) {
        if (ID < parts) out[ID] += table[layout.offset + layout.extent.x - 1 - ID];
    }

    KERNEL(fold, GLOBAL const int* in, Layout layout, GLOBAL const int* modulus, Index modulus_at,
           Box box, GLOBAL int* partials, Index length, Index span) {
        if (ID >= parts) return;
        Index cuts = (length + span - 1) / span;
        Index first = ID % cuts * span;
        int result = in[locate_in_block(layout, box, ID / cuts, first)];
        for (Index i = first + 1; i < first + span && i < length; ++i)
            result = compose(result, in[locate_in_block(layout, box, ID / cuts, i)], modulus[modulus_at]);
        partials[ID] = result;
    }
)
