"""A stick figure's actions, as joints, silhouettes, video and depth."""

import cv2
import numpy as np

ACTIONS = ("clapping", "walking", "waving")
SIZE = (96, 128)
# Joints: head, neck, hips, left and right hand, left and right foot.
_LIMBS = ((0, 1, 7), (1, 2, 9), (1, 3, 4), (1, 4, 4), (2, 5, 5), (2, 6, 5))


def joints(action, actor, frames=24):
    """In pixels, with a third coordinate for depth. Each actor has a size, place and pace."""
    random = np.random.default_rng(actor)
    size, start, pace = random.uniform(0.85, 1.1), random.uniform(35, 50), random.uniform(0.36, 0.44)
    clip = []
    for frame in range(frames):
        swing = np.sin(pace * frame + actor)
        left, right, stride, x = {
            "clapping": (-0.8 - 0.5 * swing, 0.8 + 0.5 * swing, 0.15, start),
            "waving": (-2.8, 0.8 + 0.5 * swing, 0.15, start),
            "walking": (np.pi - 0.4 * swing, np.pi + 0.4 * swing, 0.5 * swing, start + 2.2 * frame),
        }[action]
        hands = [(25 * np.sin(angle), -18 - 25 * np.cos(angle)) for angle in (left, right)]
        feet = [(26 * np.sin(angle), 26 * np.cos(angle)) for angle in (-stride, stride)]
        clip.append(np.array([(0, -25), (0, -18), (0, 0), *hands, *feet]) * size + (x, 60))
    return np.dstack([clip, np.full((frames, 7), 300.0)])


def masks(action, actor, frames=24):
    pictures = np.zeros((frames, *SIZE), np.uint8)
    for picture, points in zip(pictures, joints(action, actor, frames)[..., :2].round().astype(int), strict=True):
        for first, second, thickness in _LIMBS:
            cv2.line(picture, points[first].tolist(), points[second].tolist(), 1, thickness)
    return pictures.view(bool)


def wall(size=SIZE):
    texture = cv2.GaussianBlur(np.random.default_rng(0).normal(size=size), None, 2)
    return 150 + 20 * texture / texture.std()


def filmed(silhouettes):
    noise = np.random.default_rng(1).normal(0, 5, silhouettes.shape)
    return (np.where(silhouettes, 50, wall(silhouettes.shape[1:])) + noise).clip(0, 255).astype(np.uint8)


def depth(action, actor):
    rounded = [cv2.GaussianBlur(mask * 150.0, None, 2) for mask in masks(action, actor)]
    return (masks(action, actor) * (2500 - np.array(rounded))).astype(np.uint16)


def clips(takes, actors):
    """Clips, actions and actors."""
    draw = {"skeletons": joints, "depth": depth}.get(takes, masks)
    pairs = [(action, actor) for actor in actors for action in ACTIONS]
    return [draw(*pair) for pair in pairs], *map(list, zip(*pairs, strict=True))
