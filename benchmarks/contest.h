// One workload at one size, and all who take part in it.
#pragma once

#include "timing.h"

#include <cstdint>
#include <cstring>
#include <optional>
#include <string>

namespace benchmark {

/// Every element has 32 bits, so inputs and results of all types are held as those.
using Word = std::uint32_t;
using Words = std::vector<Word>;

inline Words words_of(const void* from, std::size_t count) {
    Words words(count);
    std::memcpy(words.data(), from, count * sizeof(Word));
    return words;
}

/// Holds its own copy of the inputs, where the contender computes.
struct Trial {
    PreparedWork work;
    std::function<Words()> result; ///< of the latest run. Empty for one that only moves bytes
};

struct Contender {
    std::string name;
    /// Whose time its own is divided by.
    std::string baseline;
    /// Gives nothing if it lacks the operation. Empty for a peer that this build lacks.
    std::function<std::optional<Trial>()> set_up;
};

struct Contest {
    std::string description;
    std::vector<Contender> contenders;
    /// What is wrong with a result, if anything.
    std::function<std::string(const Words&)> fault_in;
};

enum class Size : std::uint8_t {
    large, ///< far larger than the caches, unless arithmetic is the limit
    odd,   ///< about the same, but no multiple of a vector
    small, ///< odd too, and resident in the cache
};

/// Names that freshet::use_device takes.
using Devices = std::vector<std::string>;

struct Row {
    std::string name;
    std::function<Contest(Size, const Devices&)> make;
    bool has_sizes = false;   ///< other than the large one
    bool is_headline = false; ///< one of the eight that count in the README's figure
};

std::vector<Row> workload_rows();
std::vector<Row> collective_rows();
Row launch_row();

constexpr const char* hand_tuned = "hand-tuned C++";
inline bool is_cuda(const std::string& device) { return device.starts_with("cuda"); }
/// As the device's own interface numbers it.
int number_of(const std::string& device);
std::string description_of(const std::string& device);
/// Makes the device current for each step of a trial, and waits for it after each.
Trial on_device(const std::string& device, const std::function<Trial()>& set_up);

} // namespace benchmark
