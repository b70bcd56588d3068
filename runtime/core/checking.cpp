#include "core/checking.h"

#include "core/check_records.h"
#include "core/failure.h"
#include "core/layer.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

namespace freshet {
namespace {

using CheckKind = Check::Kind;

constexpr std::size_t log_words = std::size_t{1} << 22U;
constexpr std::size_t longest_record = 256;
constexpr int reports_per_site = 3;

std::atomic<bool> watches_streams{false};

struct CheckedSweep {
    Site site;
    Shape shape;
    Shape destination;
    int repeated_launches = 0;
    std::string* printed = nullptr;
};

CheckedSweep& checked_sweep() {
    thread_local CheckedSweep own;
    return own;
}

struct Reported {
    std::mutex mutex;
    std::map<std::string, int> counts; ///< by place and code
    bool has_nan = false;
};

Reported& reported() {
    static auto* const instance = new Reported;
    return *instance;
}

void warn(const std::string& who, const char* operation, const Site& site, const std::string& text,
          const std::string& code) {
    if (!checked_sweep().printed && !speaks_for_all()) return;
    const std::lock_guard lock(reported().mutex);
    const int earlier = reported().counts[message("", operation, site, code)]++;
    if (earlier > reports_per_site) return;
    const std::string line =
        earlier < reports_per_site
            ? message("warning", who.c_str(), site, text + " [" + code + ']')
            : message("note", operation, site, "there are more like that, which are not shown");
    std::fflush(stdout);
    std::fprintf(stderr, "%s\n", line.c_str());
}

std::string element_of(const Record& record) {
    std::vector<Index> coordinates(record.element.rbegin(), record.element.rend());
    coordinates.resize(std::max(checked_sweep().shape.rank(), 1));
    return describe_position(coordinates);
}

std::string who_made(const Record& record) {
    return record.check->kernel + (record.element[0] < 0 ? "" : ", element " + element_of(record));
}

void warn_of(const Record& record, std::string text, const char* code) {
    const Check& check = *record.check;
    const Site& call = checked_sweep().site;
    if (check.site.file && call.file) text += "; called on line " + std::to_string(call.line);
    warn(who_made(record), check.kernel, check.site.file ? check.site : call, text, code);
}

std::string quoted_subject(const Record& record) {
    return '\'' + std::string(record.check->subject) + '\'';
}

std::string index_outside(const Record& record) {
    const auto axis = static_cast<Index>(record.bits[1]);
    return "the " + (axis < 0 ? "" : "xyzw"[axis] + std::string(" ")) + "index " + record.value(0) +
           " into " + quoted_subject(record) + " is outside 0 to " +
           std::to_string(static_cast<Index>(record.bits[2]) - 1);
}

/// Finds where elements of one launch write to the same place.
class Writes {
public:
    void add(const Record& record) {
        const std::vector<Index> place(record.bits.begin(), record.bits.end());
        const CheckKind kind = record.check->kind;
        const Shape& destination = checked_sweep().destination;
        for (std::size_t axis = 0; kind != CheckKind::scatter_write && axis < place.size();
             ++axis) {
            if (place[axis] >= 0 && place[axis] < destination.extent().*axes.at(axis)) continue;
            return warn_of(record,
                           "the index " + describe_position(place) +
                               " is outside the destination " + describe(destination) +
                               ", and was skipped",
                           "scatter-outside");
        }
        if (kind == CheckKind::combined) return;
        const Record* first =
            writers_.try_emplace({record.check->subject, place}, &record).first->second;
        if (first->element == record.element) return;
        warn_of(record,
                "it writes " +
                    (kind == CheckKind::placed ? "the destination" : quoted_subject(record)) +
                    " at " + describe_position(place) + ", and so does element " +
                    element_of(*first),
                "scatter-collision");
    }

private:
    std::map<std::pair<std::string, std::vector<Index>>, const Record*> writers_;
};

bool is_first_nan() {
    const std::lock_guard lock(reported().mutex);
    return !std::exchange(reported().has_nan, true);
}

void deliver_record(const Record& record, Writes& writes) {
    const Check& check = *record.check;
    switch (check.kind) {
    case CheckKind::gather:
        return warn_of(record, index_outside(record) + ", and was clamped", "gather-clamped");
    case CheckKind::scatter_outside:
        return warn_of(record, index_outside(record) + ", and was skipped", "scatter-outside");
    case CheckKind::unassigned:
        return warn_of(record,
                       quoted_subject(record) +
                           " was left unassigned, wholly or in part, and keeps its old value",
                       "output-unassigned");
    case CheckKind::division:
        return warn_of(record, record.value(0) + " is divided by 0, which gives 0",
                       "division-by-zero");
    case CheckKind::not_a_number:
        if (!is_first_nan()) return;
        return warn_of(record,
                       (*check.subject != '\0' ? quoted_subject(record) : "the result") +
                           " is NaN, the program's first",
                       "first-nan");
    case CheckKind::assertion:
        throw Error(message("error", who_made(record).c_str(), check.site, "the assertion failed"));
    case CheckKind::print:
        if (checked_sweep().printed) *checked_sweep().printed += record.formatted();
        if (!checked_sweep().printed) std::fputs(record.formatted().c_str(), stdout);
        return;
    default: return writes.add(record);
    }
}

std::size_t count_checks(const Check* checks) {
    std::size_t count = 0;
    while (checks[count].kind != CheckKind::end) ++count;
    return count;
}

/// By element, and for each in the order that they were made.
std::vector<Record> records_in(const std::vector<std::uint32_t>& words, std::size_t start,
                               std::size_t end, const Check* checks) {
    std::vector<Record> records;
    for (std::size_t at = start; at < end;) {
        Record record{&checks[words[at++]], {}, {}};
        for (std::size_t axis = axes.size(); axis-- > 0;)
            record.element.at(axis) = static_cast<std::int32_t>(words[at++]);
        for (const char* type = record.check->types; *type != '\0'; ++type, at += 2)
            record.bits.push_back(words[at] | std::uint64_t{words[at + 1]} << 32U);
        records.push_back(std::move(record));
    }
    std::stable_sort(records.begin(), records.end(),
                     [](const Record& a, const Record& b) { return a.element < b.element; });
    return records;
}

void note_what_was_left_out(const std::vector<std::uint32_t>& words,
                            const std::vector<Record>& records, const Check* checks) {
    std::map<const Check*, std::uint32_t> kept;
    for (const Record& record : records) ++kept[record.check];
    for (const Check* check = checks; check->kind != CheckKind::end; ++check) {
        const std::uint32_t made = words[1 + (check - checks)];
        const bool prints = check->kind == CheckKind::print;
        const bool writes =
            check->kind >= CheckKind::scatter_write && check->kind <= CheckKind::combined;
        if (made == kept[check] || (!prints && !writes && kept[check] > 0)) continue;
        warn(check->kernel, check->kernel, check->site.file ? check->site : checked_sweep().site,
             "only " + std::to_string(kept[check]) + " of " + std::to_string(made) +
                 (prints ? " lines were printed" : " records were checked") +
                 "; try a smaller stream",
             "log-full");
    }
}

} // namespace

void watch_unwritten_streams() { watches_streams = true; }

void note_read(const char* operation, const Site& site, const char* name,
               const UntypedStream& stream) {
    if (!watches_streams || stream.shape().count() == 0 || !stream.storage()->is_unwritten())
        return;
    warn(operation, operation, site,
         "it reads " + std::string(name) +
             ", which was never written, so every element is 0; is a streamRead missing?",
         "never-written");
}

void begin_checked_sweep(const Site& site, const Shape& shape) {
    checked_sweep().site = site;
    checked_sweep().shape = shape;
}

void note_resize(const char* operation, const Argument& input) {
    const Shape& from = input.stream().shape();
    const Shape& to = checked_sweep().shape;
    const auto is_uneven = [&](auto axis) {
        const auto [less, more] = std::minmax(from.extent().*axis, to.extent().*axis);
        return less > 0 && more % less != 0;
    };
    if (std::none_of(axes.begin(), axes.end(), is_uneven)) return;
    warn(operation, operation, checked_sweep().site,
         "the stream for '" + std::string(input.name()) + "' is resized from " + describe(from) +
             " to " + describe(to) +
             ", so some elements are read more often than others; is a shape wrong?",
         "uneven-resize");
}

void note_destination(const Shape& shape) { checked_sweep().destination = shape; }

RepeatedLaunch::RepeatedLaunch() { ++checked_sweep().repeated_launches; }
RepeatedLaunch::~RepeatedLaunch() { --checked_sweep().repeated_launches; }

bool is_checked_build() { return watches_streams; }

OwnReports::OwnReports(std::string& printed) { checked_sweep().printed = &printed; }
OwnReports::~OwnReports() { checked_sweep().printed = nullptr; }

BufferPtr empty_log(Device& device, const Check* checks) {
    BufferPtr log =
        make_buffer(device, Shape(log_words + longest_record), sizeof(std::uint32_t), "the log");
    device.clear(log->handle(), (1 + count_checks(checks)) * sizeof(std::uint32_t));
    return log;
}

void read_log(const Buffer& log, const Check* checks) {
    if (checked_sweep().repeated_launches > 0) return;
    std::vector<std::uint32_t> words;
    const auto download = [&](std::size_t count) {
        words.resize(count);
        log.device().download(log.handle(), 0, count * sizeof words[0], words.data());
    };
    download(1);
    if (words[0] == 0) return;
    const std::size_t start = 1 + count_checks(checks);
    const std::size_t end = start + words[0];
    download(std::min(end, log_words + longest_record));
    const std::vector<Record> records = records_in(words, start, std::min(end, log_words), checks);

    Writes writes;
    // A task may work out an element more than once.
    std::set<std::tuple<const Check*, std::array<Index, 4>, std::vector<std::uint64_t>>> seen;
    for (const Record& record : records) {
        if (record.check->kind == CheckKind::print ||
            seen.emplace(record.check, record.element, record.bits).second)
            deliver_record(record, writes);
    }
    note_what_was_left_out(words, records, checks);
}

} // namespace freshet
