"""Procedural 3D clips with the inputs that a game gives an upscaler, and supersampled references."""

from .clips import FIRST_TRAINING_SEED, MODERN, VALIDATION, VALIDATION_BY_KIND, Clip, Effect, Frames
from .renderer import Renderer

__all__ = ["FIRST_TRAINING_SEED", "MODERN", "VALIDATION", "VALIDATION_BY_KIND", "Clip", "Effect", "Frames", "Renderer"]
