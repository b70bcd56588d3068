// What scalar code holds, with all that it calls. The number of lanes is chosen from this.
#pragma once

#include "ir/function.h"

namespace freshet::ir::lanes {

struct Profile {
    std::int64_t size = 0;        ///< its operations, with short loops unrolled
    std::int64_t local_bytes = 0; ///< of its arrays and structs
    std::int64_t accesses = 0;    ///< of streams, counted as its size is
    int narrowest = 64;           ///< the bits of what it loads, stores and keeps in arrays
    int widest = 0;               ///< the bits of its reals
    bool has_vectors = false;
    bool has_loop = false;
    bool has_long_loop = false;
    bool has_subscript = false;
    bool long_loop_reads = false; ///< or writes, a stream or an array
    bool trusts_position = false; ///< it loads where nothing clamps, as a view does behind a test
    bool scatters = false;

    void add(const Profile& more, std::int64_t times = 1);
    /// Whether it must be told which lanes are active, even if it changes nothing.
    [[nodiscard]] bool needs_mask(const Module& module) const {
        return has_long_loop || scatters || trusts_position || (accesses > 0 && module.is_for_mpi);
    }
    /// As a Type counts them.
    [[nodiscard]] int lanes() const;
};

/// Remembers functions by name.
class Profiler {
public:
    explicit Profiler(const Module& module) : module_(&module) {}

    const Profile& of(const std::string& function);
    Profile of(const Block& block);
    Profile of(const Expr& root);

private:
    const Module* module_;
    std::unordered_map<std::string, Profile> known_;
};

} // namespace freshet::ir::lanes
