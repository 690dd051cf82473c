"""Settings for a program that does little but match. Importing the library applies none."""

import warnings

import cv2
import numpy as np
import PIL.Image


def tune_process() -> None:
    """Make the whole process quicker and quieter at matching. Call it once, at the start."""
    cv2.setNumThreads(1)  # on images this small, threads cost more than they gain
    # Museum scans pass Pillow's own limit. Ours is applied before any pixel is decoded.
    PIL.Image.MAX_IMAGE_PIXELS = None
    # Odd metadata is common and harmless, and the warning does not even name the file.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.(Tiff|Jpeg)ImagePlugin")
    # glibc hands large blocks back to the system when they are freed, so that every photo would
    # pay for fresh pages. Having once freed a block, it keeps those of up to that size.
    np.empty(30 << 20, np.uint8)
