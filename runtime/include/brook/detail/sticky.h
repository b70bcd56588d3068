// Brook+ throws nothing. An error sticks to the streams that the operation would have written.
#pragma once

#include "brook/ErrorCodes.h"
#include "freshet/launch.h"

#include <array>
#include <exception>
#include <string>
#include <utility>
#include <vector>

namespace freshet::brook_support {

/// The errors of a stream, its copies and its domains.
class Errors {
public:
    Errors();

    /// An error that nobody takes is printed when the last stream that has it goes.
    void add(brook::BRerror code, const char* text) const;
    void inherit(const Errors& input) const;

    [[nodiscard]] bool are_pending() const;
    /// The first since the last call.
    [[nodiscard]] brook::BRerror take() const;
    /// Valid until the next call.
    [[nodiscard]] const char* log() const;

    template <typename Work>
    void attempt(brook::BRerror code, const Work& work) const noexcept {
        try {
            work();
        } catch (const std::exception& error) {
            add(code, error.what());
        }
    }

private:
    struct State;
    std::shared_ptr<State> state_;
};

/// What every brook::Stream<T> has.
class HasErrors {
public:
    [[nodiscard]] const Errors& errors() const { return errors_; }

private:
    Errors errors_;
};

inline const Errors* errors_of(const HasErrors* stream) { return &stream->errors(); }
inline const Errors* errors_of(const volatile void* /*other*/) { return nullptr; }

/// What went wrong while a fused launcher made its calls one by one.
class Failures : public std::exception {
public:
    template <typename Work>
    void attempt(std::size_t call, const Work& work) {
        try {
            work();
        } catch (const std::exception& error) {
            texts.emplace_back(call, error.what());
        }
    }
    /// Throws itself, unless there are none.
    void raise() const;
    [[nodiscard]] const char* what() const noexcept override { return "a call has failed"; }

    std::vector<std::pair<std::size_t, std::string>> texts;
};

/// One of a fused launcher's calls. A stream is named by the position of its argument, or by a
/// larger number if it has none.
struct Flow {
    struct Positions {
        const std::size_t* first;
        const std::size_t* last;

        [[nodiscard]] const std::size_t* begin() const { return first; }
        [[nodiscard]] const std::size_t* end() const { return last; }
    };

    Positions taken;
    Positions written;
};

/// As the calls would, one after another. `arguments` has a null for each that is no stream, and
/// `failure` is null if there was none.
void pass_through_calls(std::initializer_list<const Errors*> arguments,
                        std::initializer_list<Flow> calls, const std::exception* failure);

namespace fused_calls {

template <std::size_t... Positions>
struct Streams {
    static constexpr std::array<std::size_t, sizeof...(Positions)> all{Positions...};
    static Flow::Positions positions() { return {all.data(), all.data() + all.size()}; }
};

template <typename Taken, typename Written>
struct Call {
    static Flow flow() { return {Taken::positions(), Written::positions()}; }
};

[[noreturn]] void fail_for_domain();

/// Only a call that goes through its kernel's object can keep to an execution domain.
template <typename... Objects>
void refuse_domains(Objects&... objects) {
    if ((int{objects.drop_domain()} + ...) > 0) fail_for_domain();
}

/// Calls a native launcher, and passes errors on as the calls that it stands for would.
template <auto Launcher, typename... Calls>
struct Fused {
    void (*check)() = nullptr;

    template <typename... Values>
    void operator()(Values&&... values) const noexcept {
        const std::initializer_list<const Errors*> errors{errors_of(std::addressof(values))...};
        try {
            if (check) check();
            Launcher(values...);
            pass_through_calls(errors, {Calls::flow()...}, nullptr);
        } catch (const std::exception& error) {
            pass_through_calls(errors, {Calls::flow()...}, &error);
        }
    }
};

} // namespace fused_calls

template <typename... Parameters>
constexpr std::size_t parameter_count(void (* /*function*/)(Parameters...)) {
    return sizeof...(Parameters);
}

template <std::size_t... Positions>
fused_calls::Streams<Positions...> streams_at(std::index_sequence<Positions...> /*all*/);

/// For a launcher that is one call, and writes its parameters at the positions `Outputs`.
template <auto Launcher, std::size_t... Outputs>
struct Sticky {
    template <typename... Values>
    void operator()(Values&&... values) const noexcept {
        using All = decltype(brook_support::streams_at(std::index_sequence_for<Values...>()));
        using Only = fused_calls::Call<All, fused_calls::Streams<Outputs...>>;
        if constexpr (sizeof...(Values) < parameter_count(Launcher)) {
            fused_calls::Fused<Launcher, Only>{}(values..., Site{});
        } else {
            fused_calls::Fused<Launcher, Only>{}(values...);
        }
    }
};

} // namespace freshet::brook_support
