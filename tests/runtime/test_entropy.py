import time

from rowkey._runtime import entropy
from tests.support.processes import both_forks, in_child, script


@both_forks
def test_a_child_shares_no_bits_once_openssl_is_in_use(fork):
    entropy.fresh(1 << 20)
    entropy.word()

    def draw():
        return {entropy.word() for _ in range(10_000)} | {entropy.fresh(64)}

    assert not in_child(fork, draw) & (in_child(fork, draw) | draw())


def test_buffer_and_generator_are_renewed_from_the_os_within_a_second(monkeypatch):
    import ssl

    entropy.fresh(1 << 20)
    for _ in range(100):
        entropy.word()
    seeds, add = [], ssl.RAND_add
    monkeypatch.setattr(ssl, "RAND_add", lambda seed, size: (seeds.append(seed), add(seed, size)))
    time.sleep(1.02)
    entropy.word()
    assert len(seeds) == 1


def test_a_few_ids_do_not_wait_for_openssl():
    code = "import rowkey, sys; rowkey.uuid7_many(100); print('ssl' in sys.modules)"
    assert script(code) == "False"
