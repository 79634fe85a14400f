"""An export's redactor leaves `key: ***`, which is not YAML."""

import shutil

from tests.lineage.reading import problems, profile_of
from tests.support.running import snapshot_of

MANIFEST = "name: desk\nversion: '2.0'\nrequires_env:\n- name: DESK_TOKEN\n  secret: ***\n"


def test_a_redacted_manifest_is_read_in_a_package_and_is_a_fault_in_a_live_home(home, tmp_path):
    home.plugin("desk")
    home.write("plugins/desk/plugin.yaml", MANIFEST)
    [exported] = snapshot_of(shutil.make_archive(tmp_path / "export", "gztar", tmp_path, home.root.name)).profiles
    assert ([plugin.version for plugin in exported.plugins], problems(exported)) == (["2.0"], [])
    assert len(problems(profile_of(home))) == 1


def test_a_redacted_copy_of_the_settings_is_a_witness(home):
    home.write(
        "backups/config/config.yaml.good.20260801-080000", "model:\n  api_key: ***  # short\n  default: example-small\n"
    )
    home.config(model={"default": "example-large"})
    assert profile_of(home).setup[0].file.revisions[0].text == "model.default: example-small\n"
