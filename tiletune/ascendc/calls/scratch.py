"""The types of parameters that the library's calls share."""

from dataclasses import replace
from typing import Annotated

from tiletune.ascendc.calls.declaring.forms import Form
from tiletune.ascendc.calls.declaring.parameters import LEFT_OUT, Use, scalar, tensor
from tiletune.program.isa.scalar import Scalar
from tiletune.program.library.call import GivenScratch
from tiletune.program.tensors import LocalTensor

_GIVEN = replace(
    tensor("LocalTensor<uint8_t>", Use.WRITTEN),
    decode=lambda arguments: GivenScratch(arguments.operand(), arguments.number()),
    numbers=("int64_t{$.size_bytes}",),
)

OwnScratch = Annotated[GivenScratch, _GIVEN]
Scratch = Annotated[GivenScratch | None, LEFT_OUT, _GIVEN]
"""A sharedTmpBuffer. Without one, the call takes the stack."""

_REUSABLE: Form = replace(
    tensor("LocalTensor<T>"),
    operands=("{$.view, isReuseSource ? tiletune::Use::WRITTEN : tiletune::Use::READ}",),
)

ReusableSrc = Annotated[LocalTensor, _REUSABLE]
"""The source of a call that has the template parameter isReuseSource."""

Ignored = Annotated[bool, Form(lambda _: False, ("bool $",))]
"""A template parameter that makes no difference to the vendor's call on this chip."""

Float = Annotated[Scalar, scalar("float")]
FloatDst = Annotated[LocalTensor, tensor("LocalTensor<float>", Use.WRITTEN)]
FloatSrc = Annotated[LocalTensor, tensor("LocalTensor<float>")]
