import logging

import pytest

import mixbn
from mixbn.run.executors import Cluster


def fail(cell):
    raise mixbn.InputError(f"'{cell}' is no number.", option="items")


def test_a_workers_log_does_not_quote_a_failed_job(caplog):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    logger = logging.getLogger("distributed.worker")
    logger.addHandler(caplog.handler)
    try:
        with (
            distributed.LocalCluster(n_workers=1, processes=False, **local) as cluster,
            pytest.raises(mixbn.InputError, match="canary") as raised,
            Cluster(cluster.scheduler_address).submit(fail, ["canary"]) as batch,
        ):
            list(batch)
    finally:
        logger.removeHandler(caplog.handler)
    assert raised.value.option == "items"
    assert "canary" not in caplog.text
