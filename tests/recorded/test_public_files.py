"""The skills and plugin manifests that Hermes really ships, put in one home."""

import shutil

import pytest
import yaml

from tests.support.running import read_home


@pytest.fixture(scope="module")
def home(public_files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    for source, target in (("skills", "skills"), ("optional-skills", "skills/optional"), ("plugins", "plugins")):
        shutil.copytree(public_files / source, folder / target)
    return folder


@pytest.fixture(scope="module")
def public(home):
    return read_home(home, masks=False)[0].profile("default")


def test_nothing_in_them_is_a_problem(public):
    assert [source for source in public.sources if source.is_faulty or source.warnings] == []


def test_every_skill_is_read_whole_with_its_name_and_description(public, home):
    assert len(public.skills) == len(list(home.rglob("SKILL.md"))) == 185
    for skill in public.skills:
        content = (home / skill.main.path).read_bytes()
        frontmatter = yaml.safe_load(content.decode().split("\n---", 1)[0])
        assert skill.main.last_known.content == content
        assert (skill.name, skill.description.split()) == (frontmatter["name"], frontmatter["description"].split())


def test_every_plugin_is_read_with_all_that_it_declares(public, home):
    by_folder = {plugin.path: plugin for plugin in public.plugins}
    manifests = list(home.rglob("plugin.yaml"))
    assert len(by_folder) == len(manifests) == 97
    for path in manifests:
        plugin, manifest = by_folder[path.parent.as_posix()], yaml.safe_load(path.read_bytes())
        required = [key if isinstance(key, str) else key["name"] for key in manifest.get("requires_env") or []]
        assert (plugin.name, plugin.problem) == (manifest["name"], None)
        assert [key.name for key in plugin.env if key.required] == required
        assert plugin.tools == (manifest.get("provides_tools") or [])
        assert plugin.hooks == (manifest.get("provides_hooks") or []) + (manifest.get("hooks") or [])
