// What the names in host code mean, as far as the outline can tell.
#pragma once

#include "frontend/host/tokens.h"

#include <bitset>

namespace freshet::host {

/// As much of a C++ type as tells whether using a value can run the user's code.
struct Form {
    enum class Kind : std::uint8_t { unknown, number, enumeration, vector, object, stream };

    Kind kind = Kind::unknown;
    int depth = 0;             ///< of the arrays, pointers and containers around it
    bool is_contained = false; ///< one of those is a std::vector or a std::array
    std::size_t owner = 0;     ///< the brace that opens its class, or a namespace. 0 if none does

    [[nodiscard]] bool is(Kind wanted) const { return kind == wanted && depth == 0; }
};

struct Symbol {
    enum class Kind : std::uint8_t {
        stream,
        variable,
        array,
        function,
        kernel,
        type,
        space,
        other
    };

    Kind kind = Kind::other;
    int stream = none;
    std::optional<ir::Type> type = {};   ///< that a type stands for; if it is one of Brook's
    std::optional<ir::Type> record = {}; ///< or if it is a struct at file scope
    /// For a function or a kernel: the numbers of parameters of the host functions of this name
    /// that may take streams.
    std::bitset<64> rivals = {};
    std::optional<ir::Type> holds = {}; ///< if a variable
    std::optional<int> value = {};      ///< if a constant
    Form form = {};                     ///< of a variable, or of what a type declares
    bool is_reference = false;
    bool is_volatile = false;
    bool is_parameter = false;
    bool refers_to_parameter = false; ///< that was passed by value
    std::size_t token = 0;            ///< that declares it
    std::string key = {};             ///< if it is declared at file scope
};

class Scopes {
public:
    void open(Span span) { open_.push_back({span, {}}); }
    void close();
    [[nodiscard]] Span innermost() const { return open_.back().span; }
    [[nodiscard]] std::size_t depth() const { return open_.size(); }

    // A class or a namespace is known by the token that first opens it: a brace, or the :: in a::b.

    void open_namespace(const std::string& name, std::size_t brace, Span inside);
    /// Its names stay within reach of find(), since an unseen using directive may say so.
    void close_namespace();
    /// The open namespaces, as in a::b::.
    [[nodiscard]] std::string path() const;
    void close_class(const std::string& name, std::size_t brace, std::vector<std::size_t> bases);
    /// The class or namespace that the word names. 0 if there is none.
    [[nodiscard]] std::size_t owner_named(const std::string& word) const;
    /// Makes its members visible until the innermost scope closes. With 0, they are unknown.
    void enter(std::size_t owner);
    /// As a using directive does.
    void nominate(std::size_t space);

    void declare(const std::string& name, Symbol symbol);
    /// Its best guess, which is good enough to find streams and kernels by.
    [[nodiscard]] const Symbol* find(const std::string& name) const;
    /// What C++ would find among the declarations so far.
    [[nodiscard]] const Symbol* find_visible(const std::string& name) const;
    /// The same, unless a member of a class that Freshet has not seen may hide it.
    [[nodiscard]] const Symbol* find_surely(const std::string& name) const;
    /// Of the innermost scope, or of an earlier part of its namespace.
    [[nodiscard]] const Symbol* find_own(const std::string& name) const;
    /// Of a name that may be qualified, with spaces between its tokens.
    [[nodiscard]] const Symbol* find_qualified(const std::string& words) const;
    /// With `owner` 0, of the global namespace.
    [[nodiscard]] const Symbol* member(std::size_t owner, const std::string& name) const;
    /// Of the class whose function this is.
    [[nodiscard]] const Symbol* own_member(const std::string& name) const;
    [[nodiscard]] bool is(const std::string& name, Symbol::Kind kind) const;
    /// The Brook type that the words name, directly or through a typedef.
    [[nodiscard]] std::optional<ir::Type> type_named(const std::string& words) const;

    /// The names that are declared from now on are members of the class that is being read.
    void mark_as_class() { open_.back().is_class = true; }

private:
    struct Scope {
        Span span;
        std::vector<std::string> names;
        bool is_class = false;
    };
    struct Meaning {
        std::size_t depth;
        Symbol symbol;
    };
    struct Owner {
        std::map<std::string, Symbol> members;
        std::vector<std::size_t> bases; ///< or the namespaces that it nominates
        bool is_class = false;
    };
    struct Entry {
        std::size_t depth;
        std::size_t owner;
    };
    struct Space {
        std::string name;
        std::size_t brace;
        std::size_t depth;
    };

    [[nodiscard]] std::vector<std::size_t> with_bases(std::size_t owner) const;
    /// And the depth at which it was found.
    [[nodiscard]] std::pair<const Symbol*, std::size_t> look_up(const std::string& name) const;

    std::vector<Scope> open_;
    std::map<std::string, std::vector<Meaning>> meanings_;
    std::map<std::size_t, Owner> owners_;
    std::map<std::string, std::size_t> classes_; ///< the latest of each name, wherever it is
    std::vector<Entry> entered_;
    std::vector<Space> spaces_;
    std::map<std::string, Symbol> in_namespaces_;
};

} // namespace freshet::host
