"""Where the stones lie."""

import cv2
import numpy as np
from scipy import ndimage


def find_stones(fused, layout, mask):
    photo = fused.maximum.astype(np.float32) + 8
    sheet = np.median(photo[::8, ::8], axis=(0, 1))
    if mask is None:
        ratio = np.log(cv2.blur(photo, (3, 3)) / sheet)
        mask = (np.ptp(ratio, axis=2) > 0.45) | (ratio.mean(axis=2) < -0.9)
        mask = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((7, 7)))
    ids = ndimage.label(ndimage.binary_fill_holes(mask))[0].astype(np.uint16)
    return ids, layout == "loose", tuple((sheet - 8).tolist()), np.ones(ids.shape, np.float32)
