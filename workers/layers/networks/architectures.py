"""The paper's four networks. It gives their layers and no widths, so all are 32 wide."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from workers.layers.networks.windows import CHANNELS, CLASSES, WINDOW, Design

WIDTH, DROPOUT = 32, 0.1
# A ConvLSTM reads a window as this many frames, and convolves along each.
FRAMES = 5


class Classifier(nn.Module):
    """Takes windows in SI units, as (window, sample, channel), and gives each class's logit."""

    lowest: Tensor
    highest: Tensor

    def __init__(self, design: Design) -> None:
        super().__init__()
        channels = len(CHANNELS[design.sensors])
        self.register_buffer("lowest", -torch.ones(channels))
        self.register_buffer("highest", torch.ones(channels))
        # One hard knock sets the range, and leaves a gentle ramp too faint to learn from quickly.
        self.gain = nn.BatchNorm1d(channels, eps=1e-7)
        self.body = BODIES[design.network](channels)
        self.head = nn.Sequential(nn.Dropout(DROPOUT), nn.Linear(self.body.width, len(CLASSES)))

    def scaled(self, windows: Tensor) -> Tensor:
        """Min-max scaling to ±1, by the training runs' range."""
        return 2 * (windows - self.lowest) / (self.highest - self.lowest).clamp(min=1e-6) - 1

    def forward(self, windows: Tensor) -> Tensor:
        return self.head(self.body(self.gain(self.scaled(windows).clamp(-1, 1).transpose(1, 2))))


class Stacked(nn.Module):
    """A dense layer, then two of LSTM."""

    def __init__(self, channels: int, both_ways: bool = False) -> None:
        super().__init__()
        self.ways = 2 if both_ways else 1
        self.width = WIDTH * self.ways
        self.dense = nn.Linear(channels, WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH, 2, batch_first=True, bidirectional=both_ways)

    def forward(self, windows: Tensor) -> Tensor:
        _, (last, _) = self.lstm(self.dense(windows.transpose(1, 2)).relu())
        return last[-self.ways :].transpose(0, 1).flatten(1)


class ConvolvedFirst(nn.Module):
    """Convolutions with pooling, then an LSTM."""

    width = WIDTH

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.features = nn.Sequential(
            *(nn.Conv1d(channels, WIDTH, 5, padding=2), nn.ReLU(), nn.AvgPool1d(2)),
            *(nn.Conv1d(WIDTH, WIDTH, 5, padding=2), nn.ReLU(), nn.MaxPool1d(2, ceil_mode=True)),
        )
        self.lstm = nn.LSTM(WIDTH, WIDTH, batch_first=True)

    def forward(self, windows: Tensor) -> Tensor:
        return self.lstm(self.features(windows).transpose(1, 2))[0][:, -1]


class ConvLstm(nn.Module):
    """A dense layer, then two of LSTM whose gates are convolutions (Shi and others, 2015)."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.dense = nn.Conv1d(channels, WIDTH, 1)
        self.layers = nn.ModuleList(nn.Conv1d(2 * WIDTH, 4 * WIDTH, 3, padding=1) for _ in range(2))
        self.width = WIDTH * WINDOW // FRAMES

    def forward(self, windows: Tensor) -> Tensor:
        frames = list(self.dense(windows).relu().chunk(FRAMES, dim=2))
        for gates in self.layers:
            hidden = cell = torch.zeros_like(frames[0])
            for place, frame in enumerate(frames):
                take, keep, show, news = gates(torch.cat([frame, hidden], dim=1)).chunk(4, dim=1)
                cell = (keep + 1).sigmoid() * cell + take.sigmoid() * news.tanh()
                frames[place] = hidden = show.sigmoid() * cell.tanh()
        return frames[-1].flatten(1)


BODIES: dict[str, Callable[[int], Stacked | ConvolvedFirst | ConvLstm]] = {
    "lstm": Stacked,
    "bilstm": partial(Stacked, both_ways=True),
    "cnn_lstm": ConvolvedFirst,
    "conv_lstm": ConvLstm,
}
