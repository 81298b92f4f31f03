"""Calls of a host, with no kernel."""

import numpy as np
import pytest

from tests.ops.folder.support import REPOSITORIES
from tiletune.ascendc.framework.calls import Call, Operand
from tiletune.ascendc.framework.folders import operators_in
from tiletune.ascendc.framework.host import Host
from tiletune.ascendc.framework.structs import saved_struct
from tiletune.chips import DEFAULT_CHIP, built_in
from tiletune.ground.dtypes import float32, int8, int32
from tiletune.ground.findings import Refusal
from tiletune.jobs.parallel import map_parallel

BROKEN, ECHO = operators_in(REPOSITORIES / "project")


@pytest.fixture(scope="module")
def host():
    return Host(ECHO, built_in(DEFAULT_CHIP), defines={"ECHO_EXTRA": "3"})


def call(size=4, outputs={}, **attributes):  # noqa: B006
    values = lambda position, dtype: np.arange(10, 10 + size)  # noqa: E731
    return Call({"x": Operand(int32, ((size,),), values=values)}, attributes, outputs)


def told(answer):
    return saved_struct(answer.layout).unpack(answer.data)["told"]


def test_the_definition_has_the_attributes_and_their_defaults(host):
    assert [tuple(each) for each in host.definition.attributes] == [
        ("fault", "String", "none"),
        ("share", "Float", 0.1),
        ("pads", "ListListInt", []),
    ]


def test_the_host_is_told_of_the_call_and_the_chip(host):
    share = int(np.float16(0.1).view(np.uint16))
    assert told(host.call(call())) == (4, 1, 196352, 24, share, -1, 2, 3)
    other = call(9, {"y": Operand(float32)}, share=-65504.0, pads=[[1], [2, -5]])
    assert told(host.call(other, cores=5, ub_bytes=1000)) == (9, 1, 1000, 3, 0xFBFF, -5, 0, 3)


def test_infer_data_type_picks_among_combinations(host):
    assert host.call(call()).combination.outputs[0].dtype is int8


def test_values_are_given_once_the_host_reads_them(host):
    assert told(host.call(call(fault="read")))[0] == 13
    assert host.read_inputs == {"x"}


def test_the_digest_follows_the_branches(host):
    first, second, large = (host.call(call(size)).branches for size in (5, 6, 200))
    assert first == second != large


@pytest.mark.parametrize(
    ("fault", "code", "message", "mark"),
    [
        ("divide", "div-by-zero", "the host's tiling function divides by zero", "// divides"),
        ("null", "crash", "follows a null pointer", "// follows null"),
        ("throw", "crash", "throws std::out_of_range", "// throws"),
        ("hang", "timeout", "does not end within 0.05 s", "// hangs"),
        ("exit", "crash", "ends its process", None),
        ("undefined", "unsupported-call", "needs OnlyOnAnotherChip", "// lacks"),
        ("matmul", "unsupported-call", "MultiCoreMatmulTiling is not modelled", "// multiplies"),
        ("log", "invalid-case", "refuses: %s is odd", "is odd"),
    ],
)
def test_a_failure_has_its_line_and_costs_one_call(host, fault, code, message, mark):
    found = host.call(call(fault=fault), limit_s=0.05 if fault == "hang" else 2).refusal
    assert found.code == code
    assert message in found.message
    assert mark is None or mark in found.where[0]
    assert host.call(call()).refusal is None


def test_forked_workers_have_hosts_of_their_own(host):
    sizes = range(1, 40)
    assert list(map_parallel(lambda n: told(host.call(call(n)))[0], sizes, 2)) == list(sizes)
    assert told(host.call(call(7)))[0] == 7


def test_a_host_that_does_not_compile_has_its_line():
    with pytest.raises(Refusal) as raised:
        Host(BROKEN, built_in(DEFAULT_CHIP))
    assert raised.value.finding.message.startswith("the host does not compile")
    assert "// undeclared" in raised.value.finding.where[0]
