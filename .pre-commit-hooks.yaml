- id: tiletune-gate
  name: tiletune gate
  description: Verify and time every entry of the tiling tables that changed.
  entry: tiletune gate
  language: python
  files: (^|/)tables/[^/]+\.(ya?ml|json)$
  require_serial: true
- id: tiletune-check
  name: tiletune check
  description: Hunt for a failing shape in each operator's folder that changed.
  entry: tiletune check --changed
  language: python
  files: (^|/)(op_host/|op_kernel/|tiletune\.yaml$)
  require_serial: true
