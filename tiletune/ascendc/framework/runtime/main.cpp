// Serves calls of an operator's host functions. framework/process.py is the other end.
//
// Each request is a line of words, and each reply a line of JSON. Every call has a process of its
// own, forked before its request comes, so that nothing of one call outlives it.
#include <sys/prctl.h>
#include <sys/wait.h>

#include "definitions.h"
#include "library.h"
#include "request.h"
#include "structs.h"
#include "watch.h"

namespace tiletune::framework {
namespace {

void describe(Notes& answer) {
    std::string operators, layouts;
    for (Registered* each : registry().items) add_item(operators, definition_of(*each));
    for (auto [user, layout] : structs())
        add_item(layouts, "[" + json(user) + "," + layout() + "]");
    answer.note("operators", "[" + operators + "]");
    answer.note("structs", "[" + layouts + "]");
}

void infer_dtypes(const Registered& op, Notes& answer) {
    gert::InferDataTypeContext context{{{&node}}};
    std::vector<int64_t> dtypes;
    if (op.infer_dtype && op.infer_dtype(&context) == ge::GRAPH_SUCCESS) {
        for (size_t n = 0; n < node.outputs.count; ++n) dtypes.push_back(node.outputs.at(n)->dtype);
    }
    answer.note("dtypes", json(dtypes));
}

// An output whose shape is given keeps it.
bool infer_shapes(const Registered& op, const std::vector<bool>& is_given, Notes& answer) {
    std::vector<gert::Tensor> given(node.outputs.first, node.outputs.first + node.outputs.count);
    gert::Shape unset;
    unset.tiletune_is_unset = true;
    for (size_t n = 0; n < given.size(); ++n) node.outputs.at(n)->MutableShape() = unset;
    gert::InferShapeContext context{{{&node}}};
    stage = "InferShape";
    if (op.infer_shape(&context) != ge::GRAPH_SUCCESS) return false;
    std::vector<std::vector<int64_t>> shapes;
    for (size_t n = 0; n < given.size(); ++n) {
        gert::Tensor& output = *node.outputs.at(n);
        if (is_given[n]) output = given[n];
        const gert::Shape& shape = output.MutableStorageShape() = output.GetOriginShape();
        shapes.emplace_back(&shape[0], &shape[std::min(shape.GetDimNum(), shape.kMaxDimNum)]);
        if (shape.IsScalar() && shape.tiletune_is_unset) shapes.back() = {ge::UNKNOWN_DIM_NUM};
    }
    answer.note("shapes", json(shapes));
    for (const auto& each : shapes) {
        if (!each.empty() && *std::min_element(each.begin(), each.end()) < 0) return false;
    }
    return true;
}

bool tile(const Registered& op, Notes& answer) {
    gert::TilingParseContext parsing{{{&node}}, op.make_info ? op.make_info() : calloc(1, 4096)};
    stage = "TilingParse";
    if (op.parse && op.parse(&parsing) != ge::GRAPH_SUCCESS) return false;
    gert::TilingContext context{{{&node}}, {parsing.tiletune_info}};
    auto& made = context.tiletune_;
    made.data = {tiling_bytes, sizeof tiling_bytes, 0};
    stage = "tiling function";
    if (op.tiling(&context) != ge::GRAPH_SUCCESS) return false;
    answer.note("key", std::to_string(made.key));
    answer.note("block_dim", json(made.block_dim));
    answer.note("schedule_mode", json(made.schedule_mode));
    answer.note("workspace_bytes",
                std::to_string(made.workspace_count ? *made.workspace_bytes : 0));
    size_t size_bytes = std::min(made.data.size_bytes, sizeof tiling_bytes);
    answer.note("data", json(as_hex(tiling_bytes, size_bytes).c_str()));
    answer.note("layout", json(saved_layout));
    answer.note("typed_by", json(made.typed_by));
    return true;
}

[[noreturn]] void serve_one() {
    Request request;
    if (!request.receive()) _exit(kHasNoRequest);
    limit(request.number());
    std::string verb = request.word();
    if (verb == "describe") {
        describe(reply());
    } else {
        Registered& op = registry()[request.word()];
        std::vector<bool> is_given = request.read_node(op.name.c_str());
        if (verb == "dtypes") {
            infer_dtypes(op, reply());
        } else if ((verb != "tile" && !infer_shapes(op, is_given, reply())) || !tile(op, reply())) {
            if (logs().empty()) note_latest_blocks();
        }
    }
    end_call();
}

}  // namespace
}  // namespace tiletune::framework

// The arguments are the chip's full and short names.
int main(int, char** arguments) {
    using namespace tiletune::framework;
    chip_name = arguments[1], chip_family = arguments[2];
    declare_all();
    while (true) {
        pid_t worker = fork();
        if (worker < 0) return 1;
        if (!worker) prctl(PR_SET_PDEATHSIG, SIGKILL), serve_one();
        int status = 0;
        waitpid(worker, &status, 0);
        if (WIFEXITED(status) && WEXITSTATUS(status) == kHasNoRequest) _exit(0);
        if (WIFEXITED(status) && WEXITSTATUS(status) == kHasReplied) continue;
        send(R"({"fault":"crash","what":"ends its process","stage":"code","stack":[]})");
    }
}
