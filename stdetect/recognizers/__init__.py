"""Classic recognisers that name the action of a whole clip, as scikit-learn classifiers."""

from stdetect.recognizers.background import subtract_background
from stdetect.recognizers.base import ClipError, Recognizer
from stdetect.recognizers.csi import CSI
from stdetect.recognizers.depth_gaussian import DepthGaussian
from stdetect.recognizers.history import gestures, moving_parts, timed_history
from stdetect.recognizers.hu_pose import HuPose
from stdetect.recognizers.methods import METHODS, load_recognizer, make_recognizer, save_recognizer
from stdetect.recognizers.mhi_hog import MHIHOG
from stdetect.recognizers.salient_chamfer import SalientChamfer
from stdetect.recognizers.semantic_words import SemanticWords
from stdetect.recognizers.skeleton import SkeletonDNN, SkeletonSVM
from stdetect.recognizers.star import Star
from stdetect.recognizers.star_hmm import StarHMM
from stdetect.recognizers.tmhi import TMHI

__all__ = [
    "CSI",
    "METHODS",
    "MHIHOG",
    "TMHI",
    "ClipError",
    "DepthGaussian",
    "HuPose",
    "Recognizer",
    "SalientChamfer",
    "SemanticWords",
    "SkeletonDNN",
    "SkeletonSVM",
    "Star",
    "StarHMM",
    "gestures",
    "load_recognizer",
    "make_recognizer",
    "moving_parts",
    "save_recognizer",
    "subtract_background",
    "timed_history",
]
