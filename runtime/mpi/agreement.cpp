#include "mpi/agreement.h"

#include "core/failure.h"
#include "mpi/sweep.h"

#include <algorithm>

namespace freshet::mpi {
namespace {

Index digest_of(const Shape& shape, const std::vector<Argument>& arguments,
                std::initializer_list<UntypedTarget> targets, std::string all) {
    const auto add = [&](const auto& value) {
        all.append(reinterpret_cast<const char*>(&value), sizeof value);
    };
    add(shape.extent());
    add(DomainScope::current());
    for (const Argument& each : arguments) {
        if (has_elements(each)) {
            add(each.stream().shape().extent());
            add(each.stream().origin());
        } else if (!each.is_stream()) {
            all.append(static_cast<const char*>(each.value()), each.size());
        }
    }
    for (const UntypedTarget& each : targets) add(each.shape().extent());
    return static_cast<Index>(std::hash<std::string>()(all) >> 1U);
}

} // namespace

void require_agreement(const char* operation, const Site& site, const Shape& shape,
                       const std::vector<Argument>& arguments,
                       std::initializer_list<UntypedTarget> targets) {
    std::string own = operation + (" over " + describe(shape));
    if (site.file) own += " at " + (site.file + (':' + std::to_string(site.line)));
    const Index digest = digest_of(shape, arguments, targets, own);
    if (world().agrees_on(digest)) return;

    const std::vector<Index> digests = world().gather(digest);
    const std::vector<Bytes> texts = world().gather(bytes_of(std::vector(own.begin(), own.end())));
    const auto text_of = [&](std::ptrdiff_t rank) {
        return std::string(reinterpret_cast<const char*>(texts[rank].data()), texts[rank].size());
    };
    const auto other = std::find_if(digests.begin(), digests.end(),
                                    [&](Index each) { return each != digests[0]; }) -
                       digests.begin();
    const std::string rank = "rank " + std::to_string(other);
    if (text_of(0) == text_of(other)) {
        world().abort(message("error", operation, site,
                              "rank 0 and " + rank +
                                  " pass it different constants or shapes; every rank must compute "
                                  "the same values, and only rank 0 gets standard input"));
    }
    world().abort(
        "freshet: error: the ranks make different stream calls, or pass different shapes: "
        "rank 0 is at " +
        text_of(0) + ", and " + rank + " is at " + text_of(other));
}

} // namespace freshet::mpi
