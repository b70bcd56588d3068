#include "cli/runtime_files.h"

#include "cli/files.h"
#include "support/banner.h"

#include <boost/algorithm/string.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <sstream>

namespace freshet::cli {
namespace {

using Names = std::set<std::string>;

constexpr const char* main_header = "freshet/launch.h";

/// The files in a folder with this extension, as an #include would name them.
Names names_in(const fs::path& root, const std::string& folder, const Names& extensions) {
    Names names;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / folder)) {
        if (extensions.contains(entry.path().extension()))
            names.insert(entry.path().lexically_relative(root).generic_string());
    }
    return names;
}

/// Copies headers into the files that include them, apart from those that callers name.
class Joiner {
public:
    Joiner(const Installation& installation, Names kept)
        : installation_(&installation), kept_(std::move(kept)) {
        Names seen;
        text_of(main_header, seen);
        in_main_header_ = std::move(seen);
        in_main_header_.insert(main_header);
    }

    std::string header(const std::string& name) {
        // A kernel file is spared the host's headers, which take long to compile.
        shares_main_header_ = name != main_header && !name.ends_with("_kernel.h") &&
                              !name.starts_with("freshet/cpu_") &&
                              !name.starts_with("freshet/lanes/");
        Names seen;
        return text_of(name, seen);
    }

    /// What is `seen` is there already.
    std::string sources(const Names& names, Names& seen) {
        shares_main_header_ = true;
        std::string text;
        for (const std::string& name : names)
            text += fmt::format("\n// ---- {}\n\n{}", name, text_of(name, seen));
        return text;
    }

private:
    [[nodiscard]] fs::path find(const std::string& name) const {
        const fs::path is_public = installation_->include_directory() / name;
        const bool may_be_public = name.starts_with("freshet/") || name.starts_with("brook/");
        return may_be_public && fs::exists(is_public) ? is_public
                                                      : installation_->source_directory() / name;
    }

    std::string in_place_of(std::string name, Names& seen) {
        if (shares_main_header_ && in_main_header_.contains(name)) name = main_header;
        // Those for lanes are included once for each instruction set.
        const bool is_once = read_file(find(name)).find("#pragma once\n") != std::string::npos;
        if (is_once && !seen.insert(name).second) return {};
        if (kept_.contains(name)) return fmt::format("#include \"{}\"\n", name);
        if (!is_once) return text_of(name, seen);
        std::string guard = "FRESHET_HAS_" + boost::to_upper_copy(name, std::locale::classic());
        std::ranges::replace_if(guard, boost::is_any_of("/."), '_');
        return fmt::format("#ifndef {0}\n#define {0}\n{1}#endif\n", guard,
                           boost::erase_first_copy(text_of(name, seen), "#pragma once\n"));
    }

    std::string text_of(const std::string& name, Names& seen) {
        constexpr std::string_view start = "#include \"";
        std::string text;
        std::istringstream lines(read_file(find(name)));
        for (std::string line; std::getline(lines, line);) {
            text += line.starts_with(start)
                        ? in_place_of(line.substr(start.size(),
                                                  line.find('"', start.size()) - start.size()),
                                      seen)
                        : line + '\n';
        }
        return text;
    }

    const Installation* installation_;
    Names kept_;
    Names in_main_header_;
    bool shares_main_header_ = false;
};

std::string licence_of(const Installation& installation) {
    std::string text;
    std::istringstream lines(read_file(installation.source_directory().parent_path() / "LICENSE"));
    for (std::string line; std::getline(lines, line);)
        text += line.empty() ? "//\n" : "// " + line + '\n';
    return text;
}

} // namespace

std::vector<GeneratedFile> runtime_files(const Installation& installation, Api api) {
    const bool has_originals = api != Api::native;
    Names headers{main_header,
                  "freshet/brook.h",
                  "freshet/c.h",
                  "freshet/c_calls.h",
                  "freshet/cpu_kernel.h",
                  "freshet/cpu_next_copy.h",
                  "freshet/cpu_support.h",
                  "freshet/cuda_kernel.h",
                  "freshet/hip_kernel.h",
                  "freshet/interop.h",
                  "freshet/lanes/all.h",
                  "freshet/mpi.h"};
    if (has_originals)
        headers.merge(names_in(installation.include_directory(), "brook", {".h", ".hpp"}));
    const std::string banner = fmt::format(
        "{}its runtime's sources. To update it, run `freshet runtime` again.\n", banner_start);
    Joiner joiner(installation, headers);
    std::vector<GeneratedFile> files;
    for (const std::string& name : headers) files.push_back({name, banner + joiner.header(name)});

    const auto folder = [&](const char* name) {
        return names_in(installation.source_directory(), name, {".cpp"});
    };
    const Names support{"brook/brook.cpp", "brook/choose_device.cpp"};
    Names seen;
    std::string text = banner + "//\n" + licence_of(installation);
    for (const Names& names :
         {folder("core"), folder("collectives"), folder("cpu"), Names{"brook/runtime_names.cpp"}})
        text += joiner.sources(names, seen);
    for (const auto& [name, test] :
         {std::pair("opencl", "defined(FRESHET_OPENCL)"), std::pair("mpi", "defined(FRESHET_MPI)"),
          std::pair("cuda", "defined(FRESHET_CUDA) || defined(FRESHET_HIP)")}) {
        Names seen_here = seen;
        text += fmt::format("\n#if {}\n{}#endif\n", test, joiner.sources(folder(name), seen_here));
    }
    files.push_back({"freshet_runtime.cpp", text});

    // Apart, because Brook's global float4 would clash with CUDA's, and each dialect's with the
    // other's.
    const auto add_apart = [&](const std::string& name, const Names& sources) {
        Names own;
        files.push_back({name, banner + joiner.sources(sources, own)});
    };
    add_apart("freshet_brook.cpp", support);
    if (has_originals) {
        add_apart("freshet_brookgpu.cpp", {"brook/untyped_stream.cpp"});
        add_apart("freshet_brook_plus.cpp", {"brook/sticky_errors.cpp", "brook/typed_stream.cpp"});
    }
    return files;
}

} // namespace freshet::cli
