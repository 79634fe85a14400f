"""Masking a snapshot, its transcripts and its prompts."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from caduceus_report.errors import CaduceusError
from caduceus_report.fs.decoding import decode
from caduceus_report.fs.errors import Unreadable
from caduceus_report.hermes.credentials import NamedValue, env_values, leaves, parse_tree, read_credentials
from caduceus_report.hermes.env import assignments
from caduceus_report.hermes.layout import Layout
from caduceus_report.masking import Masked, Masker
from caduceus_report.model import (
    Bundle,
    Exposure,
    Key,
    Place,
    Presence,
    Profile,
    Prompt,
    Snapshot,
    Stored,
    Transcript,
    all_text,
    load,
    map_text,
    plain,
)
from caduceus_report.progress import Progress, silently
from caduceus_report.snapshot.masked_paths import keep_paths_apart
from caduceus_report.store.spool import Spool
from caduceus_report.wording import problems
from caduceus_report.wording.language import tr

T = TypeVar("T")


def add_credentials(masker: Masker, layout: Layout) -> None:
    """Teach the masker the secrets in the credential files of every profile."""
    for text, values in read_credentials(layout):
        masker.learn([text])  # the rules also read comments, other formats and a file that does not parse
        for name, value in values:
            masker.add_credential(name, value)


def add_listed_values(masker: Masker, path: Path) -> None:
    """Teach the masker the values in a `--mask-from` file: a list, or the secrets of an `.env`, YAML or JSON file."""
    try:
        text = plain(decode(path.read_bytes()).text)
        tree = parse_tree(path.name, text)
    except OSError as error:
        raise CaduceusError(f"cannot read --mask-from {path}: {error.strerror}") from error
    except Unreadable as error:
        raise CaduceusError(f"cannot read --mask-from {path}: {problems.cause(error.cause)}") from error
    if isinstance(tree, dict | list):
        masker.learn([text])
        values: Iterable[NamedValue] = leaves(tree)
    else:
        values = [*env_values(text), *(("", line) for line in _listed_lines(text))]
    for name, value in values:
        if name:
            masker.add_credential(name, value, is_listed=True)
        else:
            masker.add_listed(value)


def _listed_lines(text: str) -> Iterator[str]:
    """A listed value may itself begin with # or hold an equals sign, so only what is plainly .env is not one."""
    for name, _, _, source in assignments(text):
        is_env = (name and name.isupper() and "=" in source) or source.startswith(("# ", "##", "export "))
        if not is_env and not (source.startswith("#") and " " in source):
            yield source


def conceal(
    bundle: Bundle, masker: Masker, spool: Spool, suspects: Collection[str] = (), progress: Progress = silently
) -> Bundle:
    """Mask a bundle that the masker has learnt from, and record where secrets stood.

    `suspects` are the digests of the bodies in which a rule found something. Any other body is opened only if it
    holds a known value.
    """

    def masks_for(value: object) -> dict[str, Masked]:
        return masker.mask_all(all_text(value), were_learnt=True)

    def needs_masks(stored: Stored) -> bool:
        return stored.digest in suspects or masker.knows_value_in(stored.read())

    masker.keep_apart(profile.name for profile in bundle.snapshot.profiles)
    result = Bundle(_conceal_snapshot(bundle.snapshot, masks_for(bundle.snapshot)))
    key_masks = masker.mask_all(part for key in (*bundle.transcripts, *bundle.prompts) for part in key)
    profiles = {profile.name: profile for profile in result.snapshot.profiles}
    for done, (key, stored) in enumerate(bundle.transcripts.items()):
        progress(tr("Masking secrets"), done, len(bundle.transcripts))
        key = _masked_key(key, key_masks)
        if needs_masks(stored):
            transcript = load(stored, Transcript)
            if masks := masks_for(transcript):
                stored = spool.add(_conceal_transcript(transcript, masks, profiles[key.profile]))
        result.transcripts[key] = stored
    for key, stored in bundle.prompts.items():
        if needs_masks(stored):
            prompt = load(stored, Prompt)
            stored = spool.add(_with_masks(prompt, masks_for(prompt)))
        result.prompts[_masked_key(key, key_masks)] = stored
    result.binaries = {name: data for name, data in bundle.binaries.items() if not masker.finds_secret_in(data.read())}
    return result


def _conceal_snapshot(snapshot: Snapshot, masks: dict[str, Masked]) -> Snapshot:
    masked = _with_masks(snapshot, masks)
    masked.timezone = snapshot.timezone  # it is from this machine, not the home, and no page can be made without it
    for exact_profile, profile in zip(snapshot.profiles, masked.profiles, strict=True):
        keep_paths_apart(exact_profile, profile)
        for (exact, *_), (file, *_) in zip(exact_profile.files(), profile.files(), strict=True):
            file.note_masks(exact)
            if exact.presence is Presence.PRESENT and (found := masks.get(exact.last_text)):
                exposures = [Exposure(kind, file.path, at=file.modified_at) for kind in dict.fromkeys(found.secrets)]
                profile.exposures = profile.exposures + [e for e in exposures if e not in profile.exposures]
    return masked


def _masked(text: str, masks: dict[str, Masked]) -> str:
    return masks[text].text if text in masks else text


def _masked_key(key: Key, masks: dict[str, Masked]) -> Key:
    return Key(_masked(key.profile, masks), _masked(key.id, masks))


def _with_masks(value: T, masks: dict[str, Masked]) -> T:
    return map_text(value, lambda text: _masked(text, masks))


def _conceal_transcript(transcript: Transcript, masks: dict[str, Masked], profile: Profile) -> Transcript:
    """Mask a transcript, and record in its profile the first message in which each kind of secret stood."""
    masked = Transcript(*_masked_key(Key(transcript.profile, transcript.id), masks))
    first_seen: dict[str, Exposure] = {}
    for message in transcript.messages:
        found = [masks[text] for text in all_text(message) if text in masks]
        masked.messages.append(_with_masks(message, masks) if found else message)
        for kind in sorted({kind for text in found for kind in text.secrets}):
            first_seen.setdefault(kind, Exposure(kind, place=Place(masked.id, message.number), at=message.at))
    profile.exposures = [*profile.exposures, *first_seen.values()]
    return masked
