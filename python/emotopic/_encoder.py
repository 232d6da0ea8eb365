"""Sentence embeddings as a step of a scikit-learn pipeline."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import TransformerMixin

from ._data import text_column
from ._estimator import Estimator


class Encoder(TransformerMixin, Estimator, command="embed"):  # type: ignore[misc]
    """Turns texts into sentence embeddings. It stays loaded between calls, and needs no `fit`."""

    def fit(self, X: Any, y: Any = None) -> "Encoder":
        return self

    def transform(self, X: Any) -> NDArray[np.float32]:
        """A row for each text, all NaN where the text is missing."""
        return self._model("embed").run(text_column(X, self.text))[0]

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        return np.array([f"embedding{i}" for i in range(self._model("embed").width)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
