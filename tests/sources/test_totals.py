from abtransforms.sources.totals import read_table


def test_labels_stay_as_typed_and_thousands_are_read(tmp_path):
    (tmp_path / "totals.csv").write_text("Results\n\nVariant;Units;Total\n1.10;1.200;23\n1.1;900;1.023\n")
    assert read_table(tmp_path / "totals.csv").rows() == [("1.10", 1200, 23), ("1.1", 900, 1023)]
