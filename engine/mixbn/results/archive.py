"""Saved analyses: a zip of JSON and plain arrays, never a pickle. See docs/interface.md."""

import contextlib
import hashlib
import io
import json
import operator
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from importlib import metadata
from typing import Any

import numpy as np

from mixbn import schema
from mixbn.diary.diary import Diary
from mixbn.errors import InputError
from mixbn.io.limits import check_compression
from mixbn.model.bge import SufficientStatistics
from mixbn.model.graph_prior import GraphPrior
from mixbn.model.posterior import GraphPosterior
from mixbn.model.validation import check_dags, check_layout, check_saved_posterior, require
from mixbn.run.accumulator import Accumulator
from mixbn.run.chain import Chain
from mixbn.run.chain_set import ChainSet
from mixbn.run.status import Status
from mixbn.samplers.base import AnySampler, State
from mixbn.samplers.tempering.ladder import unadapted
from mixbn.samplers.tempering.reference import plain_reference
from mixbn.settings import PRESETS, Settings

SUFFIX = ".mixbn"
FORMAT_VERSION = 3
_MOST_UNPACKED_BYTES = 4 * 2**30
_CHECKSUM = "seal"
_SAVED_KEYS = {key: name for name, key in schema.STATE_KEYS.items()}

Folders = dict[str, dict[str, Any]]
"""Arrays by folder and name."""


def versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in ("mixbn", "numpy", "numba", "pandas")}


def pack(data: Diary, facts: dict[str, Any], folders: Folders) -> bytes:
    manifest = {"format": FORMAT_VERSION, "versions": versions(), **facts}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("analysis.json", json.dumps(manifest, indent=1))
        archive.writestr("diary", data.to_bytes())
        for folder, arrays in folders.items():
            for name, array in arrays.items():
                with archive.open(f"{folder}/{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        archive.writestr(_CHECKSUM, _checksum(archive))
    return packed.getvalue()


def _checksum(file: zipfile.ZipFile) -> bytes:
    """Shows an edit by hand, after which results would no longer be those of the settings."""
    parts = (part for part in file.infolist() if part.filename != _CHECKSUM and not part.is_dir())
    sums = sorted((part.filename, part.file_size, part.CRC) for part in parts)
    return hashlib.sha256(json.dumps(sums).encode()).hexdigest().encode()


def progress_facts(run: Any) -> dict[str, Any]:
    status = run.status if run.status.over else Status.STOPPED
    return {"status": status, "seconds": run.seconds, "failure": getattr(run, "failure", None)}


def saved_posterior(posterior: GraphPosterior) -> dict[str, Any]:
    return schema.STATISTICS.saved(posterior.statistics) | schema.GRAPH_PRIOR.saved(posterior.prior)


def saved_chains(run: ChainSet, prefix: str) -> tuple[dict[str, Any], Folders]:
    """What `Archive.chains` needs."""
    folders: Folders = {}
    if run.exact_arrows is not None:
        folders[f"{prefix}exact"] = {"arrows": run.exact_arrows}
    for number, chain in enumerate(run.chains):
        folder = f"{prefix}chains/{number}"
        folders[f"{folder}/state"] = {_SAVED_KEYS.get(k, k): v for k, v in chain.state.items()}
        for index, accumulator in enumerate(chain.accumulators):
            folders[f"{folder}/records/{index}"] = schema.ACCUMULATOR.saved(accumulator)
    chains = [
        {"generator": c.generator, "warm_up_left": c.warm_up_left, "records": len(c.accumulators)}
        for c in run.chains
    ]
    return {"chains": chains}, folders


@contextlib.contextmanager
def opened(name: str, content: bytes) -> Iterator["Archive"]:
    """Whatever damage shows within the block becomes an InputError."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as file:
            if sum(member.file_size for member in file.infolist()) > _MOST_UNPACKED_BYTES:
                raise InputError(f"{name} unpacks to more than {_MOST_UNPACKED_BYTES // 2**30} GB.")
            for member in file.infolist():
                check_compression(name, member)
            archive = Archive(file)
            if archive.manifest["format"] > FORMAT_VERSION:
                raise InputError(f"{name} was saved by a newer mixbn. Upgrade to open it.")
            # Earlier versions wrote no checksum.
            if _CHECKSUM in file.namelist() and file.read(_CHECKSUM) != _checksum(file):
                raise InputError(f"{name} was changed after it was saved, or it is damaged.")
            yield archive
    except InputError:
        raise
    except Exception as error:
        message = f"{name} is not a saved analysis, or it is damaged or cut off."
        raise InputError(message) from error


def _settings_before_adjustments(saved: dict[str, Any]) -> dict[str, Any]:
    """Formats 1 and 2 knew none of today's adjustments, and 'auto' removed only a straight line."""
    trend = saved.get("trend", "auto").replace("auto", "line-if-found")
    return PRESETS["textbook"] | saved | {"trend": trend}


class Archive:
    def __init__(self, file: zipfile.ZipFile) -> None:
        self.file = file
        self.manifest: dict[str, Any] = json.loads(file.read("analysis.json"))
        self._names: dict[str, list[str]] = defaultdict(list)
        for path in file.namelist():
            folder, _, name = path.removesuffix(".npy").rpartition("/")
            self._names[folder].append(name)

    @cached_property
    def data(self) -> Diary:
        return Diary.from_bytes(self.file.read("diary"))

    @property
    def settings(self) -> Settings:
        saved = self.manifest["settings"]
        if not isinstance(saved.get("knowledge", []), list):
            raise ValueError("Text here would be opened as a path.")
        if self.manifest["format"] < 3:
            saved = _settings_before_adjustments(saved)
        return Settings(**saved).portable()

    def folder(self, folder: str) -> dict[str, Any]:
        return {name: self._array(f"{folder}/{name}.npy") for name in self._names[folder]}

    def _array(self, path: str) -> Any:
        return np.asarray(np.load(io.BytesIO(self.file.read(path)), allow_pickle=False), order="C")

    def posterior(self, folder: str) -> GraphPosterior:
        saved = {key: a if a.ndim else a.item() for key, a in self.folder(folder).items()}
        if self.manifest["format"] == 1:
            saved["size_prior"] = np.zeros_like(saved["size_score"])
        check_saved_posterior(saved)
        statistics = {field: saved.pop(name) for name, field in schema.STATISTICS.fields.items()}
        prior = GraphPrior(**schema.GRAPH_PRIOR.restored(saved))
        check_dags(prior, prior.required)
        return GraphPosterior(prior, SufficientStatistics(**statistics))

    def chains(self, new: ChainSet, prefix: str, facts: dict[str, Any]) -> ChainSet:
        """The saved chains, in place of the new ones of the same problem."""
        sampler = new.sampler.maker_of(self._state(f"{prefix}chains/0"))
        chains = tuple(
            self._chain(sampler, f"{prefix}chains/{number}", own)
            for number, own in enumerate(facts["chains"])
        )
        stages = {(c.warm_up_left, *(r.draws for r in c.accumulators)) for c in chains}
        require(len(chains) == len(new.chains) and len(stages) == 1, "chains")
        if exact := self.folder(f"{prefix}exact"):
            check_layout(exact, {"arrows": (np.float64, sampler.shape)})
        status, seconds = Status(facts["status"]), float(facts["seconds"])
        saved = ChainSet(
            sampler, chains, new.risk_share, status, None, seconds, exact.get("arrows")
        )
        return saved.diagnosed()

    def _state(self, folder: str) -> State:
        saved = self.folder(f"{folder}/state")
        return {schema.STATE_KEYS.get(name, name): array for name, array in saved.items()}

    def _chain(self, sampler: AnySampler, folder: str, facts: dict[str, Any]) -> Chain:
        names = (f"{folder}/records/{index}" for index in range(facts["records"]))
        saved = (schema.ACCUMULATOR.restored(self.folder(name)) for name in names)
        *discarded, accumulator = (Accumulator.restored(sampler, arrays) for arrays in saved)
        state = self._state(folder)
        if self.manifest["format"] == 1 and "inverse_temperatures" in state:
            state |= unadapted(plain_reference(sampler.prior.log_odds))
        if state or accumulator.draws or any(earlier.draws for earlier in discarded):
            sampler.check_state(state)
        left, generator = operator.index(facts["warm_up_left"]), np.random.PCG64(0)
        require(len(discarded) > 0 and left >= 0, "warm-up")
        generator.state = facts["generator"]
        return Chain(state, dict(generator.state), tuple(discarded), left, accumulator)
