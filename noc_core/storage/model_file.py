"""Finds and opens a model."""

from noc_core.errors import InputError
from noc_core.models.model import Model
from noc_core.storage import files
from noc_core.storage.blocks import unpack

MODEL_FILE = "model.noc"


def read_model(path: str) -> Model:
    """From a model file, or a run's folder."""
    if files.is_folder(path):
        path = files.join(path, MODEL_FILE)
    try:
        return unpack(Model, files.read(path), path)
    except FileNotFoundError:
        raise InputError(
            f"{path}: no such model. Check the path, or finish training with `noc train`."
        ) from None
