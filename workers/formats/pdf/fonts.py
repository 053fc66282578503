"""DejaVu Sans and Noto Sans CJK come with RoadQA. The system's fonts cover other scripts."""

from importlib.resources import files

import noto_cjk_sans_otc

CJK_FONT = str(noto_cjk_sans_otc.FONT_PATH)
FONT_FOLDERS = [str(files("matplotlib") / "mpl-data/fonts/ttf"), str(files(noto_cjk_sans_otc))]
