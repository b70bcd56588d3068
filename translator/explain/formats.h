// Each has a file of its name.
#pragma once

#include "emit/listing.h"
#include "explain/report.h"

namespace freshet::explain {

struct Explained {
    Sources sources;
    Report report;
    /// The kernel files, by name.
    std::vector<std::pair<std::string, emit::Listing>> listings;
};

std::string as_text(const Report& report, const Sources& sources);
std::string as_json(const Explained& explained, bool has_texts = false);
std::string as_dot(const Report& report);
std::string as_html(const Explained& fused, const Explained& unfused);

} // namespace freshet::explain
