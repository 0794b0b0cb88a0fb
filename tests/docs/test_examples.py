"""Each page's blocks run in order, as a reader would type them. terminal.py has the exemptions."""

import inspect
import shutil
from dataclasses import replace

import pytest

import mixbn
from mixbn_assets.examples import EXAMPLES
from tests.docs import files, manual
from tests.docs.terminal import Terminal

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    files.write_all(folder)
    return folder


@pytest.fixture
def folder(simulated, tmp_path, monkeypatch):
    shutil.copytree(simulated, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    # One example rebuilds the shipped files.
    for title, example in EXAMPLES.items():
        monkeypatch.setitem(EXAMPLES, title, replace(example, path=tmp_path / example.path.name))
    return tmp_path


def stand_in_for_slurm(monkeypatch):
    """The real classes check the arguments, and a worker in this process does the jobs."""
    import dask_jobqueue
    from distributed import LocalCluster

    scaling = inspect.signature(dask_jobqueue.SLURMCluster.scale)

    class Local(LocalCluster):
        def __init__(self, **keywords):
            job = dask_jobqueue.slurm.SLURMJob("tcp://127.0.0.1:0", "mixbn", **keywords)
            assert f"#SBATCH -p {keywords['queue']}" in job.job_script()
            quiet = {"dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
            super().__init__(
                n_workers=0, processes=False, protocol="tcp://", host="127.0.0.1", **quiet
            )

        def scale(self, *arguments, **keywords):
            asked = scaling.bind(self, *arguments, **keywords).arguments
            return super().scale(int(bool(asked.get("jobs"))))

    monkeypatch.setattr(dask_jobqueue, "SLURMCluster", Local)


def follow(page, folder, monkeypatch):
    names = {"__name__": "__main__"}
    with Terminal() as terminal:
        for language, text, lines_above in manual.blocks(page):
            if language == "sh":
                terminal.run(text)
            elif language == "python":
                if "SLURMCluster" in text:
                    stand_in_for_slurm(monkeypatch)
                exec(compile("\n" * lines_above + text, page, "exec"), names)
            else:
                assert language == "csv", f"No test runs a block of '{language}'."
                (folder / "knowledge.csv").write_text(text, encoding="utf-8")
                mixbn.check("diary.csv", knowledge="knowledge.csv")


@pytest.mark.parametrize("page", list(filter(manual.blocks, manual.PAGES)), ids=manual.name_of)
def test_the_examples_run(page, folder, monkeypatch):
    follow(page, folder, monkeypatch)


@pytest.mark.parametrize(
    ("language", "text", "error"),
    [
        ("python", "import mixbn\nmixbn.no_such_function()", AttributeError),
        ("sh", "mixbn inspect absent.csv", AssertionError),
        ("sh", "mixbn inspect diary.csv --no-such-option", SystemExit),
        ("sh", "pip install 'mixbn[dask]'", AssertionError),
        ("sh", "make all", AssertionError),
        ("csv", "from,to,belief\nSad,Nobody,required", mixbn.InputError),
        ("bash", "mixbn", AssertionError),
    ],
)
def test_a_broken_or_unknown_example_fails(language, text, error, folder, monkeypatch):
    page = folder / "page.md"
    page.write_text(f"```{language}\n{text}\n```\n")
    with pytest.raises(error):
        follow(page, folder, monkeypatch)
