import struct

from rowkey._codecs.speck import Speck


def test_the_vector_of_the_paper():
    cipher = Speck(struct.pack("<4I", 0x03020100, 0x0B0A0908, 0x13121110, 0x1B1A1918))
    assert cipher.encrypt(0x3B726574_7475432D) == 0x8C6FA548_454E028B
    assert cipher.decrypt(0x8C6FA548_454E028B) == 0x3B726574_7475432D
