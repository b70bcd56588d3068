// Host code is any C++, where an operator or a conversion can do anything. So Freshet moves a
// kernel past an expression only if it is sure of the type of every part. The forms are few:
// numbers, their arrays and C's operators; members of classes that the file defines; and streams,
// their domains and their extents. Whatever is not on this list may run the user's code.
#pragma once

#include "frontend/host/scopes.h"

namespace freshet::host {

struct Plain {
    Form form = {Form::Kind::number};
    bool names_stream = false;
    bool takes_domain = false;
    int rank_measured = 0; ///< as in Argument
};

/// Nothing, unless the expression is on the list. An object is on it only as a whole expression.
std::optional<Plain> read_plain(const Tokens& tokens, Span span, const Scopes& scopes);

Form form_of(const ir::Type& type);

/// Whether C's <math.h> has a function of this name.
bool is_math_function(std::string_view name);

} // namespace freshet::host
