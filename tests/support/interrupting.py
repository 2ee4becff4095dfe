"""Do what a signal handler or a finalizer could, at each step of a call in turn."""

import itertools
import sys


def at_every_line(make_case, by_opcode=False):
    """`make_case()` gives a call and a handler. Yields after each run, until no step is left."""
    event = "opcode" if by_opcode else "line"
    for wanted in itertools.count():
        work, handler = make_case()
        steps, fired = itertools.count(), []

        def trace(frame, what, _, wanted=wanted, handler=handler, steps=steps, fired=fired):
            if "/rowkey/" not in frame.f_code.co_filename or fired:
                return None
            frame.f_trace_opcodes = by_opcode
            if what == event and next(steps) == wanted:
                fired.append(True)
                handler()
            return trace

        before = sys.gettrace()
        sys.settrace(trace)
        try:
            work()
        finally:
            sys.settrace(before)
        if not fired:
            return
        yield


class TimeLimit(Exception):
    pass


def raising_at_every_call(make_work):
    """Raise `TimeLimit` where Python runs signal handlers: entering a function, and after C."""
    for wanted in itertools.count():
        work, steps, fired = make_work(), itertools.count(), []

        def profile(frame, what, function, wanted=wanted, steps=steps, fired=fired):
            # No handler runs as `with` takes a lock, but on 3.14, whose bug the manual names.
            if what == "c_return" and function.__name__ == "__enter__":
                return
            is_ours = "/rowkey/" in frame.f_code.co_filename
            if is_ours and what in ("call", "c_return") and next(steps) == wanted:
                fired.append(True)
                raise TimeLimit

        sys.setprofile(profile)
        try:
            work()
        except TimeLimit as error:
            raised = error  # Kept, as a task queue does, so that no frame is finalized.
        else:
            raised = None
        finally:
            sys.setprofile(None)
        if not fired:
            return
        yield raised
