from caduceus_report.masking import Masker


def test_public_skills_and_plugins_are_untouched(public_files):
    """The figure in docs/privacy.md. These files hold no real secret, so every mask in them is a false one."""
    paths = [*public_files.rglob("SKILL.md"), *public_files.rglob("plugin.yaml")]
    texts = [path.read_text("utf-8") for path in paths]
    masker = Masker()
    masker.learn(texts)
    lines = [pair for text in texts for pair in zip(text.splitlines(), masker.mask(text).splitlines(), strict=True)]
    changed = [after for before, after in lines if before != after]
    print(f"{len(changed)} of {len(lines):,} lines in {len(paths)} files were masked")
    assert len(lines) > 50_000
    assert changed == []
