// Finds the kernels that one .br file declares and another defines. A linker could not, since two
// files may each have a kernel of one name.
#include "core/failure.h"
#include "freshet/launch.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <string_view>

namespace freshet {
namespace {

struct Exports {
    std::mutex mutex;
    std::multimap<std::string_view, const Export*> by_prototype;
};

Exports& exports() {
    static auto* const instance = new Exports;
    return *instance;
}

} // namespace

Export::Export(const char* prototype, const Kernel& kernel, const void* library) noexcept
    : kernel(&kernel), library(library) {
    const std::lock_guard lock(exports().mutex);
    exports().by_prototype.emplace(prototype, this);
}

const Export& imported(const char* prototype, const Site& site, const void* library) {
    const std::lock_guard lock(exports().mutex);
    const auto [first, end] = exports().by_prototype.equal_range(prototype);
    const bool has_own =
        std::any_of(first, end, [&](const auto& each) { return each.second->library == library; });
    const Export* found = nullptr;
    for (auto each = first; each != end; ++each) {
        if (has_own && each->second->library != library) continue;
        if (found) {
            throw Error(message("error", prototype, site,
                                std::string("both ") + found->kernel->program().name() + " and " +
                                    each->second->kernel->program().name() +
                                    " define this kernel"));
        }
        found = each->second;
    }
    if (found) return *found;
    throw Error(message("error", prototype, site,
                        "no .br file of this program defines this kernel; if its file defines "
                        "main, translate that with --export"));
}

} // namespace freshet
