"""Mirror a run folder in MLflow. The folder is the record, so a tracker's failure costs nothing."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from preprocess.files import digest
from zoo.folder import MANIFEST, METRICS, RunFolder

DEFAULTS = {
    "MLFLOW_TRACKING_URI": "sqlite:///mlflow.db",
    "MLFLOW_EXPERIMENT_NAME": "toxic-zoo",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    # MLflow's own would hold training up for minutes while a server is down.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "10",
}
RUN_TAG, DONE_TAG = "zoo.run", "zoo.logged."

Figure = tuple[str, float | None, int]  # a name, a value and a step

_one_at_a_time = threading.Lock()  # trials side by side would each create the store


class Tracker:
    def __init__(self, say: Callable[[str], None]) -> None:
        self.say = say
        self.failed = False

    @cached_property
    def client(self) -> Any:
        for name, value in DEFAULTS.items():
            os.environ.setdefault(name, value)
        import mlflow

        for name in ("mlflow", "alembic"):
            logging.getLogger(name).setLevel(logging.ERROR)
        return mlflow.MlflowClient()

    def catch_up(self, folder: RunFolder) -> None:
        """Log whatever MLflow lacks. After a failure, try only once more, at the end."""
        if self.failed and not folder.has(METRICS):
            return
        try:
            with _one_at_a_time:
                self.log(folder)
        except Exception as error:
            self.failed = True
            self.say(
                "MLflow failed, which does not harm the run; repeat the command later to log it: "
                f"{error!s:.200}"
            )

    def log(self, folder: RunFolder) -> None:
        client = self.client
        from mlflow.entities import Metric, Param

        run = self.run_of(folder)
        run_id, now = run.info.run_id, int(time.time() * 1000)

        def once(part: str, figures: Iterator[Figure]) -> None:
            if DONE_TAG + part not in run.data.tags:
                known = [Metric(name, v, now, step) for name, v, step in figures if v is not None]
                client.log_batch(run_id, known)
                client.set_tag(run_id, DONE_TAG + part, "yes")

        recipe = folder.read_json(MANIFEST)["recipe"]
        if not run.data.params:
            settings = {**recipe.pop("settings"), **recipe}
            client.log_batch(run_id, params=[Param(name, str(v)) for name, v in settings.items()])
        for fold, facts in folder.finished_folds().items():
            once(f"fold_{fold}", fold_figures(fold, facts))
        if folder.has(METRICS) and run.info.status != "FINISHED":
            metrics = folder.metrics()
            once("results", result_figures(metrics))
            client.set_tag(run_id, "vectors", metrics["settings"]["vectors"])
            client.set_terminated(run_id)

    def run_of(self, folder: RunFolder) -> Any:
        """Find this folder's MLflow run, so that a resumed command does not start a second."""
        client, name = self.client, os.environ["MLFLOW_EXPERIMENT_NAME"]
        experiment = client.get_experiment_by_name(name)
        experiment_id = experiment.experiment_id if experiment else client.create_experiment(name)
        key = digest(folder.path / MANIFEST)
        if found := client.search_runs([experiment_id], f"tags.`{RUN_TAG}` = '{key}'"):
            return found[0]
        tags = {RUN_TAG: key, "folder": str(folder.path.resolve())}
        return client.create_run(experiment_id, tags=tags, run_name=folder.path.resolve().name)


def fold_figures(fold: int, facts: dict[str, Any]) -> Iterator[Figure]:
    for epoch, figures in enumerate(facts["curve"], 1):
        yield from ((f"fold_{fold}/{name}", value, epoch) for name, value in figures.items())
    for name, value in {**facts.get("held_out", {}), "fit_seconds": facts["fit_seconds"]}.items():
        yield f"by_fold/{name}", value, fold


def result_figures(metrics: dict[str, Any]) -> Iterator[Figure]:
    yield "seconds", metrics["seconds"], 0
    for side in filter(metrics.get, ("out_of_fold", "test")):
        yield from (
            (f"{side}/{name}", value, 0) for name, value in metrics[side]["overall"].items()
        )
        for label, figures in metrics[side]["labels"].items():
            allowed = "".join(c if c.isalnum() else "_" for c in label[:100])
            yield from ((f"{side}/{allowed}/{name}", value, 0) for name, value in figures.items())
