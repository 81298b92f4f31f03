- id: tiletune-gate
  name: tiletune gate
  description: Verify and time every entry of the tiling tables that changed.
  entry: tiletune gate
  language: python
  files: (^|/)tables/[^/]+\.(ya?ml|json)$
  require_serial: true
