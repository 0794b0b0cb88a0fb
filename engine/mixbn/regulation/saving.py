"""Saved analyses by target: a zip of JSON and plain arrays, never a pickle. See docs/genes.md."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np

from mixbn.data.diary import Diary
from mixbn.model.settings import Settings
from mixbn.regulation.block import Estimates
from mixbn.regulation.network import Network
from mixbn.regulation.problem import Problem
from mixbn.run.posterior import Status
from mixbn.run.presentation import Presentation
from mixbn.run.saving import _folder, versions

KIND = "by target"
FORMAT_VERSION = 2
"""Above that of a version which knew no other kind, so that it asks to be upgraded."""


def pack(run: Network, presentation: Presentation) -> bytes:
    manifest = {
        "format": FORMAT_VERSION,
        "kind": KIND,
        "versions": versions(),
        "settings": run.problem.settings.portable().to_dict(),
        "presentation": vars(presentation),
        "status": run.status if run.status.over else Status.STOPPED,
        "seconds": run.seconds,
        "failure": run.failure,
        "exact": run.exact,
        "block_size": run.problem.block_size,
        "targets": run.items,
        "sources": run.problem.sources,
    }
    arrays = {field: run.by_target(field) for field in Estimates._fields}
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("analysis.json", json.dumps(manifest, indent=1))
        archive.writestr("diary", run.data.to_bytes())
        for name, array in (arrays | {"finished": run.finished}).items():
            with archive.open(f"targets/{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
    return packed.getvalue()


def unpack(archive: zipfile.ZipFile) -> tuple[Network, Presentation]:
    """Damage raises the errors that `run.saving.unpack` words for the user."""
    manifest = json.loads(archive.read("analysis.json"))
    data = Diary.from_bytes(archive.read("diary"))
    posed = Problem.pose(data, Settings(**manifest["settings"]).portable())
    size = int(manifest["block_size"])
    problem = replace(posed, exact=bool(manifest["exact"]), block_size=size)
    targets, arrays = problem.seen.targets, _folder(archive, "targets")
    if [*targets] != manifest["targets"] or [*problem.sources] != manifest["sources"] or size < 1:
        raise ValueError("The estimates are of other items.")
    chains = 0 if problem.exact else problem.settings.chains
    like = Estimates.empty((0, len(problem.sources)), chains)
    for name, empty in like._asdict().items():
        if (
            arrays[name].shape != (len(targets), *empty.shape[1:])
            or arrays[name].dtype != empty.dtype
        ):
            raise ValueError(f"The array {name} has the wrong shape.")
    blocks = tuple(
        Estimates._make(arrays[name][start : start + size] for name in Estimates._fields)
        if arrays["finished"][start]
        else None
        for start in range(0, len(targets), size)
    )
    status, seconds = Status(manifest["status"]), float(manifest["seconds"])
    presentation = Presentation()
    if manifest["presentation"] != vars(presentation):
        presentation = presentation.changed(targets, manifest["presentation"])
    return Network(problem, blocks, status, seconds, manifest["failure"]), presentation
