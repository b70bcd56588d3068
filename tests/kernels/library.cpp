// The headers in freshet/library are printed from the schedules, and checked in so that the runtime
// can be built without the translator.
#include "emit/library.h"

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>

using freshet::emit::Library;
using freshet::emit::Target;
namespace fs = std::filesystem;

TEST_CASE("the library's headers are those that the schedules give") {
    for (const Library& library :
         {Library::of_drivers(), Library::of_kernels(Target::cpp),
          Library::of_kernels(Target::cuda), Library::of_kernels(Target::hip)}) {
        for (const auto& [name, wanted] : library.headers()) {
            const fs::path kept = fs::path(std::getenv("INCLUDE")) / name;
            const fs::path fresh = fs::path(std::getenv("FRESH")) / name;
            fs::create_directories(fresh.parent_path());
            std::ofstream(fresh) << wanted;
            std::ifstream file(kept);
            const bool is_current = std::string(std::istreambuf_iterator<char>(file), {}) == wanted;
            CHECK_MESSAGE(is_current, "copy ", fresh.string(), " to ", kept.string());
        }
    }
}
