from typing import Literal

Standard = Literal["iso5725", "e691"]
# The significance levels of a straggler and of an outlier. E691 has one, and only h and k.
LEVELS: dict[Standard, tuple[float, float]] = {"iso5725": (0.05, 0.01), "e691": (0.005, 0.005)}
