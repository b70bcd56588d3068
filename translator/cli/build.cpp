#include "cli/build.h"

#include "cli/depfile.h"
#include "cli/devices.h"
#include "cli/errors.h"
#include "cli/fingerprint.h"
#include "cli/flags.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <sstream>

namespace freshet::cli {
namespace {

fs::path directory_of(const fs::path& file) {
    return fs::canonical(fs::absolute(file).parent_path());
}

bool is_inside(const fs::path& file, const fs::path& directory) {
    return file.native().starts_with((directory / "").native());
}

/// The variable names a program, or holds a program and its first arguments.
Words compiler_from(const char* variable, const char* usual) {
    const std::string value = environment_variable(variable);
    if (!find_program(value).empty()) return {value};
    std::istringstream text(value);
    Words words(std::istream_iterator<std::string>(text), {});
    if (words.empty()) words.emplace_back(usual);
    if (find_program(words.front()).empty()) {
        give_up("cannot find the compiler '{}'; install it, or set {}", words.front(), variable);
    }
    return words;
}

std::string line_directive(const fs::path& file) {
    std::string name;
    for (const char c : file.native()) {
        const auto byte = static_cast<unsigned char>(c);
        const bool is_special = byte < ' ' || c == '"' || c == '\\' || c == '?';
        name += is_special ? fmt::format("\\{:03o}", byte) : std::string(1, c);
    }
    return fmt::format("#line 1 \"{}\"\n", name);
}

/// The operands of __has_include, which no depfile lists. Nothing, if a macro stands for one.
std::optional<std::set<fs::path>> headers_asked_for(std::string_view text) {
    constexpr std::string_view question = "__has_include";
    std::set<fs::path> names;
    for (std::size_t at = text.find(question); at != std::string_view::npos;
         at = text.find(question, at + 1)) {
        const std::size_t open = text.find_first_not_of("_next \t", at + question.size());
        if (open == std::string_view::npos || text[open] != '(') continue;
        const std::size_t start = text.find_first_not_of(" \t", open + 1);
        if (start == std::string_view::npos || (text[start] != '"' && text[start] != '<'))
            return {};
        names.emplace(text.substr(start + 1, text.find_first_of("\">\n", start + 1) - start - 1));
    }
    return names;
}

bool run_and_report(const std::vector<Job>& jobs) {
    const bool succeeded = run_jobs(jobs);
    for (const Job& job : jobs) fmt::print(stderr, "{}", try_read_file(job.log).value_or(""));
    return succeeded;
}

} // namespace

Build::Build(const Request& request, const std::vector<Translation>& translations,
             Installation installation, Targets targets)
    : installation_(std::move(installation)), targets_(targets), options_(request.options),
      is_library_(request.builds_library()) {
    for (fs::path& directory : options_.include_directories) {
        directory = fs::weakly_canonical(fs::absolute(directory));
    }
    for (std::size_t n = 0; n < translations.size(); ++n) {
        add_generated(request.brook_files[n], translations[n]);
    }
    for (const fs::path& input : request.host_files) add_host_file(input);
}

void Build::add_generated(const fs::path& input, const Translation& translation) {
    const fs::path& directory = brook_directories_.emplace_back(directory_of(input));
    for (const GeneratedFile& file : translation.files) {
        const fs::path source = directory / file.name;
        sources_[source] = file.text;
        if (file.name.ends_with(".cu")) {
            units_.push_back({Kind::cuda, source});
        } else if (file.name.ends_with(".hip")) {
            units_.push_back({Kind::hip, source});
        } else if (file.name.ends_with(".cpp")) {
            units_.push_back({file.name.ends_with(".cpu.cpp") ? Kind::kernel : Kind::host, source});
        }
    }
}

void Build::add_host_file(const fs::path& input) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    std::string text = read_file(input);
    if (text.starts_with(byte_order_mark)) text.erase(0, byte_order_mark.size());
    const fs::path source = directory_of(input) / input.filename();
    if (!sources_.emplace(source, line_directive(input) + text).second) {
        wrong_call("'{}' is already part of the program", input.string());
    }
    units_.push_back({language_of(input) == Language::c ? Kind::c : Kind::host, source});
}

fs::path Build::mirrored(const fs::path& source) const {
    return scratch_.path() / "sources" / source.relative_path();
}

Words Build::compiler(Kind kind) {
    if (kind == Kind::c) return compiler_from("CC", "cc");
    if (kind == Kind::hip) return compiler_from("HIPCXX", "hipcc");
    if (kind != Kind::cuda) return compiler_from("CXX", "c++");
    if (!fs::exists(nvcc_path())) give_up("the cuda target needs '{}'", nvcc_path().string());
    return {nvcc_path()};
}

/// The part of the command that does not depend on the scratch directory.
Words Build::command(const Unit& unit) const {
    Words words = compiler(unit.kind);
    if (is_library_) words.emplace_back(unit.kind == Kind::cuda ? "-Xcompiler=-fPIC" : "-fPIC");
    switch (unit.kind) {
    case Kind::hip: append(words, {"-std=c++17", "-O3", "-x", "hip"}); return words;
    case Kind::host: append(words, host_flags(installation_)); break;
    case Kind::c: append(words, {"-O2", "-I", installation_.include_directory()}); break;
    case Kind::kernel: append(words, kernel_flags(installation_, options_.fast_math)); break;
    case Kind::cuda:
        append(words, nvcc_flags(options_.fast_math, !devices_of("cuda").empty()));
        return words;
    }
    if (targets_.mpi && unit.kind != Kind::kernel) append(words, mpi_flags());
    for (const fs::path& directory : options_.include_directories) append(words, {"-I", directory});
    for (const std::string& define : options_.defines) words.push_back("-D" + define);
    return words;
}

Job Build::prepare_job(const Unit& unit, const fs::path& directory) const {
    make_directories(directory);
    Job job{command(unit), directory / "log", {}};
    if (unit.kind == Kind::cuda || unit.kind == Kind::hip) {
        // Their compilers hand arguments to a shell, so they see no name that the user chose.
        job.directory = directory;
        fs::create_directory_symlink(installation_.include_directory(), directory / "runtime");
        fs::create_directory_symlink(mirrored(unit.source.parent_path()), directory / "generated");
        write_file(directory / "kernels.cu", sources_.at(unit.source));
        append(job.command, {"-Iruntime", "-Igenerated", "-MD", "-MT", "unit", "-MF", "unit.d",
                             "-c", "kernels.cu", "-o", "unit.o"});
        return job;
    }
    // With -I, an executable called "vector" beside the source would hide <vector>.
    for (const fs::path& brook : brook_directories_) {
        append(job.command, {"-iquote", mirrored(brook)});
    }
    append(job.command, {"-iquote", unit.source.parent_path()});
    append(job.command, {"-MD", "-MT", "unit", "-MF", directory / "unit.d"});
    append(job.command, {"-c", mirrored(unit.source), "-o", directory / "unit.o"});
    return job;
}

std::string Build::recipe() const {
    std::string recipe;
    const auto add = [&](const std::string& part) {
        recipe += fmt::format("{}:{}", part.size(), part);
    };
    for (const auto& [source, text] : sources_) {
        add(source);
        add(text);
    }
    std::set<Words> compilers;
    for (const Unit& unit : units_) {
        add(unit.source);
        std::ranges::for_each(command(unit), add);
        compilers.insert(compiler(unit.kind));
    }
    for (const Words& words : compilers) add(compiler_fingerprint(words, scratch_.path()));
    std::ranges::for_each(link_flags(installation_, targets_), add);
    add(machine_fingerprint(targets_));
    return recipe;
}

fs::path Build::make() {
    for (const auto& [source, text] : sources_) {
        make_directories(mirrored(source.parent_path()));
        write_file(mirrored(source), text);
    }
    std::vector<Job> jobs;
    Job link{compiler(Kind::host), scratch_.path() / "log", {}};
    for (const Unit& unit : units_) {
        const fs::path directory = scratch_.path() / std::to_string(jobs.size());
        jobs.push_back(prepare_job(unit, directory));
        link.command.push_back(directory / "unit.o");
    }
    const bool compiled = run_and_report(jobs);
    for (const Job& job : jobs) note_files_read(job);
    refuse_stale_headers();
    if (!compiled) give_up("the program did not compile");

    fs::path executable = scratch_.path() / "program";
    if (is_library_) append(link.command, {"-shared", "-Wl,--no-undefined"});
    append(link.command, link_flags(installation_, targets_));
    append(link.command, {"-o", executable});
    if (!run_and_report({link})) give_up("the program did not link");
    for (const fs::path& library : installation_.libraries(targets_)) files_read_.insert(library);
    return executable;
}

void Build::note_files_read(const Job& job) {
    const std::optional<std::string> rule = try_read_file(job.log.parent_path() / "unit.d");
    if (!rule) knows_all_files_read_ = false;
    for (const fs::path& name : parse_depfile(rule.value_or(""))) {
        fs::path file = fs::absolute(job.directory / name);
        // nvcc reaches the runtime's headers through a link.
        if (is_inside(file, scratch_.path())) file = fs::weakly_canonical(file);
        if (!is_inside(file, scratch_.path())) files_read_.insert(file);
    }
}

/// One of the user's headers still finds an older X.br.h that lies beside it.
void Build::refuse_stale_headers() const {
    for (const auto& [source, text] : sources_) {
        if (source.extension() != ".h") continue;
        for (const fs::path& file : files_read_) {
            if (file.filename() == source.filename() && try_read_file(file) != text) {
                give_up("'{}' is out of date; translate it again, or delete it", file.string());
            }
        }
    }
}

std::optional<Dependencies> Build::dependencies() const {
    if (!knows_all_files_read_) return std::nullopt;
    std::set<fs::path> searched(options_.include_directories.begin(),
                                options_.include_directories.end());
    for (const Unit& unit : units_) searched.insert(unit.source.parent_path());

    Dependencies dependencies = files_read_;
    const auto add_those_asked_for = [&](const fs::path& file, std::string_view text) {
        const auto names = headers_asked_for(text);
        for (const fs::path& name : names.value_or(std::set<fs::path>())) {
            for (const fs::path& directory : searched) dependencies.insert(directory / name);
            dependencies.insert(
                {file.parent_path() / name, "/usr/include" / name, "/usr/local/include" / name});
        }
        return names.has_value();
    };
    for (const auto& [source, text] : sources_) {
        if (!add_those_asked_for(source, text)) return std::nullopt;
    }
    const fs::file_time_type now = fs::file_time_type::clock::now();
    for (const fs::path& file : files_read_) {
        std::error_code missing;
        const fs::file_time_type changed = fs::last_write_time(file, missing);
        if (missing || (started_ < changed && changed <= now)) return std::nullopt;
        const bool is_users = !is_inside(file, "/usr") && file.extension() != ".a";
        if (is_users && !add_those_asked_for(file, read_file(file))) return std::nullopt;
        for (const fs::path& found_in : searched) {
            if (!is_inside(file, found_in)) continue;
            for (const fs::path& directory : searched) {
                dependencies.insert(directory / file.lexically_relative(found_in));
            }
        }
    }
    return dependencies;
}

} // namespace freshet::cli
