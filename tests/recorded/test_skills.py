from collections import Counter

import pytest

from caduceus_report.model import UseKind, split_entries


@pytest.fixture
def skills(profile):
    return {skill.path.removeprefix("skills/"): skill for skill in profile.skills}


def kind_of(use):
    if use["via"] == "skill_view":
        return UseKind.CONSULTED if use["file"] else UseKind.LOADED
    return {"slash": UseKind.INVOKED, "cron": UseKind.SCHEDULED}[use["via"]]


def test_every_skill_is_found_with_its_name_and_status(skills, truth):
    found = {path: (skill.name, skill.status) for path, skill in skills.items()}
    assert found == {path: (skill["name"], skill["status"]) for path, skill in truth["skills"].items()}


def test_every_use_in_a_transcript_is_found_once_and_no_other(skills, truth):
    found = Counter(
        (path, use.kind, use.place.session_id, use.file)
        for path, skill in skills.items()
        for use in skill.uses
        if use.kind is not UseKind.REVIEWED and use.file != "SKILL.md"  # the truth does not list `read_file`
    )
    assert found == Counter(
        (path, kind_of(use), use["session_id"], use["file"] or "")
        for path, skill in truth["skills"].items()
        for use in skill["uses"]
        if use["via"] != "preloaded" and use["actor"] != "background_review"  # these leave no row
    )


def test_a_reviews_views_are_found_where_hermes_kept_its_transcript(skills, truth):
    found = {
        (path, use.place.session_id)
        for path, skill in skills.items()
        for use in skill.uses
        if use.kind is UseKind.REVIEWED
    }
    made = {
        (path, use["session_id"])
        for path, skill in truth["skills"].items()
        for use in skill["uses"]
        if use["actor"] == "background_review"
    }
    assert found == (made if truth["hermes_version"].startswith("0.13") else set())


def test_the_second_profile_has_skills_and_memory_of_its_own(recorded, skills, truth):
    [(name, expected)] = truth["profiles"].items()
    assert [profile.name for profile in recorded.snapshot.profiles] == ["default", name]
    other = recorded.snapshot.profile(name)
    created = [skill.path.removeprefix("skills/") for skill in other.skills if skill.status == "created"]
    assert created == expected["created_skills"]
    assert skills.keys().isdisjoint(created)
    [memory] = [memory for memory in other.memories if memory.target == "memory"]
    assert split_entries(memory.file.last_text) == [expected["memory"]]
