add_ops_compile_options(OP_NAME Rotate OPTIONS --cce-auto-sync=off -DLENGTH=8)
