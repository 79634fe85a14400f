"""Invented secrets. They are put together at run time, so that no secret scanner takes this folder for a leak."""

import random
import string

from caduceus_report.masking import Masker

PASSWORD = "marble" + "thistle47"


def noise(length, alphabet=string.ascii_letters + string.digits, seed=""):
    return "".join(random.Random(f"{length}{seed}").choices(alphabet, k=length))


def hexadecimal(length, seed=""):
    return noise(length, "0123456789abcdef", seed)


def key_block(kind="RSA ", lines=3):
    body = [noise(64, seed=line) for line in range(lines)] + [noise(10) + "=="]
    return "\n".join([f"-----BEGIN {kind}PRIVATE" + " KEY-----", *body, f"-----END {kind}PRIVATE" + " KEY-----"])


def masked(text, *, after=(), env_keys=()):
    """`text` as it is masked in a home that also holds the texts `after`."""
    masker = Masker(env_keys)
    masker.learn([text, *after])
    return masker.mask(text)
