"""The water mask of Mettes et al., "Water Detection through Spatio-Temporal Invariant Descriptors".

window -> residuals -> descriptors -> features -> forest -> field; `model` runs them in order.
"""

from detectors.water.model import FILE_NAME, Water, WaterModel, is_water

__all__ = ["FILE_NAME", "Water", "WaterModel", "is_water"]
