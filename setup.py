"""Compile every module that has a .pxd beside it, or none of them."""

import os
import sys
import sysconfig
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, ExecError, PlatformError

DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,  # Annotations are for mypy; the C types are in the .pxd files.
    "auto_pickle": False,  # It would clone a block of keys.
    "binding": False,  # Built-in functions are the cheapest to call.
    "embedsignature": True,
    "embedsignature.format": "clinic",
    "cdivision": True,
    "nonecheck": True,  # An instance whose __init__ was skipped has None for its fields.
}


class AllOrNothing(build_ext):
    """Compiled modules call each other in C, so a partial build could not be imported."""

    def run(self):
        self.parallel = os.cpu_count()
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError) as error:
            self.warn(f"rowkey will run as plain Python, since it cannot be compiled: {error}")
            for output in self.get_outputs():
                Path(output).unlink(missing_ok=True)
            self.extensions = []


def extensions():
    # The compiled code counts on CPython's GIL.
    has_gil = sys.implementation.name == "cpython" and not sysconfig.get_config_var(
        "Py_GIL_DISABLED"
    )
    if os.environ.get("ROWKEY_PURE_PYTHON") == "1" or not has_gil:
        return []
    from Cython.Build import cythonize

    modules = []
    for types in sorted(Path("src").rglob("*.pxd")):
        twin = types.with_suffix(".pyx")
        modules.append(
            Extension(
                ".".join(types.with_suffix("").parts[1:]),
                [(twin if twin.exists() else types.with_suffix(".py")).as_posix()],
                include_dirs=["src/rowkey/_runtime"],
                depends=["src/rowkey/_runtime/native.h"],
                # Classes on the heap, as Python's are, so that tests can patch them.
                define_macros=[("CYTHON_USE_TYPE_SPECS", "1")],
                extra_compile_args=[] if os.name == "nt" else ["-O3", "-g0"],
            )
        )
    return cythonize(
        modules, build_dir="build/c", include_path=["src"], compiler_directives=DIRECTIVES
    )


compiled = extensions()
setup(
    ext_modules=compiled,
    cmdclass={"build_ext": AllOrNothing},
    # A plain build must not pick up what a compiled one left in the build folder.
    options={"build": {"build_base": "build/compiled" if compiled else "build/plain"}},
)
