#include "core/failure.h"

#include "core/layer.h"

#include <cstdio>
#include <cstdlib>
#include <exception>

namespace freshet {
namespace {

std::terminate_handler& earlier_handler() {
    static std::terminate_handler handler = nullptr;
    return handler;
}

[[noreturn]] void report_and_exit() {
    try {
        if (const std::exception_ptr pending = std::current_exception()) {
            std::rethrow_exception(pending);
        }
    } catch (const Error& error) {
        std::fflush(nullptr);
        if (installed_layer()) installed_layer()->abort(error.what());
        std::fprintf(stderr, "%s\n", error.what());
        std::_Exit(1);
    } catch (...) {
        if (earlier_handler()) earlier_handler()();
    }
    std::abort();
}

} // namespace

UncaughtErrorReporter::UncaughtErrorReporter() noexcept {
    const std::terminate_handler earlier = std::set_terminate(report_and_exit);
    if (earlier != report_and_exit) earlier_handler() = earlier;
}

std::string message(const char* severity, const char* operation, const Site& site,
                    const std::string& text) {
    const std::string place =
        site.file ? std::string(site.file) + ":" + std::to_string(site.line) : "freshet";
    return place + ": " + severity + ": " + operation + ": " + text;
}

std::string describe(const Shape& shape) {
    const Point& extent = shape.extent();
    std::string text;
    int axis = 4;
    for (const Index length : {extent.w, extent.z, extent.y, extent.x}) {
        if (axis-- <= shape.rank()) text += (text.empty() ? "" : ", ") + std::to_string(length);
    }
    return "<" + text + ">";
}

} // namespace freshet
