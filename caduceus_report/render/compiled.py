"""Compiled templates. Ours are kept in `__pycache__` as Python keeps our modules, and on the same terms."""

import hashlib
import sys
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from pickle import UnpicklingError
from types import CodeType

import jinja2
from jinja2.bccache import Bucket


class CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Shared by all environments, so that no template is compiled twice. Only those in `own` outlast the run.

    `module` is the source file with the environments' options, on which the code depends too.
    """

    def __init__(self, own: Path, module: Path) -> None:
        folder = Path(cache_from_source(str(module))).parent
        super().__init__(str(folder), f"template-%s.{sys.implementation.cache_tag}.pyc")
        self._own = own
        self._options = jinja2.__version__.encode() + module.read_bytes()
        self._own_keys: set[str] = set()
        self._code: dict[tuple[str, str], CodeType | None] = {}

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        key = super().get_cache_key(name, filename)
        if filename and Path(filename).is_relative_to(self._own):
            self._own_keys.add(key)
        return key

    def get_source_checksum(self, source: str) -> str:
        return hashlib.sha256(self._options + source.encode()).hexdigest()

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._code.get((bucket.key, bucket.checksum))
        if bucket.code is None and bucket.key in self._own_keys:
            with suppress(OSError, EOFError, ValueError, UnpicklingError):  # a damaged file is compiled again
                super().load_bytecode(bucket)
            self._code[bucket.key, bucket.checksum] = bucket.code

    def dump_bytecode(self, bucket: Bucket) -> None:
        self._code[bucket.key, bucket.checksum] = bucket.code
        if bucket.key in self._own_keys and not sys.dont_write_bytecode:
            with suppress(OSError):  # the installation may be read-only
                super().dump_bytecode(bucket)
