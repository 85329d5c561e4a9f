"""Any registered model as a scikit-learn estimator over raw strings."""

import os
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from preprocess.cleaning import DEFAULT_PRESET
from preprocess.dataset import Rows
from preprocess.errors import InputError
from preprocess.labels import labels_from_array
from preprocess.options import REGRESSION
from zoo.bag import Bag
from zoo.evaluation.summary import best_epoch
from zoo.recipe import Recipe
from zoo.scorer import checked_texts
from zoo.tasks import make_task
from zoo.training.preparation import Training

Source = str | os.PathLike[str]


class Classifier(ClassifierMixin, BaseEstimator):
    """Works in pipelines, `cross_val_score` and `GridSearchCV`.

    `X` is a sequence of strings. `y` is one column of classes, or a column of 0 and 1 per label.
    Other keywords are the model's settings, such as `units` or `epochs`, and can be searched like
    the named ones. `folds` is 1, since scikit-learn does the cross-validating; more bags them.
    """

    def __init__(
        self,
        model: str = "bigru_capsule",
        *,
        vectors: Source | Sequence[Source] | None = None,
        preprocess: str | Sequence[str] = DEFAULT_PRESET,
        task: str | None = None,
        folds: int = 1,
        fold_seed: int = 0,
        seed: int = 0,
        average: str | None = None,
        allow_pickle: bool = False,
        **settings: Any,
    ) -> None:
        self.model = model
        self.vectors = vectors
        self.preprocess = preprocess
        self.task = task
        self.folds = folds
        self.fold_seed = fold_seed
        self.seed = seed
        self.average = average
        self.allow_pickle = allow_pickle
        self._settings = settings

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return super().get_params(deep) | self._settings

    def set_params(self, **params: Any) -> Self:
        named = super().get_params(deep=False)
        for name, value in params.items():
            if name in named:
                setattr(self, name, value)
            else:
                self._settings = self._settings | {name: value}
        return self

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.classifier_tags.multi_label = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        named = super().get_params(deep=False)
        given = [self.vectors] if isinstance(self.vectors, str | os.PathLike) else self.vectors
        named["vectors"] = [os.fspath(source) for source in given or ()]
        texts, labels = checked_texts(X), labels_from_array(y, named.pop("task"))
        if len(texts) != len(labels.targets):
            raise InputError(f"X has {len(texts)} texts, but y has {len(labels.targets)} rows")
        if labels.task == REGRESSION:
            raise InputError("y holds quantities, not classes; use `zoo run --task regression`")
        recipe = Recipe(**named, settings={"curves": False} | self._settings)
        rows = Rows([str(row) for row in range(len(texts))], texts, texts, labels.targets)
        training = Training(recipe, make_task(labels.task, labels.labels), rows)
        job = training.job([], say=lambda line: None, prepared=False)
        results = [job.run(fold) for fold in range(training.folds.count)]
        best = best_epoch(training.learner.task, [result.facts for result in results])
        fitted = [
            (own.by_epoch[best - 1] if best and own.by_epoch else own).weights for own in results
        ]
        self.bag_ = Bag(training.learner, training.cleaner, training.average, fitted)
        self.positive_ = labels.positive
        self.one_class_per_text_ = labels.classes is not None
        self.classes_ = np.arange(len(labels.labels)) if labels.classes is None else labels.classes
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return (texts, classes) probabilities in the order of `classes_`, or one per label."""
        check_is_fitted(self)
        return self.bag_.learner.task.as_classes(self.bag_.scores(X), self.positive_)

    def predict(self, X: Any) -> np.ndarray:
        scores = self.predict_proba(X)
        if self.one_class_per_text_:
            return self.classes_[scores.argmax(axis=1)]
        return self.bag_.learner.task.decide(scores)
