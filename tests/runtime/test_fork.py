import weakref

import rowkey
from rowkey._runtime.fork import PerProcess
from tests.support.processes import both_forks, in_child


@both_forks
def test_a_child_gets_its_own_value_and_never_finalizes_its_parents(fork):
    state = PerProcess(set)
    parents = weakref.ref(state.get())
    assert in_child(fork, lambda: (state.get() is parents(), parents() is None)) == (False, False)


def test_a_reset_frees_the_old_value():
    state = PerProcess(set)
    old = weakref.ref(state.get())
    rowkey.reset()
    assert state.get() is state.get()
    assert old() is None
