// From translations and the user's C and C++ files to an executable.
#pragma once

#include "cli/cache.h"
#include "cli/files.h"
#include "cli/installation.h"
#include "cli/process.h"
#include "pipeline.h"

#include <map>

namespace freshet::cli {

/// Works in a scratch directory that mirrors the user's. Generated files lie where their .br file
/// would, among copies of the C and C++ files, so "X.br.h" is the new header even if an older one
/// lies beside the originals.
class Build {
public:
    Build(const Request& request, const std::vector<Translation>& translations,
          Installation installation, Targets targets);

    /// All that decides the executable, apart from dependencies().
    [[nodiscard]] std::string recipe() const;

    /// Copies what the compilers say to standard error. The executable lasts as long as this.
    fs::path make();

    /// After make(): the headers and libraries outside the scratch directory.
    [[nodiscard]] const std::set<fs::path>& files_read() const { return files_read_; }
    /// After make(): those, and the names under which a new header would hide one of them or
    /// answer __has_include. Nothing if they are not all known, or one was changed during the
    /// build.
    [[nodiscard]] std::optional<Dependencies> dependencies() const;

private:
    enum class Kind : std::uint8_t { host, c, kernel, cuda, hip };
    struct Unit {
        Kind kind;
        fs::path source; ///< where it would be among the user's files
    };

    void add_generated(const fs::path& input, const Translation& translation);
    void add_host_file(const fs::path& input);

    [[nodiscard]] fs::path mirrored(const fs::path& source) const;
    static Words compiler(Kind kind);
    [[nodiscard]] Words command(const Unit& unit) const;
    [[nodiscard]] Job prepare_job(const Unit& unit, const fs::path& directory) const;
    void note_files_read(const Job& job);
    void refuse_stale_headers() const;

    ScratchDirectory scratch_{fs::temp_directory_path()};
    fs::file_time_type started_ = fs::last_write_time(scratch_.path());
    Installation installation_;
    Targets targets_;
    Options options_;
    bool is_library_;
    std::vector<fs::path> brook_directories_;
    std::map<fs::path, std::string> sources_;
    std::vector<Unit> units_;
    std::set<fs::path> files_read_;
    bool knows_all_files_read_ = true;
};

} // namespace freshet::cli
