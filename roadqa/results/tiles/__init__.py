"""Map tiles, in Mapbox Vector Tile format, for zooms 0 to 24. A tile with nothing in it is a 204.

Three layers:

- `lines`: runs and survey sections in their lane and wheel path, the newest drawn last.
- `points`: values at spots. Those within a few pixels of each other are merged.
- `dots`: a point for each stretch of `lines` that is too short to see at this zoom.

Every feature has `quantity`, `method`, `basis`, `value` (the mean), `min`, `max` and `count`, and
a derived quantity's has `low` and `high`. Where all that was merged agrees on them, it also has
`test`, `date`, `site`, `lane`, `wheel_path` and `side` (-1 left of the centreline, looking
up-station, 0 on it, 1 right), and with a site `from_m`, `to_m` and `offset_m`. Lines run
up-station. Zoomed out, where lanes are narrower than a pixel, the lanes of one side are merged.
Points and dots on a site have its `bearing` there, in degrees from north.

To find the tests behind a feature with no `test`, ask `measurements/` with its `site`, `lane`,
`from_m` and `to_m`. Such a feature in `points` also has `west`, `south`, `east` and `north`, for
the `bbox` filter. Values of different methods or bases are never merged.
"""
