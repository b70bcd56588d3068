// Compiled OpenCL programs, kept from run to run. Whatever goes wrong with it, the program is
// built.
#pragma once

#include <filesystem>
#include <string>

namespace freshet::opencl {

class BinaryCache {
public:
    BinaryCache();

    [[nodiscard]] bool is_off() const { return folder_.empty(); }
    /// `key` is all that decides the binary. Gives nothing if there is none, or it is damaged.
    [[nodiscard]] std::string load(const std::string& key) const;
    void store(const std::string& key, const std::string& binary) const;

private:
    void make_room() const;

    std::filesystem::path folder_;
};

} // namespace freshet::opencl
