"""Train the descriptor's projection on any folder of pictures.

    python -m training.projection FOLDER

Keypoints that the detector finds again in a simulated photo make matching pairs. A small network
learns to give a pair near codes and everything else in the batch far ones (the InfoNCE loss),
through a tanh that hardens into the sign. New weights change every code: raise the method's
version in cascade.py with them.
"""

from __future__ import annotations

import argparse
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from artglance import geometry
from artglance.arrays import Array, Image
from artglance.features import dense, descriptor
from artglance.features.local import Features, find_patches
from artglance.features.query import evened
from artglance.formats import container
from artglance.imaging.decode import decode_image
from artglance.imaging.resize import fit, halve, resize, to_grey
from artglance.simulation.photos import CameraConditions, simulate

BATCH = 768
TEMPERATURE = 0.04
HIDDEN = 192


def matching_pairs(picture: Image, wall: Image, views: int, rng: np.random.Generator) -> Array:
    """(n, 2, 150) histograms of the same places in an RGB picture and in photos of it."""
    grey = to_grey(picture)
    keypoints, patches = find_patches(grey, 600)
    layouts = dense.dense_patches(resize(grey, dense.SIDE, dense.SIDE))[1]
    pairs = [np.empty((0, 2, 150))]
    for _ in range(views if len(keypoints) else 0):
        conditions = CameraConditions.random(rng, rng.uniform(0.5, 1))
        conditions = replace(conditions, yaw=conditions.yaw * 0.9, roll=rng.uniform(0, 360))
        tinted = cv2.transform(picture, rng.dirichlet([2.5, 5, 1.5])[None])
        view = simulate(tinted, conditions, rng, (320, 240), wall if rng.random() < 0.5 else None)
        photo = fit(view.photo, rng.choice([160, 160, 224, 320]))
        seen, seen_patches = find_patches(evened(photo) if rng.random() < 0.25 else photo, 300)
        shrink = geometry.scaling(*[photo.shape[1] / 320] * 2)
        ours, theirs = twins(
            Features(keypoints, keypoints).mapped(shrink @ view.homography).keypoints, seen
        )
        sides = [patches[:, :, ours]], [seen_patches[:, :, theirs]]
        if conditions.fill < 0.8:
            # The layout, as an outline that is found a little off would show it.
            slip = rng.normal(0, 0.015 * np.sqrt(geometry.area(view.outline)), (4, 2))
            to_photo = geometry.from_rectangle(192, 192, (view.outline + slip).astype(np.float32))
            square = halve(geometry.warp(view.photo, to_photo, 192, 192))
            some = rng.choice(layouts.shape[2], 16, replace=False)
            sides[0].append(layouts[:, :, some])
            sides[1].append(dense.dense_patches(square)[1][:, :, some])
        if len(ours):
            pairs.append(np.stack([descriptor.histograms(np.dstack(side)) for side in sides], 1))
    return np.concatenate(pairs).astype(np.float16)


def twins(due: Array, seen: Array) -> tuple[Array, Array]:
    """Which of two (n, 3) sets of keypoints coincide in place, size and direction."""
    size = np.sqrt(np.abs((due[:, 1].conj() * due[:, 2]).imag))
    apart = np.abs(seen[:, :1] - due[:, 0]) / size + 2 * np.abs(np.log(np.abs(seen[:, 1:2]) / size))
    twin = apart.argmin(axis=1)
    turned = np.abs(np.angle(seen[:, 1] / (due[twin, 1] - 1j * due[twin, 2])))
    same = (apart.min(axis=1) < 1.5) & (turned < 0.5)
    return twin[same], np.flatnonzero(same)


def gather(folder: Path, views: int, rng: np.random.Generator) -> Array:
    pairs, wall = [], np.full((1, 1), 128, np.uint8)
    for path in sorted(folder.iterdir()):
        picture = decode_image(path, 288)
        for variant in (picture, picture[:, ::-1].copy()):
            pairs.append(matching_pairs(variant, wall, views, rng))
        wall = to_grey(picture)
    return np.concatenate(pairs)


def gradients(layers: list[Array], batch: Array, hardness: float) -> tuple[float, list[Array]]:
    """The loss on (2 * BATCH, 150) vectors, whose halves pair up, and its gradient by layer."""
    inputs = [batch]
    for weights, bias in zip(layers[:-2:2], layers[1:-2:2], strict=True):
        inputs.append(np.maximum(inputs[-1] @ weights + bias, 0))
    raw = inputs[-1] @ layers[-2] + layers[-1]
    spread = raw.std(axis=0)
    standard = (raw - raw.mean(axis=0)) / spread  # so that every bit is set half of the time
    soft = np.tanh(hardness * standard)
    length = np.linalg.norm(soft, axis=1, keepdims=True)
    unit = soft / length
    first, second = np.split(unit, 2)
    odds = np.exp((first @ second.T - 1) / TEMPERATURE)
    rows, columns = odds.sum(axis=1, keepdims=True), odds.sum(axis=0)
    loss = -float(np.log(np.diag(odds) / columns).mean())

    error = odds * (1 / rows + 1 / columns)
    error[np.diag_indices(len(error))] -= 2
    back = np.concatenate([error @ second, error.T @ first])
    back = (back - unit * (back * unit).sum(axis=1, keepdims=True)) / length * (1 - soft**2)
    back = (back - back.mean(axis=0) - standard * (back * standard).mean(axis=0)) / spread
    found: list[Array] = []
    for weights, given in zip(layers[-2::-2], inputs[::-1], strict=True):
        found = [given.T @ back, back.sum(axis=0), *found]
        back = (back @ weights.T) * (given > 0)
    return loss, found


def train(pairs: Array, widths: list[int], steps: int, rng: np.random.Generator) -> list[Array]:
    """Weights and biases in turn, by Adam."""
    sample = pairs[:: max(1, len(pairs) // 20_000), 0].astype(np.float32)
    mean = sample.mean(axis=0)
    variances, directions = np.linalg.eigh(np.cov(sample.T))
    whiten = (directions / np.sqrt(variances + 0.3 * variances.mean())).astype(np.float32)
    layers: list[Array] = []
    for before, after in pairwise([pairs.shape[2], *widths]):
        layers += [rng.normal(0, before**-0.5, (before, after)), np.zeros(after)]
    layers = [layer.astype(np.float32) for layer in layers]
    speeds, sizes = ([np.zeros_like(layer) for layer in layers] for _ in range(2))
    for step in range(steps):
        done = step / steps
        batch = np.concatenate(pairs[rng.integers(len(pairs), size=BATCH)].transpose(1, 0, 2))
        loss, found = gradients(layers, (batch - mean) @ whiten, 1 + 2 * done)
        rate = 0.006 * min(1 - done, 20 * done + 0.01)
        for layer, speed, size, gradient in zip(layers, speeds, sizes, found, strict=True):
            speed += 0.1 * (gradient - speed)
            size += 0.01 * (gradient**2 - size)
            layer -= rate * (speed / (np.sqrt(size) + 1e-8) + 0.02 * layer)
        if step % 500 == 0 or step == steps - 1:
            print(f"step {step}: loss {loss:.3f}", flush=True)

    # Fold the whitening into the first layer and the centring into the last.
    layers[0] = whiten @ layers[0]
    layers[1] -= mean @ layers[0]
    for weights, bias in zip(layers[:-2:2], layers[1:-2:2], strict=True):
        sample = np.maximum(sample @ weights + bias, 0)
    layers[-1] = -(sample @ layers[-2]).mean(axis=0)
    return layers


def save(layers: list[Array], path: Path) -> None:
    arrays = {str(number): layer.astype(np.float16) for number, layer in enumerate(layers)}
    path.write_bytes(container.pack("projection", 1, {}, arrays))


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the descriptor's projection.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--views", type=int, default=2, help="photos of each picture and mirror")
    parser.add_argument("--steps", type=int, default=5000)
    parser.add_argument("--out", type=Path, default=descriptor.PROJECTION)
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    pairs = gather(args.folder, args.views, rng)
    print(f"{len(pairs)} pairs")
    save(train(pairs, [HIDDEN, 8 * descriptor.CODE_BYTES], args.steps, rng), args.out)


if __name__ == "__main__":
    main()
