"""The calls of Ascend C. Each is declared once, as the Python function that makes it on a core.

Its C++ overloads, the decoding of its arguments and its line in docs/calls.md all come from that
function's signature. docs/architecture.md has the steps of adding one.
"""

from tiletune.ascendc.calls import (
    buffers,
    cast,
    copies,
    debug,
    elementwise,
    filters,
    formats,
    functions,
    intrinsics,
    lanes,
    launch,
    layouts,
    library,
    norm_gradients,
    norm_parts,
    norms,
    quant,
    rearrange,
    reduce,
    results,
    scalar,
    select,
    softmax,
    softmax_flash,
    sort,
    sync,
)
from tiletune.ascendc.calls.pto import operations as pto

FAMILIES = (
    *(launch, buffers, scalar, sync, copies, lanes, debug),
    *(elementwise, cast, select, rearrange, layouts, reduce, results, sort, functions, library),
    intrinsics,
    *(softmax, softmax_flash, norms, norm_parts, norm_gradients, quant, filters, formats),
    pto,
)
