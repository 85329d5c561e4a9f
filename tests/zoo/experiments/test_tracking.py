import json

import pytest

mlflow = pytest.importorskip("mlflow")


def test_a_tracker_that_is_down_loses_nothing_and_catches_up_later(
    data, python, free_port, tmp_path
):
    command = ("-m", "zoo", "run", *data.files, "--model=tfidf_mlp", "--epochs=3", "--folds=2")
    command += ("--track=mlflow", "--out=run")
    down = f"http://127.0.0.1:{free_port()}"
    assert "MLflow failed" in python(*command, cwd=tmp_path, MLFLOW_TRACKING_URI=down).stdout
    metrics = json.loads((tmp_path / "run/metrics.json").read_text())
    for _ in range(2):
        assert "MLflow failed" not in python(*command, cwd=tmp_path).stdout

    client = mlflow.MlflowClient(f"sqlite:///{tmp_path}/mlflow.db")
    [run] = client.search_runs([client.get_experiment_by_name("toxic-zoo").experiment_id])
    assert (run.info.status, run.data.params["epochs"]) == ("FINISHED", "3")
    assert run.data.metrics["out_of_fold/roc_auc"] == metrics["out_of_fold"]["overall"]["roc_auc"]
    history = client.get_metric_history(run.info.run_id, "fold_1/training_loss")
    expected = [epoch["training_loss"] for epoch in metrics["folds"][1]["curve"]]
    assert [(point.step, point.value) for point in history] == list(enumerate(expected, 1))


def test_a_sweep_says_that_its_tracker_is_down(data, python, free_port, tmp_path):
    command = ("-m", "zoo", "tune", "--train", data.train, "--model=nb_lr", "--folds=2")
    down = f"http://127.0.0.1:{free_port()}"
    done = python(*command, "--trials=1", "--track=mlflow", cwd=tmp_path, MLFLOW_TRACKING_URI=down)
    assert "MLflow failed" in done.stdout and "trial 0: roc_auc" in done.stdout
