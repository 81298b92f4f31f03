"""Debug output."""

from tiletune.ascendc.calls.declaring.registry import written_in_cpp

written_in_cpp(
    __name__,
    *("printf", "PRINTF", "DumpTensor", "DumpAccChkPoint"),
    *("asc_dump", "asc_dump_gm", "asc_dump_ubuf", "assert", "ascendc_assert"),
)
