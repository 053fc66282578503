"""A dry run for a new worker, whose first file would otherwise take twice as long as the rest.

It compiles the recognisers' patterns and starts Polars' threads, which importing does not.
"""

import math
from pathlib import Path
from tempfile import TemporaryDirectory

from workers.contract import InputFile, Outcome
from workers.methods import recognise, spec_named

PROFILE = "Direction: increasing\nDistance (mm),Height (mm)\n" + "".join(
    f"{step / 2},{math.sin(step / 9):.3f}\n" for step in range(2400)
)


def rehearse() -> Outcome:
    with TemporaryDirectory() as folder:
        file = InputFile.at(Path(folder, "rehearsal.csv"))
        file.path.write_text(PROFILE)
        return spec_named(recognise([file]).method).run([file], {})
