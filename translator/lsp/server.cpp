#include "lsp/server.h"

#include "ir/intrinsics.h"
#include "lsp/document.h"
#include "support/json.h"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <charconv>
#include <iostream>

namespace freshet::lsp {
namespace {

using explain::Symbol;

constexpr int parse_error = -32700;
constexpr int method_not_found = -32601;
constexpr int invalid_parameters = -32602;
constexpr std::size_t longest_message = std::size_t{256} << 20U;

constexpr std::string_view keywords =
    "kernel reduce out vout iter shared indexof instance instanceInGroup push syncGroup assert "
    "printf "
    "void bool char short int uint long float double float2 float3 float4 double2 int2 int3 int4 "
    "const struct typedef if else for while do switch case break continue return "
    "streamRead streamWrite streamSwap streamSize streamExtent streamStencil streamGroup "
    "streamFlatten "
    "streamReshape streamTranspose streamScan streamScanExclusive streamScatter streamSort "
    "STREAM_BOUNDS_CLAMP STREAM_BOUNDS_PERIODIC STREAM_BOUNDS_ZERO STREAM_BOUNDS_HALO";

std::optional<std::string> read_message() {
    std::size_t length = 0;
    for (std::string line; std::getline(std::cin, line) && line != "\r" && !line.empty();) {
        if (!boost::istarts_with(line, "content-length:")) continue;
        line = boost::trim_copy(line.substr(line.find(':') + 1));
        std::from_chars(line.data(), line.data() + line.size(), length);
    }
    if (length > longest_message) return std::nullopt;
    std::string body(length, '\0');
    return std::cin.read(body.data(), std::ssize(body)) ? std::optional(body) : std::nullopt;
}

void send(Json message) {
    message["jsonrpc"] = "2.0";
    const std::string body = json_text(message);
    std::cout << "Content-Length: " << body.size() << "\r\n\r\n" << body << std::flush;
}

void refuse(const Json& id, int code, const std::string& text) {
    send({{"id", id}, {"error", {{"code", code}, {"message", text}}}});
}

std::filesystem::path path_of(std::string_view uri) {
    if (uri.starts_with("file://")) uri.remove_prefix(std::string_view("file://").size());
    std::string path;
    for (std::size_t at = 0; at < uri.size(); ++at) {
        unsigned char byte = uri[at];
        if (byte == '%' && at + 2 < uri.size()) {
            std::from_chars(&uri[at + 1], &uri[at + 1] + 2, byte, 16);
            at += 2;
        }
        path += static_cast<char>(byte);
    }
    return path;
}

std::string uri_of(const std::filesystem::path& path) {
    std::string uri = "file://";
    for (const unsigned char c : std::filesystem::absolute(path).lexically_normal().string()) {
        const bool is_plain = c < 0x80 && (std::isalnum(c) != 0 || boost::is_any_of("/._-")(c));
        uri += is_plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
    }
    return uri;
}

Json to_json(Position position) {
    return {{"line", position.line}, {"character", position.character}};
}

Json word_range(const Sources& sources, Location at) {
    if (at.file < 0) return {{"start", to_json({})}, {"end", to_json({})}};
    const SourceFile& file = sources[at.file];
    return {{"start", to_json(position_of(file, at.offset))},
            {"end", to_json(position_of(file, end_of_word(file, at.offset)))}};
}

Json diagnostics_of(const explain::Analysis& analysis) {
    const Sources& sources = analysis.sources;
    Json all = Json::array();
    for (const Diagnostics::Message& each : analysis.messages) {
        Location at = each.at;
        const std::string origin =
            at.file > 0 ? fmt::format("{}:{}: ", sources[at.file].path().filename().string(),
                                      sources.line_of(at))
                        : "";
        while (at.file > 0) at = sources[at.file].included_at();
        all.push_back({{"range", word_range(sources, at)},
                       {"severity", each.is_error ? 1 : 2},
                       {"code", each.code.name()},
                       {"source", "freshet"},
                       {"message", origin + each.text}});
    }
    return all;
}

std::optional<std::string> intrinsic_text(const std::string& name) {
    const ir::IntrinsicFacts* facts = ir::find_intrinsic(name);
    if (!facts || facts->kind == ir::IntrinsicFacts::Kind::internal) return std::nullopt;
    return fmt::format("{}({})", name, fmt::join(facts->parameters, ", "));
}

const Symbol* symbol_at(const Document& document, Position position) {
    if (document.follows_dot(position)) return nullptr;
    return document.visible_at(position)[document.word_at(position)];
}

Json hover(const Document& document, Position position) {
    const Symbol* symbol = symbol_at(document, position);
    const auto code = symbol ? symbol->declaration : intrinsic_text(document.word_at(position));
    if (!code) return nullptr;
    // A kernel's comment is the user's text, so it stands inside the block.
    const bool is_kernel = symbol && symbol->kind == Symbol::Kind::kernel;
    const std::string words = symbol ? symbol->description : "An intrinsic.";
    std::string block = *code;
    if (is_kernel && !words.empty())
        block = "// " + boost::replace_all_copy(words, "\n", "\n// ") + '\n' + block;
    std::string fence = "```";
    while (block.find(fence) != std::string::npos) fence += '`';
    return {
        {"contents",
         {{"kind", "markdown"},
          {"value", fmt::format("{0}c\n{1}\n{0}\n{2}", fence, block, is_kernel ? "" : words)}}}};
}

Json definition(const Document& document, Position position) {
    const Symbol* symbol = symbol_at(document, position);
    if (!symbol) return nullptr;
    const Sources& sources = document.symbol_sources();
    return {{"uri", uri_of(sources[symbol->at.file].path())},
            {"range", word_range(sources, symbol->at)}};
}

Json completion(const Document& document, Position position) {
    // The protocol's numbers.
    constexpr int function = 3;
    constexpr int field = 5;
    constexpr int keyword = 14;
    constexpr std::array symbol_kinds{function, function, 6, 6, 21, 22};
    Json items = Json::array();
    const auto add_words = [&](std::string_view text, int kind) {
        std::vector<std::string> words;
        for (const std::string& word : boost::split(words, text, boost::is_space()))
            items.push_back({{"label", word}, {"kind", kind}});
    };
    if (document.follows_dot(position)) {
        add_words("x y z w xy xyz domain", field);
        return items;
    }
    for (const auto& [name, symbol] : document.visible_at(position))
        items.push_back({{"label", name},
                         {"kind", symbol_kinds.at(static_cast<std::size_t>(symbol->kind))},
                         {"detail", symbol->declaration}});
    for (const std::string& name : ir::intrinsic_names())
        items.push_back({{"label", name}, {"kind", function}, {"detail", *intrinsic_text(name)}});
    add_words(keywords, keyword);
    return items;
}

Json inlay_hints(const explain::Analysis& analysis, const Json& range) {
    const explain::Report& report = analysis.report;
    std::map<Location, Json> hints;
    const auto add = [&](int call, const std::string& label, const std::string& tooltip) {
        const Location at = report.calls[call].at;
        if (at.file != 0) return;
        const SourceFile& file = analysis.sources[0];
        const Position end =
            position_of(file, std::min(file.text().find(';', at.offset), file.text().size()) + 1);
        if (end.line < range.at("start").at("line") || end.line > range.at("end").at("line"))
            return;
        hints.try_emplace(at, Json{{"position", to_json(end)},
                                   {"label", label},
                                   {"tooltip", tooltip},
                                   {"paddingLeft", true}});
    };
    for (const explain::HostFunction& function : report.functions) {
        for (const explain::Sweep& sweep : function.sweeps) {
            if (sweep.calls.size() == 1) continue;
            for (const int call : sweep.calls)
                add(call, "fused: " + sweep.kernel,
                    fmt::format("moves {} bytes an element, and {} unfused", sweep.bytes,
                                sweep.unfused_bytes));
        }
        for (const explain::Refusal& each : function.refusals)
            add(each.later, "apart from " + report.calls[each.earlier].name,
                fmt::format("because {}. Edit: {}", each.cause, each.edit));
    }
    Json all = Json::array();
    for (auto& [at, hint] : hints) all.push_back(std::move(hint));
    return all;
}

class Server {
public:
    explicit Server(Options options) : options_(std::move(options)) {
        options_.explanation = Explanation::report;
        options_.only_analyses = true;
        options_.explains_lanes = false;
    }

    bool run() {
        while (const auto body = read_message()) {
            const Json message = Json::parse(*body, nullptr, false);
            if (!message.is_object()) {
                refuse(nullptr, parse_error, "the message is not a JSON object");
            } else if (message.contains("method")) {
                if (message["method"] == "exit") break;
                handle(message);
            }
            // While more is waiting, the user is typing, and only the last text matters.
            if (std::cin.rdbuf()->in_avail() > 0) continue;
            for (auto& [uri, document] : documents_) bring_up_to_date(uri, document);
        }
        return is_shut_down_;
    }

private:
    static void publish(const std::string& uri, const Json& diagnostics) {
        send({{"method", "textDocument/publishDiagnostics"},
              {"params", {{"uri", uri}, {"diagnostics", diagnostics}}}});
    }

    static void bring_up_to_date(const std::string& uri, Document& document) {
        if (document.is_analysed()) return;
        document.analyse();
        publish(uri, diagnostics_of(document.analysis()));
    }

    void handle(const Json& message) {
        const Json id = message.value("id", Json());
        try {
            const std::string method = message["method"];
            const Json parameters = message.value("params", Json());
            if (id.is_null()) return take_notice(method, parameters);
            const std::optional<Json> result = answer(method, parameters);
            result ? send({{"id", id}, {"result", *result}})
                   : refuse(id, method_not_found, "there is no method " + method);
        } catch (const Json::exception& mistake) {
            if (!id.is_null()) refuse(id, invalid_parameters, mistake.what());
        }
    }

    void take_notice(const std::string& method, const Json& parameters) {
        if (!method.starts_with("textDocument/")) return;
        const std::string uri = parameters.at("textDocument").at("uri");
        const auto change = [&](std::string text) {
            documents_.try_emplace(uri, path_of(uri), options_)
                .first->second.change(std::move(text));
        };
        if (method.ends_with("/didOpen")) change(parameters.at("textDocument").at("text"));
        if (method.ends_with("/didChange")) {
            for (const Json& each : parameters.at("contentChanges")) change(each.at("text"));
        }
        if (method.ends_with("/didSave")) {
            for (auto& [other, document] : documents_) document.invalidate();
        }
        if (method.ends_with("/didClose") && documents_.erase(uri) > 0) publish(uri, Json::array());
    }

    std::optional<Json> answer(const std::string& method, const Json& parameters) {
        if (method == "initialize") {
            constexpr int whole_text = 1;
            return Json{{"capabilities",
                         {{"textDocumentSync",
                           {{"openClose", true}, {"change", whole_text}, {"save", true}}},
                          {"hoverProvider", true},
                          {"definitionProvider", true},
                          {"inlayHintProvider", true},
                          {"completionProvider", {{"triggerCharacters", Json::array({"."})}}}}},
                        {"serverInfo", {{"name", "freshet"}}}};
        }
        if (method == "shutdown") {
            is_shut_down_ = true;
            return Json();
        }
        static const std::map<std::string, Json (*)(const Document&, Position)> at_position{
            {"textDocument/hover", hover},
            {"textDocument/definition", definition},
            {"textDocument/completion", completion}};
        const bool wants_hints = method == "textDocument/inlayHint";
        if (!wants_hints && !at_position.contains(method)) return std::nullopt;
        const auto found = documents_.find(parameters.at("textDocument").at("uri"));
        if (found == documents_.end()) return Json();
        Document& document = found->second;
        bring_up_to_date(found->first, document);
        if (wants_hints) return inlay_hints(document.analysis(), parameters.at("range"));
        const Json& position = parameters.at("position");
        return at_position.at(method)(document, {position.at("line"), position.at("character")});
    }

    Options options_;
    std::map<std::string, Document> documents_;
    bool is_shut_down_ = false;
};

} // namespace

bool serve(Options options) {
    std::ios::sync_with_stdio(false); // so that the stream can tell whether more is waiting
    return Server(std::move(options)).run();
}

} // namespace freshet::lsp
