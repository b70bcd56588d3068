// The log is of 32-bit words: how many the records take, a count for each site, and the records.
// A record is a site, an element's x, y, z and w, and two words for each value.
#include "ir/checks/checks.h"
#include "ir/indexing.h"
#include "ir/walk.h"

namespace freshet::ir {
namespace {

using Kind = CheckSite::Kind;

const Type word{Scalar::u32};
// As in the runtime, whose buffer has room for one more record.
constexpr int log_words = 1 << 22;

bool is_report(const Expr& e) { return e->as<Intrinsic>() && e->as<Intrinsic>()->name == "report"; }

Value most_records(Module& module, const Value& site) {
    Value most = 256;
    for (int number = 0; number < std::ssize(module.check_sites); ++number) {
        const Kind kind = module.check_sites[number].kind;
        const bool records_all = kind >= Kind::scatter_write && kind <= Kind::combined;
        if (records_all || kind == Kind::print)
            most = choose(equal(site, number), records_all ? 1 << 16 : 1 << 12, most);
    }
    return convert(most, Scalar::u32);
}

Expr write_record(Module& module, const Var& log, const Expr& report) {
    std::string name = ".report";
    for (const Expr& operand : report->operands) name += ' ' + name_of(operand->type);
    std::vector<Expr> arguments = report->operands;
    arguments.push_back(use(log));
    if (const Function* known = module.find(name)) return call(*known, arguments);

    Function helper{name, Function::Kind::helper};
    std::vector<Value> p;
    for (const Expr& operand : report->operands) {
        const char* wish = p.empty() ? "site" : p.size() == 1 ? "element" : "value";
        p.emplace_back(
            helper.parameters.emplace_back(Parameter{variable(wish, operand->type)}).variable);
    }
    const Value words =
        helper.parameters.emplace_back(Parameter{buffer("reports", word, false)}).variable;
    const auto take = [&](const Value& counter, int amount) {
        return make(Intrinsic{"atomic_add"}, word, {words[counter], number(amount, word)});
    };
    const auto leave = [](Writer& then) { then.add({Return{}}); };
    Writer out(helper.body);
    out.when(at_least(take(p[0] + 1, 1), most_records(module, p[0])), leave);
    const int sites = static_cast<int>(module.check_sites.size());
    const Value start = out.let("start", take(0, 1 + 2 * static_cast<int>(p.size())) + (1 + sites));
    out.when(at_least(start, log_words), leave);
    int next = 0;
    const auto put = [&](const Value& value) {
        out.assign(words[start + next++], convert(value, Scalar::u32));
    };
    put(p[0]);
    for (int axis = 0; axis < 4; ++axis) put(p[1].axis(axis));
    for (const Value& value : std::span(p).subspan(2)) {
        const Value bits = out.let("bits", convert(bits_of(value), Scalar::u64));
        put(bits);
        put(arithmetic(Operator::shift_right, bits, 32));
    }
    return call(module.add(std::move(helper)), arguments);
}

class Reporters {
public:
    explicit Reporters(const Module& module) : module_(&module) {}

    bool has(const std::string& function) {
        if (const auto known = known_.find(function); known != known_.end()) return known->second;
        bool reports = false;
        for_each_expression((*module_)[function].body, [&](const Expr& e) {
            reports = reports || is_report(e) || (e->as<Call>() && has(e->as<Call>()->function));
        });
        return known_[function] = reports;
    }

private:
    const Module* module_;
    std::map<std::string, bool> known_;
};

} // namespace

Expr add_site(Module& module, CheckSite site, const std::vector<Type>& values) {
    for (const Type& type : values) {
        const char real = type.scalar == Scalar::f32 ? 'f' : 'd';
        site.types += type.is_real() ? real : type.is_unsigned() ? 'u' : 'i';
    }
    module.check_sites.push_back(std::move(site));
    return number(std::ssize(module.check_sites) - 1, int_type);
}

Statement report(const Expr& site, const Expr& element, const std::vector<Expr>& values) {
    std::vector<Expr> operands{site, element};
    operands.insert(operands.end(), values.begin(), values.end());
    return {Evaluate{make(Intrinsic{"report"}, {}, std::move(operands))}};
}

Expr no_element() {
    return point([](int /*axis*/) { return -1; });
}

void add_log(Module& module) {
    Reporters reporters(module);
    std::vector<Function*> changed;
    module.for_each_function([&](Function& function) {
        if (reporters.has(function.name) || function.kind == Function::Kind::entry)
            changed.push_back(&function);
    });
    for (Function* function : changed) {
        const Var log = buffer("reports", word, false);
        function->parameters.push_back({log});
        rewrite(function->body, [&](const Expr& e) {
            if (is_report(e)) return write_record(module, log, e);
            if (!e->as<Call>() || !reporters.has(e->as<Call>()->function)) return e;
            std::vector<Expr> arguments = e->operands;
            arguments.push_back(use(log));
            return make(e->form, e->type, std::move(arguments));
        });
        // Lanes that share a counter are not independent.
        for_each_block(function->body, [](Block& block) {
            for (Statement& statement : block) {
                auto* loop = statement.as<Loop>();
                if (loop && loop->kind == Loop::Kind::simd) loop->kind = Loop::Kind::test_first;
            }
        });
    }
}

} // namespace freshet::ir
