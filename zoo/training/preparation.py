"""The work that folds share: settings, folds, added rows, cleaning and features."""

from collections.abc import Callable

import numpy as np

from preprocess.cleaning import Cleaner
from preprocess.dataset import Rows
from preprocess.errors import InputError
from preprocess.identity import read_terms
from preprocess.translations import Translations
from zoo.bag import Windows, make_learner, read_corpus
from zoo.learners.base import Sources
from zoo.recipe import Recipe
from zoo.tasks import Task
from zoo.training.balance import Balancer
from zoo.training.folds import make_folds
from zoo.training.job import FoldJob, fold_seed, keeps_best_epoch


class Training:
    """A recipe applied to rows. Making one is quick, and settles the settings and the folds."""

    def __init__(
        self,
        recipe: Recipe,
        task: Task,
        train: Rows,
        extra: Rows | None = None,
        translations: Translations | None = None,
    ) -> None:
        labelled = [train, extra] if extra else [train]
        self.texts = [text for rows in labelled for text in rows.texts]
        self.targets = np.vstack([rows.targets for rows in labelled if rows.targets is not None])
        if translations:
            self.texts += translations.texts
            self.targets = np.vstack([self.targets, self.targets[translations.sources]])
        self.average = task.choose_average(recipe.average)
        self.recipe = recipe.resolved(self.average, len(self.texts))
        self.cleaner = Cleaner(recipe.preprocess)
        self.learner = make_learner(recipe.entry, self.recipe.parsed_settings(), task)
        if keeps_best_epoch(self.learner.settings) and (
            recipe.folds == 1 or self.learner.settings.early_stopping
        ):
            raise InputError("keep_best_epoch needs several --folds, and no early_stopping")
        strata = task.strata(self.targets[: len(train.texts)])
        self.folds = make_folds(train, extra, strata, recipe.folds, recipe.fold_seed)
        if translations:
            self.folds = self.folds.with_translations(train, translations)

    def balancing_rows(self) -> tuple[list[str], np.ndarray, np.ndarray]:
        """Return the texts that balance identity terms, their source rows, and each one's fold."""
        texts, sources, made_for = [], [], []
        strength = self.learner.settings.identity_balance
        if strength and (harmless := self.learner.task.harmless(self.targets)) is not None:
            balancer = Balancer(self.texts, harmless, strength)
            labelled = ~np.isnan(self.targets).all(axis=1)
            for fold in range(self.folds.count):
                usable = self.folds.trained(fold) & labelled
                for row, text in balancer.passages(usable, fold_seed(self.recipe.seed, fold)):
                    texts.append(text)
                    sources.append(row)
                    made_for.append(fold)
        return texts, np.array(sources, int), np.array(made_for, int)

    def job(
        self,
        test_texts: list[str],
        say: Callable[[str], None],
        prepared: bool,
        test_translations: Translations | None = None,
    ) -> FoldJob:
        """Clean and encode every text once. `prepared` says that the learner is already loaded."""
        recipe, learner = self.recipe, self.learner
        added, sources, made_for = self.balancing_rows()
        everything = read_corpus(self.texts + added, self.cleaner, learner.settings)
        corpus, reworded = everything[: len(self.texts)], test_translations or Translations()
        tested = test_texts + reworded.texts
        terms = [" ".join(read_terms())] if added else []  # so that each has its vector
        later = read_corpus(tested + terms, self.cleaner, learner.settings)
        if recipe.vectors and not learner.settings.with_vectors:
            say(f"{recipe.model} uses no word vectors, so --vectors does not apply")
        if added:
            each = len(added) // self.folds.count
            say(f"identity_balance: each fold adds about {each:,} harmless mentions of identity")
        if not prepared:
            learner.prepare(
                Sources(corpus, later, recipe.vectors, recipe.allow_pickle, recipe.seed, say)
            )
        return FoldJob(
            learner,
            self.folds,
            learner.encode(everything),
            np.vstack([self.targets, self.targets[sources]]),
            made_for,
            Windows.of(learner, corpus[: len(self.folds.assigned)]),
            Windows.of(learner, later[: len(tested)]),
            np.array([*range(len(test_texts)), *reworded.sources], int),
            self.average,
            recipe.seed,
        )
