"""The networks in RapidOCR's wheel, which detect, orient and recognize lines of text.

They are run directly, because RapidOCR's own loader fetches whatever file it misses, and a
museum's server must never go online for a model. RapidOCR's post-processing is not used either:
it costs 22 MB and half a second to import, and rounds the boxes of small print to whole pixels.
"""

from functools import cache
from importlib.metadata import files
from itertools import pairwise
from typing import Any

import cv2
import numpy as np
import onnxruntime

from artglance.arrays import Array, Image
from artglance_server.ocr.lines import Outline

LINE_HEIGHT = 48  # pixels; what the recognition network was trained on
_STRIDE = 32  # the detection network takes sides that are multiples of this
_INK = 0.3  # probability above which a pixel belongs to the core of a line
_MIN_CORE = 0.45  # mean probability of a core: lower finds fainter lines, and more texture
_SPACE = 0.2  # probability of a space between two characters
_GROWTH = 1.6  # the network marks a shrunken core (Liao et al. 2020); this grows it back


def find_lines(image: Image) -> list[Outline]:
    """Outlines of whatever looks like a line of text about 10 to 100 pixels high."""
    height, width = image.shape[:2]
    padded = cv2.copyMakeBorder(
        image, 0, -height % _STRIDE, 0, -width % _STRIDE, cv2.BORDER_REPLICATE
    )
    ink = _run("det", padded)[0, :height, :width]
    cores = cv2.dilate((ink > _INK).astype(np.uint8), np.ones((2, 2), np.uint8))
    count, labels, boxes, _ = cv2.connectedComponentsWithStats(cores)
    outlines = []
    for label in range(1, count):
        x, y, across, down = boxes[label, :4]
        rows, columns = np.nonzero(labels[y : y + down, x : x + across] == label)
        points = np.stack([columns + x, rows + y], axis=1).astype(np.float32)
        centre, (a, b), angle = cv2.minAreaRect(points)
        if min(a, b) >= 2 and ink[rows + y, columns + x].mean() >= _MIN_CORE:
            margin = _GROWTH * a * b / (a + b)
            corners = cv2.boxPoints((centre, (a + margin, b + margin), angle))
            outlines.append(_reading_order(corners))
    return outlines


def read_line(strip: Image) -> tuple[str, float, Array]:
    """Read one upright line, LINE_HEIGHT pixels high.

    Returns its text, the characters' mean probability, and their centres from 0 to 1 along it.
    """
    steps = _run("rec", strip)
    best = steps.argmax(axis=1)
    probability = steps[np.arange(len(steps)), best]
    space = steps.shape[1] - 1
    # Trained mostly on scripts without spaces, it misses many: accept less likely ones too.
    for before, after in pairwise(np.flatnonzero(best)):
        hints = steps[before + 1 : after, space]
        if space not in (best[before], best[after]) and hints.sum() > _SPACE:
            best[before + 1 + hints.argmax()] = space
    kept = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))  # CTC: 0 is the blank
    text = "".join(_alphabet()[index] for index in best[kept])
    return text, float(probability[kept].mean()) if len(kept) else 0.0, (kept + 0.5) / len(steps)


def is_upside_down(strip: Image) -> bool:
    """A guess, twenty times quicker than reading the line both ways."""
    sample = np.full((LINE_HEIGHT, 4 * LINE_HEIGHT, 3), 128, np.uint8)
    sample[:, : strip.shape[1]] = strip[:, : sample.shape[1]]
    return bool(_run("cls", sample).argmax())


def _reading_order(corners: Outline) -> Outline:
    """Start from the side that runs most to the right; a tall, thin box is a line on its side."""
    sides = np.roll(corners, -1, axis=0) - corners
    lengths = np.linalg.norm(sides, axis=1)
    rightward = np.where(lengths > lengths.max() / 2, sides[:, 0] / lengths, -np.inf)
    return np.roll(corners, -int(rightward.argmax()), axis=0)


def _run(task: str, image: Image) -> Array:
    blue_first = image.transpose(2, 0, 1)[None, ::-1]
    batch = np.ascontiguousarray(blue_first, np.float32) / np.float32(127.5) - np.float32(1)
    output: Array = _session(task).run(None, {"x": batch})[0][0]
    return output


@cache
def _alphabet() -> list[str]:
    characters = _session("rec").get_modelmeta().custom_metadata_map["character"]
    return ["", *characters.splitlines(), " "]


@cache
def _session(task: str) -> Any:
    shipped = files("rapidocr") or []
    (model,) = (file for file in shipped if file.match(f"models/*_{task}_*.onnx"))
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # a request gets one core; workers give the rest
    options.enable_cpu_mem_arena = False  # or the largest photo's memory is held for good
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(
        str(model.locate()), options, providers=["CPUExecutionProvider"]
    )
