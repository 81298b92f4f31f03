add_ops_compile_options(OP_NAME CopyRows OPTIONS --cce-auto-sync=off)
