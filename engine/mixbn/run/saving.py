"""Saved analyses: a zip of JSON and plain arrays, never a pickle. See docs/interface.md."""

import io
import json
import zipfile
import zlib
from importlib import metadata
from typing import Any

import numpy as np

from mixbn.data.diary import Diary
from mixbn.errors import InputError
from mixbn.model.settings import Settings
from mixbn.model.target import Target
from mixbn.run.chain import Chain
from mixbn.run.convergence import judge
from mixbn.run.posterior import Posterior, Status
from mixbn.run.presentation import Presentation
from mixbn.run.problem import Problem
from mixbn.run.record import Record

FORMAT_VERSION = 1
_MOST_UNPACKED_BYTES = 4 * 2**30


def versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in ("mixbn", "numpy", "numba", "pandas")}


def pack(run: Posterior, presentation: Presentation) -> bytes:
    manifest = {
        "format": FORMAT_VERSION,
        "versions": versions(),
        "settings": run.problem.settings.to_dict(),
        "presentation": vars(presentation),
        "status": run.status if run.status.over else Status.STOPPED,
        "seconds": run.seconds,
        "failure": run.failure,
        "chains": [
            {
                "generator": c.generator,
                "warm_up_left": c.warm_up_left,
                "records": len(c.discarded) + 1,
            }
            for c in run.chains
        ],
    }
    # The target is kept too, so the results stand even if data come to be prepared differently.
    folders: dict[str, dict[str, Any]] = {"target": run.problem.target._asdict()}
    if run.exact_arrows is not None:
        folders["exact"] = {"arrows": run.exact_arrows}
    for number, chain in enumerate(run.chains):
        folders[f"chains/{number}/state"] = chain.state
        for index, record in enumerate((*chain.discarded, chain.record)):
            folders[f"chains/{number}/records/{index}"] = vars(record)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("analysis.json", json.dumps(manifest, indent=1))
        archive.writestr("diary", run.data.to_bytes())
        for folder, arrays in folders.items():
            for name, array in arrays.items():
                with archive.open(f"{folder}/{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
    return packed.getvalue()


def unpack(name: str, content: bytes) -> tuple[Posterior, Presentation]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return _unpack(name, archive)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError) as error:
        message = f"{name} is not a saved analysis, or it is damaged or cut off."
        raise InputError(message) from error


def _unpack(name: str, archive: zipfile.ZipFile) -> tuple[Posterior, Presentation]:
    if sum(member.file_size for member in archive.infolist()) > _MOST_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to more than {_MOST_UNPACKED_BYTES // 2**30} GB.")
    manifest = json.loads(archive.read("analysis.json"))
    if manifest["format"] > FORMAT_VERSION:
        raise InputError(f"{name} was saved by a newer mixbn. Upgrade to open it.")
    saved = _folder(archive, "target")
    target = Target(**{key: array if array.ndim else array.item() for key, array in saved.items()})
    data = Diary.from_bytes(archive.read("diary"))
    problem = Problem.pose(data, Settings(**manifest["settings"]), target)
    chains = tuple(
        _chain(archive, f"chains/{number}", facts)
        for number, facts in enumerate(manifest["chains"])
    )
    posterior = Posterior(
        problem=problem,
        chains=chains,
        status=Status(manifest["status"]),
        verdict=judge(problem, chains),
        seconds=manifest["seconds"],
        failure=manifest["failure"],
        exact_arrows=_folder(archive, "exact").get("arrows"),
    )
    return posterior, Presentation().changed(posterior.items, manifest.get("presentation", {}))


def _folder(archive: zipfile.ZipFile, folder: str) -> dict[str, Any]:
    return {
        path.stem: np.load(io.BytesIO(path.read_bytes()), allow_pickle=False)
        for path in zipfile.Path(archive, f"{folder}/").iterdir()
    }


def _chain(archive: zipfile.ZipFile, folder: str, facts: dict[str, Any]) -> Chain:
    names = (f"{folder}/records/{index}" for index in range(facts["records"]))
    *discarded, record = (_record(_folder(archive, name)) for name in names)
    state = _folder(archive, f"{folder}/state")
    return Chain(state, facts["generator"], tuple(discarded), facts["warm_up_left"], record)


def _record(arrays: dict[str, Any]) -> Record:
    arrays.update(draws=int(arrays["draws"]), batches=tuple(arrays["batches"]))
    return Record(**arrays)
