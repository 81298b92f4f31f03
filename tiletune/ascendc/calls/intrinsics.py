"""Intrinsics and inner calls, on raw pointers."""

from typing import Annotated

from tiletune.ascendc.calls.declaring.parameters import Dst, Src, tensor
from tiletune.ascendc.calls.declaring.registry import note, written_in_cpp
from tiletune.ascendc.calls.rearrange import BrcbStrides
from tiletune.ground.findings import Code, Refusal
from tiletune.program.builder import Core
from tiletune.program.registers import FULL_MASK, Atomic
from tiletune.program.tensors import LocalTensor

written_in_cpp(
    __name__,
    *("AscendCUtils", "GetScalarBitcodeValue", "NumericLimits", "TBuffAddr", "SetAddr", "get_imm"),
    *(
        "vabs",
        "vexp",
        "vln",
        "vnot",
        "vrec",
        "vrelu",
        "vrsqrt",
        "vsqrt",
        "vadd",
        "vaddrelu",
        "vand",
    ),
    *("vdiv", "vmadd", "vmaddrelu", "vmax", "vmin", "vmla", "vmul", "vor", "vsub", "vsubrelu"),
    *("vadds", "vaxpy", "vlrelu", "vmaxs", "vmins", "vmuls", "vshl", "vshr", "vector_dup", "vcopy"),
    *("vtranspose", "vbrcb", "vgather", "vcadd", "vcmax", "vcmin", "vcgadd", "vcgmax", "vcgmin"),
    *("vcpadd", "vcmp_", "vcmpv_", "vcmpvs_", "vsel", "vconv_", "set_cmpmask", "get_cmpmask"),
    *("copy_gm_to_ubuf", "copy_ubuf_to_gm", "copy_ubuf_to_ubuf", "copy_gm_to_ubuf_align_b"),
    *("copy_ubuf_to_gm_align_b", "set_mov_pad_val", "set_deqscale", "set_atomic_add", "dcci"),
)

_ATOMIC_OPERATIONS: tuple[Atomic, ...] = ("add", "max", "min")


@note("BrcbUnderMask")
def brcb_under_mask(core: Core, dst: Dst, src: Src, repeatTime: int, strides: BrcbStrides) -> None:
    """Brcb sets a full mask first, and what the instruction does under another is not known."""
    if core._read_registers().mask != FULL_MASK:
        raise Refusal(Code.UNSUPPORTED_CALL, "vbrcb under a mask that is not full")
    core.Brcb(dst, src, repeatTime, **strides._asdict())


@note("GatherUnderMask")
def gather_under_mask(
    core: Core,
    dst: Dst,
    src: Src,
    offsets: Annotated[LocalTensor, tensor("LocalTensor<uint32_t>")],
    repeatTime: int,
    dstRepStride: int,
) -> None:
    core.Gather(dst, src, offsets, 0, None, repeatTime, dstRepStride)


@note("SetAtomicOperation")
def set_atomic_operation(core: Core, operation: int) -> None:
    """It takes effect at once only if a type is set."""
    if atomic := core._registers.atomic:
        core.SetAtomicAdd(atomic[1], _ATOMIC_OPERATIONS[operation])
