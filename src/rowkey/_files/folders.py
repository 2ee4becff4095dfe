"""Stamp a folder of Parquet files, whose paths may give columns, as in `day=2024-01-31/`."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn
from urllib.parse import unquote

import pyarrow as pa
from tqdm import tqdm

from rowkey._files import formats, parquet, targets
from rowkey._files.job import Job, position
from rowkey.errors import InvalidValueError

_NULL = "__HIVE_DEFAULT_PARTITION__"
_FINISHED = "_SUCCESS"
# A table's log lists its files, so new ones would not belong to it.
_LOGS = {
    "_delta_log": "a Delta table",
    ".hoodie": "a Hudi table",
    "metadata/*.metadata.json": "an Iceberg table",
    "_spark_metadata": "the output of a Spark stream",
}
_MAY_NOT_BE_TEXT = re.compile(r"[-+.\d][-+.\d:TZeE ]*|true|false|null", re.IGNORECASE)


def stamp(source: Path, target: str, job: Job, bar: tqdm[NoReturn]) -> None:
    source, out = source.resolve(), Path(target).resolve()
    if target == targets.PIPE or out.is_file():
        raise InvalidValueError("the input is a folder, so the output must be one too")
    if out != source and (out.is_relative_to(source) or source.is_relative_to(out)):
        raise InvalidValueError("one folder is inside the other: write the output elsewhere")
    if not (files := list(_data_files(source))):
        raise InvalidValueError(f"there is no Parquet file in {source}")
    formats.check(formats.PARQUET, target)
    if out.exists() and job.force:
        _check_replaceable(out)
    partitions = [_partition(file.relative_to(source), job) for file in files]
    bar.reset(sum(file.stat().st_size for file in files))
    with targets.whole_folder(out, job.force) as partial:
        for file, partition in zip(files, partitions, strict=True):
            name = file.relative_to(source)
            (partial / name).parent.mkdir(parents=True, exist_ok=True)
            try:
                with targets.whole_file(partial / name, False) as writer:
                    shutil.copymode(file, writer.name)
                    parquet.stamp(file, writer, job, partition, bar.update)
            except (InvalidValueError, pa.ArrowException) as error:
                raise InvalidValueError(f"in {name}: {error}") from None
        if (source / _FINISHED).is_file():
            shutil.copy(source / _FINISHED, partial)


def _data_files(folder: Path) -> Iterator[Path]:
    """Readers pass over hidden names. Those are checksums and summaries, which would be stale."""
    for pattern, table in _LOGS.items():
        if any(folder.glob(pattern)):
            raise InvalidValueError(
                f"{folder} is {table}: add the key with a library that writes it"
            )
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or (path.name.startswith("_") and "=" not in path.name):
            continue
        if path.is_dir():
            yield from _data_files(path)
            continue
        with open(path, "rb") if path.is_file() else open(os.devnull, "rb") as file:
            found = formats.binary_format(file.read(formats.SAMPLE))
        if found != formats.PARQUET:
            raise InvalidValueError(
                f"{path} is {found or 'not Parquet'}: of folders, stamp takes only those of Parquet"
            )
        yield path


def _check_replaceable(folder: Path) -> None:
    try:
        is_table = bool(list(_data_files(folder))) or not any(folder.iterdir())
    except InvalidValueError:
        is_table = False
    if not is_table:
        raise InvalidValueError(f"{folder} holds other things than Parquet, so --force leaves it")


def _partition(name: Path, job: Job) -> dict[str, str | None]:
    pairs = (part.split("=", 1) for part in name.parent.parts if "=" in part)
    values = {unquote(key): None if value == _NULL else unquote(value) for key, value in pairs}
    if position(job.name, columns := list(values)) >= 0:
        raise InvalidValueError(f"the folder is partitioned by {job.name!r}: pass another --name")
    for field, part in zip(job.fields, job.parts, strict=True):
        value = values[columns[found]] if (found := position(field, columns)) >= 0 else None
        if part.type is None and _MAY_NOT_BE_TEXT.fullmatch(value or ""):
            what = f"values of a path, such as {value!r}, whose type readers guess"
            raise part.undeclared(
                what, *(["int"] if str(value).isdigit() else ["date", "int"]), "text"
            )
    return values
