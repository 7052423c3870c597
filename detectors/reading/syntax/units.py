"""The units that everyday answers come in. Any other word after a number is a thing counted."""

from fractions import Fraction
from typing import NamedTuple

CURRENCY_SIGNS = "$€£¥₹"

_MONEY = {
    "dollars": {"$ usd dollar": "1", "cent": "0.01"},
    "euros": {"€ eur euro": "1"},
    "sterling": {"£ gbp": "1"},
    "yen": {"¥ jpy yen 円": "1"},
    "rupees": {"₹ inr rupee": "1"},
    "francs": {"chf": "1"},
}
_SIZES = _MONEY | {
    "share": {"% ％ percent": "1"},
    "length": {
        "mm millimeter millimetre": "0.001",
        "cm centimeter centimetre": "0.01",
        "m meter metre": "1",
        "km kilometer kilometre": "1000",
        "inch inches": "0.0254",
        "ft foot feet": "0.3048",
        "yd yard": "0.9144",
        "mi mile": "1609.344",
    },
    "mass": {
        "mcg µg microgram": "0.000001",
        "mg milligram": "0.001",
        "g gram": "1",
        "kg kilogram kilo": "1000",
        "tonne": "1000000",
        "oz ounce": "28.349523125",
        "lb pound": "453.59237",
    },
    "time": {
        "ms millisecond": "0.001",
        "s sec second": "1",
        "min minute": "60",
        "h hr hour": "3600",
        "day": "86400",
        "week": "604800",
        "month": "2629800",
        "yr year": "31557600",
    },
    "volume": {"ml milliliter millilitre": "0.001", "l liter litre": "1", "gal gallon": "3.785411784"},
    "speed": {"m/s": "3.6", "km/h kph": "1", "mph": "1.609344"},
    "data": {"byte": "1", "kb": "1e3", "mb": "1e6", "gb": "1e9", "tb": "1e12"},
    "celsius": {"°c": "1"},
    "fahrenheit": {"°f": "1"},
}


class Unit(NamedTuple):
    measures: str
    size: Fraction

    @property
    def is_money(self) -> bool:
        return self.measures in _MONEY


_UNITS = {
    name: Unit(measures, Fraction(size))
    for measures, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
}


def find_unit(word: str) -> Unit | None:
    name = word.lower().replace(" ", "")
    return _UNITS.get(name) or _UNITS.get(name.removesuffix("s"))
