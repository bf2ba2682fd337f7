"""Groups a bulletin's spans into stories, from presenters, stings and words."""

from detectors.stories.gains import Gain, find_gains
from detectors.stories.grouping import Story, find_stories
from detectors.stories.material import Line, Material
from detectors.stories.subjects import Prompts, Subjects

__all__ = ["Gain", "Line", "Material", "Prompts", "Story", "Subjects", "find_gains", "find_stories"]
