"""Independent jobs, on this computer's threads or on a Dask cluster. See docs/clusters.md."""

import contextlib
import queue
import threading
import traceback
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, Generic, Self, TypeVar

from mixbn._numba.decorators import CACHE_FOLDER
from mixbn.errors import InputError, RunError
from mixbn.run import workers
from mixbn.settings import Settings

_Outcome = TypeVar("_Outcome")
_CONNECT_SECONDS = 3
_POLL_SECONDS = 0.1


class Batch(Generic[_Outcome]):
    """Jobs under way. Leaving its `with` block cancels those that have not finished."""

    def __init__(self, total: int) -> None:
        self.total = total
        self.done = 0
        """The outcomes that were handed over."""
        self.cancelled = False
        self.cleanup = contextlib.ExitStack()
        self._ready: queue.SimpleQueue[tuple[int, Any]] = queue.SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.cancel()

    def __iter__(self) -> Iterator[tuple[int, _Outcome]]:
        """Each job's index and outcome, as they finish."""
        while not self.over:
            if finished := self.take(_POLL_SECONDS):
                yield finished

    @property
    def over(self) -> bool:
        return self.cancelled or self.done == self.total

    @property
    def progress(self) -> float:
        return self.done / self.total if self.total else 1.0

    def take(self, timeout: float) -> tuple[int, _Outcome] | None:
        """A job's index and outcome, if one finishes in time. A job's error is raised here."""
        try:
            index, future = self._ready.get(timeout=max(timeout, 0))
        except queue.Empty:
            return None
        if self.cancelled:
            return None
        if future.cancelled():
            raise RunError("The connection to the cluster was lost")
        outcome = future.result()
        if isinstance(outcome, _Failure):
            raise outcome.error
        self.done += 1
        return index, outcome

    def cancel(self) -> None:
        """Waiting jobs never start, and running ones end at their next round or turn."""
        self.cancelled = True
        self.cleanup.close()

    def deliver(self, index: int, future: Any) -> None:
        self._ready.put((index, future))


class Executor(ABC):
    @abstractmethod
    def submit(
        self, work: Callable[..., _Outcome], jobs: Sequence[Any], *shared: Any
    ) -> Batch[_Outcome]:
        """Start `work(job, *shared)` for each job.

        `work` is a module-level function, and all else can be pickled. A job may be run twice, so
        it must carry its own seed. It should compute through `workers.run_all`, as a round does,
        or `workers.in_turns`: there it shares the cores, and notices that it was cancelled.
        """

    def check(self) -> None:  # noqa: B027 (threads are always there)
        """Raise InputError if no job could be submitted. It sends no data."""


def executor_for(settings: Settings) -> Executor:
    address = (settings.scheduler or "").strip()
    return Cluster(address) if address else Threads(settings.threads)


class Threads(Executor):
    """Jobs wait on threads of their own, so they can neither fill the shared pool nor jam it."""

    def __init__(self, threads: int | None = None) -> None:
        self._lanes = min(threads or workers.CORES, workers.CORES)

    def submit(
        self, work: Callable[..., _Outcome], jobs: Sequence[Any], *shared: Any
    ) -> Batch[_Outcome]:
        batch: Batch[_Outcome] = Batch(len(jobs))
        waiting: queue.SimpleQueue[int] = queue.SimpleQueue()
        for index in range(len(jobs)):
            waiting.put(index)

        def take_jobs() -> None:
            duty = workers.as_job(lambda: batch.cancelled, has_core=False)
            with duty, contextlib.suppress(queue.Empty):
                while not batch.cancelled:
                    index = waiting.get_nowait()
                    future: Future[_Outcome] = Future()
                    try:
                        future.set_result(work(jobs[index], *shared))
                    except Exception as error:
                        future.set_exception(error)
                    batch.deliver(index, future)

        # Unlike a ThreadPoolExecutor's, daemon threads let Ctrl-C end the program.
        for _ in range(min(self._lanes, len(jobs))):
            threading.Thread(target=take_jobs, name="mixbn-job", daemon=True).start()
        return batch


class Cluster(Executor):
    def __init__(self, address: str) -> None:
        self._address = address

    def check(self) -> None:
        self._connect().close()

    def submit(
        self, work: Callable[..., _Outcome], jobs: Sequence[Any], *shared: Any
    ) -> Batch[_Outcome]:
        client = self._connect()
        batch: Batch[_Outcome] = Batch(len(jobs))
        with contextlib.ExitStack() as cleanup, warnings.catch_warnings():
            # The scheduler forgets a closed client's tasks and data.
            cleanup.callback(client.close)
            warnings.filterwarnings("ignore", "Sending large graph")
            # A task and not scattered data, so that it is made again if its worker dies.
            common = client.submit(_keep, _Sealed(shared), pure=False)
            sealed = [_Sealed((work, job)) for job in jobs]
            futures = client.map(
                _do_job, sealed, shared=common, engine=CACHE_FOLDER.name, pure=False
            )
            for index, future in enumerate(futures):
                future.add_done_callback(partial(batch.deliver, index))
            batch.cleanup = cleanup.pop_all()
        return batch

    def _connect(self) -> Any:
        try:
            import distributed
        except ImportError as error:
            message = "A scheduler needs Dask, which is not installed: pip install distributed"
            raise InputError(message, option="scheduler") from error
        connect: Any = distributed.Client
        try:
            return connect(self._address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at '{self._address}'. Check that it is running, and "
                "that the address looks like tcp://127.0.0.1:8786. No data were sent.",
                option="scheduler",
            ) from error


class _Sealed:
    """Keeps Dask from taking tuples apart in search of tasks, and from logging their data."""

    def __init__(self, content: tuple[Any, ...]) -> None:
        self.content = content


class _Failure:
    """A job's error, sent back as its outcome. Dask would log its text, which may quote data."""

    def __init__(self, error: Exception) -> None:
        error.add_note("On the worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
        self.error = error


def _keep(sealed: _Sealed) -> _Sealed:
    return sealed


def _do_job(sealed: _Sealed, shared: _Sealed, engine: str) -> Any:
    import distributed

    if engine != CACHE_FOLDER.name:
        raise RunError("A worker has another version of mixbn. Install the same one everywhere")
    worker = distributed.get_worker()
    key = worker.get_current_task()

    def cancelled() -> bool:
        task = worker.state.tasks.get(key)
        return task is None or task.state == "cancelled"

    work, job = sealed.content
    with workers.as_job(cancelled, has_core=True):
        try:
            return work(job, *shared.content)
        except Exception as error:
            return _Failure(error)
