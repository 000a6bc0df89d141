"""Star skeletons (Fujiyoshi and Lipton): lines from a silhouette's centroid to the extremities of its contour."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from stdetect.recognizers.figure import centre_of

_MOST_TIPS = 5  # head, hands and feet
_SMOOTHING = 0.012  # of the contour's length


def star_skeleton(mask: np.ndarray) -> np.ndarray:
    """Tips (x, y) from the centroid, y downwards: the peaks of the contour's smoothed distance, farthest first."""
    mask = (np.asarray(mask) > 0).view(np.uint8)
    contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
    if not contours:
        return np.zeros((0, 2))
    points = max(contours, key=len)[:, 0] - centre_of(mask)
    distances = gaussian_filter1d(np.hypot(*points.T), _SMOOTHING * len(points), mode="wrap")
    peaks = np.flatnonzero((distances > np.roll(distances, 1)) & (distances >= np.roll(distances, -1)))
    return points[peaks[np.argsort(-distances[peaks])[:_MOST_TIPS]]]
