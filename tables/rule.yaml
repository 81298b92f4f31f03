# Made by tiletune rule. The first piece whose condition holds gives a shape's tiling.
format: 1
rules:
- name: decode-float16
  sweep: decode
  op: transpose
  chip: Ascend910B2
  cache: cold
  dtype: float16
  shape: [{range: [1, 24]}, 32, 128]
  perm: [1, 0, 2]
  pieces:
  - when: 1 <= shape[0] <= 5
    tiling: {tilingKey: 121, blockDim: 4, subMode: 1, dim1OnceMax: 5, dim2OnceMax: 8, doubleBuffer: 2, tasksOnceMax: 0, hOnce: 0}
  - when: 6 <= shape[0] <= 8
    tiling: {tilingKey: 121, blockDim: 4, subMode: 1, dim1OnceMax: 8, dim2OnceMax: 'ceil_div(32 * shape[0], 8 * blockDim)', doubleBuffer: 2, tasksOnceMax: 0, hOnce: 0}
  - when: 9 <= shape[0] <= 17
    tiling: {tilingKey: 121, blockDim: 4, subMode: 1, dim1OnceMax: 18, dim2OnceMax: 4, doubleBuffer: 2, tasksOnceMax: 0, hOnce: 0}
  - when: 18 <= shape[0] <= 24
    tiling: {tilingKey: 121, blockDim: 4, subMode: 1, dim1OnceMax: 24, dim2OnceMax: 3, doubleBuffer: 2, tasksOnceMax: 0, hOnce: 0}
  result:
    ok: true
    gain: 1.9918
    gain_range: [1.1221, 3.1826]
    checked: statically at all 24 shapes; on values at 15
    searched_us: [[1, 2.5863], [2, 2.631], [3, 2.6758], [4, 2.7205], [5, 2.7604], [6, 2.7899], [7, 2.8327], [8, 2.8998], [9, 2.9281], [10, 2.9506], [11, 2.9731], [12, 2.9956], [13, 3.0181], [14, 3.0406], [15, 3.0632], [16, 3.0858], [17, 3.1147], [18, 3.142], [19, 3.1639], [20, 3.1857], [21, 3.2075], [22, 3.2294], [23, 3.2512], [24, 3.2736]]
    fingerprints: {kernel: 66f0bceaecf4, chip: 4c274d3d7772, timing: be5f94f342d9}
- name: decode-float32
  sweep: decode
  op: transpose
  chip: Ascend910B2
  cache: cold
  dtype: float32
  shape: [{range: [1, 24]}, 32, 128]
  perm: [1, 0, 2]
  pieces:
  - when: 1 <= shape[0] <= 3
    tiling: {tilingKey: 141, blockDim: 4, subMode: 1, dim1OnceMax: 3, dim2OnceMax: 8, doubleBuffer: 2, tasksOnceMax: 0, hOnce: 0}
  - when: 4 <= shape[0] <= 8
    tiling: {tilingKey: 141, blockDim: 4, subMode: 1, dim1OnceMax: 11, dim2OnceMax: 4, doubleBuffer: 2, tasksOnceMax: 0, hOnce: 0}
  - when: 9 <= shape[0] <= 13
    tiling: {tilingKey: 141, blockDim: 4, subMode: 1, dim1OnceMax: 13, dim2OnceMax: 3, doubleBuffer: 2, tasksOnceMax: 0, hOnce: 0}
  - when: 14 <= shape[0] <= 21
    tiling: {tilingKey: 141, blockDim: 7, subMode: 1, dim1OnceMax: 21, dim2OnceMax: 2, doubleBuffer: 2, tasksOnceMax: 0, hOnce: 0}
  - when: 22 <= shape[0] <= 24
    tiling: {tilingKey: 141, blockDim: 6, subMode: 0, dim1OnceMax: 1, dim2OnceMax: 32, doubleBuffer: 2, tasksOnceMax: 0, hOnce: 0}
  result:
    ok: true
    gain: 1.8275
    gain_range: [1.0769, 3.0986]
    checked: statically at all 24 shapes; on values at 17
    searched_us: [[1, 2.631], [2, 2.7205], [3, 2.7926], [4, 2.8998], [5, 2.9506], [6, 2.9956], [7, 3.0406], [8, 3.0858], [9, 3.1354], [10, 3.1784], [11, 3.2213], [12, 3.2643], [13, 3.3157], [14, 3.4362], [15, 3.477], [16, 3.5146], [17, 3.551], [18, 3.5899], [19, 3.6288], [20, 3.6678], [21, 3.7067], [22, 3.7948], [23, 3.7961], [24, 3.7974]]
    fingerprints: {kernel: 66f0bceaecf4, chip: 4c274d3d7772, timing: be5f94f342d9}
