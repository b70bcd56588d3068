#include "explain/edits.h"

#include <array>
#include <string_view>

namespace freshet::explain {
namespace {

struct Edit {
    std::string_view words; ///< of a cause
    const char* text;
};

/// The first that matches applies, since a cause may end with a deeper one.
constexpr auto edits = std::to_array<Edit>({
    {"--no-fuse", "leave out --no-fuse and --checked"},
    {"with --mpi", "none, while the program is built for a cluster"},
    {"#pragma freshet barrier", "remove the barrier"},
    {"waits for the result of", "print it after the last of these calls"},
    {"may need the result of", "use that result only after the last of these calls"},
    {"directive", "move the directive before the first call, or after the second"},
    {"may throw, and",
     "declare the streams of these calls in this function, with constant extents, or "
     "write that result in the last call"},
    {"may run host code", "work that argument out into a variable before the first call"},
    {"needs the shape of",
     "take that shape into a variable before the first call, or declare the stream with a shape"},
    {"would add", "put #pragma freshet fuse before a block with both, though the cost model "
                  "expects that to be slower"},
    {"costs more to compute", "put #pragma freshet fuse before a block with both, though the cost "
                              "model expects that to be slower"},
    {"costs more than storing", "put #pragma freshet fuse before a block with both, though the "
                                "cost model expects that to be slower"},
    {"SIMD lanes",
     "use only intrinsics that have lane versions, or insist with #pragma freshet fuse"},
    {"no longer fit in registers", "insist with #pragma freshet fuse, though it may be slower"},
    {"would be live at once", "insist with #pragma freshet fuse, though it may be slower"},
    {"would sweep more than", "insist with #pragma freshet fuse, though it may be slower"},
    {"only with calls that it is linked",
     "insist with #pragma freshet fuse, though it may be slower"},
    {"is stored because", "declare that stream in this function, and use it only in these calls"},
    {"may keep old values", "assign that output on every path of its kernel"},
    {"may not have the shape of its input", "declare both streams with the same extents"},
    {"before it is needed", "have that call write another stream"},
    {"calls come be", "bring the two calls closer together"},
    {"comes between them and",
     "move that call before the first or after the second, or give it another stream"},
    {"the '{'", "put both calls in one block"},
    {"the '}'", "put both calls in one block"},
    {"the end of", "put both calls in one block"},
    {"the host statement", "move that statement before the first call, or after the second"},
    {"the declaration", "move that declaration before the first call"},
    {"streamRead", "move the transfer before the first call"},
    {"streamWrite", "move the transfer after the second call"},
    {"comes between them",
     "move that before the first call or after the second, and put both calls in one block"},
    {"gathers from",
     "if it reads only its own position, make that parameter an input stream, with <>"},
    {"differ in shape", "give them one shape; if they must differ, so must their sweeps"},
    {"different shapes", "give them one shape; if they must differ, so must their sweeps"},
    {"may be one stream", "pass the stream by the same plain name in both calls"},
    {"takes no input from the first",
     "none is needed, since they share no data; #pragma freshet fuse joins calls of one shape"},
    {"at another stage", "write the result into another stream"},
    {"at different positions", "use separate streams in place of overlapping domains"},
    {"is defined in another file", "define the kernel in this file, or in one that it includes"},
    {"large local arrays", "keep a kernel's variables under 4 KiB"},
    {"runs in groups", "drop the groups, if the kernel can do without shared memory"},
    {"scatters, so",
     "turn the scatter into a gather, or use streamScatter, which its producers can join"},
    {"several values for an element", "push at most once for each element"},
    {"has no input", "give it an input stream"},
    {"into named streams", "reduce into a stream of one element, declared in this function"},
    {"is needed by more than", "let only the reduction use what is kept"},
    {"has rows", "declare the stream that is pushed to with one dimension"},
    {"several results", "reduce to a single value"},
    {"may spread", "none: every element needs the finished result"},
    {"finished reduction", "none: every element needs the finished result"},
    {"reduction's result is used", "put all the reductions before the calls that use their "
                                   "results; a reduction of results needs its own sweep"},
    {"work on its results", "put all the reductions before the calls that use their results"},
    {"schedule of their own", "none: a sweep has one scan, filter or scatter, or else reductions"},
    {"at other positions than", "none: its results are in place only when its sweep has ended"},
    {"several passes", "none: a sort needs all its keys"},
    {"local memory", "reduce smaller elements, or fewer at once"},
    {"would have more than", "make the kernels smaller, or pass fewer arguments"},
    {"too large", "make the kernels smaller, or pass fewer arguments"},
});

} // namespace

std::string edit_for(const std::string& cause) {
    for (const Edit& edit : edits) {
        if (cause.find(edit.words) != std::string::npos) return edit.text;
    }
    return "none is known";
}

} // namespace freshet::explain
