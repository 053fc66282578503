"""How the ends of a value's confidence interval are named."""


def interval_keys(key: str) -> tuple[str, str]:
    """`coverage_pct` has `coverage_low_pct` and `coverage_high_pct`; `grade` has `grade_low`."""
    name, joint, unit = key.rpartition("_") if "_" in key else (key, "", "")
    return f"{name}_low{joint}{unit}", f"{name}_high{joint}{unit}"
