"""An operator's folder, as the vendor's framework takes it: OpDef, host functions and kernel."""
