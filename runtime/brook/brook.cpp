#include "freshet/brook.h"

#include "core/failure.h"
#include "core/layer.h"

#include <chrono>

std::int64_t brook::microseconds() {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    return std::chrono::duration_cast<std::chrono::microseconds>(now).count();
}

namespace freshet::brook_support {
namespace {

void print_number(double value) {
    if (std::isnan(value)) {
        std::printf("NaN");
    } else if (std::isinf(value)) {
        std::printf("%s", value < 0 ? "-inf" : "inf");
    } else {
        std::printf("%3.2f", std::abs(value) < 1e-6 ? 0.0 : value);
    }
}

void print_element(const void* data, std::size_t element, std::size_t width,
                   double (*component)(const void*, std::size_t)) {
    if (width > 1) std::printf("{");
    for (std::size_t index = 0; index < width; ++index) {
        if (index > 0) std::printf(", ");
        print_number(component(data, (element * width) + index));
    }
    std::printf("%s", width > 1 ? "}" : " ");
}

} // namespace

void print(const UntypedStream& stream, const Site& site, std::size_t width,
           double (*component)(const void*, std::size_t)) {
    const Shape& shape = stream.shape();
    as_operation("streamPrint", site, [&] { storage_of(stream, "the stream"); });
    std::vector<std::byte> data(static_cast<std::size_t>(shape.count()) * stream.element_size());
    copy_to_host("streamPrint", stream, {data.data()}, site);
    const auto row = static_cast<std::size_t>(shape.extent().x);
    for (std::size_t element = 0; element < static_cast<std::size_t>(shape.count()); ++element) {
        print_element(data.data(), element, width, component);
        if ((element + 1) % row == 0) std::printf("\n");
    }
}

} // namespace freshet::brook_support

freshet::Index streamExtent(const freshet::UntypedStream& stream, int dimension) {
    using namespace freshet;
    const Shape& shape = stream.shape();
    as_operation("streamExtent", {}, [&] {
        storage_of(stream, "the stream");
        if (dimension >= 0 && dimension < shape.rank()) return;
        throw Failure(describe(shape) + " has no dimension " + std::to_string(dimension));
    });
    return shape.extent().*axes.at(static_cast<std::size_t>(shape.rank() - 1 - dimension));
}

float4 streamSize(const freshet::UntypedStream& stream) {
    const freshet::Shape& shape = stream.shape();
    const auto along = [&](int axis, freshet::Index extent) {
        const auto real = static_cast<float>(extent);
        if (static_cast<double>(real) == static_cast<double>(extent))
            return axis < shape.rank() ? real : 0.0F;
        throw freshet::Error(freshet::message("error", "streamSize", {},
                                              "a float cannot hold the extents of " +
                                                  describe(shape) + "; use streamExtent"));
    };
    const freshet::Point& extent = shape.extent();
    return {along(0, extent.x), along(1, extent.y), along(2, extent.z), along(3, extent.w)};
}
