// What the parts of the widener share.
#pragma once

#include "ir/changes.h"
#include "ir/lanes/words.h"
#include "ir/walk.h"

namespace freshet::ir::lanes {

/// Thrown when a loop must stay scalar, or is faster so.
struct Unsuitable {
    std::string why; ///< to follow "because"
};

/// Elements that took turns might see one another's writes, and lanes would not.
inline Unsuitable reading_own_scatter() { return {"it reads what it scatters to"}; }

/// An expression of the widened code. If it varies and yet is not in lanes, it is a ramp: it gives
/// the first lane's value, and its steps are exact.
struct Wide {
    Expr value;
    Changes changes = {};

    [[nodiscard]] bool varies() const;
    [[nodiscard]] bool is_in_lanes() const { return value->type.lanes > 0; }
    [[nodiscard]] bool is_ramp() const { return !is_in_lanes() && varies(); }
    [[nodiscard]] int step() const { return static_cast<int>(changes[0].steps[0]); }
};

/// Whether it might be unsafe, or never end, without the tests before it.
inline bool may_need_guard(const Expr& root) {
    return holds_any(root, [](const Expr& e) { return e->as<Call>() || e->as<Subscript>(); });
}

inline Changes anything(bool is_loaded = true) {
    return in_all_components(Change::unevenly(across, is_loaded));
}

/// How many of a value's changes count.
inline int components_of(const Type& type) {
    return type.record == point_type().record ? 4 : type.width;
}

inline bool have_same_steps(const Wide& a, const Wide& b) {
    for (int at = 0; at < components_of(a.value->type); ++at) {
        if (a.changes.at(at).steps[0] != b.changes.at(at).steps[0]) return false;
    }
    return true;
}

/// Of a ramp that may be a subscript.
constexpr int longest_ramp_step = 1 << 16;

/// Whether each of a value's components goes up by a whole step that is small enough.
bool steps_evenly(const Type& type, const Changes& changes);

} // namespace freshet::ir::lanes
