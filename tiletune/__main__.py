"""Starts the command line."""

import gc


def run() -> None:
    # Python's garbage collector would spend much of a short run on objects that all stay.
    gc.set_threshold(100_000)
    from tiletune.cli.app import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
