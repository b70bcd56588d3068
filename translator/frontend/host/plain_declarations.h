// Reads C++ declarations of anything but streams, as far as their tokens tell.
#pragma once

#include "frontend/host/scopes.h"

namespace freshet::host {

struct PlainDeclaration {
    struct Name {
        std::size_t token;
        Symbol symbol;
    };
    std::vector<Name> names;
    bool is_const = false;
    bool has_brook_type = false;
    bool has_record = false;
};

/// Empty unless `span` looks like one. `float x(3)` is a function unless `is_local`.
/// `record` is the struct that it defines.
PlainDeclaration plain_declaration(const Tokens& tokens, Span span, const Scopes& scopes,
                                   bool is_local, std::optional<ir::Type> record);

/// What `using name = TYPE;` declares.
Symbol alias_of(const Tokens& tokens, Span type, const Scopes& scopes);

/// The type that holds the values of the enum whose keyword is at `key`, if Freshet can tell.
std::optional<ir::Type> enumeration_type(const Tokens& tokens, std::size_t key,
                                         const Scopes& scopes);

/// The names that a skipped branch declares as references, or as anything but numbers.
std::set<std::string> declared_otherwise(const Preprocessed& input);

} // namespace freshet::host
