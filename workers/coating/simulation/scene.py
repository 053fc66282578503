"""What a rendered tray is to show."""

from dataclasses import dataclass, replace

import numpy as np

from workers.coating.simulation import materials

Shares = tuple[float, float, float, float]


@dataclass(frozen=True)
class Scene:
    """`seed` decides the camera and lights, and with `batch` the stones."""

    seed: int = 0
    aggregate: str = "limestone"
    background: str = "green"
    lights: int = 1
    stones: int = 12
    # The mean width of a stone.
    stone_px: int = 110
    width_px: int = 880
    height_px: int = 660
    # Of bare, insufficient, thin and thick. Each stone varies about them.
    shares: Shares = (0.25, 0.15, 0.25, 0.35)
    # The share of stones that are pushed against another.
    touching: float = 0.0
    markers: bool = False
    dirt: bool = False
    exposure_stops: float = 0.0
    batch: int = 0
    # Film has been knocked off, as in a rolling bottle, rather than thinned by boiling.
    chipped: bool = False
    # How far the hue strays from stone to stone and across each, as in mixed gravel.
    mottle: float = 0.0
    # From 0 to 1: how far colours, stains, flecks, wrinkles, light and tone may stray at random.
    variety: float = 0.0

    def bare(self) -> "Scene":
        """Other stones of the same aggregate, uncoated, under the same camera and lights."""
        return replace(self, shares=(1, 0, 0, 0), lights=1, batch=self.batch + 1)


def varied_scene(seed: int, lights: int = 1, for_scoring: bool = False) -> Scene:
    """Seeds run through every pairing of aggregate and background, with any state of coating."""
    aggregates = materials.SCORING_AGGREGATES if for_scoring else materials.TUNING_AGGREGATES
    backgrounds = materials.SCORING_BACKGROUNDS if for_scoring else materials.TUNING_BACKGROUNDS
    rng = np.random.default_rng([seed, for_scoring])
    bare, insufficient, thin, thick = rng.dirichlet((1.5, 1.2, 1.8, 2.2)).tolist()
    return Scene(
        seed=seed + 1_000_000 * for_scoring,
        aggregate=aggregates[seed % len(aggregates)],
        background=backgrounds[seed // len(aggregates) % len(backgrounds)],
        lights=lights,
        stones=int(rng.integers(8, 13)),
        stone_px=int(rng.integers(100, 125)),
        shares=(bare, insufficient, thin, thick),
        touching=float(rng.choice((0, 0.3))),
        markers=bool(rng.random() < 0.3),
        dirt=bool(rng.random() < 0.5),
    )


def training_scene(seed: int) -> Scene:
    """Small and crowded, and more varied than any laboratory, so that real photos look familiar."""
    rng = np.random.default_rng([seed, 3])
    is_cabinet = rng.random() < 0.35
    stone_px = int(rng.integers(75, 125) if is_cabinet else rng.integers(40, 115))
    weights, variety = np.array([1.5, 1.2, 1.8, 2.2]), rng.uniform(0, 0.7)
    if chipped := not is_cabinet and rng.random() < 0.55:
        weights, variety = np.array([1.7, 0.01, 0.5, 1.7]), rng.uniform(0.5, 1)
    weights[0] *= rng.choice((0.02, 1, 12), p=(0.1, 0.83, 0.07))
    bare, insufficient, thin, thick = rng.dirichlet(weights).tolist()
    return replace(
        varied_scene(seed, 8 if is_cabinet else 1),
        stones=int(65_000 / stone_px**2),
        stone_px=stone_px,
        width_px=520,
        height_px=420,
        shares=(bare, insufficient, thin, thick),
        touching=float(rng.uniform(0, 0.7)),
        markers=False,
        exposure_stops=float(rng.uniform(-1.2, 0.5)),
        chipped=chipped,
        variety=variety,
    )


def gravel_scene(seed: int) -> Scene:
    """For training too: stones of mixed hue, whose bare parts only lack of gloss gives away."""
    rng = np.random.default_rng([seed, 5])
    bare, thin, thick = rng.dirichlet((rng.choice((0.6, 2, 12)), 1, 1.4)).tolist()
    lights = int(rng.choice((1, 4, 8), p=(0.55, 0.15, 0.3)))
    stone_px = int(rng.integers(75, 125) if lights > 1 else rng.integers(42, 90))
    return replace(
        training_scene(seed),
        lights=lights,
        stones=int(65_000 / stone_px**2),
        stone_px=stone_px,
        shares=(bare, 0, thin, thick),
        chipped=True,
        mottle=rng.uniform(0.1, 0.4),
        variety=rng.uniform(0.5, 1),
    )


def sheet_scene(seed: int) -> Scene:
    """For training too: sheets of further hues, since a warm one is mirrored like a brown film."""
    rng, sheets = np.random.default_rng([seed, 6]), materials.FURTHER_TUNING_BACKGROUNDS
    return replace(
        varied_scene(seed, 8 if rng.random() < 0.55 else 1),
        background=sheets[seed % len(sheets)],
        stones=5,
        width_px=560,
        height_px=420,
        markers=False,
        variety=rng.uniform(0, 0.4),
    )
