"""Starts the command line."""

import gc
import os


def run() -> None:
    # Python's garbage collector would spend much of a short run on objects that all stay.
    gc.set_threshold(100_000)
    # The emulator's matrix products are small: more threads only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from tiletune.cli.app import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
