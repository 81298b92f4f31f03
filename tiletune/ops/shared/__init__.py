"""What several built-in operators share. Like them, it is written on `tiletune.kernel` alone."""

from tiletune.kernel import Integer, bfloat16, float16, float32

FLOATS = (float16, bfloat16, float32)

COUNT = Integer()
SIGNED = Integer(-COUNT.high)

UINT8_MAX, UINT16_MAX, UINT32_MAX, INT32_MAX = 0xFF, 0xFFFF, 0xFFFF_FFFF, 0x7FFF_FFFF
