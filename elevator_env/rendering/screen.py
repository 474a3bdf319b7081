"""Where the `human` mode shows its frames: a window, or the terminal if there is no display."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from elevator_env.rendering.picture import Size, as_picture, side_by_side
from elevator_env.rendering.scene import Scene
from elevator_env.rendering.text import as_text

_HOME_AND_CLEAR = "\x1b[H\x1b[J"


class Screen(Protocol):
    watched: bool
    """Whether anyone sees frames as they come, so that they are worth waiting for."""

    def show(self, scenes: Sequence[Scene], size: Size) -> None: ...

    def close(self) -> None: ...


class Window:
    """Once its user closes it, it stays shut and the episode runs on at full speed."""

    def __init__(self) -> None:
        import tkinter

        self._root = tkinter.Tk(className="elevator-env")
        self._root.title("elevator-env")
        self._root.resizable(False, False)
        self._root.protocol("WM_DELETE_WINDOW", self.close)
        self._photo = tkinter.PhotoImage(master=self._root)
        tkinter.Label(self._root, image=self._photo, borderwidth=0).pack()
        self.watched = True

    def show(self, scenes: Sequence[Scene], size: Size) -> None:
        if not self.watched:
            return
        width, height = size[0], min(size[1], self._root.winfo_screenheight() - 100)
        scenes = scenes[: max(self._root.winfo_screenwidth() // width, 1)]
        picture = side_by_side([as_picture(scene, (width, height)) for scene in scenes])
        self._photo.configure(data=b"P6 %d %d 255\n" % picture.size + picture.tobytes())
        self._root.update()

    def close(self) -> None:
        if self.watched:
            self.watched = False
            self._root.destroy()


class Terminal:
    def __init__(self) -> None:
        self.watched = sys.stdout.isatty()

    def show(self, scenes: Sequence[Scene], size: Size) -> None:
        print(_HOME_AND_CLEAR * self.watched + as_text(scenes[0]), flush=True)

    def close(self) -> None:
        pass


def open_screen() -> Screen:
    with suppress(ImportError):
        from tkinter import TclError

        with suppress(TclError):
            return Window()
    return Terminal()
