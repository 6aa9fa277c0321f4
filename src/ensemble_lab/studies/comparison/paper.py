"""What Smith, Bober and Windeatt report. Errors and their differences are fractions."""

TABLE2 = {
    "forest": {"bias2": 0.098, "variance": 0.075, "error": 0.174},
    "ecoc": {"bias2": 0.091, "variance": 0.075, "error": 0.165},
    "ecoc-bw": {"bias2": 0.091, "variance": 0.067, "error": 0.158},
}

# The most accurate method on each set of the comparison.
WINNERS = {
    "dermatology": "ecoc-bw",
    "ecoli": "ecoc-bw",
    "glass": "forest",
    "iris": "ecoc-bw",
    "segment": "ecoc",
    "soybean": "forest",
    "thyroid": "ecoc-bw",
    "vehicle": "ecoc-bw",
    "vowel": "ecoc",
    "waveform": "ecoc-bw",
    "yeast": "ecoc-bw",
}

# The sets on which the first method beats the second.
WINS = {("ecoc", "forest"): 7, ("ecoc-bw", "forest"): 9, ("ecoc-bw", "ecoc"): 9}

ECOC_TIME_OVER_FOREST = 15


def table2_difference(measure: str, method: str, baseline: str) -> float:
    """``method`` minus ``baseline``, to the digits that Table 2 prints."""
    return round(TABLE2[method][measure] - TABLE2[baseline][measure], 3)
