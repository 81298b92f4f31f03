"""Each Ascend C call, from C++ to its values, against NumPy."""

import re
from collections import defaultdict
from functools import cache
from itertools import combinations

import pytest

from tests.ascendc.calls.support import CASES
from tests.ascendc.support import needs_compiler, program_of
from tiletune.ascendc.calls.declaring.registry import NOTES, OVERLOADS
from tiletune.ascendc.device.replay import Replay

pytestmark = needs_compiler

HANDLERS = {
    f"{each.handler.__module__.rpartition('.')[2]}.{each.handler.__name__}": each.handler
    for each in OVERLOADS.values()
    if each.namespace != NOTES or each.form.template_parameters  # the kernel's own arguments
}

# Arguments of which no swap among themselves can show, and why.
INTERCHANGEABLE = {
    "layouts.load_as_nz": [{"params.srcNdMatrixStride", "params.dstNzMatrixStride"}],  # both are 0
    "layouts.transpose_by_type": [{"params.hSize", "params.wSize"}],  # a product
    # Strides of an operand or of repeats that the call does not have.
    "select.compare_into_register": [
        {f"repeatParams.{each}Stride" for each in ("dstBlk", "dstRep", "src0Rep", "src1Rep")}
    ],
    "select.select_of_register": [{"repeatParams.src1BlkStride", "repeatParams.src1RepStride"}],
    "elementwise.mul_add_dst": [{"src0", "src1"}],  # a product
    "softmax.gradient_front": [{"grad", "src"}],
    "filters.xor_sum": [{"src0", "src1"}],
    "formats.trans_data": [{"shape[3]", "shape[4]"}],
    "library.sum_rows": [{"isReuseSource", "isBasicBlock"}],  # both are reserved
    "library.mean_rows": [{"isReuseSource", "isBasicBlock"}],
    # The mask and the destination's strides are dropped.
    "select.compare": [{"mask.low", "repeatParams.dstBlkStride", "repeatParams.dstRepStride"}],
    "select.compare_scalar": [
        {"mask.low", "repeatParams.dstBlkStride", "repeatParams.dstRepStride"}
    ],
}


@pytest.mark.parametrize("case", CASES, ids=str)
def test_call(case):
    case.check()


def swappable(form):
    """For the tensors, the integers and the flags: where each is in a traced call, by name."""
    sorts = (
        ("operands", r"\{(?:tiletune::\w+\(\*?)?(\w+).*"),
        ("numbers", r"(?:tiletune::given\()?([\w.]+?(?:\[[^\]]*\])?)\)?"),
        ("numbers", r"bool\((.*)\)"),
    )
    for part, pattern in sorts:
        matches = (re.fullmatch(pattern, each) for each in getattr(form, part))
        yield part, {match[1]: n for n, match in enumerate(matches) if match}


def swaps_of(overload):
    return {
        frozenset(pair): (part, [positions[name] for name in pair])
        for part, positions in swappable(overload.form)
        for pair in combinations(positions, 2)
    }


def exchanged(values, first, second):
    values = list(values)
    values[first], values[second] = values[second], values[first]
    return tuple(values)


@cache
def cases_by_handler():
    """The cases whose own line reaches each handler, with the pairs of arguments that it passes."""
    reached, make = defaultdict(dict), Replay._call
    for each in CASES:
        case = each.case()

        def spy(replay, call, addresses, each=each, case=case):
            make(replay, call, addresses)
            if replay._source() == (str(each.source), each.line):
                entry = reached[call.overload.handler].setdefault(each, (case, set()))
                entry[1].update(swaps_of(call.overload))

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(Replay, "_call", spy)
            program_of(case)
    return reached


def fails_with_swap(each, case, handler, pair):
    make = Replay._call

    def swapping(replay, call, addresses):
        is_own = replay._symbols.source(call.site) == (str(each.source), each.line)
        if is_own and call.overload.handler is handler and pair in swaps_of(call.overload):
            part, positions = swaps_of(call.overload)[pair]
            call = call._replace(**{part: exchanged(getattr(call, part), *positions)})
            addresses = exchanged(addresses, *positions) if part == "operands" else addresses
        make(replay, call, addresses)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Replay, "_call", swapping)
        try:
            each.check(case)
        except Exception:
            return True
    return False


@pytest.mark.parametrize("name", HANDLERS)
def test_any_two_arguments_swapped_fail_some_case(name):
    handler = HANDLERS[name]
    cases = cases_by_handler()[handler]
    assert cases, "add a case that makes this call, with arguments that all differ"
    pairs = {
        pair for each in OVERLOADS.values() if each.handler is handler for pair in swaps_of(each)
    }
    unnoticed = [
        sorted(pair)
        for pair in pairs
        if not any(pair <= alike for alike in INTERCHANGEABLE.get(name, ()))
        and not any(
            pair in passed and fails_with_swap(each, case, handler, pair)
            for each, (case, passed) in reversed(cases.items())
        )
    ]
    assert sorted(unnoticed) == []
