"""Predicts how long a Program takes. docs/cost-model.md explains the model."""

from tiletune.timing.bound import bound_us
from tiletune.timing.model import Prediction, model_fingerprint, predict

__all__ = ["Prediction", "bound_us", "model_fingerprint", "predict"]
