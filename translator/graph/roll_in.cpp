// A recomputed stream t becomes a function t_at of a position. Its readers call that, after
// applying t's own border rule, so every stage gives what it would have given from memory.
#include "graph/roll_in.h"

#include "ir/indexing.h"
#include "ir/walk.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace freshet::graph {
namespace {

using ir::Expr;
using ir::Role;
using ir::Var;

/// A function, and the operands that it takes after its own parameters.
struct Callee {
    std::string name;
    std::vector<Operand> needs;
};

/// A function under construction.
class Frame {
public:
    Frame(const Graph& graph, std::string origin) : trace(std::move(origin)), graph_(&graph) {}

    /// A stream as a gather, or a constant.
    Expr get(const Operand& operand) {
        const auto [known, is_new] =
            places_.try_emplace({operand.stream, operand.extent_of, operand.iterator_part,
                                 operand.stream == none ? operand.argument : ArgumentOf{}},
                                needs.size());
        trace += fmt::format(" {}", known->second);
        if (is_new) {
            Operand& need = needs.emplace_back(operand);
            ir::Variable variable{operand.parameter.variable->name,
                                  operand.parameter.variable->type};
            if (operand.stream != none) {
                variable = {
                    graph_->name(operand.stream), variable.type, ir::Variable::Kind::gather, {0}};
                need.parameter.role = Role::gather;
            }
            need.parameter.variable = std::make_shared<ir::Variable>(std::move(variable));
        }
        return ir::use(needs[known->second].parameter.variable);
    }

    Expr call(const ir::Module& module, const Callee& callee, std::vector<Expr> arguments) {
        trace += " " + callee.name;
        for (const Operand& need : callee.needs) arguments.push_back(get(need));
        return ir::call(module[callee.name], std::move(arguments));
    }

    std::vector<Operand> needs;
    /// All that was decided while writing it. Functions with one trace are interchangeable.
    std::string trace;

private:
    const Graph* graph_;
    std::map<std::tuple<int, int, IteratorPart, ArgumentOf>, std::size_t> places_;
};

using Fed = ir::VarMap<const Operand*>;

/// The block whose element this is, if it is one.
Expr block_of(const Expr& e) {
    const bool is_element = e->as<ir::Subscript>() && e->operands[0]->as<ir::Member>() &&
                            e->operands[0]->operands[0]->type.is_block();
    return is_element ? e->operands[0]->operands[0] : nullptr;
}

bool is_small(const Expr& e) { return ir::count_nodes(e) <= 8; }

class Roller {
public:
    Roller(const Graph& graph, ir::Module& module) : graph_(&graph), module_(&module) {}

    /// The node's kernel without the parameters that are fed. Its positions come before its needs,
    /// and all are numbered as in the original.
    const Callee& kernel_of(int number) {
        if (const auto known = kernels_.find(number); known != kernels_.end()) return known->second;
        const Node& node = graph_->nodes[number];
        const auto is_fed = [&](const Operand& each) { return graph_->is_fed(each); };
        if (std::ranges::none_of(node.operands, is_fed))
            return kernels_[number] = {node.kernel, {}};

        ir::Function kernel = ir::renewed((*module_)[node.kernel]);
        const std::vector<ir::Parameter> all = std::exchange(kernel.parameters, {});
        Frame frame(*graph_, node.kernel);
        Fed gathers;
        ir::Block start;
        const auto own = std::ranges::find_if(
            all, [](const ir::Parameter& each) { return each.is_visited_position(); });
        const Var at = own == all.end() ? ir::variable("at", ir::point_type()) : own->variable;
        for (const ir::Parameter& parameter : all) {
            const bool has_operand = parameter.binding && parameter.handed == ir::Handed::nothing;
            const Operand* operand = has_operand ? &node.operands[parameter.bound()] : nullptr;
            if (!operand || !is_fed(*operand)) {
                kernel.parameters.push_back(parameter);
                continue;
            }
            frame.trace += fmt::format(" fed {}", parameter.bound());
            if (parameter.role == Role::gather) {
                gathers[parameter.variable] = operand;
                continue;
            }
            Expr where = position_in(frame, number, *operand, ir::use(at));
            if (parameter.role == Role::position) {
                start.push_back({ir::Declare{parameter.variable, {where}}});
                continue;
            }
            if (!where->variable())
                where = ir::Writer(start).let(parameter.variable->name + "_at", where);
            feed_input(frame, kernel.body, start, parameter.variable, *operand, where);
        }
        feed_gathers(frame, kernel.body, gathers);
        kernel.body.insert(kernel.body.begin(), start.begin(), start.end());
        bool uses_position = false;
        ir::for_each_expression(kernel.body, [&](const Expr& e) {
            uses_position = uses_position || e->variable() == at;
        });
        if (own == all.end() && uses_position) kernel.parameters.push_back({at, Role::position});
        return kernels_[number] = finish(frame, std::move(kernel), ir::word_of(node.kernel));
    }

private:
    Callee finish(Frame& frame, ir::Function function, const std::string& word) {
        const auto [known, is_new] =
            names_.try_emplace(frame.trace, fmt::format(".{} {}", word, names_.size()));
        if (is_new) {
            for (const Operand& need : frame.needs)
                function.parameters.push_back({need.parameter.variable, need.role()});
            function.name = known->second;
            module_->add(std::move(function));
        }
        return {known->second, std::move(frame.needs)};
    }

    Expr part_of_iterator(Frame& frame, const Operand& read, IteratorPart part) const {
        constexpr std::array suffixes{"", "_extent", "_low", "_high"};
        const ir::Type& type =
            part == IteratorPart::extent ? ir::point_type() : read.parameter.variable->type;
        Operand constant{
            {ir::variable(graph_->name(read.stream) + suffixes.at(static_cast<std::size_t>(part)),
                          type)},
            read.argument};
        constant.iterator_part = part;
        return frame.get(constant);
    }

    Expr iterator_element(Frame& frame, const Operand& read, const Expr& at) const {
        const int rank = graph_->streams[read.stream].facts.shape.rank();
        frame.trace += fmt::format(" iterator {}", rank);
        const Expr extent = part_of_iterator(frame, read, IteratorPart::extent);
        const Expr low = part_of_iterator(frame, read, IteratorPart::low);
        return ir::iterator_element(*module_, rank, at, extent, low,
                                    part_of_iterator(frame, read, IteratorPart::high));
    }

    Expr extent_of(Frame& frame, const Operand& read) {
        if (read.is_counted) return part_of_iterator(frame, read, IteratorPart::extent);
        if (graph_->is_fed(read)) return extent_of(frame, read.producer);
        frame.trace += " extent";
        return ir::extent_of(frame.get(read));
    }

    /// From a stream that has it, if one is at hand.
    Expr extent_of(Frame& frame, int number) {
        const Node& node = graph_->nodes[number];
        for (const Operand& read : node.operands) {
            const bool is_at_hand =
                read.reads && !read.writes && (node.is_recomputed || read.role() == Role::gather);
            if (is_at_hand &&
                (read.extent.is_same(node.extent) || (node.view && node.view->keeps_shape())))
                return extent_of(frame, read);
        }
        const std::string name =
            node.has(Role::output) ? graph_->name(node.first(Role::output).stream) : node.word();
        Operand constant{{ir::variable(name + "_extent", ir::point_type())}, {}};
        constant.extent_of = number;
        return frame.get(constant);
    }

    Expr position_in(Frame& frame, int reader, const Operand& read, const Expr& at) {
        if (read.extent.is_same(graph_->nodes[reader].extent)) return at;
        frame.trace += " resized";
        const Expr own = extent_of(frame, read);
        return ir::resized(at, own, extent_of(frame, reader));
    }

    [[nodiscard]] bool is_window(const Operand& read) const {
        if (read.is_counted) return false;
        const auto& view = graph_->nodes[read.producer].view;
        return view && view->makes_blocks();
    }

    /// With `subscripts`, one element of a window.
    Expr value_at(Frame& frame, const Operand& read, const Expr& at,
                  std::vector<Expr> subscripts = {}) {
        if (read.is_counted) return iterator_element(frame, read, at);
        if (!graph_->is_fed(read)) return ir::element_at(frame.get(read), at);
        const bool is_whole_window = is_window(read) && subscripts.empty();
        if (graph_->nodes[read.producer].view && !is_whole_window && at->variable() &&
            std::ranges::all_of(subscripts, is_small)) {
            return view_element(frame, read.producer, at, subscripts);
        }
        const Callee& callee = function_of(read, subscripts.size());
        for (Expr& subscript : subscripts) subscript = ir::convert(subscript, ir::Scalar::i32);
        subscripts.insert(subscripts.begin(), at);
        return frame.call(*module_, callee, std::move(subscripts));
    }

    Expr view_element(Frame& frame, int number, const Expr& at,
                      const std::vector<Expr>& subscripts) {
        const Node& node = graph_->nodes[number];
        const Operand& source = node.first(Role::gather);
        const Var stand_in = std::make_shared<ir::Variable>(*source.parameter.variable);
        frame.trace += " " + node.kernel;
        std::vector<Expr> arguments{graph_->is_fed(source) ? ir::use(stand_in) : frame.get(source)};
        for (const Operand& each : node.operands) {
            if (each.role() == Role::constant) arguments.push_back(frame.get(each));
        }
        ir::Block body{
            {ir::Return{ir::view_element(node.view.value(), arguments, at, subscripts)}}};
        if (graph_->is_fed(source)) feed_gathers(frame, body, {{stand_in, &source}});
        return body[0].as<ir::Return>()->value;
    }

    void feed_input(Frame& frame, ir::Block& body, ir::Block& start, const Var& input,
                    const Operand& read, const Expr& at) {
        bool is_needed_whole =
            !is_window(read) || ir::variables_written(body, *module_).contains(input);
        if (!is_needed_whole) {
            ir::rewrite(body, [&](const Expr& e) {
                if (!block_of(e) || block_of(e)->variable() != input) return e;
                return value_at(frame, read, at, {e->operands.begin() + 1, e->operands.end()});
            });
            ir::for_each_expression(body, [&](const Expr& e) {
                is_needed_whole = is_needed_whole || e->variable() == input;
            });
        }
        if (is_needed_whole) start.push_back({ir::Declare{input, {value_at(frame, read, at)}}});
    }

    void feed_gathers(Frame& frame, ir::Block& body, const Fed& fed) {
        if (fed.empty()) return;
        const auto source = [&](const Expr& e) {
            const auto found =
                e->operands.empty() ? fed.end() : fed.find(e->operands[0]->variable());
            return found == fed.end() ? nullptr : found->second;
        };
        ir::rewrite(body, [&](const Expr& e) {
            if (ir::is(e, ir::Indexing::Kind::extent) && source(e))
                return extent_of(frame, *source(e));
            const Expr block = block_of(e);
            if (!block || !block->as<ir::Gather>() || !source(block) || !is_window(*source(block)))
                return e;
            return value_at(frame, *source(block), position_read(frame, block, *source(block)),
                            {e->operands.begin() + 1, e->operands.end()});
        });
        ir::rewrite(body, [&](const Expr& e) {
            if (e->as<ir::Call>()) return passed_on(frame, e, fed);
            if (!e->as<ir::Gather>() || !source(e)) return e;
            return value_at(frame, *source(e), position_read(frame, e, *source(e)));
        });
    }

    Expr position_read(Frame& frame, const Expr& gather, const Operand& read) {
        if (gather->operands[1]->type == ir::point_type()) return gather->operands[1];
        return ir::position_read(*module_, gather, extent_of(frame, read));
    }

    /// A kernel that is handed a fed gather gets a copy too.
    Expr passed_on(Frame& frame, const Expr& call, const Fed& fed) {
        const std::string& name = call->as<ir::Call>()->function;
        std::vector<const Operand*> sources;
        std::vector<Expr> arguments;
        for (const Expr& argument : call->operands) {
            const auto found = fed.find(argument->variable());
            sources.push_back(found == fed.end() ? nullptr : found->second);
            if (!sources.back()) arguments.push_back(argument);
        }
        if (arguments.size() == sources.size()) return call;
        Callee& callee = helpers_[{name, sources}];
        if (callee.name.empty()) {
            ir::Function copy = ir::renewed((*module_)[name]);
            Frame inner(*graph_, name + " called");
            Fed own;
            for (std::size_t at = sources.size(); at-- > 0;) {
                if (!sources[at]) continue;
                inner.trace += fmt::format(" fed {}", at);
                own[copy.parameters[at].variable] = sources[at];
                copy.parameters.erase(copy.parameters.begin() + static_cast<std::ptrdiff_t>(at));
            }
            feed_gathers(inner, copy.body, own);
            callee = finish(inner, std::move(copy), ir::word_of(name));
        }
        return frame.call(*module_, callee, std::move(arguments));
    }

    const Callee& function_of(const Operand& read, std::size_t subscripts) {
        Callee& callee = functions_[{read.producer, read.stream, subscripts}];
        if (!callee.name.empty()) return callee;
        const Node& node = graph_->nodes[read.producer];
        const std::string& name = graph_->name(read.stream);
        Frame frame(*graph_, fmt::format("at {}", subscripts));
        ir::Function function{"", ir::Function::Kind::kernel, read.parameter.variable->type};
        function.comment = fmt::format("An element of {}, which is never stored.", name);
        const Expr at = ir::use(ir::variable("at", ir::point_type()));
        function.parameters.push_back({at->variable(), Role::position});
        std::vector<Expr> indices;
        while (indices.size() < subscripts) {
            const Var index = ir::variable(std::string(1, "ijkl"[indices.size()]), ir::int_type);
            function.parameters.push_back({index});
            indices.push_back(ir::use(index));
        }
        ir::Writer out(function.body);
        if (!node.view) {
            out.give(run_kernel(frame, out, read, at));
        } else if (is_window(read) && subscripts == 0) {
            const Expr window = out.declare(ir::variable(name, function.result));
            ir::for_each_element(
                out, window, [&](ir::Writer& body, const Expr& place, const auto& where) {
                    body.assign(place, view_element(frame, read.producer, at, where));
                });
            out.give(window);
        } else {
            const Expr element = view_element(frame, read.producer, at, indices);
            function.result = element->type;
            out.give(element);
        }
        return callee = finish(frame, std::move(function), name + "_at");
    }

    Expr run_kernel(Frame& frame, ir::Writer& out, const Operand& read, const Expr& at) {
        const int number = read.producer;
        const Node& node = graph_->nodes[number];
        const Callee& callee = kernel_of(number);
        const auto& parameters = (*module_)[callee.name].parameters;
        std::vector<Expr> arguments;
        Expr result;
        for (const ir::Parameter& parameter :
             std::span(parameters).first(parameters.size() - callee.needs.size())) {
            if (!parameter.binding) {
                arguments.push_back(at);
                continue;
            }
            const Operand& operand = node.operands[parameter.bound()];
            if (parameter.role == Role::output) {
                const Var local =
                    ir::variable(graph_->name(operand.stream), parameter.variable->type);
                out.add({ir::Declare{local}});
                if (operand.starts_as_zero) out.assign(local, ir::zero(local->type));
                arguments.push_back(ir::use(local));
                if (operand.stream != read.stream) continue;
                result = arguments.back();
                frame.trace += fmt::format(" gives {}", parameter.bound());
            } else if (parameter.role == Role::position) {
                arguments.push_back(position_in(frame, number, operand, at));
            } else if (parameter.role == Role::input) {
                arguments.push_back(
                    value_at(frame, operand, position_in(frame, number, operand, at)));
            } else {
                arguments.push_back(frame.get(operand));
            }
        }
        out.evaluate(frame.call(*module_, callee, std::move(arguments)));
        return result;
    }

    const Graph* graph_;
    ir::Module* module_;
    std::map<std::string, std::string> names_; ///< by trace
    std::map<int, Callee> kernels_;
    std::map<std::tuple<int, int, std::size_t>, Callee> functions_;
    std::map<std::pair<std::string, std::vector<const Operand*>>, Callee> helpers_;
};

/// A stream whose elements are not needed may still give its shape, so it must not change.
void add_unread(const Graph& graph, Node& reader) {
    for (const int source : reader.recomputes) {
        for (Operand each : graph.nodes[source].operands) {
            if (!each.reads || graph.is_fed(each)) continue;
            each.parameter.role = Role::gather;
            const bool is_known = std::ranges::any_of(reader.operands, [&](const Operand& other) {
                return other.stream == each.stream && other.role() == Role::gather;
            });
            if (!is_known) reader.operands.push_back(std::move(each));
        }
    }
}

} // namespace

void roll_in(Graph& graph, ir::Module& module) {
    // The roller points into the graph, so that changes only at the end.
    Roller roller(graph, module);
    std::map<int, Node> readers;
    std::vector<std::set<int>> sources(graph.nodes.size());
    for (int number = 0; number < std::ssize(graph.nodes); ++number) {
        const Node& node = graph.nodes[number];
        for (const Operand& each : node.operands) {
            if (!graph.is_fed(each) || each.is_counted) continue;
            sources[number].insert(each.producer);
            sources[number].insert(sources[each.producer].begin(), sources[each.producer].end());
        }
        const bool counts = std::ranges::any_of(node.operands, &Operand::is_counted);
        if (node.is_recomputed || (sources[number].empty() && !counts)) continue;
        Node& reader = readers[number] = node;
        reader.recomputes = {sources[number].begin(), sources[number].end()};
        reader.declared = std::exchange(reader.operands, {});
        const Callee& callee = roller.kernel_of(number);
        reader.kernel = callee.name;
        for (const Operand& each : node.operands) {
            if (!graph.is_fed(each)) reader.operands.push_back(each);
        }
        reader.operands.insert(reader.operands.end(), callee.needs.begin(), callee.needs.end());
        add_unread(graph, reader);
    }
    for (auto& [number, reader] : readers) graph.nodes[number] = std::move(reader);
}

} // namespace freshet::graph
