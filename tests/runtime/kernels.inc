// The tests' kernels, in what C++, CUDA and OpenCL C have in common. Each back end's file defines
// the words in capitals.

FUNCTIONS(
    /// The position of element `i` of a row-major box of this size.
    FUNCTION Point position_in(Point size, Index i) {
        Point at = {i % size.x, i / size.x % size.y, i / size.x / size.y % size.z,
                    i / size.x / size.y / size.z};
        return at;
    }

    /// The element of a thread in a grid of groups, or -1 if it lies outside a box of this size.
    FUNCTION Index element_in_grid(Point size, Index thread, int across, int down, Index columns) {
        Index group = thread / across / down;
        Index x = group % columns * across + thread % across;
        Index row = group / columns * down + thread / across % down;
        return x < size.x && row < size.y * size.z * size.w ? row * size.x + x : -1;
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
    MAP(weigh, GLOBAL const int* a, GLOBAL const int* b, int3 weights, GLOBAL int* out) {
        EACH_ELEMENT(i) out[i] = weights.x * a[i] + weights.y * b[i] + weights.z;
    }

    GENERAL_MAP(weigh_general, GLOBAL const int* a, GLOBAL const int* b, int3 weights,
                GLOBAL int* out, GLOBAL const Layout* layouts, GLOBAL const Box* box) {
        EACH_IN_BOX(i) {
            Point at = position_in(box->size, i);
            out[locate(layouts[2], box->extent, at)] =
                weights.x * a[locate(layouts[0], box->extent, at)] +
                weights.y * b[locate(layouts[1], box->extent, at)] + weights.z;
        }
    }

    MAP(add_reversed, GLOBAL const int* table, GLOBAL int* out, GLOBAL const Layout* layouts) {
        EACH_ELEMENT(i) out[i] += table[layouts[0].offset + layouts[0].extent.x - 1 - i];
    }

    REDUCTION(fold, GLOBAL const int* in, GLOBAL const int* modulus, GLOBAL const Layout* layouts) {
        EACH_PART(part) {
            Index cuts = (length + span - 1) / span;
            Index first = part % cuts * span;
            int result = in[part / cuts * length + first];
            for (Index i = first + 1; i < first + span && i < length; ++i) {
                result = compose(result, in[part / cuts * length + i], modulus[layouts[1].offset]);
            }
            partials[part] = result;
        }
    }

    REDUCTION(fold_general, GLOBAL const int* in, GLOBAL const int* modulus,
              GLOBAL const Layout* layouts, GLOBAL const Box* box) {
        EACH_PART(part) {
            Index cuts = (length + span - 1) / span;
            Index first = part % cuts * span;
            int result = in[locate_in_block(layouts[0], *box, part / cuts, first)];
            for (Index i = first + 1; i < first + span && i < length; ++i) {
                result = compose(result, in[locate_in_block(layouts[0], *box, part / cuts, i)],
                                 modulus[layouts[1].offset]);
            }
            partials[part] = result;
        }
    }
)
