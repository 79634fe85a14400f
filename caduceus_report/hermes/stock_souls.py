"""The texts that Hermes seeds SOUL.md with, known by their hashes."""

import hashlib

from caduceus_report.model import StockSoul, plain

_BY_SHA256 = {
    "2765a846e1bb371d78d3b93b403dfb0f8d1ba1a9895edb5f608367abfe81194d": StockSoul.DEFAULT,
    "82fa3438d86f8b95c6e96be89d853c8b561b3e6973ed61c90e70e0231dd24a7e": StockSoul.INSTALLER,
    "6bc146a50e8fe3bd555e89a77e93af1f781cece8cf549f0d7a02ee2389811c72": StockSoul.SHORT_INSTALLER,
    "36c1f5a2e92cd1d018311eaf4c8f1e8886672eae78212e033c681d0e3d5d506f": StockSoul.DEFAULT_2026_08,
    "731f9a403cdc6a5c5c0e5c956a9238f54dae8b6e253bc29f9e47efb38eb6081a": StockSoul.WINDOWS_DEFAULT_2026_08,
}


def stock_name(text: str) -> StockSoul | None:
    return _BY_SHA256.get(hashlib.sha256(plain(text).strip().encode()).hexdigest())
