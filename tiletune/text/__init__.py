"""Reading what people type and save: YAML trees, the kinds of their values, CSV and files."""
