from tests.archive.conftest import keeper

__all__ = ["keeper"]
