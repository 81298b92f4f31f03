"""Predicts how long a Program takes. docs/cost-model.md explains the model."""

from tiletune.timing.bound import bound_us
from tiletune.timing.model import MODEL_ERROR, Prediction, predict

__all__ = ["MODEL_ERROR", "Prediction", "bound_us", "predict"]
