#pragma once

#include "freshet/launch.h"

#include <map>
#include <set>
#include <vector>

namespace freshet {

/// Has a split kernel's driver run all but its last pass, and holds the streams that the last one
/// needs. It does nothing for any other kernel.
class SplitLaunch final : Passes {
public:
    /// Replaces `arguments` with the last pass's, except for `kept` at their end. Throws Failure.
    SplitLaunch(const Kernel& kernel, const Site& site, const Shape& shape,
                std::vector<Argument>& arguments, std::size_t kept = 0);

    [[nodiscard]] const Kernel& last() const { return *last_; }

    Argument given(std::size_t number) override;
    Argument old_value(std::size_t number) override;
    Argument extent(std::size_t number) override;
    Argument output(std::size_t number) override;
    Argument save(std::size_t number, const char* name, std::size_t element_size) override;
    Argument load(std::size_t number, const char* name) override;
    void release(Numbers numbers) override;
    void run(const Kernel& pass, Arguments arguments, Numbers read_later) override;
    void finish(const Kernel& pass, Arguments arguments) override;

private:
    [[nodiscard]] const UntypedStream& as_it_was(std::size_t number) const;
    [[nodiscard]] bool is_superseded(std::size_t output) const;

    const Kernel* last_;
    const Site* site_;
    const Shape* shape_;
    std::vector<Argument> given_;
    std::vector<Argument> last_arguments_;

    // By argument.
    std::vector<std::size_t> outputs_;               ///< of the next pass
    std::set<std::size_t> written_;                  ///< by the passes before it
    std::map<std::size_t, UntypedStream> copies_;    ///< of what an output has overwritten
    std::map<std::size_t, UntypedStream> discarded_; ///< stand-ins for outputs

    std::map<std::size_t, UntypedStream> saved_;
};

} // namespace freshet
