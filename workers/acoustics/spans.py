"""Means over spans whose ends fall anywhere within the frames."""

import numpy as np
from scipy import sparse


class Spans:
    """Both sets of edges rise, in one unit. A frame counts by how much of it lies in the span."""

    def __init__(self, frame_edges: np.ndarray, edges: np.ndarray) -> None:
        cuts = np.union1d(frame_edges, edges).clip(edges[0], min(edges[-1], frame_edges[-1]))
        starts, lengths = cuts[:-1][np.diff(cuts) > 0], np.diff(cuts)[np.diff(cuts) > 0]
        spans, frames = (
            np.searchsorted(each, starts, "right") - 1 for each in (edges, frame_edges)
        )
        self._shares = sparse.csr_array(
            (lengths / np.diff(edges)[spans], (spans, frames)),
            shape=(len(edges) - 1, len(frame_edges) - 1),
        )

    def mean(self, series: np.ndarray) -> np.ndarray:
        return self._shares @ series
