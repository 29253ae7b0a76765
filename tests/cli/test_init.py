from click.testing import CliRunner

from abtransforms.cli.init import init
from abtransforms.config import load


def test_labels_stay_text_and_nothing_is_overwritten(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = "user_id,ts,group,clicked\n1,2026-03-01,1.10,0\n2,2026-03-02,off,1\n"
    (tmp_path / "log.csv").write_text(rows)
    assert CliRunner().invoke(init).exit_code == 0
    assert load("experiments.yaml").experiments["experiment"].variant_names == ("off", "1.10")
    assert "exists already" in str(CliRunner().invoke(init).exception)


def test_an_empty_folder_gets_a_valid_template(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(init).exit_code == 0
    assert list(load("experiments.yaml").experiments) == ["checkout"]
