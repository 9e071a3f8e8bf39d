"""Runs decoders in worker processes, where a crash, a hang or a flood of memory costs one file.

The codecs are C libraries fed with whatever was uploaded, and no check of a header can vouch for
the stream behind it. Workers start on demand, are reused, and end when their parent does.
"""

import atexit
import faulthandler
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO, ParamSpec, TypeVar, cast

from cxrdraft.errors import CxrdraftError, RefusalError, TryAgainError
from cxrdraft.imaging import limits
from cxrdraft.imaging.refusals import refusal

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_MOST_WORKERS = 8
# JPEG 2000 alone is slow enough to be worth a second core.
_THREADS = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "OPJ_NUM_THREADS": "2"}
_TIMED_OUT = 1  # the exit status that faulthandler's watchdog gives
_KILLED = (1, 2, 9, 15)  # SIGHUP, SIGINT, SIGKILL and SIGTERM, not all of which Windows names


class _Worker:
    def __init__(self) -> None:
        start = f"import sys; sys.path[:] = sys.argv[1:]; import {__name__} as m; m.serve()"
        self.process = subprocess.Popen(
            [sys.executable, "-c", start, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # codecs print what they dislike
            env={**os.environ, **_THREADS},
            start_new_session=True,  # Ctrl-C is for the parent, which may finish its requests
        )
        self.jobs = cast(IO[bytes], self.process.stdin)
        self.answers = cast(IO[bytes], self.process.stdout)
        _widen(self.jobs, self.answers)
        if not self.answers.read(1):
            if -(status := self.stop()) in _KILLED:
                raise _cause_of_death(status)
            raise CxrdraftError("The image decoder did not start: check the installation.")

    def run(self, job: object) -> object:
        pickle.dump(job, self.jobs, pickle.HIGHEST_PROTOCOL)
        self.jobs.flush()
        return pickle.load(self.answers)

    def stop(self) -> int:
        with suppress(OSError):
            self.jobs.close()
        with suppress(subprocess.TimeoutExpired):  # our own signal would hide how it was ending
            self.process.wait(1)
        self.process.kill()
        self.answers.close()
        return self.process.wait()


_idle: list[_Worker] = []
_turns = threading.Semaphore(min(_MOST_WORKERS, max(2, os.cpu_count() or 1)))


def isolated(
    decode: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs
) -> Result:
    """What an importable function returns, or a refusal; `TryAgainError` if it was killed."""
    with _turns:
        worker = _take()
        try:
            answer = worker.run((decode, args, kwargs))
        except (OSError, EOFError, pickle.UnpicklingError):
            raise _cause_of_death(worker.stop()) from None
        except BaseException:
            worker.stop()
            raise
        _idle.append(worker)
    if isinstance(answer, RefusalError):
        raise answer
    return cast(Result, answer)


def _widen(*pipes: IO[bytes]) -> None:
    """A film would else cross in a hundred pieces, each of which wakes the other process."""
    if sys.platform == "linux":
        import fcntl

        for pipe in pipes:
            with suppress(OSError):  # a lower limit is in force
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, limits.MIB)


def _cause_of_death(status: int) -> CxrdraftError:
    """A stream can crash its codec, but only the system or an operator can kill it."""
    if status == _TIMED_OUT:
        return limits.too_large("Decoding", f"{limits.MAX_DECODER_SECONDS} s")
    if -status in _KILLED:
        return TryAgainError("The image decoder was killed, perhaps for want of memory: try again.")
    return refusal("corrupt")


def serve() -> None:
    """A worker's life: answer jobs from standard input until it closes."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # some codecs print to standard output
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would hold the film
        with suppress(ValueError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_AS, (limits.MAX_DECODER_BYTES,) * 2)
    answers.write(b"\n")
    answers.flush()
    jobs = os.fdopen(0, "rb")
    while jobs.peek(1):
        pickle.dump(_answer(jobs), answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()


def _answer(jobs: IO[bytes]) -> object:
    decode, args, kwargs = pickle.load(jobs)
    faulthandler.dump_traceback_later(limits.MAX_DECODER_SECONDS, exit=True)
    try:
        return decode(*args, **kwargs)
    except RefusalError as error:
        return error
    except MemoryError:
        return limits.too_large("Decoding", f"{limits.MAX_DECODER_BYTES // limits.MIB} MiB")
    except Exception:  # each codec has errors of its own for a damaged stream
        return refusal("corrupt")
    finally:
        faulthandler.cancel_dump_traceback_later()


def _take() -> _Worker:
    with suppress(IndexError):
        while (worker := _idle.pop()).process.poll() is not None:
            worker.stop()
        return worker
    return _Worker()


@atexit.register
def _stop_all() -> None:
    while _idle:
        (worker := _idle.pop()).process.kill()
        worker.stop()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_idle.clear)  # the pipes belong to the parent
