// Runs a kernel over part of its outputs, where positions still count from their corner.
#pragma once

#include "freshet/geometry.h"
#include "freshet/vector.h"

#include <utility>

namespace freshet {

struct ExecutionDomain {
    Point offset{};
    Point size{-1, -1, -1, -1}; ///< -1 is as far as the outputs go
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
    bool drop_domain() {
        const auto [at, size] = std::exchange(next_, {});
        return at.x != 0 || at.y != 0 || at.z != 0 || at.w != 0 || size.x >= 0;
    }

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
