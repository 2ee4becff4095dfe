"""Tell a file's format by its first bytes, and the format that is wanted by a name's ending."""

import re
from pathlib import PurePath

from rowkey.errors import InvalidValueError

CSV, JSON_LINES, PARQUET = "CSV", "JSON Lines", "Parquet"
GZIP, ZSTD = "gzip", "zstd"
SAMPLE = 4096

# Each format's first bytes, and the endings of its names. Order counts.
_BINARY = {
    PARQUET: (rb"PAR1(?![\w,;|\t])", ".parquet .parq .pq"),
    GZIP: (rb"\x1f\x8b", ".gz .gzip"),
    ZSTD: (rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", ".zst .zstd"),
    "encrypted Parquet": (rb"PARE[^\t\n\r -~]", ""),
    "ORC": (rb"ORC.{0,99}[\x00-\x08]", ".orc"),
    "Avro": (rb"Obj\x01", ".avro"),
    "Arrow or Feather": (rb"ARROW1\0|FEA1\0|\xff{4}", ".arrow .arrows .feather .ipc"),
    "a ZIP archive or an Excel workbook": (rb"PK\x03\x04|\xd0\xcf\x11\xe0", ".zip .xlsx .xls .ods"),
    "a tar archive": (rb".{257}ustar[\0 ]", ".tar .tgz"),
    "a 7z archive": (rb"7z\xbc\xaf", ".7z"),
    "bzip2": (rb"BZh[1-9](?:1AY&SY|\x17rE8P)", ".bz2"),
    "xz": (rb"\xfd7zXZ", ".xz"),
    "LZ4": (rb"\x04\x22\x4d\x18", ".lz4"),
    "Snappy": (rb"\xff\x06\0\0sNaPpY", ".snappy .sz"),
    "a database": (rb"SQLite format 3\0|.{8}DUCK.\0", ".db .sqlite .duckdb"),
    "HDF5": (rb"\x89HDF", ".h5 .hdf5"),
    "PDF": (rb"%PDF-", ".pdf"),
}
_TEXT = {
    JSON_LINES: (rb'\{\s*["}]', ".jsonl .ndjson .json"),
    "a JSON array": (rb'\[\s*(?:[{\["]|\]\s*\Z|-?[\d.]+\s*,)', ""),
    "XML or HTML": (rb"(?i:<\?xml|<!doctype|<html|<table)|<[\w:]+[^<>]*>\s*<", ".xml .html .htm"),
    "YAML": (rb"%YAML|---\s*\n(?:- |\w+:\s)", ".yaml .yml"),
    CSV: (rb"", ".csv .tsv .psv"),
}
_BY_ENDING = {
    ending: name for name, (_, endings) in (_BINARY | _TEXT).items() for ending in endings.split()
}


def binary_format(start: bytes) -> str | None:
    return next(
        (name for name, (magic, _) in _BINARY.items() if re.match(magic, start, re.S)), None
    )


def text_format(start: bytes, source: str) -> str:
    """`start` is in UTF-8, or in another encoding that keeps ASCII as it is."""
    if b"\0" in start[:SAMPLE]:
        raise InvalidValueError(
            "the input has a NUL byte, so it is no 8-bit text: for UTF-16, pass --encoding utf-16"
        )
    start = start[:SAMPLE].removeprefix(b"\xef\xbb\xbf").lstrip()
    found = next(name for name, (magic, _) in _TEXT.items() if re.match(magic, start))
    named, _ = named_by(source)
    # Almost any text passes for a CSV, so there the name decides.
    return named if found == CSV and named in _TEXT else found


def named_by(path: str) -> tuple[str | None, str | None]:
    """The format and the compression."""
    *_, inner, outer = [
        None,
        None,
        *(_BY_ENDING.get(end.lower()) for end in PurePath(path).suffixes),
    ]
    return (inner, outer) if outer in (GZIP, ZSTD) else (outer, None)


def check(found: str, target: str) -> None:
    """Refuse an input that we cannot stamp, and a name that promises another output."""
    if found not in (CSV, JSON_LINES, PARQUET):
        raise InvalidValueError(
            f"the input is {found}: stamp takes CSV and JSON Lines, as they are or in gzip or "
            "zstd, and Parquet"
        )
    named, compression = named_by(target)
    if named not in (None, found):
        raise InvalidValueError(
            f"the input is {found}, {target} names {named}, and stamp does not convert formats"
        )
    if found == PARQUET and compression:
        raise InvalidValueError("Parquet is compressed inside the file: end its name with .parquet")
