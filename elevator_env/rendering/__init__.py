"""Pictures and text of any simulation, and the environments' render modes."""

from elevator_env.rendering.modes import RENDER_MODES, Renderer, render_image, render_text

__all__ = ["RENDER_MODES", "Renderer", "render_image", "render_text"]
