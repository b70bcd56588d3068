// Runs a kernel over part of its outputs, where positions still count from their corner.
#pragma once

#include "freshet/geometry.h"
#include "freshet/vector.h"

#include <utility>

namespace freshet {

struct ExecutionDomain {
    Point offset{};
    Point size{-1, -1, -1, -1}; ///< -1 is as far as the outputs go

    [[nodiscard]] bool is_whole() const {
        return offset.x == 0 && offset.y == 0 && offset.z == 0 && offset.w == 0 && size.x < 0 &&
               size.y < 0 && size.z < 0 && size.w < 0;
    }
};

/// While it lives, this thread's maps visit only the domain.
class DomainScope {
public:
    explicit DomainScope(const ExecutionDomain& domain);
    DomainScope(const DomainScope&) = delete;
    DomainScope& operator=(const DomainScope&) = delete;
    ~DomainScope();

    static const ExecutionDomain& current();

private:
    ExecutionDomain outer_;
};

/// A kernel as Brook+ has it: an object that can be given a domain for its next call.
template <typename Launcher>
class KernelObject {
public:
    constexpr explicit KernelObject(Launcher launcher = {}) : launcher_(launcher) {}

    // NOLINTBEGIN(readability-identifier-naming): Brook's names
    void domainOffset(uint4 at) { next_.offset = {at.x, at.y, at.z, at.w}; }
    void domainSize(uint4 size) { next_.size = {size.x, size.y, size.z, size.w}; }
    // NOLINTEND(readability-identifier-naming)

    /// Gives whether there was one.
    bool drop_domain() { return !std::exchange(next_, {}).is_whole(); }

    template <typename... Arguments>
    void operator()(Arguments&&... arguments) {
        const DomainScope scope(std::exchange(next_, {}));
        launcher_(std::forward<Arguments>(arguments)...);
    }

private:
    Launcher launcher_;
    ExecutionDomain next_;
};

} // namespace freshet
