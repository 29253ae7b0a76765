import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abtransforms.errors import InputError
from abtransforms.report.folder import page_path, replace_site

OLD, NEW = page_path("old"), page_path("new")


@given(st.text())
def test_any_name_gives_a_short_plain_file_name(name):
    assert re.fullmatch(r"experiments/[a-z0-9][a-z0-9-]{,51}\.html", page_path(name))


def test_names_that_look_alike_get_their_own_files_on_a_disk_that_ignores_case():
    names = ["Test", "test", "test!", "a/b", "a-b", "日本", "中国"]
    assert len({page_path(name).lower() for name in names}) == len(names)


def test_only_our_own_stale_pages_are_removed(tmp_path):
    replace_site(tmp_path, {"index.html": "first", OLD: "old"})
    (tmp_path / "experiments/saved.html").write_bytes((tmp_path / OLD).read_bytes())
    (tmp_path / page_path("mine")).write_text("mine")
    (tmp_path / "notes.txt").write_text("mine")
    replace_site(tmp_path, {"index.html": "second", NEW: "new"})
    left = {path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*") if path.is_file()}
    assert left == {"index.html", NEW, "experiments/saved.html", page_path("mine"), "notes.txt"}
    assert (tmp_path / "index.html").read_text().endswith("second")


def test_someone_elses_index_is_refused_and_nothing_is_written(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(InputError, match=r"index\.html is not part of a report"):
        replace_site(tmp_path, {NEW: "new", "index.html": "ours"})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "report").write_text("mine")
    with pytest.raises(InputError, match="cannot be written"):
        replace_site(tmp_path / "report", {"index.html": "ours"})
