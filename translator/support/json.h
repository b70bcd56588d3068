#pragma once

#include <nlohmann/json.hpp>

namespace freshet {

using Json = nlohmann::ordered_json;

/// Bytes that are not UTF-8, as in a file saved as Latin-1, become U+FFFD.
inline std::string json_text(const Json& value, int indentation = -1) {
    return value.dump(indentation, ' ', false, Json::error_handler_t::replace);
}

} // namespace freshet
