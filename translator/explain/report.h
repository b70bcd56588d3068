// What `freshet explain` says, before it is put into a format.
#pragma once

#include "support/source.h"

#include <cstdint>
#include <optional>

namespace freshet::explain {

inline std::string place_text(const Sources& sources, Location at) {
    const std::string line = "line " + std::to_string(sources.line_of(at));
    return at.file <= 0 ? line : line + " of " + sources[at.file].path().filename().string();
}

struct Call {
    std::string name;
    std::string kind; ///< map, reduction, view or collective
    Location at;
    std::string place; ///< its line, and its file if that was included
    Range definition;  ///< of its kernel, if it is the user's
    std::vector<std::string> reads;
    std::vector<std::string> writes;
};

/// A version of a stream, from the call that wrote it to one that reads it.
struct Edge {
    int from;
    int to;
    std::string stream;
    bool is_gathered;
};

struct Reduction {
    std::string kernel;
    bool is_example; ///< the size is not known when translating
    /// How many values there are at the start, and after each pass.
    std::vector<std::int64_t> on_cpu;
    std::vector<std::int64_t> on_gpu;
};

/// On a CPU.
struct Lanes {
    int count = 0;                          ///< with AVX-512
    std::vector<std::string> gathered = {}; ///< what is read a lane at a time
    std::string why_scalar = {};            ///< if there are none
};

struct Sweep {
    std::string kernel;
    std::vector<int> calls = {};
    std::vector<std::string> stores = {};
    std::vector<std::string> why_stored = {};
    std::vector<std::string> never_stores = {};
    std::vector<int> recomputes = {};
    std::vector<std::string> specialised = {}; ///< the literals that say where a kernel gathers
    std::vector<std::string> conditions = {};
    bool throws = false; ///< if one of those fails; otherwise it runs unfused
    // For each element.
    double bytes = 0;
    double unfused_bytes = 0;
    std::int64_t operations = 0;
    bool has_open_loop = false; ///< which counts once among those
    std::optional<Reduction> reduction = {};
    std::optional<Lanes> lanes = {};
    // With --mpi.
    std::vector<std::string> exchanges = {};
    std::vector<std::string> all_to_all = {}; ///< the causes of such traffic
};

struct Refusal {
    int earlier;
    int later;
    std::string cause;
    std::string edit;
};

struct HostFunction {
    std::string name;
    std::vector<std::string> notes;
    std::vector<Sweep> sweeps;
    std::vector<Refusal> refusals;
};

struct Remark {
    std::string kind; ///< divergent-branch, divergent-loop or uncoalesced-gather
    Location at;
    std::string kernel;
    std::string text;
};

struct Report {
    std::vector<Call> calls;
    std::vector<Edge> edges;
    std::vector<HostFunction> functions;
    std::vector<Remark> remarks;
    std::string notes; ///< paragraphs about calls outside any run, and kernels that were split
};

} // namespace freshet::explain
