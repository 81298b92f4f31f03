# The sound twin of each faulty kernel whose spec has none: texts to replace in its folder.
and-int32-masked:
  And(z, x, x, 64,: auto h = x.ReinterpretCast<int16_t>(); And(z.ReinterpretCast<int16_t>(), h, h, 128,
atomic-left-on:
  "<float>();\n    DataCopy(dst, work, plan.count);": <float>(); DataCopy(dst, work, plan.count); SetAtomicNone();
biased-rounding: {CAST_CEIL: CAST_RINT}
block-reduce-misaligned:
  "z.SetValue(0, 0.0f);": Duplicate(z, 0.0f, 8);
  "Max(z[1]": Max(z[8]
  9 * sizeof: 16 * sizeof
  "[9]": "[16]"
  "x[:1] * 0": x[:8] * 0
broadcast-ragged-row: {"10}": "16}", 40 * sizeof: 64 * sizeof, "[40]": "[64]", "x[:10]": x}
cast-none-to-int32: {CAST_NONE: CAST_RINT}
cast-without-deq-scale:
  Cast(z,: SetDeqScale(half(1)); PipeBarrier<PIPE_V>(); Cast(z,
copy-default-strides: {CopyRepeatParams(): "{1, 1, 8, 8}"}
div-accumulates:
  Div(z, x, z, 64, 2, {1, 1, 1, 0, 8, 0}): Div(z, x[64], x, 64)
fill-then-load:
  Fill(upper, 256, 0.0f);: Fill(upper, 256, 0.0f); PipeBarrier<PIPE_ALL>();
gather-in-place: {"Gather(x, x": "Gather(z, x", "Adds(z, x": "Adds(z, z"}
gather-leaves-mask: {Adds<float: ResetMask(); Adds<float}
leak-hides-race: {DataCopy(dst: PipeBarrier<PIPE_ALL>(); DataCopy(dst}
library-no-stack: {3 * 16384: 4 * 16384}
library-scratch-clobbered: {"spare.Get<uint8_t>(), ": ""}
library-scratch-ub-full: {"24576": "16384"}
not-int32:
  Not(z, x, 64,: Not(z.ReinterpretCast<int16_t>(), x.ReinterpretCast<int16_t>(), 128,
overread-hides-race: {DataCopy(dst: PipeBarrier<PIPE_ALL>(); DataCopy(dst}
queue-event-id-clash: {EVENT_ID0: EVENT_ID1}
reciprocal-is-coarse:
  Reciprocal(z, x,: Duplicate(z, 1.0f, 256); Div(z, z, x,
reduce-axis-half: {half: float, float16: float32, "values: [1]": "values: {min: 1, max: 2}"}
reduce-axis-reuses-source: {"RA, true>": "RA, false>", "values: [1]": "values: {min: 1, max: 2}"}
reduce-overwrites-source: {"x[192]": "c.Get<float>()", "values: [1]": "values: {min: 1, max: 2}"}
reduce-work-small: {"(work, 32)": "(work, 512)"}
reset-is-no-barrier: {pipe.Reset: PipeBarrier<PIPE_ALL>(); pipe.Reset}
select-top-8k: {184 * 1024: 176 * 1024}
select-top-8k-searched: {"tile: 24064": "tile: 16384"}
shift-too-far: {int16_t(40): int16_t(4), 0 * x: x << 4}
silu-in-place: {"Silu(x, x": "Silu(z, x", "Adds(z, x": "Adds(z, z"}
soft-syncall-dirty:
  SyncAll(counters: >-
    Duplicate(c.Get<int32_t>(), 0, 8); PipeBarrier<PIPE_ALL>();
    DataCopy(counters, c.Get<int32_t>(), 8); SyncAll(counters
syncall-mixed-in-vector-kernel: {SyncAll<false>();: SyncAll<true>();}
zeros-pass:
  AscendC::Duplicate(b.template ReinterpretCast<half>(), half(0), 256);: >-
    AscendC::LocalTensor<float> wide(AscendC::TPosition::VECCALC, 65536, 256);
    AscendC::Cast(wide, a, AscendC::RoundMode::CAST_NONE, 256);
    AscendC::Muls(wide, wide, 1.0f / 4096, 256);
    AscendC::Cast(b, wide, AscendC::RoundMode::CAST_RINT, 256);
