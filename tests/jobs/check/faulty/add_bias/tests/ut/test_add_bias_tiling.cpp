// It is only read, never built.
TEST(AddBias, everyday)
{
    gert::TilingContextPara call(
        "AddBias",
        {{{{96, 512}, {96, 512}}, ge::DT_FLOAT, ge::FORMAT_ND}, {{{512}, {512}}, ge::DT_FLOAT, ge::FORMAT_ND}},
        {{{{96, 512}, {96, 512}}, ge::DT_FLOAT, ge::FORMAT_ND}}, &info);
    ExecuteTestCase(call, ge::GRAPH_SUCCESS);
}
