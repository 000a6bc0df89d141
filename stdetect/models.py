"""Load a model file, whichever engine it is for."""

from pathlib import Path

from stdetect.bodies.model import ENGINE, BodyModel, read_body_model
from stdetect.detection.model import Model, read_boosted_model
from stdetect.formats.annotations import BOX_KINDS, is_action_name
from stdetect.formats.archive import MODEL_VERSION, read_archive

AnyModel = Model | BodyModel


def load_model(path: Path) -> AnyModel:
    with read_archive(path, "model", MODEL_VERSION) as (header, arrays):
        if not is_action_name(header["action"]) or header["box_kind"] not in BOX_KINDS:
            raise ValueError("impossible action name or kind of box")
        return (read_body_model if header.get("engine") == ENGINE else read_boosted_model)(header, arrays)
