// Puts what it is told into its tiling, and fails as its first attribute says.
#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"
#include "util/fp16.h"

int OnlyOnAnotherChip();

namespace optiling {
BEGIN_TILING_DATA_DEF(EchoTiling)
TILING_DATA_FIELD_DEF_ARR(int64_t, 8, told);
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax);
END_TILING_DATA_DEF;
REGISTER_TILING_DATA_CLASS(Echo, EchoTiling)

static int calls;

static ge::graphStatus Tile(gert::TilingContext* context) {
    auto* attrs = context->GetAttrs();
    string fault = attrs->GetStr(0);
    int64_t size = context->GetInputShape(0)->GetStorageShape().GetShapeSize();
    if (fault == "divide") size = 5 / (size - 4);                       // divides
    if (fault == "null") size = context->GetInputShape(9)->GetShape()[0];  // follows null
    if (fault == "throw") size = vector<int>().at(3);                   // throws
    while (fault == "hang") ++size;                                     // hangs
    if (fault == "exit") exit(0);
    if (fault == "undefined") size = OnlyOnAnotherChip();  // lacks
    if (fault == "matmul") matmul_tiling::MultiCoreMatmulTiling().SetDim(1);  // multiplies
    if (fault == "log") return OP_LOGE(context, "%s is odd", size), ge::GRAPH_FAILED;
    if (fault == "read") size = context->GetInputTensor(0)->GetData<int32_t>()[3];
    if (size > 100) std::cout << "large" << std::endl;

    uint64_t ub = 0;
    platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());
    chip.GetCoreMemSize(platform_ascendc::CoreMemType::UB, ub);
    EchoTiling data;
    data.SetDataPtr(context->GetRawTilingData()->GetData());
    auto* lists = attrs->GetListListInt(2);
    int64_t told[8] = {size, ++calls, int64_t(ub), chip.GetCoreNumAic(),
                       Ops::Base::fp16_t(*attrs->GetFloat(1)).val,
                       lists->GetSize() ? ((const int64_t*)lists->Get(1)->GetData())[1] : -1,
                       context->GetOutputDesc(0)->GetDataType(), ECHO_EXTRA};
    data.set_told(told);
    AscendC::SoftMaxTilingFunc(ge::Shape({8, 64}), 4, 8192, data.softmax);
    context->GetRawTilingData()->SetDataSize(data.GetDataSize());
    context->SetBlockDim(1);
    return ge::GRAPH_SUCCESS;
}
}  // namespace optiling

namespace ops {
struct Echo : OpDef {
    explicit Echo(const char* name) : OpDef(name) {
        Input("x").ParamType(REQUIRED).DataType({ge::DT_INT32, ge::DT_INT32});
        Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT, ge::DT_INT8});
        Attr("fault").AttrType(OPTIONAL).String("none");
        Attr("share").AttrType(OPTIONAL).Float(0.1f);
        Attr("pads").AttrType(OPTIONAL).ListListInt();
        SetInferDataType([](gert::InferDataTypeContext* context) {
            return context->SetOutputDataType(0, ge::DT_INT8);
        });
        AICore().SetTiling(optiling::Tile).AddConfig("ascend910b");
    }
};
OP_ADD(Echo);
}  // namespace ops
