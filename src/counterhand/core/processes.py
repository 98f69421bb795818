"""For a process that `multiprocessing` started."""

import multiprocessing
import signal
import threading


def stop_with_parent() -> None:
    """Have this process get SIGTERM when its parent ends. A parent that is killed cannot send that."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            signal.raise_signal(signal.SIGTERM)

    threading.Thread(target=wait, daemon=True).start()
