#include "explain/formats.h"
#include "page_text.h"

#include <boost/algorithm/string/replace.hpp>

namespace freshet::explain {

std::string as_html(const Explained& fused, const Explained& unfused) {
    // With no < in it, nothing that the user wrote can end the script element.
    const std::string data = boost::replace_all_copy(
        "{\"fused\": " + as_json(fused, true) + ", \"unfused\": " + as_json(unfused, true) + '}',
        "<", "\\u003c");
    std::string page(page_html);
    boost::replace_first(page, "/* page.css */", page_css);
    boost::replace_first(page, "/* page.js */", page_js);
    boost::replace_first(page, "/* data */", data);
    return page;
}

} // namespace freshet::explain
