"""Tell an exception that a signal handler raised from one that the interrupted code raised."""

from types import FrameType


def interruption(error: BaseException, earlier: BaseException | None) -> BaseException | None:
    """The handler's exception, if `error` is one or was raised in its place.

    A time limit often raises `TimeoutError`, which a driver takes for its socket's, and wraps.
    `earlier` is the exception that the caller was already handling, and does not count.
    """
    link: BaseException | None = error
    seen = {id(earlier)}
    while link is not None and id(link) not in seen:
        step = link.__traceback__
        while step is not None and (step := step.tb_next) is not None:
            if _is_handler(step.tb_frame):
                return link
        seen.add(id(link))
        link = link.__cause__ or link.__context__
    return None


def _is_handler(frame: FrameType) -> bool:
    """A handler is known by its last argument, which is the frame that it interrupted."""
    values = frame.f_locals.values()
    return frame.f_back is not None and any(
        (value[-1] if type(value) is tuple and value else value) is frame.f_back for value in values
    )
